#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace shapejit {

struct Schema;

/// One series in the caller's memory, channel after channel. It copies and owns nothing.
class SeriesView {
 public:
  SeriesView(const double* values, std::size_t channels, std::size_t length)
      : values_(values), channels_(channels), length_(length), is_float32_(false) {}
  SeriesView(const float* values, std::size_t channels, std::size_t length)
      : values_(values), channels_(channels), length_(length), is_float32_(true) {}
  /// A series of one channel.
  explicit SeriesView(std::span<const double> values)
      : SeriesView(values.data(), 1, values.size()) {}
  explicit SeriesView(std::span<const float> values)
      : SeriesView(values.data(), 1, values.size()) {}

  std::size_t channels() const { return channels_; }
  std::size_t length() const { return length_; }
  bool is_float32() const { return is_float32_; }

  /// The same series, with the names of its channels and so on. The schema must outlive the view.
  SeriesView described_by(const Schema* schema) const {
    SeriesView view = *this;
    view.schema_ = schema;
    return view;
  }
  /// Null if nothing is known: a model then takes channels and points by position.
  const Schema* schema() const { return schema_; }

  /// Calls `visitor` with the channel's values, as a span of const float or of const double.
  template <class Visitor>
  decltype(auto) visit(std::size_t channel, Visitor&& visitor) const {
    const std::size_t first = channel * length_;
    if (is_float32_) return visitor(std::span(static_cast<const float*>(values_) + first, length_));
    return visitor(std::span(static_cast<const double*>(values_) + first, length_));
  }

  double operator()(std::size_t channel, std::size_t time) const {
    return visit(channel, [time](auto values) { return static_cast<double>(values[time]); });
  }

 private:
  const void* values_;
  std::size_t channels_;
  std::size_t length_;
  bool is_float32_;
  const Schema* schema_ = nullptr;
};

/// The series that a call works on. Their lengths may differ; their channel counts may not.
using SeriesBatch = std::span<const SeriesView>;

/// Views of a C-ordered array of floats or doubles with the shape (count, channels, length).
template <class T>
std::vector<SeriesView> view_array(const T* values, std::size_t count, std::size_t channels,
                                   std::size_t length) {
  std::vector<SeriesView> views;
  views.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    views.emplace_back(values + i * channels * length, channels, length);
  }
  return views;
}

}  // namespace shapejit
