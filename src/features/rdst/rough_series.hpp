#pragma once

#include <vector>

#include "rdst/loaded_series.hpp"

namespace shapejit::detail {

/// A series in floats, from which the 16-bit screen normalizes. A channel is made when first asked
/// for.
class RoughSeries {
 public:
  struct Channel {
    const float* values = nullptr;  ///< Less their mean, and at most 1 in magnitude.
    double least_deviation = 0;     ///< Below it a window may be flat, or its squares underflow.
  };

  void forget() { channels_.clear(); }

  const Channel& of(const LoadedSeries<double>& series, std::size_t index, double flat_limit);

 private:
  Buffer<float> values_;
  std::vector<Channel> channels_;
};

}  // namespace shapejit::detail
