// The routines that prepare a tile of windows, with one window in each lane.
#include "kernels/emitter.hpp"

namespace shapejit::kernels {
namespace {

/// Cells from the low bits of each lane of `wide`.
Value to_cells(const Emitter& e, Value wide) {
  const unsigned lanes = wide.type().lanes;
  const unsigned stride = bits_of(wide.type().scalar) / 32;
  const Value words = reinterpret(wide, Scalar::i32);
  const Value low_words = shuffle(words, words, lanes, [=](unsigned i) { return i * stride; });
  if (e.level() == Scalar::i32) return low_words;
  const unsigned copies = 32 / bits_of(e.level());
  const Value levels = reinterpret(low_words, e.level());
  return reinterpret(
      shuffle(levels, levels, copies * lanes, [=](unsigned i) { return i / copies * copies; }),
      Scalar::i32);
}

/// The nearest levels. Adding 1.5 · 2^(mantissa bits) leaves the rounded value in the low bits.
Value round_to_cells(const Emitter& e, Value x) {
  const int zero = e.level() == Scalar::i8 ? byte_zero : 0;
  return to_cells(e, x + ((e.real() == Scalar::f32 ? 0x1.8p23 : 0x1.8p52) + zero));
}

}  // namespace

Value emit_normalize(const Emitter& e) {
  const bool on_grid = e.signature().family != Family::direct;
  // Two vectors of doubles fill one of cells, and hide each other's long chains of dependent steps.
  const ir::Type reals{e.real(), e.vector_of(Scalar::i32).lanes};
  const RowsView series = e.rows<Series>(e.real());
  const Array normalized = e.array(&Normalized::first, on_grid ? Scalar::i32 : e.real());
  const Array means = e.array(&Moments::means, e.real());
  const Array inverses = e.array(&Moments::inverses, e.real());
  const Value stride = e.integer(&Windows::stride);
  const Value flat_limit = e.real(&Normalized::flat_limit);
  const Value scale = e.real(&Normalized::scale);
  const Value share = 1 / convert(e.length(), e.real());

  ir::loop(e.integer(&Windows::count), reals.lanes, [&](Value p) {
    const auto x = [&](Value j) { return (series.row(0, j) + p).load(reals.lanes); };
    const auto average = [&](const Emitter::PerTerm& value) {
      const OrderedSum sum(reals);
      e.for_each_term([&](const Term& term) { sum.add(term, value(term)); });
      return sum.total() * share;
    };
    const Value first = x(0);
    const auto rise = e.remembered([&](const Term& term) { return x(term.j) - first; });
    const Value mean = average(rise);
    const auto centered = e.remembered([&](const Term& term) { return rise(term) - mean; });
    const Value deviation =
        sqrt(average([&](const Term& term) { return centered(term) * centered(term); }));
    const Value inverse = select(flat_limit < deviation, 1 / deviation, 0);
    (means + p).store(mean);
    (inverses + p).store(inverse);

    const Value factor = on_grid ? inverse * scale : inverse;
    e.for_each_term([&](const Term& term) {
      const Value z = centered(term) * factor;
      (normalized + term.j * stride + p).store(on_grid ? round_to_cells(e, z) : z);
    });
  });
  return 0;
}

Value emit_sum_windows(const Emitter& e) {
  const ir::Type sums = e.vector_of(Scalar::i32);
  const RowsView cells = e.rows<Cells>(Scalar::i32);
  const Array biases = e.array<Biases>(Scalar::i32);
  ir::loop(e.integer(&Windows::count), sums.lanes, [&](Value p) {
    const Variable sum(0, sums);
    e.for_each_term([&](const Term& term) {
      sum.set(sum + ((cells.row(0, term.j) + p).load(sums.lanes) >> (32 - bits_of(e.level()))));
    });
    (biases + p).store(to_cells(e, 0 - (sum >> 1)));
  });
  return 0;
}

}  // namespace shapejit::kernels
