#include "datasets/read_options.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "datasets/columns.hpp"
#include "datasets/times.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::datasets {
namespace {

using Text = const std::string&;

/// `names` are those of the values from `first` on.
template <class Choice>
void choose(Choice& target, Text text, int first, std::initializer_list<std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) {
    target = static_cast<Choice>(first + (found - names.begin()));
  } else if (names.size() == 2) {
    reject("'{}' is neither '{}' nor '{}'", text, names.begin()[0], names.begin()[1]);
  } else {
    reject("'{}' is none of {}", text, fmt::format("{}", fmt::join(names, ", ")));
  }
}

std::size_t to_rows(Text text, std::size_t least) {
  const auto count = parse_unsigned(text);
  if (count && *count >= least && *count <= limits::max_series_length) return *count;
  reject("'{}' is not a whole number from {} to {}", text, least, limits::max_series_length);
}

// clang-format off
constexpr auto read_table = std::to_array<ReadOption>({
  {"layout", "rows|long|columns", 
   "A series in each row (the default), a time step in each row, or a series in each column",
   [](ReadOptions& o, Text t) { choose(o.layout, t, 1, {"rows", "long", "columns"}); }},
  {"label_column", "COLUMN", "A name, a number from 1, 'first', 'last' or 'none'",
   [](ReadOptions& o, Text t) { o.label_column = t; }},
  {"labels", "FILE", "A text or .npy file with a label for each series",
   [](ReadOptions& o, Text t) { o.labels = t; }},
  {"ignore_columns", "COLUMN,...", "Columns that are neither labels nor values",
   [](ReadOptions& o, Text t) { o.ignore_columns.push_back(t); }},
  {"id_column", "COLUMN", "In the long layout: what tells the recordings apart",
   [](ReadOptions& o, Text t) { o.id_column = t; }},
  {"time_column", "COLUMN", "Numbers, or dates and times; the rows are put in their order",
   [](ReadOptions& o, Text t) { o.time_column = t; }},
  {"window", "ROWS", "Cut recordings into series of this length",
   [](ReadOptions& o, Text t) { o.window = to_rows(t, 2); }},
  {"step", "ROWS", "From one window to the next (default: the window)",
   [](ReadOptions& o, Text t) { o.step = to_rows(t, 1); }},
  {"max_gap", "TIME", 
   "No window crosses a longer pause, such as 2.5 or 10m (default: five median steps)",
   [](ReadOptions& o, Text t) { o.max_gap = parse_duration(t); }},
  {"group_column", "COLUMN", "What cross-validation keeps together, such as the person",
   [](ReadOptions& o, Text t) { o.group_column = t; }},
  {"group_pattern", "REGEX", "The same from the names of a folder's files: its first capture",
   [](ReadOptions& o, Text t) { o.group_pattern = t; }},
  {"missing", "error|interpolate", "For gaps inside a series (default: error)",
   [](ReadOptions& o, Text t) { choose(o.missing, t, 0, {"error", "interpolate"}); }},
  {"header", "yes|no", "Whether a table has a header row (default: recognized)",
   [](ReadOptions& o, Text t) { choose(o.header, t, 1, {"yes", "no"}); }},
  {"decimal", "point|comma", "A table's decimal mark (default: recognized)",
   [](ReadOptions& o, Text t) { choose(o.decimal, t, 1, {"point", "comma"}); }},
});
// clang-format on

}  // namespace

}  // namespace shapejit::datasets

namespace shapejit {

std::span<const ReadOption> read_option_table() {
  return datasets::read_table;
}

void set_read_option(ReadOptions& options, std::string_view name, const std::string& text) {
  using datasets::read_table;
  const auto* const option = std::ranges::find(read_table, name, &ReadOption::name);
  try {
    if (option != read_table.end()) option->set(options, text);
  } catch (const InputError& error) {
    reject("{}: {}", option_named(name), error.diagnostic());
  }
}

}  // namespace shapejit

namespace shapejit::datasets {

std::string remembered(const ReadOptions& options, const std::string& name) {
  if (!options.to_predict) return "";
  const auto& reading = options.to_predict->schema.reading;
  return reading.contains(name) ? reading.at(name) : "";
}

ReadOptions with_remembered(ReadOptions options) {
  if (!options.to_predict) return options;
  ReadOptions remembered;
  const Schema& schema = options.to_predict->schema;
  for (const auto& [name, text] : schema.reading)
    set_read_option(remembered, name.starts_with("ignore_columns") ? "ignore_columns" : name, text);
  if (has_distinct_names(schema.channel_names)) remembered.channel_names = schema.channel_names;
  const auto fill = [&](auto... fields) {
    ((options.*fields =
          options.*fields == ReadOptions().*fields ? remembered.*fields : options.*fields),
     ...);
  };
  using O = ReadOptions;
  fill(&O::layout);
  // Columns are not filled in here: the long table takes those only where the file has them.
  if (options.layout > O::Layout::rows || remembered.window > 0)
    fill(&O::window, &O::step, &O::max_gap, &O::missing, &O::channel_names, &O::ignore_columns);
  return options;
}

void warn(const ReadOptions& options, Diagnostic message) {
  shapejit::warn({.on_warning = options.on_warning}, Warning::Kind::data, std::move(message));
}

}  // namespace shapejit::datasets
