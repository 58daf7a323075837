// The routines that compute the exact distances which a screen left in doubt, with four terms of
// one window in a vector.
#include "kernels/emitter.hpp"

namespace shapejit::kernels {
namespace {

struct Doubt {
  Value index;
  Value shapelet;
  Value listed_index;
  Value window;
};

void for_each_doubt(const Emitter& e, const std::function<void(const Doubt&)>& body) {
  const Array doubts = e.array(&Doubts::list, Scalar::i32);
  const Array listed = e.array(&Listed::windows, Scalar::i32);
  ir::loop(e.integer(&Doubts::count), 1, [&](Value i) {
    const Value doubt = convert(doubts[i], Scalar::i64);
    const Value listed_index = doubt & ((1 << doubt_window_bits) - 1);
    body({i, doubt >> doubt_window_bits, listed_index, convert(listed[listed_index], Scalar::i64)});
  });
}

/// Gives a channel's values in fours, from a first term and their number. The other lanes are 0.
using Quads = std::function<Value(const Term&, unsigned)>;

/// Windows as they lie in the series.
class Gatherer {
 public:
  Gatherer(const Emitter& e, bool normalized)
      : normalized_(normalized),
        series_(e.rows<Series>(e.real())),
        means_(e.array(&Moments::means, e.real())),
        inverses_(e.array(&Moments::inverses, e.real())),
        stride_(e.integer(&Windows::stride)) {}

  Quads window(Value p, const Channel& channel) const {
    const Array x = series_.row(channel.index, 0) + p;
    const Value first = x[0];
    const Value mean = means_[channel.index * stride_ + p];
    const Value inverse = inverses_[channel.index * stride_ + p];
    return [=, this](const Term& term, unsigned count) {
      std::vector<Value> gathered(partial_sums, first);
      for (unsigned k = 0; k < count; ++k) gathered[k] = x[(term.j + k) * series_.term_stride];
      const Value raw = ir::concatenate(gathered);
      return select(ir::lane_indices({Scalar::i32, partial_sums}) < count,
                    normalized_ ? ((raw - first) - mean) * inverse : raw, 0);
    };
  }

 private:
  bool normalized_;
  RowsView series_;
  Array means_;
  Array inverses_;
  Value stride_;
};

/// A channel of one of the shapelets, or of the windows that are packed like them.
Array packed(const Emitter& e, Array all, Value index, const Channel& channel) {
  return all + (index * e.channel_count() + channel.rank) * e.padded_length();
}

Value refine(const Emitter& e, const std::function<Quads(const Doubt&, const Channel&)>& window) {
  const Array shapelets = e.array(&Shapelets::values, e.real());
  const Array distances = e.array<Distances>(e.real());
  for_each_doubt(e, [&](const Doubt& doubt) {
    const Variable partial(-0.0, {e.real(), partial_sums});
    e.for_each_channel([&](const Channel& channel) {
      const Quads w = window(doubt, channel);
      const Array s = packed(e, shapelets, doubt.shapelet, channel);
      e.for_each_quad([&](const Term& term, unsigned count) {
        partial.set(partial + abs(w(term, count) - (s + term.j).load(partial_sums)));
      });
    });
    (distances + doubt.index).store(fold(partial, ir::operator+));
  });

  // In a loop of its own, so that no distance waits for the one before it.
  const Array thresholds = e.array(&Shapelets::thresholds, e.real());
  const Array weights = e.array(&Listed::weights, Scalar::i32);
  const ResultsView results(e);
  for_each_doubt(e, [&](const Doubt& doubt) {
    const Value distance = distances[doubt.index];
    const Value close = convert(distance < thresholds[doubt.shapelet], Scalar::i32);
    results.offer(doubt.shapelet, distance, doubt.window);
    results.count(doubt.shapelet, weights[doubt.listed_index] & weight_mask & close);
  });
  return 0;
}

}  // namespace

Value emit_refine(const Emitter& e, bool normalized) {
  const Gatherer gatherer(e, normalized);
  return refine(e, [&](const Doubt& doubt, const Channel& channel) {
    return gatherer.window(doubt.window, channel);
  });
}

Value emit_lay_out(const Emitter& e, bool normalized) {
  const Gatherer gatherer(e, normalized);
  const Array listed = e.array(&Listed::windows, Scalar::i32);
  const Array laid_out = e.array<LaidOut>(e.real());
  ir::loop(e.integer(&Listed::count), 1, [&](Value i) {
    e.for_each_channel([&](const Channel& channel) {
      const Quads w = gatherer.window(convert(listed[i], Scalar::i64), channel);
      const Array place = packed(e, laid_out, i, channel);
      e.for_each_quad(
          [&](const Term& term, unsigned count) { (place + term.j).store(w(term, count)); });
    });
  });
  return 0;
}

Value emit_refine_laid_out(const Emitter& e) {
  const Array laid_out = e.array<LaidOut>(e.real());
  return refine(e, [&](const Doubt& doubt, const Channel& channel) {
    const Array w = packed(e, laid_out, doubt.listed_index, channel);
    return [w](const Term& term, unsigned) { return (w + term.j).load(partial_sums); };
  });
}

}  // namespace shapejit::kernels
