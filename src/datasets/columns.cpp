#include "datasets/columns.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/encoding.hpp"

namespace shapejit::datasets {

bool Columns::is_ignored(std::size_t column) const {
  return std::ranges::find(ignored, column) != ignored.end();
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, lowered(name), lowered);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::optional<std::size_t> find_column(std::span<const std::string> names,
                                       std::string_view choice) {
  if (choice == "none") return std::nullopt;
  if (choice == "first") return 0;
  if (choice == "last") return names.empty() ? Columns::last : names.size() - 1;
  if (const auto number = parse_unsigned(choice)) {
    if (*number == 0) reject("there is no column 0: columns are numbered from 1");
    if (!names.empty() && *number > names.size()) {
      reject("there is no column {}: the header has {}", *number, names.size());
    }
    return *number - 1;
  }
  if (const auto column = find_name(names, choice)) return column;
  if (names.empty()) {
    reject("there is no header row that names a column {}; give its number", excerpt(choice));
  }
  reject("no column is named {}; the header runs from {} to {}", excerpt(choice),
         excerpt(names.front()), excerpt(names.back()));
}

std::vector<std::size_t> find_ignored(std::span<const std::string> names,
                                      const ReadOptions& options) {
  std::vector<std::size_t> ignored;
  for (const std::string& choice : options.ignore_columns) {
    if (const auto column = find_column(names, choice)) ignored.push_back(*column);
  }
  return ignored;
}

bool has_distinct_names(std::span<const std::string> names) {
  return std::set(names.begin(), names.end()).size() == names.size();
}

bool is_label_name(std::string_view name) {
  constexpr std::array<std::string_view, 7> names = {"label",      "labels",   "class",   "target",
                                                     "classlabel", "classval", "category"};
  return name.size() < 20 && std::ranges::find(names, stem_of(name)) != names.end() &&
         name.find_first_of("0123456789") == std::string_view::npos;
}

std::string stem_of(std::string_view name) {
  if (parse_finite(name)) return {};
  std::string stem = lowered(name);
  std::erase_if(stem, [](char c) {
    return std::string_view("0123456789 _.,:/+-").find(c) != std::string_view::npos;
  });
  return stem;
}

}  // namespace shapejit::datasets
