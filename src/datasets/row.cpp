#include "datasets/row.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/fail.hpp"
#include "datasets/encoding.hpp"
#include "series/windower.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::datasets {
namespace {

bool is_gap(double value) {
  return std::isnan(value);
}

}  // namespace

std::string checked_label(std::string_view text) {
  if (text.size() > limits::max_label_bytes) {
    reject("the label {} is longer than the limit of {} bytes", excerpt(text),
           limits::max_label_bytes);
  }
  if (text.find('\0') != std::string::npos) reject("the label {} is not text", excerpt(text));
  return to_utf8(text);
}

void Row::add_channel(const std::function<void(std::vector<double>&)>& append) {
  if (channels == limits::max_channels) {
    reject("the series has more than the limit of {} channels", limits::max_channels);
  }
  const std::size_t expected = length();
  const std::size_t before = values.size();
  ++channels;
  try {
    append(values);
  } catch (const InputError& error) {
    if (channels == 1) throw;
    reject("channel {}, {}", channels, error.diagnostic());
  }
  const std::size_t count = values.size() - before;
  if (channels > 1 && count != expected) {
    reject("channel {} has length {}, but channel 1 has length {}", channels, count, expected);
  }
}

std::size_t Row::append_to(std::vector<double>& output, ReadOptions::Missing missing) const {
  if (values.empty())
    reject("the row has no values; each row must be one series, unless {} says otherwise",
           option_named("layout"));
  const std::size_t padded = length();
  const auto channel_at = [&](std::size_t i) {
    return std::span(values).subspan(i * padded, padded);
  };
  const auto name_of = [&](std::size_t i) {
    return channels == 1 ? "the series" : fmt::format("channel {}", i + 1);
  };

  std::size_t size = 0;
  for (std::size_t i = 0; i < channels; ++i) {
    const auto channel = channel_at(i);
    const auto used = channel.rend() - std::find_if_not(channel.rbegin(), channel.rend(), is_gap);
    if (used == 0) reject("every value of {} is missing", name_of(i));
    size = std::max(size, static_cast<std::size_t>(used));
  }
  for (std::size_t i = 0; i < channels; ++i) {
    const auto channel = channel_at(i).first(size);
    output.insert(output.end(), channel.begin(), channel.end());
    const auto gap = std::ranges::find_if(channel, is_gap);
    if (gap == channel.end()) continue;
    if (missing == ReadOptions::Missing::error) {
      reject("value {} of {} is missing; {} fills such gaps", gap - channel.begin() + 1, name_of(i),
             option_named("missing", "interpolate"));
    }
    series::interpolate_gaps(std::span(output).last(size));
  }
  return size;
}

void Row::clear() {
  values.clear();
  channels = 0;
  label.clear();
}

}  // namespace shapejit::datasets
