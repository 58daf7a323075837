#include "ridge/preconditioner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/integer_gram.hpp"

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

Mat<double> WeightedSample::gram(const Stage& stage) const {
  const StandardizedBlock block(levels.all(), scale);
  const std::vector<float> signs(levels.all().cols(), 1);
  const RowReader read = [&](Index row, Index first, std::span<float> values) {
    std::ranges::fill(values, 0);
    block.add_row(row, first, signs.data(), values);
  };
  Mat<double> result = Mat<double>::Zero(roots.size(), roots.size());
  add_integer_gram(stage, read, std::ssize(signs), result);
  for (Index i = 0; i < result.rows(); ++i)
    result.row(i).array() *= double{roots[i]} * roots.cast<double>().array();
  return result;
}

Preconditioner::Preconditioner(const Stage& stage, const WeightedSample& sample,
                               const Mat<double>& gram, std::vector<Index> rows)
    : sample_(sample),
      rows_(std::move(rows)),
      form_(stage, gram(rows_, rows_)),
      unresolved_(rows_.empty() ? 0
                                : unresolved_eigenvalue(stage.part(1, 1), form_,
                                                        1 + gram.diagonal()(rows_).sum())) {}

void Preconditioner::apply(const Stage& whole, double alpha, Out<float> vectors) const {
  const auto factor = form_.factorize(unresolved_ + alpha);
  if (!factor || rows_.empty()) return;
  const In<Level> levels = sample_.levels.all();
  const Stage stage = whole.sized_for(static_cast<double>(levels.size() * (vectors.rows() + 8)));
  const PassDirections directions = sample_.scale.round(vectors);
  Mat<float> along = directions.offsets.replicate(1, levels.rows());
  const Pieces bands(levels.rows(), 64);
  stage.part(0, 0.5).for_each(bands.count(), [&](Index band, unsigned) {
    directions.rounded.add_projections(Levels(bands.rows_of(levels, band)),
                                       bands.columns_of(along, band));
  });

  Mat<double> solved(rows_.size(), vectors.rows());
  for (Index at = 0; const Index i : rows_)
    solved.row(at++) = (sample_.roots[i] * along.col(i).transpose()).cast<double>();
  form_.solve(whole.part(0.5, 0.5), *factor, solved);
  along.setZero();
  for (Index at = 0; const Index i : rows_)
    along.col(i) = -sample_.roots[i] * solved.row(at++).transpose().cast<float>();

  const RoundedCoefficients coefficients(along);
  const Eigen::VectorXf totals = along.rowwise().sum();
  const Pieces strips(levels.cols(), StandardizedBlock::strip_columns);
  stage.part(0.5, 1).for_each(strips.count(), [&](Index strip, unsigned) {
    Mat<float> sums = Mat<float>::Zero(vectors.rows(), strips.size(strip));
    coefficients.add_combinations(Levels(strips.columns_of(levels, strip)), sums);
    const Index first = strips.first(strip);
    for (Index k = 0; k < vectors.rows(); ++k)
      sample_.scale.add_standardized({&sums(k, 0), strips.size(strip)}, totals[k], first,
                                     &vectors(k, first));
  });
}

}  // namespace shapejit::ridge
