#pragma once

#include "kernels/emitter.hpp"

namespace shapejit::kernels {

/// Fills FewEstimates from windows that are given a vector at a time.
class FewEstimator {
 public:
  explicit FewEstimator(const Emitter& e);

  /// Takes the cells of the windows from `p` on, and their biases.
  void add(Value p, const Emitter::PerTerm& cells, Value biases) const;
  void finish() const;

 private:
  void for_each_pair(const std::function<void(Array rows, Array estimates)>& body) const;

  const Emitter& e_;
  ir::Type levels_;
  Value pair_count_;
  Value count_;
  Array pairs_;
  Array estimates_;
  Value stride_;
};

}  // namespace shapejit::kernels
