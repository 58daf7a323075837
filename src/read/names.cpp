#include "read/names.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/numbers.hpp"
#include "read/table.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {

std::optional<std::size_t> find_name(Names names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, lowered(name), lowered);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::optional<std::size_t> find_column(Names names, std::string_view choice) {
  if (choice == "none") return std::nullopt;
  if (choice == "first") return 0;
  if (choice == "last") return names.empty() ? last_column : names.size() - 1;
  if (const auto number = parse_unsigned(choice)) {
    if (*number == 0) reject("there is no column 0: columns are numbered from 1");
    if (*number <= (names.empty() ? limits::max_columns : names.size())) return *number - 1;
    reject("there is no column {}: the header has {}", *number, names.size());
  }
  if (const auto column = find_name(names, choice)) return column;
  if (names.empty())
    reject("there is no header row that names a column {}; give its number", excerpt(choice));
  reject("no column is named {}; the header runs from {} to {}", excerpt(choice),
         excerpt(names.front()), excerpt(names.back()));
}

std::vector<std::size_t> find_ignored(Names names, const ReadOptions& options) {
  std::vector<std::size_t> ignored;
  for (const std::string& choice : options.ignore_columns) {
    const bool may_lack = options.to_predict && !names.empty() && !parse_unsigned(choice) &&
                          !is_one_of(choice, "first last");
    if (const auto column = may_lack ? find_name(names, choice) : find_column(names, choice))
      ignored.push_back(*column);
  }
  return ignored;
}

std::string choice_for(Names names, std::size_t column) {
  if (column == last_column) return "last";
  const bool is_named =
      column < names.size() && !names[column].empty() && !parse_finite(names[column]) &&
      find_name(names, names[column]) == column &&
      std::ranges::all_of(names[column], [](unsigned char c) { return c >= ' '; });
  return is_named ? names[column] : std::to_string(column + 1);
}

bool are_distinct(Names names) {
  return std::set<std::string_view>(names.begin(), names.end()).size() == names.size();
}

bool is_one_of(std::string_view name, std::string_view list) {
  const std::string lower = lowered(name.substr(0, 20));
  while (!list.empty()) {
    if (take_word(list) == lower) return true;
  }
  return false;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char before = 0;
  for (const char c : name) {
    const auto is_small = [](char x) { return (x >= 'a' && x <= 'z') || (x & 0x80) != 0; };
    const auto is_capital = [](char x) { return x >= 'A' && x <= 'Z'; };
    if (is_small(c) || is_capital(c)) {
      if (is_small(before) ? is_capital(c) : !is_capital(before)) words.emplace_back();
      words.back() += is_capital(c) ? static_cast<char>(c | ' ') : c;
    }
    before = c;
  }
  return words;
}

std::string stem_of(std::string_view name) {
  if (parse_finite(name)) return {};
  std::string stem = lowered(name);
  std::erase_if(stem, [](char c) { return (c >= '+' && c <= ':') || c == ' ' || c == '_'; });
  return stem;
}

bool is_label_name(std::string_view name) {
  return name.find_first_of("0123456789") == std::string_view::npos &&
         is_one_of(stem_of(name), "label labels class target classlabel classval category");
}

bool is_time_name(std::string_view name) {
  const std::string_view word = name.substr(0, name.find_first_of(" _(["));
  return name.find_first_of("0123456789") == std::string_view::npos &&
         (word.size() > 2 || word.size() == name.size()) &&
         is_one_of(word, "t ts time timestamp timestep date datetime seconds");
}

bool is_id_name(std::string_view name) {
  const auto words = words_of(name);
  return (words.size() > 1 && words.back() == "id") ||
         is_one_of(name,
                   "id subject recording series user trial session take participant patient "
                   "person run case episode experiment");
}

bool is_tag_name(std::string_view name) {
  return is_one_of(stem_of(name),
                   "sensor sensorname sensortype channel channelname tag tagname axis lead dim "
                   "dimension variable signal metric parameter electrode ch chan feature kind");
}

}  // namespace shapejit::read
