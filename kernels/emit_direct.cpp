// The routines that compute every distance of one shapelet, with one window in each lane.
#include <limits>

#include "kernels/emitter.hpp"

namespace shapejit::kernels {
namespace {

/// Calls `use` with p and D(p) = Σ_c Σ_j |w_p[c][j] − s[c][j]|, a vector of windows at a time.
void for_each_distance(const Emitter& e, const std::function<void(Value, Value)>& use) {
  const ir::Type reals = e.vector_of(e.real());
  const RowsView values = e.rows<Values>(e.real());
  const Array shapelet = e.array(&Shapelets::values, e.real()) +
                         e.integer(&Lanes::first) * e.channel_count() * e.padded_length();
  ir::loop(e.integer(&Windows::count), reals.lanes, [&](Value p) {
    const OrderedSum distance(reals);
    e.for_each_channel([&](const Channel& channel) {
      const Array s = shapelet + channel.rank * e.padded_length();
      e.for_each_term([&](const Term& term) {
        const Value w = (values.row(channel.index, term.j) + p).load(reals.lanes);
        distance.add(term, abs(s[term.j] - w));
      });
    });
    use(p, distance.total());
  });
}

}  // namespace

Value emit_profile(const Emitter& e) {
  const Array distances = e.array<Distances>(e.real());
  for_each_distance(e, [&](Value p, Value distance) { (distances + p).store(distance); });
  return 0;
}

Value emit_scan(const Emitter& e) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const ir::Type reals = e.vector_of(e.real());
  const ir::Type integers{e.real() == Scalar::f32 ? Scalar::i32 : Scalar::i64, reals.lanes};
  const Value shapelet = e.integer(&Lanes::first);
  const Value threshold = e.array(&Shapelets::thresholds, e.real())[shapelet];
  const Value end = convert(e.integer(&Windows::count), e.real());

  // Windows are numbered in reals, which a tile's size allows and every level can compare.
  const Variable window(lane_indices(reals));
  const Variable least(infinity, reals);
  const Variable nearest(0, reals);
  const Variable close(0, integers);
  for_each_distance(e, [&](Value, Value computed) {
    const Value distance = select(window < end, computed, infinity);
    nearest.set(select(distance < least, window, nearest));
    least.set(min(distance, least));
    close.set(close - convert(distance < threshold, integers.scalar));
    window.set(window + reals.lanes);
  });

  const Value overall = fold(least, ir::min);
  const ResultsView results(e);
  results.offer(shapelet, overall, fold(select(equal(least, overall), nearest, end), ir::min));
  results.count(shapelet, fold(close, ir::operator+));
  return 0;
}

}  // namespace shapejit::kernels
