#include "cli/command.hpp"

#include <utility>

#include "cli/fail.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

std::string not_empty(const std::string& value) {
  if (value.empty()) reject("the value is empty");
  return value;
}

}  // namespace

Parameter& Command::positional(std::string placeholder, std::string help, std::string& target) {
  parameters.push_back({.names = std::move(placeholder),
                        .help = std::move(help),
                        .assign = store(target),
                        .required = true});
  return parameters.back();
}

Parameter& Command::option(std::string names, std::string value_name, std::string help,
                           Assign assign) {
  parameters.push_back(
      {std::move(names), std::move(value_name), std::move(help), group, std::move(assign)});
  return parameters.back();
}

Parameter& Command::flag(std::string names, std::string help, bool& target) {
  return option(std::move(names), "", std::move(help),
                [&target](const std::string&) { target = true; });
}

Assign store(std::string& target) {
  return [&target](const std::string& value) { target = not_empty(value); };
}

Assign store(std::filesystem::path& target) {
  return [&target](const std::string& value) { target = not_empty(value); };
}

Assign store(double& target) {
  return [&target](const std::string& value) { target = to_number(value); };
}

Assign store(std::uint64_t& target) {
  return [&target](const std::string& value) { target = to_count(value); };
}

Assign store(std::vector<std::string>& target) {
  return [&target](const std::string& value) {
    for (std::string& item : to_list(value)) target.push_back(std::move(item));
  };
}

double to_number(std::string_view text) {
  const auto number = parse_finite(trimmed(text));
  if (!number) reject("'{}' is not a number", text);
  return *number;
}

std::uint64_t to_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  const auto count = parse_unsigned(trimmed(text));
  if (count && *count >= least && *count <= most) return *count;
  if (most == UINT64_MAX) reject("'{}' is not a whole number of at least {}", text, least);
  reject("'{}' is not a whole number from {} to {}", text, least, most);
}

std::vector<std::string> to_list(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    items.emplace_back(trimmed(text.substr(start, end - start)));
    if (items.back().empty()) reject("the list '{}' has an empty item", text);
    start = end + 1;
  }
  return items;
}

}  // namespace shapejit::cli
