#include "model/typicality.hpp"

#include <algorithm>

#include "base/round_up.hpp"

namespace shapejit::model {
namespace {

/// So that a few features that hardly varied do not decide.
constexpr double greatest_square = 25;

/// Model files rely on it. It shares no factor with the features of a shapelet, so all kinds count.
std::size_t column_stride(std::size_t columns) {
  return columns / 3072 * 6 + 1;
}

double square_of(const LinearModel& linear, std::size_t j, double feature) {
  const double z = (feature - linear.means[j]) / linear.scales[j];
  return z * z;
}

}  // namespace

double atypicality(const LinearModel& linear, std::span<const double> features) {
  const std::size_t stride = column_stride(features.size());
  double sum = 0;
  for (std::size_t j = 0; j < features.size(); j += stride)
    sum += std::min(square_of(linear, j, features[j]), greatest_square);
  return sum / static_cast<double>(divide_up(features.size(), stride));
}

FeatureSample::FeatureSample(std::size_t rows, std::size_t columns)
    : rows_(rows), columns_(columns) {
  const std::size_t width = divide_up(columns, column_stride(columns));
  row_stride_ = rows * width / (1 << 18) + 1;
  kept_ = Matrix(divide_up(rows, row_stride_), width);
}

template <class Feature>
void FeatureSample::add(std::size_t row, const Feature* features) {
  const std::size_t stride = column_stride(columns_);
  for (std::size_t j = 0; row % row_stride_ == 0 && j < kept_.columns(); ++j)
    kept_(row / row_stride_, j) = features[j * stride];
}

template void FeatureSample::add(std::size_t, const double*);
template void FeatureSample::add(std::size_t, const float*);

std::vector<double> FeatureSample::atypicalities(const LinearModel& linear) const {
  const auto n = static_cast<double>(rows_);
  const std::size_t stride = column_stride(columns_);
  std::vector<double> all(kept_.rows());
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < kept_.columns(); ++j) {
      const double square = square_of(linear, j * stride, kept_(i, j));
      // Under the mean and the deviation of the other series.
      all[i] += std::min(n * square / std::max(n - 1 - square, 1e-9), greatest_square);
    }
    all[i] /= static_cast<double>(kept_.columns());
  }
  std::ranges::sort(all);
  return all;
}

}  // namespace shapejit::model
