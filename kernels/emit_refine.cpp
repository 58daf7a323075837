// The routine that computes the exact distances which a screen left in doubt, with four terms of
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

void for_each_doubt(const std::function<void(const Doubt&)>& body) {
  const Array doubts = ARRAY_ARGUMENT(doubts, Scalar::i32);
  const Array listed = ARRAY_ARGUMENT(listed, Scalar::i32);
  ir::loop(INTEGER_ARGUMENT(doubt_count), 1, [&](Value i) {
    const Value doubt = convert(doubts[i], Scalar::i64);
    const Value listed_index = doubt & ((1 << doubt_window_bits) - 1);
    body({i, doubt >> doubt_window_bits, listed_index, convert(listed[listed_index], Scalar::i64)});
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
  const Array distances = ARRAY_ARGUMENT(distances, e.real());

  for_each_doubt([&](const Doubt& doubt) {
    const Value p = doubt.window;
    const Variable partial(-0.0, quad);
    e.for_each_channel([&](const Channel& channel) {
      const Array x = series.row(channel.index, 0) + p;
      const Array s =
          shapelets + (doubt.shapelet * e.channel_count() + channel.rank) * e.padded_length();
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
    (distances + doubt.index).store(fold(partial, ir::operator+));
  });

  // In a loop of its own, so that no distance waits for the one before it.
  const Array thresholds = ARRAY_ARGUMENT(thresholds, e.real());
  const Array weights = ARRAY_ARGUMENT(weights, Scalar::i32);
  const Results results(e);
  for_each_doubt([&](const Doubt& doubt) {
    const Value distance = distances[doubt.index];
    const Value close = convert(distance < thresholds[doubt.shapelet], Scalar::i32);
    results.offer(doubt.shapelet, distance, doubt.window);
    results.count(doubt.shapelet, weights[doubt.listed_index] & weight_mask & close);
  });
  return 0;
}

}  // namespace shapejit::kernels
