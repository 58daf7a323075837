#include "shapejit/labels.hpp"

#include <cmath>
#include <map>
#include <tuple>

#include "base/text.hpp"

namespace shapejit {
namespace {

/// Equal for the labels of one class, and ordered as classes are.
using LabelKey = std::tuple<bool, double, std::string_view>;

LabelKey key_of(std::string_view label) {
  const auto number = parse_finite(label);
  if (!number) return {true, 0, label};
  // Long identifiers made of digits would merge once a double no longer tells them apart.
  const bool exact = std::abs(*number) < 0x1p53;
  return {false, *number, exact ? std::string_view() : label};
}

}  // namespace

Labels Labels::from_text(std::span<const std::string> labels) {
  struct Class {
    std::string_view name;
    std::uint32_t index = 0;
  };
  std::map<LabelKey, Class> found;
  for (const std::string& label : labels) found.try_emplace(key_of(label), Class{label});

  Labels result;
  for (auto& [key, entry] : found) {
    entry.index = static_cast<std::uint32_t>(result.names.size());
    result.names.emplace_back(entry.name);
  }
  result.classes.reserve(labels.size());
  for (const std::string& label : labels) result.classes.push_back(found.at(key_of(label)).index);
  return result;
}

bool same_label(std::string_view a, std::string_view b) {
  return key_of(a) == key_of(b);
}

}  // namespace shapejit
