#include "read/facts.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/numbers.hpp"
#include "read/options.hpp"
#include "read/room.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {
namespace {

constexpr std::string_view unnamed_fact = "column ";

std::string channel_for(const std::string& choice) {
  return parse_unsigned(choice) ? fmt::format("{}{}", unnamed_fact, choice) : choice;
}

/// In Python, some of the channels may have been dropped between reading and fitting.
TextRow remembered_facts(const ReadOptions& options) {
  TextRow choices = remembered_list(options, "static_columns");
  std::erase_if(choices, [&](const std::string& choice) {
    return !find_name(options.to_predict->schema.channel_names, channel_for(choice));
  });
  return choices;
}

/// Whether the column is such as rr1 or rr_2, for "rr".
bool is_numbered_after(std::string_view name, std::string_view choice) {
  if (choice.empty() || lowered(name.substr(0, choice.size())) != lowered(choice)) return false;
  name.remove_prefix(choice.size());
  if (name.find_first_of("_. -") == 0) name.remove_prefix(1);
  return parse_unsigned(name).has_value();
}

std::vector<std::size_t> stated_facts(Names header, const std::string& choice) {
  std::vector<std::size_t> columns;
  const bool may_be_several = !parse_unsigned(choice) && !find_name(header, choice);
  for (std::size_t i = 0; may_be_several && i < header.size(); ++i) {
    if (is_numbered_after(header[i], choice)) columns.push_back(i);
  }
  if (const auto column = columns.empty() ? find_column(header, choice) : std::nullopt)
    columns.push_back(*column);
  return columns;
}

std::size_t remembered_fact(Names header, const std::string& choice) {
  if (parse_unsigned(choice) || (header.empty() && choice == "last"))
    return *find_column(header, choice);
  if (const auto column = find_name(header, choice)) return *column;
  if (header.empty())
    reject("the model needs the static column {}, but there is no header; give its number with {}",
           excerpt(choice), option_named("static_columns"));
  reject("the model needs the static column {}, but the header has no such name", excerpt(choice));
}

}  // namespace

Facts Facts::find(Names header, const ReadOptions& options) {
  const TextRow known = remembered_facts(options);
  Facts facts{.are_by_memory = options.static_columns.empty()};
  std::set<std::size_t> seen;
  for (const std::string& choice : facts.are_by_memory ? known : options.static_columns) {
    for (const std::size_t column : facts.are_by_memory
                                        ? std::vector{remembered_fact(header, choice)}
                                        : stated_facts(header, choice)) {
      if (seen.size() + 1 >= limits::max_channels)
        reject("there are more than the limit of {} channels", limits::max_channels);
      facts.columns.push_back(column);
      facts.names.push_back(channel_for(choice_for(header, column)));
      if (!seen.insert(column).second)
        reject("{} has {} twice", option_named("static_columns"), excerpt(facts.names.back()));
      if (parse_unsigned(choice) || column >= header.size()) continue;
      const auto twin = std::ranges::find(header.subspan(column + 1), header[column]);
      if (twin != header.end())
        reject("columns {} and {} are both named {}; rename one", column + 1,
               twin - header.begin() + 1, excerpt(header[column]));
    }
  }
  // The channels are named as the model's are. Where either has no name, they go by their order.
  TextRow wanted;
  std::ranges::transform(known, std::back_inserter(wanted), channel_for);
  for (std::size_t i = 0; wanted.size() == facts.names.size() && i < wanted.size(); ++i) {
    std::string& name = facts.names[i];
    const auto same = header.empty() ? i : find_name(wanted, name);
    if (same || is_numbered_after(wanted[i], unnamed_fact)) name = wanted[same.value_or(i)];
  }
  return facts;
}

bool Facts::is_numbered(std::size_t i) const {
  return is_numbered_after(names[i], unnamed_fact);
}

void Facts::exclude(std::optional<std::size_t> column, const char* option) const {
  const auto found = std::ranges::find(columns, column);
  if (found == columns.end()) return;
  reject("{} and {} both have {}", option_named("static_columns"), option_named(option),
         excerpt(names[found - columns.begin()]));
}

void Facts::note(Schema& schema, Names header) const {
  for (std::size_t i = 0; i < columns.size(); ++i)
    schema.reading[fmt::format("static_columns{}", i)] = choice_for(header, columns[i]);
}

double Facts::value(std::size_t i, std::string_view cell,
                    const std::function<double()>& number) const {
  const Kind kind = kind_of(cell);
  if (kind == Kind::number) return number();
  if (is_one_of(cell, "true yes false no")) return is_one_of(cell, "true yes") ? 1 : 0;
  const std::string place = columns[i] == last_column ? "the last column"
                            : is_numbered(i)
                                ? fmt::format("column {}", columns[i] + 1)
                                : fmt::format("column {} ({})", columns[i] + 1, excerpt(names[i]));
  if (kind == Kind::text)
    reject("{}: {} is not a number; a static column takes numbers, or yes and no", place,
           excerpt(cell));
  reject("{}: the value is missing; a static column needs one in each row", place);
}

void Facts::read(Table& table, std::vector<double>& values) const {
  for (std::size_t i = 0; i < columns.size(); ++i)
    values.push_back(value(i, table.text(columns[i]), [&] { return table.number(columns[i]); }));
}

TextRow Facts::other_channels(const ReadOptions& options) const {
  TextRow others = options.to_predict ? options.to_predict->schema.channel_names : TextRow();
  std::erase_if(others, [&](const std::string& name) { return std::ranges::count(names, name); });
  return others;
}

Dataset Facts::added_to(Dataset data, std::span<const double> values,
                        const ReadOptions& options) const {
  if (columns.empty()) return data;
  Schema schema = *data.schema;
  TextRow& channels = schema.channel_names;
  if (channels.empty()) channels = other_channels(options);
  if (channels.size() != data.channels) {
    channels.clear();
    const std::string_view stem = find_name(names, "series") ? "values" : "series";
    for (std::size_t c = 1; c <= data.channels; ++c)
      channels.push_back(data.channels > 1 ? fmt::format("{}{}", stem, c) : std::string(stem));
  }
  for (const std::string& name : names) {
    if (std::ranges::count(std::span(channels).first(data.channels), name) > 0)
      reject("{}: the static column {} is named as a channel is; rename it", data.source,
             excerpt(name));
    channels.push_back(name);
  }
  schema.channels = channels.size();
  if (schema.channels > limits::max_channels)
    reject("{}: there are more than the limit of {} channels", data.source, limits::max_channels);

  const std::size_t size =
      data.values.size() / std::max<std::size_t>(data.channels, 1) * schema.channels;
  Room(options).require(sizeof(double) * (data.values.size() + size), "adding the static columns");
  std::vector<double> all;
  all.reserve(size);
  auto next = data.values.cbegin();
  auto fact = values.begin();
  for (const std::size_t length : data.lengths) {
    const auto end = next + static_cast<std::ptrdiff_t>(length * data.channels);
    all.insert(all.end(), std::exchange(next, end), end);
    for (std::size_t i = 0; i < columns.size(); ++i) all.insert(all.end(), length, *fact++);
  }
  data.values = std::move(all);
  data.channels = schema.channels;
  data.schema = std::make_shared<Schema>(std::move(schema));
  return data;
}

bool is_fact_name(std::string_view name, const ReadOptions& options) {
  if (kind_of(name) != Kind::text) return false;
  return std::ranges::any_of(
      options.static_columns.empty() ? remembered_facts(options) : options.static_columns,
      [&](const std::string& choice) {
        return lowered(name) == lowered(choice) || is_numbered_after(name, choice);
      });
}

}  // namespace shapejit::read
