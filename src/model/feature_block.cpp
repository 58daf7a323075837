#include "model/feature_block.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "model/blas.hpp"

namespace shapejit::model {
namespace {

constexpr std::size_t floats_per_double = sizeof(double) / sizeof(float);
/// A mean and a deviation for each column.
constexpr std::size_t header_rows = 2 * floats_per_double;

SHAPEJIT_VECTORIZED void narrow_rows(Dense<const double> features, const double* means,
                                     const double* factors, Dense<float> result) {
  for (std::size_t i = 0; i < features.rows; ++i) {
    const double* row = features.row(i);
    float* narrow = result.row(i);
    for (std::size_t j = 0; j < features.columns; ++j) {
      narrow[j] = static_cast<float>((row[j] - means[j]) * factors[j]);
    }
  }
}

}  // namespace

std::size_t rows_per_feature_block(std::size_t columns) {
  return std::clamp<std::size_t>((8 << 20) / (columns + 1), 32, 2048);
}

std::size_t feature_block_size(std::size_t rows, std::size_t columns) {
  return (header_rows + rows) * columns;
}

void pack_feature_block(const Stage& stage, Dense<const double> features, std::span<float> block) {
  const std::size_t columns = features.columns;
  const Dense<float> values{&block[header_rows * columns], features.rows, columns};
  const Pieces strips(columns, 512);
  const Task task = [&](std::size_t strip, unsigned) {
    const Dense<const double> part = strips.columns_of(features, strip);
    std::vector<double> means(part.columns);
    std::vector<double> deviations(part.columns);
    measure_columns(part, means.data(), deviations.data());
    const std::size_t first = strips.first(strip);
    const std::size_t bytes = part.columns * sizeof(double);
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

FeatureBlock::FeatureBlock(std::span<const float> block, std::size_t columns)
    : header_(block.data()) {
  if (columns == 0 || block.size() % columns != 0 || block.size() / columns <= header_rows) {
    reject("{} values are not a block of {} features", block.size(), columns);
  }
  values_ = {&block[header_rows * columns], block.size() / columns - header_rows, columns};
}

ColumnMoments FeatureBlock::moments() const {
  const std::size_t columns = values_.columns;
  ColumnMoments moments{rows(), std::vector<double>(columns), std::vector<double>(columns)};
  const std::size_t bytes = columns * sizeof(double);
  std::memcpy(moments.means.data(), header_, bytes);
  std::memcpy(moments.deviations.data(), header_ + floats_per_double * columns, bytes);
  return moments;
}

FeatureBlock::Conversion FeatureBlock::conversion(const Standardization& standardization) const {
  const ColumnMoments own = moments();
  Conversion result{std::vector<float>(values_.columns), std::vector<float>(values_.columns)};
  for (std::size_t j = 0; j < values_.columns; ++j) {
    const double factor = standardization.factors[j];
    result.slopes[j] = static_cast<float>(own.deviations[j] * factor);
    result.shifts[j] = static_cast<float>((own.means[j] - standardization.centers[j]) * factor);
  }
  return result;
}

void FeatureBlock::gather(const Standardization& standardization,
                          std::span<const std::size_t> indices, Dense<float> result) const {
  const auto [slopes, shifts] = conversion(standardization);
  for (std::size_t at = 0; at < indices.size(); ++at) {
    const float* row = values_.row(indices[at]);
    for (std::size_t j = 0; j < values_.columns; ++j)
      result(at, j) = row[j] * slopes[j] + shifts[j];
  }
}

void FeatureBlock::combine(const Standardization& standardization, Dense<const float> coefficients,
                           Dense<float> result) const {
  combine(conversion(standardization), coefficients, result);
}

void FeatureBlock::combine(const Conversion& conversion, Dense<const float> coefficients,
                           Dense<float> result) const {
  multiply(transposed(coefficients), values_, result);
  for (std::size_t k = 0; k < result.rows; ++k) {
    double sum = 0;
    for (std::size_t i = 0; i < rows(); ++i) sum += coefficients(i, k);
    const auto total = static_cast<float>(sum);
    float* row = result.row(k);
    for (std::size_t j = 0; j < result.columns; ++j) {
      row[j] = row[j] * conversion.slopes[j] + total * conversion.shifts[j];
    }
  }
}

void FeatureBlock::normal_product(const Standardization& standardization,
                                  std::span<const double> row_weights,
                                  Dense<const float> directions, Dense<float> result) const {
  const Conversion own = conversion(standardization);
  const DenseBuffer<float> offsets(1, directions.rows);
  multiply(Dense<const float>{own.shifts.data(), 1, own.shifts.size()}, transposed(directions),
           offsets);
  for (std::size_t k = 0; k < directions.rows; ++k) {
    for (std::size_t j = 0; j < result.columns; ++j)
      result(k, j) = directions(k, j) * own.slopes[j];
  }
  const DenseBuffer<float> scores(rows(), directions.rows);
  multiply(values_, transposed(result), scores);
  for (std::size_t i = 0; i < rows(); ++i) {
    for (std::size_t k = 0; k < directions.rows; ++k) {
      scores(i, k) = (scores(i, k) + offsets(0, k)) * static_cast<float>(row_weights[i]);
    }
  }
  combine(own, scores, result);
}

}  // namespace shapejit::model
