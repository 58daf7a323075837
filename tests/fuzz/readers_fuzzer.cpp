// One target serves all formats, because the reader recognizes them by content. The input is a
// file, whose last two bytes pick the options.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "read/encoding.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/error.hpp"

namespace {

using namespace shapejit;

void require(bool condition) {
  if (!condition) std::abort();
}

/// A newline, with which most files end, gives the defaults.
ReadOptions options_from(unsigned layout_byte, unsigned byte, char first) {
  constexpr std::array<const char*, 4> label_columns = {"", "last", "none", "label"};
  const unsigned bits = byte ^ '\n';
  ReadOptions options{.label_column = label_columns[bits & 3]};
  if (bits & 4) options.missing = ReadOptions::Missing::interpolate;
  if (bits & 8)
    options.to_predict = {
        {"1", "2"},
        {.shortest = 3, .longest = 3, .reading = {{"label_column", bits & 16 ? "last" : ""}}}};
  if (bits & 16) options.ignore_columns = {"2"};
  if (bits & 32) options.decimal = ReadOptions::Decimal::comma;
  options.header = static_cast<ReadOptions::Header>((bits >> 6) % 3);
  options.memory_limit = 200 << 20;
  options.on_warning = [](const Warning&) {};
  if (layout_byte < 128) return options;
  options.layout = static_cast<ReadOptions::Layout>(1 + layout_byte % 3);
  if (layout_byte & 4) options.window = 3;
  if (layout_byte & 8) options.step = 2;
  if (layout_byte & 16) options.id_column = "1";
  if (layout_byte & 32) options.time_column = "2";
  if (layout_byte & 64) options.max_gap = 2;
  // The file's first byte, which is free in a header, picks the rarer ones.
  if (first == 'c') options.channel_column = "3";
  if (first == 'f') options.time_format = "%d/%m/%y %I.%M.%S,%f %p";
  if (first == 's') options.time_step = 2;
  if (first == 'g') options.group_column = "last";
  if (first == 'a') options.static_columns = {"2", "last"};
  options.keeps_times = first == 'k';
  return options;
}

void check(const Dataset& data) {
  const std::size_t points =
      std::accumulate(data.lengths.begin(), data.lengths.end(), std::size_t{0});
  require(data.size() > 0 && data.channels > 0 && std::ranges::min(data.lengths) > 0);
  require(data.values.size() == points * data.channels &&
          (data.lines.empty() || data.lines.size() == data.size()));
  require(data.labels.empty() || data.labels.size() == data.size());
  require(data.targets.empty() || data.targets.size() == data.size());
  for (const double value : data.values) require(std::isfinite(value));
  for (const std::string& label : data.labels)
    require(!label.empty() && read::to_utf8(label) == label);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const int file = memfd_create("input", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  if (size < 2) return 0;
  const std::size_t text_size = size - (bytes[size - 2] < 128 ? 1 : 2);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes, text_size, 0) == ssize_t(text_size));
  const ReadOptions options =
      options_from(bytes[size - 2], bytes[size - 1], static_cast<char>(bytes[0]));

  Dataset data;
  try {
    data = read_dataset(path, options);
  } catch (const InputError& error) {
    const std::string message = error.what();
    require((message.starts_with(path) || error.diagnostic().option()) &&
            message.find('\n') == std::string::npos);
    require(read::to_utf8(message) == message);
    return 0;
  }
  check(data);

  std::vector<double> values;
  // A stream goes on after a channel without values, and unpacks without a limit.
  const bool streams =
      options.to_predict && options.window > 0 && options.layout == ReadOptions::Layout::long_form;
  try {
    DatasetReader reader(path, options);
    for (Dataset block; (block = reader.read(2)).size() > 0;) {
      check(block);
      values.insert(values.end(), block.values.begin(), block.values.end());
    }
  } catch (const InputError&) {
    require(streams);
  }
  require(streams || values == data.values);
  return 0;
}
