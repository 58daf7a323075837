#include "rdst/rough_series.hpp"

#include <algorithm>

namespace shapejit::detail {

const RoughSeries::Channel& RoughSeries::of(const LoadedSeries<double>& series, std::size_t index,
                                            double flat_limit) {
  channels_.resize(series.channels());
  Channel& channel = channels_[index];
  if (channel.values != nullptr) return channel;
  const double* values = series.channel(index);
  const std::size_t size = series.stride();
  double sum = 0;
  double low = values[0];
  double high = values[0];
#pragma omp simd reduction(+ : sum) reduction(min : low) reduction(max : high)
  for (std::size_t t = 0; t < size; ++t) {
    sum += values[t];
    low = values[t] < low ? values[t] : low;
    high = values[t] > high ? values[t] : high;
  }
  const double mean = std::clamp(sum / static_cast<double>(size), low, high);
  const double factor = 1 / std::max(high - low, flat_limit);
  float* rough = values_.reserve(series.channels() * size) + index * size;
  for (std::size_t t = 0; t < size; ++t) rough[t] = static_cast<float>((values[t] - mean) * factor);
  return channel = {rough, std::max(2 * flat_limit * factor, 0x1p-40)};
}

}  // namespace shapejit::detail
