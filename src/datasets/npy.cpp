#include "datasets/npy.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/cells.hpp"
#include "datasets/columns.hpp"
#include "datasets/read_options.hpp"
#include "datasets/room.hpp"
#include "datasets/row.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::datasets {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

class NpyArray {
 public:
  explicit NpyArray(const std::filesystem::path& path)
      : file_(path, std::ios::binary), left_(std::filesystem::file_size(path)) {
    const bool is_first_version = take(npy_magic.size() + 2)[npy_magic.size()] == 1;
    std::uint32_t size = 0;
    const std::string size_bytes = take(is_first_version ? 2 : 4);
    std::memcpy(&size, size_bytes.data(), size_bytes.size());
    const std::string header = take(size);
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
    if (bytes == 0 || shape.empty() || shape.size() > 3)
      reject("the array must have from 1 to 3 dimensions, none of them empty");
    data_ = take(bytes);
  }

  std::uint64_t bytes() const { return data_.size(); }
  bool has_text() const { return kind_ == 'U' || kind_ == 'S'; }

  /// Indices beyond its dimensions are 0.
  double number(std::array<std::size_t, 3> indices) const {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      const std::size_t axis = is_fortran_ ? shape.size() - 1 - i : i;
      offset = offset * shape[axis] + indices[axis];
    }
    const std::uint64_t bits = integer(offset * item_bytes_, std::min<std::size_t>(item_bytes_, 8));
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
    if (!has_text()) return fmt::format("{}", number({index, 0, 0}));
    std::string item = data_.substr(index * item_bytes_, item_bytes_);
    if (kind_ == 'U') item = from_utf32(item, is_swapped_);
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

  std::string take(std::uint64_t size) {
    if (size > left_) reject("the array is cut short");
    left_ -= size;
    std::string bytes(size, 0);
    if (!file_.read(bytes.data(), static_cast<std::streamsize>(size)))
      reject("the array cannot be read");
    return bytes;
  }

  std::uint64_t integer(std::size_t offset, std::size_t size) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &data_[offset], size);
    return is_swapped_ ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
  }

  std::ifstream file_;
  std::uint64_t left_;
  char kind_;
  std::size_t item_bytes_;
  bool is_swapped_;
  bool is_fortran_;
  std::string data_;
};

Dataset series_of(const NpyArray& array, const ReadOptions& options) {
  using enum ReadOptions::Layout;
  // Which axis has the series, the channels and the time. Axis 2 of a matrix has one item.
  std::array<std::size_t, 3> axes = options.layout == long_form
                                        ? std::array<std::size_t, 3>{0, 2, 1}
                                        : std::array<std::size_t, 3>{0, 1, 2};
  if (array.shape.size() == 2)
    axes = options.layout == long_form ? decltype(axes){2, 1, 0}
           : options.layout == columns ? decltype(axes){1, 2, 0}
                                       : decltype(axes){0, 2, 1};
  if (array.shape.size() == 1) axes = {1, 2, 0};
  const auto extent = [&](std::size_t role) {
    return axes[role] < array.shape.size() ? array.shape[axes[role]] : 1;
  };
  if (extent(1) > limits::max_channels)
    reject("the series have more than the limit of {} channels", limits::max_channels);
  Dataset data{.channels = extent(1), .schema = std::make_shared<Schema>(extent(1))};
  Room(options).require(array.bytes() + 8 * (extent(0) + 2) * extent(1) * extent(2));
  data.values.reserve(extent(0) * extent(1) * extent(2));
  std::array<std::size_t, 3> at{};
  for (at[axes[0]] = 0; at[axes[0]] < extent(0); ++at[axes[0]]) {
    Row row{{}, data.channels};
    for (at[axes[1]] = 0; at[axes[1]] < extent(1); ++at[axes[1]]) {
      for (at[axes[2]] = 0; at[axes[2]] < extent(2); ++at[axes[2]])
        row.values.push_back(array.number(at));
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

}  // namespace

bool is_npy(const std::filesystem::path& path) {
  std::error_code error;
  std::string head(npy_magic.size(), 0);
  return path != "-" && std::filesystem::is_regular_file(path, error) &&
         std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)) &&
         head == npy_magic;
}

Dataset read_npy(const std::filesystem::path& path, const ReadOptions& options) {
  try {
    Room(options).require(std::filesystem::file_size(path));
    Dataset data = series_of(NpyArray(path), options);
    data.source = path.string();
    if (options.layout == ReadOptions::Layout::automatic &&
        has_time_in_channels(data.channels, std::ranges::max(data.lengths))) {
      warn(options,
           compose("{}: the series have {} channels of {} points; if the array is (series, time, "
                   "channels), use {}",
                   data.source, data.channels, data.lengths[0], option_named("layout", "long")));
    }
    return data;
  } catch (const InputError& error) {
    reject("{}: {}", path.string(), error.diagnostic());
  }
}

std::vector<std::string> read_labels(const std::filesystem::path& path, std::size_t count) {
  std::vector<std::string> labels;
  try {
    if (is_npy(path)) {
      const NpyArray array(path);
      if (array.shape.size() > 2 || (array.shape.size() == 2 && array.shape[1] > 1))
        reject("the array must have one label for each series, not a row");
      while (labels.size() < array.shape[0])
        labels.push_back(checked_label(array.text(labels.size())));
    } else {
      LineReader lines(path, {});
      lines.release();
      CellSplitter splitter('\t', Quoting::csv);
      while (const auto line = lines.next()) {
        const Cells cells = splitter.split(*line);
        if (cells.size() != 1) reject("line {} must hold one label", lines.number());
        labels.push_back(checked_label(cells[0]));
      }
      if (labels.size() == count + 1 && std::ranges::count(labels, labels[0]) == 1 &&
          !parse_finite(labels[0]))
        labels.erase(labels.begin());
    }
    if (labels.size() != count) reject("there are {} labels for {} series", labels.size(), count);
    for (std::size_t i = 0; i < count; ++i) {
      if (!is_label(labels[i]) || labels[i] == "nan") reject("label {} is missing", i + 1);
    }
    if (count >= 10 && labels[0].find(',') != std::string::npos && has_distinct_names(labels))
      reject("each line must hold one label, but they are like {}", excerpt(labels[0]));
  } catch (const InputError& error) {
    reject("{}: {}", path.string(), error.diagnostic());
  }
  return labels;
}

}  // namespace shapejit::datasets
