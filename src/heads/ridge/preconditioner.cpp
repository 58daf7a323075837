#include "ridge/preconditioner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/products.hpp"

namespace shapejit::ridge {
namespace {

/// The γ that is half the geometric mean of the eigenvalues of S·Sᵀ + γI: about their median.
double unresolved_eigenvalue(const Stage& stage, const BandForm& form, double trace) {
  // Below this, float32 would lose the difference that the preconditioner takes.
  double low = 1e-6 * trace;
  double high = std::max(low, 2 * trace / static_cast<double>(form.size()));
  while (high > 1.2 * low) {
    const double middle = std::sqrt(low * high);
    const auto factor = form.factorize(middle);
    (!factor || factor->typical_eigenvalue() > 2 * middle ? low : high) = middle;
    stage.report(1);
  }
  return high;
}

}  // namespace

Preconditioner::Preconditioner(const Stage& stage, const In<float>& sample, const Mat<double>& gram,
                               std::vector<Index> rows)
    : sample_(sample),
      rows_(std::move(rows)),
      form_(stage, gram(rows_, rows_)),
      unresolved_(rows_.empty() ? 0
                                : unresolved_eigenvalue(stage.part(1, 1), form_,
                                                        1 + gram.diagonal()(rows_).sum())) {}

void Preconditioner::apply(const Stage& stage, double alpha, Out<float> vectors) const {
  const auto factor = form_.factorize(unresolved_ + alpha);
  if (!factor || rows_.empty()) return;
  Mat<float> along(vectors.rows(), sample_.rows());
  tiled_multiply(stage.part(0, 0.5), vectors, sample_.transpose(), along);
  Mat<double> solved = along(Eigen::indexing::all, rows_).transpose().cast<double>();
  form_.solve(stage.part(0.5, 0.5), *factor, solved);
  along.setZero();
  along(Eigen::indexing::all, rows_) = solved.transpose().cast<float>();
  tiled_multiply(stage.part(0.5, 1), along, sample_, vectors, -1, 1);
}

}  // namespace shapejit::ridge
