#include "ridge/feature_block.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "base/bounded.hpp"
#include "base/fail.hpp"
#include "base/rounding.hpp"
#include "base/vectorized.hpp"
#include "linalg/multiply.hpp"

namespace shapejit::ridge {
namespace {

constexpr Index levels_per_double = sizeof(double) / sizeof(Level);
enum HeaderField : std::uint8_t {
  mean_field,
  deviation_field,
  origin_field,
  step_field,
  header_fields
};
constexpr Index header_rows = header_fields * levels_per_double;

SHAPEJIT_VECTORIZED void round_row(const double* row, const double* origins, const double* factors,
                                   Index count, Level* __restrict levels) {
  for (Index j = 0; j < count; ++j)
    levels[j] = nearest_short_level(static_cast<float>((row[j] - origins[j]) * factors[j]));
}

SHAPEJIT_VECTORIZED void round_row(const float* row, const float* origins, const float* factors,
                                   Index count, Level* __restrict levels) {
  for (Index j = 0; j < count; ++j)
    levels[j] = nearest_short_level((row[j] - origins[j]) * factors[j]);
}

SHAPEJIT_VECTORIZED void add_signed(const Level* levels, const float* slopes, const float* shifts,
                                    const float* signs, Index count, float* __restrict result) {
  for (Index j = 0; j < count; ++j)
    result[j] += signs[j] * (static_cast<float>(levels[j]) * slopes[j] + shifts[j]);
}

SHAPEJIT_VECTORIZED void add_converted(const float* sums, const float* slopes, const float* shifts,
                                       float total, Index count, float* __restrict result) {
  for (Index j = 0; j < count; ++j) result[j] += sums[j] * slopes[j] + total * shifts[j];
}

/// The bounded values are kept as their distances from those of the first row, which keeps the
/// deviation of a constant column at 0.
constexpr float bounded_step = 4.0F / 3 * feature_bound / 32'700;

SHAPEJIT_VECTORIZED void bound_rows(Out<Level> levels, const float* __restrict slopes,
                                    const float* __restrict shifts, const float* __restrict origins,
                                    float* __restrict sums, float* __restrict squares) {
  const Bound<float> bound(feature_bound);
  for (Index i = 0; i < levels.rows(); ++i) {
    Level* __restrict row = &levels(i, 0);
    if (i + 1 < levels.rows()) fetch_row(&levels(i + 1, 0), levels.cols());
    for (Index j = 0; j < levels.cols(); ++j) {
      const float value = bound(static_cast<float>(row[j]) * slopes[j] + shifts[j]) - origins[j];
      sums[j] += value;
      squares[j] += value * value;
      row[j] = nearest_short_level(value * (1 / bounded_step));
    }
  }
}

void store_field(std::span<Level> block, Index columns, Index field, Index first,
                 std::span<const double> values) {
  std::memcpy(&block[levels_per_double * (field * columns + first)], values.data(),
              values.size_bytes());
}

In<Level> rows_in(std::span<const Level> block, std::size_t columns) {
  if (columns == 0 || block.size() % columns != 0 || block.size() <= header_rows * columns) {
    reject("{} values are not a block of {} features", block.size(), columns);
  }
  return mapped(&block[header_rows * columns], block.size() / columns - header_rows, columns);
}

template <class Feature>
void pack_features(const Stage& stage, const In<Feature>& features, std::span<Level> block) {
  const Index columns = features.cols();
  auto values = mapped(&block[header_rows * columns], features.rows(), columns);
  const Pieces strips(columns, 512);
  const ParallelTask task = [&](Index strip, unsigned) {
    const In<Feature> part = strips.columns_of(features, strip);
    std::vector<double> means(part.cols());
    std::vector<double> deviations(part.cols());
    std::vector<double> steps = measure_columns(part, means.data(), deviations.data());
    store_field(block, columns, mean_field, strips.first(strip), means);
    store_field(block, columns, deviation_field, strips.first(strip), deviations);
    const std::vector<Feature> origins(means.begin(), means.end());
    std::vector<Feature> factors(part.cols());
    for (Index j = 0; j < part.cols(); ++j) {
      steps[j] = (steps[j] + std::abs(means[j] - origins[j])) / 32'700;
      means[j] = origins[j];
      factors[j] = steps[j] >= std::numeric_limits<Feature>::min() ? 1 / steps[j] : 0;
    }
    store_field(block, columns, origin_field, strips.first(strip), means);
    store_field(block, columns, step_field, strips.first(strip), steps);
    for (Index i = 0, first = strips.first(strip); i < part.rows(); ++i) {
      if (i + 1 < part.rows()) fetch_row(&values(i + 1, first), part.cols());
      round_row(part.row(i).data(), origins.data(), factors.data(), part.cols(), &values(i, first));
    }
  };
  stage.sized_for(20 * static_cast<double>(block.size())).for_each(strips.count(), task);
}

}  // namespace

std::size_t rows_per_feature_block(std::size_t columns) {
  return std::clamp<Index>((8 << 20) / (columns + 1), 32, 2048);
}

std::size_t feature_block_size(std::size_t rows, std::size_t columns) {
  return (header_rows + rows) * columns;
}

std::vector<std::size_t> rows_from(std::size_t first, std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

void BlockPacker::pack(const Stage& stage, std::size_t first, std::size_t count,
                       std::span<Level> block) {
  const auto pack_with = [&]<class Feature>(const Producer::Writer<Feature>& write,
                                            Mat<Feature>& buffer) {
    if (std::cmp_less(buffer.rows(), count)) buffer = large_matrix<Feature>(most_rows_, columns_);
    write(stage.part(0, 0.9), rows_from(first, count), buffer.data());
    pack_features<Feature>(stage.part(0.9, 1), buffer.topRows(count), block);
  };
  produce_.narrow ? pack_with(produce_.narrow, narrow_) : pack_with(produce_.wide, wide_);
}

void bound_feature_block(const Stage& stage, const Standardization& standardization,
                         std::span<Level> block) {
  const Index columns = std::ssize(standardization.centers);
  const StandardizedBlock given(FeatureBlock(block, columns), standardization);
  auto levels = mapped(&block[header_rows * columns], given.rows(), columns);
  const auto rows = static_cast<double>(given.rows());
  const Pieces strips(columns, 1024);
  const ParallelTask task = [&](Index strip, unsigned) {
    const Index first = strips.first(strip);
    const Index width = strips.size(strip);
    const Eigen::RowVectorXf origins =
        (levels.row(0).cast<float>().cwiseProduct(given.slopes_) + given.shifts_)
            .segment(first, width)
            .unaryExpr(Bound<float>(feature_bound));
    Mat<float> sums = Mat<float>::Zero(2, width);
    bound_rows(strips.columns_of(levels, strip), &given.slopes_[first], &given.shifts_[first],
               origins.data(), &sums(0, 0), &sums(1, 0));
    const auto store = [&](Index field, const Eigen::RowVectorXd& values) {
      store_field(block, columns, field, first, {values.data(), strips.size(strip)});
    };
    const Mat<double> averages = sums.cast<double>() / rows;
    store(mean_field, origins.cast<double>() + averages.row(0));
    store(deviation_field, (averages.row(1) - averages.row(0).cwiseAbs2()).cwiseMax(0).cwiseSqrt());
    store(origin_field, origins.cast<double>());
    store(step_field, Eigen::RowVectorXd::Constant(width, bounded_step));
  };
  stage.sized_for(10 * static_cast<double>(block.size())).for_each(strips.count(), task);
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

Standardization standardize_bounded(ColumnMoments moments) {
  std::ranges::transform(moments.deviations, moments.deviations.begin(), bounded_factor);
  return {std::move(moments.means), std::move(moments.deviations)};
}

FeatureBlock::FeatureBlock(std::span<const Level> block, std::size_t columns)
    : header_(block.data()), levels_(rows_in(block, columns)) {}

std::vector<double> FeatureBlock::header_field(Index field) const {
  std::vector<double> values(levels_.cols());
  std::memcpy(values.data(), header_ + field * levels_per_double * levels_.cols(),
              values.size() * sizeof(double));
  return values;
}

ColumnMoments FeatureBlock::moments() const {
  return {rows(), header_field(mean_field), header_field(deviation_field)};
}

StandardizedBlock::StandardizedBlock(const FeatureBlock& block,
                                     const Standardization& standardization)
    : levels_(block.levels_), slopes_(levels_.cols()), shifts_(levels_.cols()) {
  const std::vector<double> origins = block.header_field(origin_field);
  const std::vector<double> steps = block.header_field(step_field);
  for (Index j = 0; j < levels_.cols(); ++j) {
    const double factor = standardization.factors[j];
    slopes_[j] = static_cast<float>(steps[j] * factor);
    shifts_[j] = static_cast<float>((origins[j] - standardization.centers[j]) * factor);
  }
}

void StandardizedBlock::add_row(Index row, Index first, const float* signs,
                                std::span<float> values) const {
  add_signed(levels_.row(row).data() + first, &slopes_[first], &shifts_[first], signs,
             std::ssize(values), values.data());
}

void StandardizedBlock::add_combinations(const In<float>& coefficients, Index first,
                                         Out<float> result) const {
  Mat<float> sums = Mat<float>::Zero(result.rows(), result.cols());
  linalg::add_combinations(coefficients, levels_.middleCols(first, result.cols()), sums);
  for (Index k = 0; k < result.rows(); ++k) {
    add_converted(&sums(k, 0), &slopes_[first], &shifts_[first],
                  static_cast<float>(coefficients.row(k).cast<double>().sum()), result.cols(),
                  &result(k, 0));
  }
}

void StandardizedBlock::add_projections(const In<float>& directions, Index first,
                                        Out<float> result) const {
  const Index width = directions.cols();
  Mat<float> offsets(directions.rows(), 1);
  multiply(directions, mapped(&shifts_[first], 1, width).transpose(), offsets);
  result.colwise() += offsets.col(0);
  const Mat<float> scaled = directions * slopes_.segment(first, width).asDiagonal();
  linalg::add_projections(scaled, levels_.middleCols(first, width), result);
}

void StandardizedBlock::gather(std::span<const std::size_t> indices, std::size_t first,
                               Out<float> result) const {
  for (auto at = std::ranges::lower_bound(indices, first);
       at != indices.end() && *at < first + rows(); ++at) {
    result.row(at - indices.begin()) =
        levels_.row(*at - first).cast<float>().cwiseProduct(slopes_) + shifts_;
  }
}

void StandardizedBlock::combine(const In<float>& coefficients, Out<float> result) const {
  const Mat<float> transposed = coefficients.transpose();
  result.setZero();
  const Pieces strips(result.cols(), strip_columns);
  for (std::size_t i = 0; i < strips.count(); ++i)
    add_combinations(transposed, strips.first(i), strips.columns_of(result, i));
}

void StandardizedBlock::project(const In<float>& directions, Out<float> result) const {
  Mat<float> scores = Mat<float>::Zero(directions.rows(), rows());
  const Pieces strips(directions.cols(), strip_columns);
  for (std::size_t i = 0; i < strips.count(); ++i)
    add_projections(strips.columns_of(directions, i), strips.first(i), scores);
  result = scores.transpose();
}

void StandardizedBlock::normal_product(const PassWeights& weights, const In<float>& directions,
                                       Out<float> result) const {
  Mat<float> scores(rows(), directions.rows());
  project(directions, scores);
  for (Index i = 0; i < rows(); ++i) {
    for (Index k = 0; k < scores.cols(); ++k) {
      const bool is_omitted = (weights.omitted[i] & weights.fits[k]) != 0;
      scores(i, k) *= is_omitted ? 0 : static_cast<float>(weights.rows[i]);
    }
  }
  combine(scores, result);
}

}  // namespace shapejit::ridge
