// The routine that computes the exact distances which a screen left in doubt, with four terms of
// one window in a vector.
#include "kernels/emitter.hpp"

namespace shapejit::kernels {
namespace {

/// Calls `body` with the index of each set bit of the doubts, in order. It takes no branch but the
/// loop's own, since where the bits lie cannot be predicted.
void for_each_doubt(const std::function<void(Value)>& body) {
  const Array doubts = ARRAY_ARGUMENT(doubts, Scalar::i64);
  const Array doubt_words = ARRAY_ARGUMENT(doubt_words, Scalar::i32);
  const Value count = INTEGER_ARGUMENT(doubt_count);
  const Variable i(0, {Scalar::i64});
  const Variable bits(doubts[0]);
  ir::do_while([&] {
    body((convert(doubt_words[i], Scalar::i64) << 6) | lowest_set_bit(bits));
    const Value rest = bits & (bits - 1);
    const Value exhausted = equal(rest, 0);
    bits.set(select(exhausted, doubts[i + 1], rest));
    i.set(i - convert(exhausted, Scalar::i64));
    return i < count;
  });
}

}  // namespace

Value emit_refine(const Emitter& e, bool normalized) {
  const ir::Type quad{e.real(), partial_sums};
  const RowsView series = ROWS_ARGUMENT(series, e.real());
  const Array means = ARRAY_ARGUMENT(means, e.real());
  const Array inverses = ARRAY_ARGUMENT(inverses, e.real());
  const Value stride = INTEGER_ARGUMENT(tile_stride);
  const Array shapelets = ARRAY_ARGUMENT(shapelets, e.real());
  const Array thresholds = ARRAY_ARGUMENT(thresholds, e.real());
  const Array listed = ARRAY_ARGUMENT(listed, Scalar::i32);
  const Array weights = ARRAY_ARGUMENT(weights, Scalar::i32);
  const Value lane_bits = INTEGER_ARGUMENT(lane_bits);
  const Value lane_mask = (1 << lane_bits) - 1;
  const Results results(e);

  for_each_doubt([&](Value bit) {
    const Value i = bit >> lane_bits;
    const Value lane = bit & lane_mask;
    const Value p = convert(listed[i], Scalar::i64);

    const Variable partial(-0.0, quad);
    e.for_each_channel([&](const Channel& channel) {
      const Array x = series.row(channel.index, 0) + p;
      const Array s = shapelets + (lane * e.channel_count() + channel.rank) * e.padded_length();
      const Value first = x[0];
      const Value mean = means[channel.index * stride + p];
      const Value inverse = inverses[channel.index * stride + p];
      e.for_each_quad([&](const Term& term, unsigned count) {
        std::vector<Value> gathered(partial_sums, first);
        for (unsigned k = 0; k < count; ++k) gathered[k] = x[(term.j + k) * series.term_stride];
        const Value raw = ir::concatenate(gathered);
        const Value w = normalized ? ((raw - first) - mean) * inverse : raw;
        const Value gaps = abs(w - (s + term.j).load(partial_sums));
        partial.set(partial +
                    select(ir::lane_indices({Scalar::i32, partial_sums}) < count, gaps, 0));
      });
    });
    const Value distance = fold(partial, ir::operator+);
    results.offer(lane, distance, p);
    results.count(lane,
                  weights[i] & weight_mask & convert(distance < thresholds[lane], Scalar::i32));
  });
  return 0;
}

}  // namespace shapejit::kernels
