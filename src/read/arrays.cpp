// Arrays: .npy files, sound files, and those in the caller's memory.
#include <sndfile.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/text.hpp"
#include "read/cells.hpp"
#include "read/encoding.hpp"
#include "read/names.hpp"
#include "read/rows.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {
namespace {

class NpyArray {
 public:
  explicit NpyArray(Input& input) : file_(input.read_all()), data_(file_) {
    const bool is_first_version = take(8)[6] == 1;
    std::uint32_t size = 0;
    const std::string_view size_bytes = take(is_first_version ? 2 : 4);
    std::memcpy(&size, size_bytes.data(), size_bytes.size());
    const std::string_view header = take(size);
    const std::string_view type = between(header, "'descr': '", '\'');
    item_bytes_ = type.size() > 2 ? parse_unsigned(type.substr(2)).value_or(0) : 0;
    if (item_bytes_ == 0 || item_bytes_ > limits::max_label_bytes)
      reject("the array has the type {}, which is neither numbers nor text", excerpt(type));
    kind_ = type[1];
    is_swapped_ = type[0] == '>';
    item_bytes_ *= kind_ == 'U' ? 4 : 1;
    is_fortran_ = header.find("'fortran_order': True") != std::string::npos;
    std::uint64_t bytes = item_bytes_;
    CellSplitter splitter(',', Quoting::csv);
    for (const std::string_view extent : splitter.split(between(header, "'shape': (", ')'))) {
      shape.push_back(parse_unsigned(extent).value_or(0));
      if (__builtin_mul_overflow(bytes, shape.back(), &bytes)) bytes = UINT64_MAX;
    }
    data_ = take(bytes);
  }

  /// Indices beyond its dimensions are 0.
  double number(const std::array<std::size_t, 3>& indices) const {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      const std::size_t axis = is_fortran_ ? shape.size() - 1 - i : i;
      offset = offset * shape[axis] + indices[axis];
    }
    const std::uint64_t bits =
        item_bytes_ == 8 ? integer(offset * 8, 8)
                         : integer(offset * item_bytes_, std::min<std::size_t>(item_bytes_, 8));
    const std::size_t unused = 64 - 8 * item_bytes_;
    if (kind_ == 'f' && item_bytes_ == 8) return std::bit_cast<double>(bits);
    if (kind_ == 'f' && item_bytes_ == 4)
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (kind_ == 'i' && item_bytes_ <= 8)
      return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    if ((kind_ == 'u' || kind_ == 'b') && item_bytes_ <= 8) return static_cast<double>(bits);
    reject("the array has the type {}, but values must be float64, float32 or integers",
           excerpt(fmt::format("{}{}", kind_, item_bytes_)));
  }

  std::string text(std::size_t index) const {
    if (kind_ != 'U' && kind_ != 'S') return fmt::format("{}", number({index, 0, 0}));
    std::string_view bytes = data_.substr(index * item_bytes_, item_bytes_);
    const std::string item =
        kind_ == 'U' ? decode(bytes, is_swapped_ ? "UTF-32BE" : "UTF-32LE") : std::string(bytes);
    return item.substr(0, item.find('\0'));
  }

  std::vector<std::size_t> shape;

 private:
  static std::string_view between(std::string_view text, std::string_view start, char end) {
    const std::size_t at = text.find(start);
    if (at == std::string_view::npos)
      reject("the array's header is damaged, or its type has fields");
    text.remove_prefix(at + start.size());
    return text.substr(0, text.find(end));
  }

  std::string_view take(std::uint64_t size) {
    if (size > data_.size()) reject("the array is cut short");
    return std::exchange(data_, data_.substr(size)).substr(0, size);
  }

  std::uint64_t integer(std::size_t offset, std::size_t size) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &data_[offset], size);
    return is_swapped_ ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
  }

  std::string file_;
  std::string_view data_;
  char kind_;
  std::size_t item_bytes_;
  bool is_swapped_;
  bool is_fortran_;
};

template <class Number>
Dataset series_of(std::span<const std::size_t> shape, const Number& number,
                  const ReadOptions& options) {
  if (shape.empty() || shape.size() > 3 || std::ranges::count(shape, 0U) > 0)
    reject("the array must have from 1 to 3 dimensions, none of them empty");
  using enum ReadOptions::Layout;
  // Which axis has the series, the channels and the time. Axis 2 of a matrix has one item.
  std::array<std::size_t, 3> axes = options.layout == long_form
                                        ? std::array<std::size_t, 3>{0, 2, 1}
                                        : std::array<std::size_t, 3>{0, 1, 2};
  if (shape.size() == 2)
    axes = options.layout == long_form ? decltype(axes){2, 1, 0}
           : options.layout == columns ? decltype(axes){1, 2, 0}
                                       : decltype(axes){0, 2, 1};
  if (shape.size() == 1) axes = {1, 2, 0};
  const auto extent = [&](std::size_t role) {
    return axes[role] < shape.size() ? shape[axes[role]] : 1;
  };
  if (extent(1) > limits::max_channels)
    reject("the series have more than the limit of {} channels", limits::max_channels);
  if (options.layout == automatic && !options.to_predict &&
      has_time_in_channels(extent(1), extent(2)))
    reject(
        "the series would have {} channels of {} points; use {} if the array is (series, time, "
        "channels), or else {}",
        extent(1), extent(2), option_named("layout", "long"), option_named("layout", "rows"));
  Dataset data{.channels = extent(1), .schema = std::make_shared<Schema>(extent(1))};
  Room(options).require(16 * (extent(0) + 2) * extent(1) * extent(2));
  data.values.reserve(extent(0) * extent(1) * extent(2));
  std::array<std::size_t, 3> at{};
  Row row{{}, data.channels};
  for (at[axes[0]] = 0; at[axes[0]] < extent(0); ++at[axes[0]]) {
    row.values.clear();
    for (at[axes[1]] = 0; at[axes[1]] < extent(1); ++at[axes[1]]) {
      for (at[axes[2]] = 0; at[axes[2]] < extent(2); ++at[axes[2]])
        row.values.push_back(number(at));
    }
    try {
      if (std::ranges::any_of(row.values, [](double x) { return std::isinf(x); }))
        reject("a value is infinite");
      data.lengths.push_back(row.append_to(data.values, options.missing));
    } catch (const InputError& error) {
      reject("series {}: {}", data.size() + 1, error.diagnostic());
    }
  }
  return data;
}

/// What libsndfile reads from.
struct SoundBytes {
  std::string bytes;
  sf_count_t at = 0;

  static SoundBytes& of(void* self) { return *static_cast<SoundBytes*>(self); }
  static sf_count_t size(void* self) { return std::ssize(of(self).bytes); }
  static sf_count_t tell(void* self) { return of(self).at; }
  static sf_count_t seek(sf_count_t offset, int from, void* self) {
    const sf_count_t base = from == SEEK_SET ? 0 : from == SEEK_CUR ? tell(self) : size(self);
    return of(self).at = base + std::clamp(offset, -base, size(self) - base);
  }
  static sf_count_t read(void* target, sf_count_t count, void* self) {
    count =
        static_cast<sf_count_t>(of(self).bytes.copy(static_cast<char*>(target), count, tell(self)));
    of(self).at += count;
    return count;
  }
};

}  // namespace

Dataset read_array(const Array& array, const ReadOptions& options) {
  std::array<std::size_t, 3> extents{1, 1, 1};
  std::copy_n(array.shape.begin(), std::min<std::size_t>(array.shape.size(), 3), extents.begin());
  if (array.shape.size() <= 3 && extents[0] * extents[1] * extents[2] != array.values.size())
    reject("the array has another number of values than its shape says");
  Dataset data = series_of(
      array.shape,
      [&](std::array<std::size_t, 3> at) {
        return array.values[(at[0] * extents[1] + at[1]) * extents[2] + at[2]];
      },
      options);
  for (const std::size_t count : {array.labels.size(), array.groups.size()}) {
    if (count > 0 && count != data.size())
      reject("there are {} labels or groups for {} series", count, data.size());
  }
  data.labels = array.labels;
  data.groups = array.groups;
  Schema schema{data.channels, array.schema.channel_names, {}, array.schema.time_step};
  Facts facts;
  std::vector<double> values;
  if (!array.columns.empty()) {
    Position at;
    const auto table = open_frame(array.columns, at);
    facts = Facts::find(table->names, options);
    facts.note(schema, table->names);
    std::vector<std::size_t> all(table->names.size());
    std::iota(all.begin(), all.end(), 0);
    table->set_aside(all);
    try {
      while (table->next(values)) facts.read(*table, values);
    } catch (const InputError& error) {
      reject("series {}: {}", at.line, error.diagnostic());
    }
    if (at.line != data.size())
      reject("the static columns have {} rows for {} series", at.line, data.size());
  }
  data.schema = std::make_shared<Schema>(std::move(schema));
  return facts.added_to(std::move(data), values, options);
}

Dataset read_npy(Input& input, const ReadOptions& options) {
  const NpyArray array(input);
  return series_of(array.shape, [&](const auto& at) { return array.number(at); }, options);
}

Dataset read_audio(Input& input, const ReadOptions& options) {
  SoundBytes sound{input.read_all()};
  SF_VIRTUAL_IO access{SoundBytes::size, SoundBytes::seek, SoundBytes::read, nullptr,
                       SoundBytes::tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(
      sf_open_virtual(&access, SFM_READ, &info, &sound), sf_close);
  if (!file) reject("the sound file cannot be read: {}", trimmed(sf_strerror(nullptr)));
  const auto channels = static_cast<std::size_t>(info.channels);
  constexpr std::size_t piece = 4096;
  std::vector<double> values;
  Room room(options);
  for (std::size_t count = piece; count == piece;
       values.resize(values.size() - (piece - count) * channels)) {
    room.extend(values, piece * channels, sound.bytes.size() + 2 * sizeof(double) * values.size());
    values.resize(values.size() + piece * channels);
    count = sf_readf_double(file.get(), &values[values.size() - piece * channels], piece);
    if (sf_error(file.get()) != 0)
      reject("the sound file is damaged: {}", trimmed(sf_strerror(file.get())));
  }
  const std::size_t length = values.size() / channels;
  // libsndfile takes a WAV file to end where it is cut. One written to a pipe claims the most.
  std::uint32_t claimed = 0;
  if (sound.bytes.starts_with("RIFF")) std::memcpy(&claimed, &sound.bytes[4], sizeof(claimed));
  if (length == 0 || (claimed > sound.bytes.size() + 64 && claimed < 0x7ff0'0000) ||
      (info.frames != SF_COUNT_MAX && std::cmp_less(length, info.frames)))
    reject("the sound file is empty or cut short");
  return read_array({.values = values,
                     .shape = {length, channels},
                     .schema = {.time_step = 1.0 / info.samplerate}},
                    {.missing = options.missing,
                     .layout = ReadOptions::Layout::long_form,
                     .memory_limit = options.memory_limit});
}

std::vector<std::string> read_labels(const ReadOptions& options, std::size_t count) {
  Lines lines(options.labels, {.memory_limit = options.memory_limit});
  std::vector<std::string> labels;
  lines.placing([&] {
    if (lines.recognize() == Format::npy) {
      const NpyArray array(lines.input);
      if (array.shape.empty() || array.shape.size() > 2 ||
          (array.shape.size() == 2 && array.shape[1] != 1))
        reject("the array must have one label for each series, not a row");
      while (labels.size() < array.shape[0])
        labels.push_back(checked_label(array.text(labels.size())));
    } else {
      lines.release();
      CellSplitter splitter('\t', Quoting::csv);
      while (const auto line = lines.next()) {
        const Cells cells = splitter.split(*line);
        if (cells.size() != 1) reject("the line must hold one label");
        if (labels.size() > count + 1'000'000) break;
        labels.push_back(checked_label(cells[0]));
      }
      lines.line = 0;
      if (labels.size() == count + 1 && std::ranges::count(labels, labels[0]) == 1 &&
          !parse_finite(labels[0]))
        labels.erase(labels.begin());
    }
    if (labels.size() != count) reject("there are {} labels for {} series", labels.size(), count);
    for (std::size_t i = 0; i < count; ++i) {
      if (!is_label(labels[i]) || labels[i] == "nan") reject("label {} is missing", i + 1);
    }
    if (count >= 10 && labels[0].find(',') != std::string::npos && are_distinct(labels))
      reject("each line must hold one label, but they are like {}", excerpt(labels[0]));
  });
  return labels;
}

}  // namespace shapejit::read
