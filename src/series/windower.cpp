#include "series/windower.hpp"

#include <algorithm>
#include <cmath>

namespace shapejit::series {
namespace {

bool is_gap(double value) {
  return std::isnan(value);
}

}  // namespace

void interpolate_gaps(std::span<double> values) {
  auto gap = std::ranges::find_if(values, is_gap);
  while (gap != values.end()) {
    const auto after = std::find_if_not(gap, values.end(), is_gap);
    const double left = gap == values.begin() ? *after : gap[-1];
    const double right = after == values.end() ? left : *after;
    const auto steps = static_cast<double>(after - gap + 1);
    for (double step = 1; gap != after; ++gap, ++step) *gap = std::lerp(left, right, step / steps);
    gap = std::find_if(after, values.end(), is_gap);
  }
}

Windower::Windower(std::size_t channels, Shape shape, double ratio)
    : channels_(channels), shape_(shape), ratio_(ratio), known_(channels) {
  if (shape_.step == 0) shape_.step = shape_.length;
  if (ratio != 1) resampler_.emplace(channels, ratio);
}

void Windower::add(std::span<const double> row) {
  const bool is_whole = waiting_.empty() && std::ranges::none_of(row, is_gap);
  if (!is_whole) waiting_.insert(waiting_.end(), row.begin(), row.end());
  for (std::size_t c = 0; c < channels_; ++c) {
    if (is_gap(row[c])) continue;
    if (!is_whole) fill(c, added_, row[c]);
    known_[c] = {added_ + 1, row[c]};
  }
  ++added_;
  if (!is_whole) return release();
  ++released_;
  take(row);
}

std::optional<std::size_t> Windower::close() {
  for (std::size_t c = 0; c < channels_; ++c) {
    if (known_[c].end == 0) return c;
    fill(c, added_, known_[c].value);
    known_[c].end = added_;
  }
  if (resampler_) resampler_->close();
  release();
  is_closed_ = true;
  return std::nullopt;
}

void Windower::fill(std::size_t channel, std::size_t end, double right) {
  const auto [first, last_value] = known_[channel];
  const double left = first == 0 ? right : last_value;
  for (std::size_t row = first; row < end; ++row) {
    waiting_[(row - released_) * channels_ + channel] = std::lerp(
        left, right, static_cast<double>(row - first + 1) / static_cast<double>(end - first + 1));
  }
}

void Windower::release() {
  const std::size_t end = std::ranges::min(known_, {}, &Known::end).end;
  const auto ready = std::span(waiting_).first((end - released_) * channels_);
  take(ready);
  waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(ready));
  released_ = end;
}

void Windower::take(std::span<const double> rows) {
  if (!resampler_) {
    rows_.insert(rows_.end(), rows.begin(), rows.end());
    return;
  }
  for (; !rows.empty(); rows = rows.subspan(channels_)) resampler_->add(rows.first(channels_));
  do {
    rows_.resize(rows_.size() + channels_);
  } while (resampler_->next(std::span(rows_).last(channels_)));
  rows_.resize(rows_.size() - channels_);
}

std::size_t Windower::ready() const {
  if (shape_.length == 0) return is_closed_ && start_ == 0 ? rows_.size() / channels_ : 0;
  return (start_ - dropped_ + shape_.length) * channels_ <= rows_.size() ? shape_.length : 0;
}

std::optional<Windower::Window> Windower::next(std::vector<double>& values) {
  const std::size_t length = ready();
  if (length == 0) return std::nullopt;
  const double* const first = &rows_[(start_ - dropped_) * channels_];
  values.resize(values.size() + length * channels_);
  double* out = &values[values.size() - length * channels_];
  for (std::size_t c = 0; c < channels_; ++c) {
    for (std::size_t t = 0; t < length; ++t) *out++ = first[t * channels_ + c];
  }
  const std::size_t lead = start_ == 0 ? 0 : (length - std::min(shape_.step, length)) / 2;
  const Window window{length, given_row(start_),
                      shape_.length > 0 ? given_row(start_ + length - 1) + 1 : added_,
                      given_row(start_ + lead)};
  start_ += shape_.length > 0 ? shape_.step : length;
  // Rows are dropped only once they are most of those held, so that each moves about once.
  const std::size_t used = std::min(start_ - dropped_, rows_.size() / channels_);
  if (2 * used * channels_ > rows_.size()) {
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(used * channels_));
    dropped_ += used;
  }
  return window;
}

std::size_t Windower::given_row(std::size_t row) const {
  if (resampler_) row = std::llround(static_cast<double>(row) * ratio_);
  return std::min(row, std::max<std::size_t>(added_, 1) - 1);
}

}  // namespace shapejit::series
