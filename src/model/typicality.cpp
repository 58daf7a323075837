#include "model/typicality.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "base/vectorized.hpp"
#include "series/ranges.hpp"

namespace shapejit::model {
namespace {

/// So that a distance fits 32 bits.
constexpr std::size_t most_typicality_columns = 1 << 20;

[[gnu::always_inline]] inline int manhattan(const std::uint8_t* a, const std::uint8_t* b,
                                            std::size_t count) {
  int sum = 0;
  for (std::size_t j = 0; j < count; ++j) sum += std::abs(a[j] - b[j]);
  return sum;
}

SHAPEJIT_VECTORIZED int least_manhattan(const std::uint8_t* bytes,
                                        std::span<const std::uint8_t> prototypes, std::size_t width,
                                        double near) {
  int least = INT32_MAX;
  for (std::size_t i = 0; i * width < prototypes.size() && least > near; ++i)
    least = std::min(least, manhattan(bytes, &prototypes[i * width], width));
  return least;
}

template <class Feature>
[[gnu::always_inline]] inline void round_each(const Typicality& own, const Feature* chosen,
                                              std::uint8_t* __restrict bytes) {
  const std::size_t count = own.columns.size();
  const double* centers = own.centers.data();
  const double* factors = own.factors.data();
  for (std::size_t j = 0; j < count; ++j) {
    const double steps = (chosen[j] - centers[j]) * factors[j];
    const double above = steps > -127 ? steps : -127;
    bytes[j] = static_cast<std::uint8_t>(static_cast<int>((above < 127 ? above : 127) + 128.5));
  }
}

SHAPEJIT_VECTORIZED void round_to_bytes(const Typicality& own, const float* chosen,
                                        std::uint8_t* bytes) {
  round_each(own, chosen, bytes);
}

SHAPEJIT_VECTORIZED void round_to_bytes(const Typicality& own, const double* chosen,
                                        std::uint8_t* bytes) {
  round_each(own, chosen, bytes);
}

}  // namespace

void Typicality::check(std::size_t features, std::size_t channels, std::size_t class_count) const {
  const std::size_t width = columns.size();
  const auto is_finite = [](double x) { return std::isfinite(x); };
  if (width == 0 || width > most_typicality_columns || std::ranges::max(columns) >= features ||
      centers.size() != width || factors.size() != width ||
      !std::ranges::all_of(centers, is_finite) || !std::ranges::all_of(factors, is_finite))
    reject("the features of the prototypes do not fit the model's");
  if (classes.empty() || prototypes.size() != classes.size() * width ||
      std::ranges::max(classes) >= std::max<std::size_t>(class_count, 1))
    reject("the prototypes do not fit their features or the model's classes");
  if (held_out.empty() || !std::ranges::all_of(held_out, is_finite) ||
      !std::ranges::is_sorted(held_out) || held_out[0] < 0)
    reject("the distances to the prototypes must be ascending numbers from 0 on");
  for (const ChannelBounds& own : bounds) {
    if (own.channel >= channels || !(own.least_level <= own.greatest_level) ||
        !(own.least_spread <= own.greatest_spread))
      reject("the bounds of channel {} are none that a fit gives", own.channel);
  }
}

template <class Feature>
void Typicality::round(const Feature* chosen, std::uint8_t* bytes) const {
  round_to_bytes(*this, chosen, bytes);
}

template <class Feature>
double Typicality::distance(const SeriesView& series, const Feature* features, double near) const {
  for (const ChannelBounds& own : bounds) {
    const auto [level, spread] = series::level_and_spread(series, own.channel);
    if (level < own.least_level || level > own.greatest_level || spread < own.least_spread ||
        spread > own.greatest_spread)
      return INFINITY;
  }
  std::vector<Feature> chosen(columns.size());
  std::ranges::transform(columns, chosen.begin(), [&](std::uint32_t j) { return features[j]; });
  std::vector<std::uint8_t> bytes(columns.size());
  round(chosen.data(), bytes.data());
  return least_manhattan(bytes.data(), prototypes, columns.size(),
                         std::min<double>(near, INT32_MAX - 1));
}

double Typicality::far_limit() const {
  // Series that are all the same say nothing of what is far, and few say little.
  if (held_out.back() == 0) return INFINITY;
  return held_out.back() * (1.5 + 16 / static_cast<double>(held_out.size()));
}

double share_beyond(std::span<const double> held_out, double distance) {
  return static_cast<double>(held_out.end() - std::ranges::lower_bound(held_out, distance)) /
         static_cast<double>(held_out.size());
}

double limit_for_share(std::span<const double> held_out, double share) {
  // The product of the share and the count may round the other way than share_beyond() does.
  const auto is_kept = [&](double distance) { return share_beyond(held_out, distance) > share; };
  return *std::prev(std::ranges::partition_point(held_out, is_kept));
}

template <class Feature>
double atypicality(const LinearModel& linear, const Feature* features) {
  constexpr double greatest_square = 25;
  const std::size_t columns = linear.means.size();
  const std::size_t stride = columns / 3072 * 6 + 1;
  double sum = 0;
  for (std::size_t j = 0; j < columns; j += stride) {
    const double z = (features[j] - linear.means[j]) / linear.scales[j];
    sum += std::min(z * z, greatest_square);
  }
  return sum / static_cast<double>(divide_up(columns, stride));
}

template void Typicality::round(const float*, std::uint8_t*) const;
template void Typicality::round(const double*, std::uint8_t*) const;
template double Typicality::distance(const SeriesView&, const float*, double) const;
template double Typicality::distance(const SeriesView&, const double*, double) const;
template double atypicality(const LinearModel&, const float*);
template double atypicality(const LinearModel&, const double*);

}  // namespace shapejit::model
