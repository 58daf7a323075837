#include "kernels/few_estimator.hpp"

#include "kernels/screen_lanes.hpp"

namespace shapejit::kernels {

FewEstimator::FewEstimator(const Emitter& e)
    : e_(e),
      levels_(e.vector_of(Scalar::i16)),
      pair_count_((e.integer(&Lanes::count) + 1) >> 1),
      count_(e.integer(&Windows::count)),
      pairs_(e.array(&FewEstimates::pairs, Scalar::i32)),
      estimates_(e.array(&FewEstimates::first, Scalar::i16)),
      stride_(e.integer(&FewEstimates::stride)) {
  // Side by side, a pair's cells need one register for their addresses.
  const Array panel = e.array(&PanelRows::levels, Scalar::i32);
  const Value panel_stride = e.integer(&PanelRows::stride) >> 1;
  const Value height = e.length() + first_term_row;
  ir::loop(pair_count_, 1, [&](Value pair) {
    ir::loop(height, 1, [&](Value row) {
      (pairs_ + pair * height + row).store(panel[row * panel_stride + pair]);
    });
  });
  for_each_pair([&](Array, Array estimates) { estimates.store(ir::typed(INT16_MAX, levels_)); });
}

void FewEstimator::for_each_pair(const std::function<void(Array, Array)>& body) const {
  ir::loop(pair_count_, 1, [&](Value pair) {
    body(pairs_ + pair * (e_.length() + first_term_row), estimates_ + pair * stride_);
  });
}

void FewEstimator::add(Value p, const Emitter::PerTerm& cells, Value biases) const {
  const auto levels = [&](Value cell) {
    return reinterpret(typed(cell, e_.vector_of(Scalar::i32)), Scalar::i16);
  };
  const Value exists = (lane_indices(levels_) >> 1) < convert(count_ - p, Scalar::i16);
  const Value floor = select(exists, ir::typed(INT16_MIN, levels_), INT16_MAX);
  const Emitter::PerTerm windows = e_.remembered(cells);
  for_each_pair([&](Array rows, Array estimates) {
    const Variable sum(levels(rows[origin_row]) + levels(biases));
    e_.for_each_term([&](const Term& term) {
      sum.set(sum + max(levels(windows(term)), levels(rows[term.j + first_term_row])));
    });
    const Value estimate = max(sum, floor);
    (estimates + (2 * p + panel_width)).store(estimate);
    estimates.store(min(estimates.load(levels_.lanes), estimate));
  });
}

void FewEstimator::finish() const {
  for_each_pair([&](Array, Array estimates) {
    estimates.store(fold(estimates.load(levels_.lanes), ir::min, 2));
    (estimates + (2 * count_ + panel_width)).store(ir::typed(INT16_MAX, {Scalar::i16, word_bits}));
  });
}

}  // namespace shapejit::kernels
