#include "read/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "read/names.hpp"
#include "read/times.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

using Text = const std::string&;

/// `names` are those of the values from `first` on.
template <class Choice>
void choose(Choice& target, Text text, int first, std::initializer_list<std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end() && names.size() == 2)
    reject("'{}' is neither '{}' nor '{}'", text, names.begin()[0], names.begin()[1]);
  if (found == names.end())
    reject("'{}' is none of {}", text, fmt::format("{}", fmt::join(names, ", ")));
  target = static_cast<Choice>(first + (found - names.begin()));
}

std::size_t to_rows(Text text, std::size_t least) {
  const auto count = parse_unsigned(text);
  if (count && *count >= least && *count <= limits::max_series_length) return *count;
  reject("'{}' is not a whole number from {} to {}", text, least, limits::max_series_length);
}

void set_max_gap(ReadOptions& options, Text text) {
  (parse_finite(text) ? options.max_gap : options.max_gap_seconds) = read::parse_duration(text);
}

template <auto Field>
void set_text(ReadOptions& options, Text text) {
  options.*Field = text;
}

using O = ReadOptions;
// clang-format off
constexpr auto read_table = std::to_array<ReadOption>({
  {"layout", "rows|long|columns",
   "A series in each row (the default), a time step in each row, or a series in each column",
   [](O& o, Text t) { choose(o.layout, t, 1, {"rows", "long", "columns"}); }},
  {"label_column", "COLUMN", "A name, a number from 1, 'first', 'last' or 'none'",
   set_text<&O::label_column>},
  {"label_pattern", "REGEX", "The label is its first capture in each file's name",
   set_text<&O::label_pattern>},
  {"labels", "FILE", "A text or .npy file with a label for each series", set_text<&O::labels>},
  {"ignore_labels", "LABEL,...", "Leave out the series or windows that have one of these labels",
   [](O& o, Text t) { o.ignore_labels.push_back(t); }},
  {"ignore_columns", "COLUMN,...", "Columns that are neither labels nor values",
   [](O& o, Text t) { o.ignore_columns.push_back(t); }},
  {"static_columns", "COLUMN,...", "With a series in each row: facts about the case, such as its age",
   [](O& o, Text t) { o.static_columns.push_back(t); }},
  {"value_columns", "COLUMN,...", "In the long layout: the channels (default: all other columns)",
   [](O& o, Text t) { o.channel_names.push_back(t); }},
  {"channel_column", "COLUMN", "Where each row is of one channel or sensor: what names it",
   set_text<&O::channel_column>},
  {"channel_pattern", "REGEX", "Where each file is of one sensor: its first capture names it; or 'none'",
   set_text<&O::channel_pattern>},
  {"id_column", "COLUMN", "What tells the recordings apart", set_text<&O::id_column>},
  {"time_column", "COLUMN", "Numbers, or dates and times; 'none' keeps the file's order",
   set_text<&O::time_column>},
  {"time_format", "FORMAT", "Of its dates, such as %d/%m/%Y or '%H.%M.%S.%f' (default: recognized)",
   set_text<&O::time_format>},
  {"time_unit", "s|ms|us|ns|min|h|d", "Of its numbers (default: as the header or their size shows)",
   [](O& o, Text t) {
     o.time_unit = read::seconds_in(t) > 0 ? read::seconds_in(t) : read::parse_duration(t); }},
  {"time_step", "TIME",
   "Such as 20ms: the step of data without a clock, and what others are brought to (default: the slowest's)",
   [](O& o, Text t) { o.time_step = read::parse_duration(t); }},
  {"window", "ROWS", "Cut recordings into series of this length",
   [](O& o, Text t) { o.window = to_rows(t, 2); }},
  {"step", "ROWS", "From one window to the next (default: the window)",
   [](O& o, Text t) { o.step = to_rows(t, 1); }},
  {"max_gap", "TIME",
   "No window crosses a longer pause, such as 2.5 or 10m (default: five median steps)", set_max_gap},
  {"group_column", "COLUMN", "What cross-validation keeps together, such as the person",
   set_text<&O::group_column>},
  {"group_pattern", "REGEX", "The same from the names of a folder's files: its first capture",
   set_text<&O::group_pattern>},
  {"missing", "error|interpolate", "For gaps inside a series (default: error)",
   [](O& o, Text t) { choose(o.missing, t, 0, {"error", "interpolate"}); }},
  {"header", "yes|no", "Whether a table has a header row (default: recognized)",
   [](O& o, Text t) { choose(o.header, t, 1, {"yes", "no"}); }},
  {"decimal", "point|comma", "A table's decimal mark (default: recognized)",
   [](O& o, Text t) { choose(o.decimal, t, 1, {"point", "comma"}); }},
});
// clang-format on

}  // namespace

std::span<const ReadOption> read_option_table() {
  return read_table;
}

void set_read_option(ReadOptions& options, std::string_view name, const std::string& text) {
  const auto* const option = std::ranges::find(read_table, name, &ReadOption::name);
  try {
    if (option != read_table.end()) option->set(options, text);
  } catch (const InputError& error) {
    reject("{}: {}", option_named(name), error.diagnostic());
  }
}

std::string read::remembered(const ReadOptions& options, const std::string& name) {
  if (!options.to_predict || !options.to_predict->schema.reading.contains(name)) return "";
  return options.to_predict->schema.reading.at(name);
}

std::vector<std::string> read::remembered_list(const ReadOptions& options, std::string_view name) {
  std::vector<std::string> items;
  for (std::string item;
       !(item = remembered(options, fmt::format("{}{}", name, items.size()))).empty();)
    items.push_back(item);
  return items;
}

ReadOptions read::with_remembered(ReadOptions options) {
  if (!options.to_predict) return options;
  ReadOptions known;
  const Schema& schema = options.to_predict->schema;
  for (const auto& [name, text] : schema.reading)
    set_read_option(known, name.starts_with("ignore_") ? name.substr(0, name.rfind('s') + 1) : name,
                    text);
  if (are_distinct(schema.channel_names)) known.channel_names = schema.channel_names;
  const auto fill = [&](auto... fields) {
    ((options.*fields = options.*fields == O().*fields ? known.*fields : options.*fields), ...);
  };
  fill(&O::layout, &O::label_pattern, &O::ignore_labels);
  if (options.layout <= O::Layout::rows && known.window == 0) return options;
  fill(&O::window, &O::step, &O::missing, &O::channel_names, &O::ignore_columns,
       &O::channel_pattern);
  if (options.max_gap + options.max_gap_seconds == 0) fill(&O::max_gap, &O::max_gap_seconds);
  return options;
}

void read::note_options(Schema& schema, const ReadOptions& options) {
  auto& reading = schema.reading;
  reading["layout"] =
      std::array{"rows", "rows", "long", "columns"}[static_cast<int>(options.layout)];
  if (options.window > 0) reading["window"] = std::to_string(options.window);
  if (options.step > 0) reading["step"] = std::to_string(options.step);
  if (options.max_gap > 0) reading.try_emplace("max_gap", fmt::format("{}", options.max_gap));
  if (options.max_gap_seconds > 0) reading["max_gap"] = fmt::format("{}s", options.max_gap_seconds);
  if (options.missing == O::Missing::interpolate) reading["missing"] = "interpolate";
  const bool by_name = options.layout > O::Layout::rows && !schema.channel_names.empty() &&
                       are_distinct(schema.channel_names) && !reading.contains("channel_column") &&
                       !reading.contains("channel_pattern");
  for (std::size_t i = 0; !by_name && i < options.ignore_columns.size(); ++i)
    reading[fmt::format("ignore_columns{}", i)] = options.ignore_columns[i];
  for (std::size_t i = 0; i < options.ignore_labels.size(); ++i)
    reading[fmt::format("ignore_labels{}", i)] = options.ignore_labels[i];
}

}  // namespace shapejit
