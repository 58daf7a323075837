#include "ridge/feature_block.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "base/bounded.hpp"
#include "base/fail.hpp"
#include "base/pages.hpp"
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

SHAPEJIT_VECTORIZED void divide_by_positive(float* __restrict values, const float* divisors,
                                            Index count) {
  for (Index j = 0; j < count; ++j) values[j] /= divisors[j] > 0 ? divisors[j] : 1;
}

/// A bounded value is at most two thirds of the bound.
double bounded_step(double bound) {
  return 2.0 / 3 * bound / greatest_paired_level;
}

/// Takes standardized features in levels, which saves a multiplication for each.
Bound<float> bound_in_levels(double bound) {
  return Bound<float>(bound / bounded_step(bound));
}

template <class Feature>
[[gnu::always_inline]] inline void bound_row_of(const Feature* row, const Feature* origins,
                                                const Feature* factors, const float* shifts,
                                                Bound<float> bound, Index count,
                                                Level* __restrict levels) {
  for (Index j = 0; j < count; ++j) {
    levels[j] = nearest_short_level(
        bound(static_cast<float>((row[j] - origins[j]) * factors[j]) + shifts[j]));
  }
}

SHAPEJIT_VECTORIZED void bound_row(const float* row, const float* origins, const float* factors,
                                   const float* shifts, Bound<float> bound, Index count,
                                   Level* levels) {
  bound_row_of(row, origins, factors, shifts, bound, count, levels);
}

SHAPEJIT_VECTORIZED void bound_row(const double* row, const double* origins, const double* factors,
                                   const float* shifts, Bound<float> bound, Index count,
                                   Level* levels) {
  bound_row_of(row, origins, factors, shifts, bound, count, levels);
}

/// The sums are of the distances from the first row, which keeps the deviation of a constant column
/// at 0.
SHAPEJIT_VECTORIZED void bound_rows(Out<Level> levels, const float* __restrict slopes,
                                    const float* __restrict shifts, const float* __restrict origins,
                                    Bound<float> bound, float* __restrict sums,
                                    float* __restrict squares) {
  for (Index i = 0; i < levels.rows(); ++i) {
    Level* __restrict row = &levels(i, 0);
    if (i + 1 < levels.rows()) fetch_row(&levels(i + 1, 0), levels.cols());
    for (Index j = 0; j < levels.cols(); ++j) {
      const float value = bound(static_cast<float>(row[j]) * slopes[j] + shifts[j]);
      const float distance = value - origins[j];
      sums[j] += distance;
      squares[j] += distance * distance;
      row[j] = nearest_short_level(value);
    }
  }
}

Index stride_of(Index columns) {
  return columns < 512 ? columns : padded_stride<Level>(columns);
}

/// Where a column's entry in a field of the header lies.
Index place_in_header(Index columns, Index field, Index column) {
  return levels_per_double * (field * stride_of(columns) + column);
}

void store_field(std::span<Level> block, Index columns, Index field, Index first,
                 std::span<const double> values) {
  std::memcpy(&block[place_in_header(columns, field, first)], values.data(), values.size_bytes());
}

std::vector<double> load_field(std::span<const Level> block, Index columns, Index field,
                               Index first, Index count) {
  std::vector<double> values(count);
  std::memcpy(values.data(), &block[place_in_header(columns, field, first)],
              count * sizeof(double));
  return values;
}

template <class T>
StridedRows<T> rows_in(std::span<T> block, Index columns) {
  const Index stride = stride_of(columns);
  const Index size = std::ssize(block);
  if (columns == 0 || size % stride != 0 || size <= header_rows * stride)
    reject("{} values are not a block of {} features", size, columns);
  return {&block[header_rows * stride], size / stride - header_rows, columns, stride};
}

/// Blocks go to files and to other processes.
void clear_padding(std::span<Level> block, Index columns) {
  const Index stride = stride_of(columns);
  for (Index field = 0; field < header_fields; ++field)
    std::fill_n(block.begin() + place_in_header(columns, field, columns),
                levels_per_double * (stride - columns), 0);
  for (Index row = header_rows * stride; row < std::ssize(block); row += stride)
    std::fill_n(block.begin() + row + columns, stride - columns, 0);
}

/// Makes room for further rows, and returns their share of all.
double add_rows(ColumnMoments& all, std::size_t rows, std::size_t columns) {
  all.means.resize(columns);
  all.deviations.resize(columns);
  all.rows += rows;
  return static_cast<double>(rows) / static_cast<double>(all.rows);
}

void merge_columns(ColumnMoments& all, double share, Index first, std::span<const double> means,
                   std::span<const double> deviations) {
  const auto count = std::ssize(means);
  auto own_means = mapped(&all.means[first], 1, count).array();
  auto own_deviations = mapped(&all.deviations[first], 1, count).array();
  const auto gaps = mapped(means.data(), 1, count).array() - own_means;
  own_deviations = ((1 - share) * (own_deviations.square() + share * gaps.square()) +
                    share * mapped(deviations.data(), 1, count).array().square())
                       .sqrt();
  own_means += share * gaps;
}

template <class Feature>
void pack_features(const Stage& stage, const In<Feature>& features, std::span<Level> block,
                   ColumnMoments* all) {
  const Index columns = features.cols();
  auto values = rows_in(block, columns);
  const double share = all != nullptr ? add_rows(*all, features.rows(), columns) : 0;
  const Pieces strips(columns, 512);
  const ParallelTask task = [&](Index strip, unsigned) {
    const In<Feature> part = strips.columns_of(features, strip);
    std::vector<double> means(part.cols());
    std::vector<double> deviations(part.cols());
    std::vector<double> steps = measure_columns(part, means.data(), deviations.data());
    store_field(block, columns, mean_field, strips.first(strip), means);
    store_field(block, columns, deviation_field, strips.first(strip), deviations);
    if (all != nullptr) merge_columns(*all, share, strips.first(strip), means, deviations);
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
  share_page_faults(stage.part(0, 0), block);
  stage.sized_for(20 * static_cast<double>(block.size())).for_each(strips.count(), task);
  clear_padding(block, columns);
}

template <class Feature>
void bound_features(const Stage& stage, const In<Feature>& features,
                    const Standardization& standardization, Out<Level> levels) {
  const double step = bounded_step(standardization.bound);
  const Bound<float> bound = bound_in_levels(standardization.bound);
  const Pieces strips(features.cols(), 2048);
  const ParallelTask task = [&](Index strip, unsigned) {
    const Index first = strips.first(strip);
    const Index width = strips.size(strip);
    const double* centers = &standardization.centers[first];
    const std::vector<Feature> origins(centers, centers + width);
    std::vector<Feature> factors(width);
    std::vector<float> shifts(width);
    for (Index j = 0; j < width; ++j) {
      factors[j] = static_cast<Feature>(std::min<double>(standardization.factors[first + j] / step,
                                                         std::numeric_limits<Feature>::max()));
      shifts[j] = static_cast<float>((origins[j] - centers[j]) * factors[j]);
    }
    for (Index i = 0; i < features.rows(); ++i) {
      if (i + 1 < features.rows()) fetch_row(features.row(i + 1).data() + first, width);
      bound_row(features.row(i).data() + first, origins.data(), factors.data(), shifts.data(),
                bound, width, &levels(i, first));
    }
  };
  stage.sized_for(10 * static_cast<double>(levels.size())).for_each(strips.count(), task);
}

}  // namespace

std::size_t rows_per_feature_block(std::size_t columns) {
  return std::clamp<Index>((8 << 20) / (columns + 1), 32, 2048);
}

std::size_t feature_block_size(std::size_t rows, std::size_t columns) {
  return (header_rows + rows) * stride_of(static_cast<Index>(columns));
}

StridedRows<Level> levels_of(std::span<Level> block, std::size_t columns) {
  return rows_in(block, static_cast<Index>(columns));
}

std::vector<std::size_t> rows_from(std::size_t first, std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

void BlockPacker::produce(const Stage& stage, std::span<const std::size_t> rows, const auto& use) {
  const auto with = [&]<class Feature>(const Producer::Writer<Feature>& write,
                                       PaddedRows<Feature>& buffer) {
    if (buffer.memory().empty()) {
      buffer = PaddedRows<Feature>(1, most_rows_ * columns_);
      share_page_faults(stage.part(0, 0), buffer.memory());
    }
    Feature* const features = buffer.memory().data();
    write(stage.part(0, 0.9), rows, features);
    use(stage.part(0.9, 1), In<Feature>(mapped(features, rows.size(), columns_)));
  };
  produce_.narrow ? with(produce_.narrow, narrow_) : with(produce_.wide, wide_);
}

void BlockPacker::pack(const Stage& stage, std::span<const std::size_t> rows,
                       std::span<Level> block, ColumnMoments* all) {
  produce(stage, rows, [&](const Stage& rest, const auto& features) {
    pack_features<typename std::decay_t<decltype(features)>::Scalar>(rest, features, block, all);
  });
}

void BlockPacker::pack_bounded(const Stage& stage, std::span<const std::size_t> rows,
                               const Standardization& standardization, Out<Level> levels) {
  produce(stage, rows, [&](const Stage& rest, const auto& features) {
    bound_features<typename std::decay_t<decltype(features)>::Scalar>(rest, features,
                                                                      standardization, levels);
  });
}

void bound_feature_block(const Stage& stage, const Standardization& standardization,
                         std::span<Level> block, ColumnMoments* all) {
  const Index columns = std::ssize(standardization.centers);
  const double step = bounded_step(standardization.bound);
  const Bound<float> bound = bound_in_levels(standardization.bound);
  auto levels = rows_in(block, columns);
  const auto rows = static_cast<double>(levels.rows());
  const double share = all != nullptr ? add_rows(*all, levels.rows(), columns) : 0;
  const Pieces strips(columns, 1024);
  const ParallelTask task = [&](Index strip, unsigned) {
    const Index first = strips.first(strip);
    const Index width = strips.size(strip);
    const std::vector<double> centers = load_field(block, columns, origin_field, first, width);
    const std::vector<double> steps = load_field(block, columns, step_field, first, width);
    std::vector<float> slopes(width);
    std::vector<float> shifts(width);
    std::vector<float> origins(width);
    for (Index j = 0; j < width; ++j) {
      const double factor = standardization.factors[first + j] / step;
      slopes[j] = static_cast<float>(steps[j] * factor);
      shifts[j] = static_cast<float>((centers[j] - standardization.centers[first + j]) * factor);
      origins[j] = bound(static_cast<float>(levels(0, first + j)) * slopes[j] + shifts[j]);
    }
    std::vector<float> sums(width);
    std::vector<float> squares(width);
    bound_rows(strips.columns_of(levels, strip), slopes.data(), shifts.data(), origins.data(),
               bound, sums.data(), squares.data());
    std::vector<double> means(width);
    std::vector<double> deviations(width);
    for (Index j = 0; j < width; ++j) {
      const double shift = sums[j] / rows;
      means[j] = step * (origins[j] + shift);
      deviations[j] = step * std::sqrt(std::max(squares[j] / rows - shift * shift, 0.0));
    }
    store_field(block, columns, mean_field, first, means);
    store_field(block, columns, deviation_field, first, deviations);
    if (all != nullptr) merge_columns(*all, share, first, means, deviations);
  };
  stage.sized_for(10 * static_cast<double>(block.size())).for_each(strips.count(), task);
}

void ColumnMoments::merge(const ColumnMoments& other) {
  merge_columns(*this, add_rows(*this, other.rows, other.means.size()), 0, other.means,
                other.deviations);
}

Standardization settle_scales(ColumnMoments moments, const RidgeProblem& problem,
                              LinearModel& linear) {
  Standardization standardization{moments.means, moments.means, problem.bound};
  for (std::size_t j = 0; j < moments.means.size(); ++j) {
    standardization.factors[j] =
        settle_scale(moments.means[j], moments.deviations[j], moments.rows, problem.noise_level(j));
  }
  linear.means = std::move(moments.means);
  linear.scales = std::move(moments.deviations);
  return standardization;
}

Standardization standardize_bounded(ColumnMoments moments, double bound) {
  std::ranges::transform(moments.deviations, moments.deviations.begin(), bounded_factor);
  return {std::move(moments.means), std::move(moments.deviations), bound};
}

// One series far from all others leaves the rest of them within a step or two.
bool bears_pairing(const ColumnMoments& bounded, double bound) {
  const double noise = std::pow(bounded_step(bound) * paired_step, 2) / 12;
  double shares = 0;
  for (const double deviation : bounded.deviations)
    shares += noise * std::pow(bounded_factor(deviation), 2);
  return shares <= 2e-4 * static_cast<double>(bounded.deviations.size());
}

FeatureBlock::FeatureBlock(std::span<const Level> block, std::size_t columns)
    : block_(block), levels_(rows_in(block, static_cast<Index>(columns))) {}

FeatureBlock::FeatureBlock(std::span<const Level> block, std::size_t columns, std::size_t rows,
                           Packing packing)
    : block_(block),
      levels_(rows_in(block, static_cast<Index>(columns)), static_cast<Index>(rows), packing) {}

ColumnMoments FeatureBlock::moments() const {
  const auto whole = [&](Index field) {
    return load_field(block_, levels_.cols(), field, 0, levels_.cols());
  };
  return {rows(), whole(mean_field), whole(deviation_field)};
}

void FeatureBlock::gather(std::span<const std::size_t> indices, std::size_t first,
                          Out<Level> result) const {
  for (auto at = std::ranges::lower_bound(indices, first);
       at != indices.end() && *at < first + rows(); ++at)
    levels_.copy_row(static_cast<Index>(*at - first), 0, result.row(at - indices.begin()));
}

void FeatureBlock::normal_product(const PassRows& series, const PassDirections& directions,
                                  Out<float> result) const {
  const Index count = result.rows();
  const Index columns = levels_.cols();
  result.setZero();
  // So few series that they are still in the cache for the second product, but enough to repay
  // reading the result.
  const Index height = round_up(16 * count, 64);
  for (Index first = 0; first < levels_.rows(); first += height) {
    const Levels levels = levels_.band(first, std::min(height, levels_.rows() - first));
    const PassRows own = series.part(first, levels.rows());
    Mat<float> scores = directions.offsets.replicate(1, levels.rows());
    directions.rounded.add_projections(levels, scores);
    for (Index k = 0; k < count; ++k) {
      for (Index i = 0; i < levels.rows(); ++i) {
        if (own.places[i] > 0) result(k, columns + own.places[i]) = scores(k, i);
        const bool is_omitted = (own.omitted[i] & directions.fits[k]) != 0;
        scores(k, i) *= is_omitted ? 0 : static_cast<float>(own.weights[i]);
      }
    }
    RoundedCoefficients(scores).add_combinations(levels, result.leftCols(columns));
    result.col(columns) += scores.rowwise().sum();
  }
}

LevelScale::LevelScale(const Standardization& standardization) {
  const Index columns = std::ssize(standardization.factors);
  const auto factors = mapped(standardization.factors.data(), 1, columns);
  slopes = (factors * bounded_step(standardization.bound)).cast<float>();
  shifts = -mapped(standardization.centers.data(), 1, columns).cwiseProduct(factors).cast<float>();
}

PassDirections LevelScale::round(Out<float> directions) const {
  for (Index k = 0; k < directions.rows(); ++k) directions.row(k).array() *= slopes.array();
  PassDirections result{RoundedRows::of(directions), Eigen::VectorXf(directions.rows())};
  for (Index k = 0; k < directions.rows(); ++k) {
    divide_by_positive(&directions(k, 0), slopes.data(), slopes.size());
    result.offsets[k] = directions.row(k).dot(shifts);
  }
  return result;
}

void LevelScale::add_standardized(std::span<const float> sums, float total, Index first,
                                  float* result) const {
  add_converted(sums.data(), &slopes[first], &shifts[first], total, std::ssize(sums), result);
}

void StandardizedBlock::add_row(Index row, Index first, const float* signs,
                                std::span<float> values) const {
  Mat<Level> room;
  add_signed(levels_.plain(row, first, 1, std::ssize(values), room).data(), &scale_.slopes[first],
             &scale_.shifts[first], signs, std::ssize(values), values.data());
}

void StandardizedBlock::add_combinations(const In<float>& coefficients, Index first,
                                         Out<float> result) const {
  Mat<float> sums = Mat<float>::Zero(result.rows(), result.cols());
  Mat<Level> room;
  linalg::add_combinations(coefficients, levels_.plain(0, first, rows(), result.cols(), room),
                           sums);
  for (Index k = 0; k < result.rows(); ++k) {
    scale_.add_standardized({&sums(k, 0), &sums(k, 0) + result.cols()},
                            static_cast<float>(coefficients.row(k).cast<double>().sum()), first,
                            &result(k, 0));
  }
}

void StandardizedBlock::add_projections(const In<float>& directions, Index first,
                                        Out<float> result) const {
  const Index width = directions.cols();
  Mat<float> offsets(directions.rows(), 1);
  multiply(directions, mapped(&scale_.shifts[first], 1, width).transpose(), offsets);
  result.colwise() += offsets.col(0);
  const Mat<float> scaled = directions * scale_.slopes.segment(first, width).asDiagonal();
  Mat<Level> room;
  linalg::add_projections(scaled, levels_.plain(0, first, rows(), width, room), result);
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

}  // namespace shapejit::ridge
