#include "ridge/feature_block.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "base/vectorized.hpp"
#include "linalg/multiply.hpp"

namespace shapejit::ridge {
namespace {

constexpr Index floats_per_double = sizeof(double) / sizeof(float);
/// A mean and a deviation for each column.
constexpr Index header_rows = 2 * floats_per_double;

SHAPEJIT_VECTORIZED void narrow_rows(const In<double>& features, const double* means,
                                     const double* factors, Out<float> result) {
  for (Index i = 0; i < features.rows(); ++i) {
    const double* row = features.row(i).data();
    float* narrow = &result(i, 0);
    for (Index j = 0; j < features.cols(); ++j) {
      narrow[j] = static_cast<float>((row[j] - means[j]) * factors[j]);
    }
  }
}

In<float> rows_in(std::span<const float> block, std::size_t columns) {
  if (columns == 0 || block.size() % columns != 0 || block.size() <= header_rows * columns) {
    reject("{} values are not a block of {} features", block.size(), columns);
  }
  return mapped(&block[header_rows * columns], block.size() / columns - header_rows, columns);
}

}  // namespace

std::size_t rows_per_feature_block(std::size_t columns) {
  return std::clamp<Index>((8 << 20) / (columns + 1), 32, 2048);
}

std::size_t feature_block_size(std::size_t rows, std::size_t columns) {
  return (header_rows + rows) * columns;
}

void pack_feature_block(const Stage& stage, const In<double>& features, std::span<float> block) {
  const Index columns = features.cols();
  auto values = mapped(&block[header_rows * columns], features.rows(), columns);
  const Pieces strips(columns, 512);
  const Task task = [&](Index strip, unsigned) {
    const In<double> part = strips.columns_of(features, strip);
    std::vector<double> means(part.cols());
    std::vector<double> deviations(part.cols());
    measure_columns(part, means.data(), deviations.data());
    const Index first = strips.first(strip);
    const Index bytes = part.cols() * sizeof(double);
    std::memcpy(&block[floats_per_double * first], means.data(), bytes);
    std::memcpy(&block[floats_per_double * (columns + first)], deviations.data(), bytes);
    for (double& deviation : deviations) deviation = deviation > 0 ? 1 / deviation : 0;
    narrow_rows(part, means.data(), deviations.data(), strips.columns_of(values, strip));
  };
  stage.sized_for(20 * static_cast<double>(block.size())).for_each(strips.count(), task);
}

void ColumnMoments::merge(const ColumnMoments& other) {
  if (rows == 0) {
    *this = other;
    return;
  }
  rows += other.rows;
  const double share = static_cast<double>(other.rows) / static_cast<double>(rows);
  for (std::size_t j = 0; j < other.means.size(); ++j) {
    const double gap = other.means[j] - means[j];
    means[j] += share * gap;
    deviations[j] = std::sqrt((1 - share) * (deviations[j] * deviations[j] + share * gap * gap) +
                              share * other.deviations[j] * other.deviations[j]);
  }
}

Standardization settle_scales(ColumnMoments moments, const RidgeProblem& problem,
                              LinearModel& linear) {
  Standardization standardization{moments.means, moments.means};
  for (std::size_t j = 0; j < moments.means.size(); ++j) {
    standardization.factors[j] =
        settle_scale(moments.means[j], moments.deviations[j], moments.rows, problem.noise_level(j));
  }
  linear.means = std::move(moments.means);
  linear.scales = std::move(moments.deviations);
  return standardization;
}

FeatureBlock::FeatureBlock(std::span<const float> block, std::size_t columns)
    : header_(block.data()), values_(rows_in(block, columns)) {}

ColumnMoments FeatureBlock::moments() const {
  const Index columns = values_.cols();
  ColumnMoments moments{rows(), std::vector<double>(columns), std::vector<double>(columns)};
  const Index bytes = columns * sizeof(double);
  std::memcpy(moments.means.data(), header_, bytes);
  std::memcpy(moments.deviations.data(), header_ + floats_per_double * columns, bytes);
  return moments;
}

FeatureBlock::Conversion FeatureBlock::conversion(const Standardization& standardization) const {
  const ColumnMoments own = moments();
  Conversion result{Eigen::RowVectorXf(values_.cols()), Eigen::RowVectorXf(values_.cols())};
  for (Index j = 0; j < values_.cols(); ++j) {
    const double factor = standardization.factors[j];
    result.slopes[j] = static_cast<float>(own.deviations[j] * factor);
    result.shifts[j] = static_cast<float>((own.means[j] - standardization.centers[j]) * factor);
  }
  return result;
}

void FeatureBlock::gather(const Standardization& standardization,
                          std::span<const std::size_t> indices, std::size_t first,
                          Out<float> result) const {
  const auto [slopes, shifts] = conversion(standardization);
  for (auto at = std::ranges::lower_bound(indices, first);
       at != indices.end() && *at < first + rows(); ++at) {
    result.row(at - indices.begin()) = values_.row(*at - first).cwiseProduct(slopes) + shifts;
  }
}

void FeatureBlock::combine(const Standardization& standardization, const In<float>& coefficients,
                           Out<float> result) const {
  combine(conversion(standardization), coefficients, result);
}

void FeatureBlock::combine(const Conversion& conversion, const In<float>& coefficients,
                           Out<float> result) const {
  multiply(coefficients.transpose(), values_, result);
  for (Index k = 0; k < result.rows(); ++k) {
    const auto total = static_cast<float>(coefficients.col(k).cast<double>().sum());
    result.row(k) = result.row(k).cwiseProduct(conversion.slopes) + total * conversion.shifts;
  }
}

void FeatureBlock::normal_product(const Standardization& standardization,
                                  std::span<const double> row_weights, const In<float>& directions,
                                  Out<float> result) const {
  const Conversion own = conversion(standardization);
  Mat<float> offsets(1, directions.rows());
  multiply(own.shifts, directions.transpose(), offsets);
  result = directions * own.slopes.asDiagonal();
  Mat<float> scores(rows(), directions.rows());
  multiply(values_, result.transpose(), scores);
  for (Index i = 0; i < scores.rows(); ++i) {
    scores.row(i) = (scores.row(i) + offsets) * static_cast<float>(row_weights[i]);
  }
  combine(own, scores, result);
}

}  // namespace shapejit::ridge
