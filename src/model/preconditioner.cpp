#include "model/preconditioner.hpp"

#include <algorithm>
#include <cmath>

#include "model/products.hpp"

namespace shapejit::model {
namespace {

/// The γ that is half the geometric mean of the eigenvalues of S·Sᵀ + γI: about their median.
double unresolved_eigenvalue(const Stage& stage, const BandForm& form, Dense<const float> sample) {
  double trace = 1;
  for (std::size_t i = 0; i < sample.rows; ++i) {
    for (const float value : sample.row_range(i, 1).values()) trace += value * value;
  }
  // Below this, float32 would lose the difference that the preconditioner takes.
  double low = 1e-6 * trace;
  double high = std::max(low, 2 * trace / static_cast<double>(sample.rows));
  while (high > 1.2 * low) {
    const double middle = std::sqrt(low * high);
    const auto factor = form.factorize(middle);
    (!factor || factor->typical_eigenvalue() > 2 * middle ? low : high) = middle;
    stage.report(1);
  }
  return high;
}

}  // namespace

Preconditioner::Preconditioner(const Stage& stage, Dense<const float> sample)
    : sample_(sample),
      form_(stage.part(0.8, 1), gram_matrix(stage.part(0, 0.8), sample)),
      unresolved_(unresolved_eigenvalue(stage, form_, sample)) {}

void Preconditioner::apply(const Stage& stage, double shift, Dense<float> vectors) const {
  const auto factor = form_.factorize(unresolved_ + shift);
  if (!factor) return;
  const DenseBuffer<float> along(sample_.rows, vectors.rows);
  const DenseBuffer<double> solved(sample_.rows, vectors.rows);
  tiled_multiply(stage.part(0, 0.5), sample_, transposed(vectors), along);
  copy_values<float, double>(along, solved);
  form_.solve(stage.part(0.5, 0.5), *factor, solved);
  copy_values<double, float>(solved, along);
  tiled_multiply(stage.part(0.5, 1), transposed<float>(along), sample_, vectors, -1, 1);
}

}  // namespace shapejit::model
