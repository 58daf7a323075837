#include "base/labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "base/text.hpp"

namespace shapejit {
namespace {

/// Equal for the labels of one class, and ordered as classes are.
using LabelKey = std::tuple<bool, double, std::string>;

LabelKey key_of(std::string_view label) {
  const auto number = parse_finite(label);
  if (!number) return {true, 0, composed(label)};
  // Long identifiers made of digits would merge once a double no longer tells them apart.
  const bool exact = std::abs(*number) < 0x1p53;
  return {false, *number, std::string(exact ? "" : label)};
}

}  // namespace

Labels Labels::from_text(std::span<const std::string> labels) {
  struct Class {
    std::string_view name;
    std::uint32_t index = 0;
  };
  // Sections and versions such as 1.1 and 1.10 differ only in their last zeros.
  const auto spelling_of = [](std::string_view label) {
    const LabelKey key = key_of(label);
    const bool is_fraction = std::get<1>(key) != std::floor(std::get<1>(key)) &&
                             label.find_first_of("eE") == std::string_view::npos;
    return std::pair(key, is_fraction ? label.size() - 1 - label.find_last_not_of('0') : 0);
  };
  std::map<std::pair<LabelKey, std::size_t>, Class> found;
  for (const std::string& label : labels) found.try_emplace(spelling_of(label), Class{label});

  Labels result;
  for (auto& [key, entry] : found) {
    entry.index = static_cast<std::uint32_t>(result.names.size());
    result.names.emplace_back(entry.name);
  }
  result.classes.reserve(labels.size());
  for (const std::string& label : labels)
    result.classes.push_back(found.at(spelling_of(label)).index);
  return result;
}

bool same_label(std::string_view a, std::string_view b) {
  return a == b || key_of(a) == key_of(b);
}

std::vector<std::uint32_t> class_order(std::span<const std::string> names) {
  std::vector<std::uint32_t> order(names.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t k) { return key_of(names[k]); });
  return order;
}

LabelUse judge_labels(std::vector<double> labels) {
  using enum LabelUse;
  const bool whole = std::ranges::all_of(labels, [](double x) { return x == std::floor(x); });
  std::ranges::sort(labels);
  const std::size_t count = labels.size();
  const std::size_t distinct = count - std::ranges::unique(labels).size();
  if (whole) return distinct >= 10 && 4 * distinct >= 3 * count ? perhaps_targets : classes;
  if (distinct > std::max<std::size_t>(2, count / 2)) return targets;
  return distinct > std::min<std::size_t>(20, count / 2) ? likely_targets : classes;
}

LabelUse judge_labels(std::span<const std::string> labels) {
  std::vector<double> numbers;
  for (const std::string& label : labels) {
    const auto number = parse_finite(label);
    if (!number) return LabelUse::classes;
    numbers.push_back(*number);
  }
  return judge_labels(std::move(numbers));
}

bool are_targets(std::vector<double> labels) {
  return judge_labels(std::move(labels)) == LabelUse::targets;
}

std::vector<std::size_t> classes_among(std::span<const std::string> names,
                                       std::span<const std::string> labels) {
  std::vector<std::string> all(labels.begin(), labels.end());
  all.insert(all.end(), names.begin(), names.end());
  const Labels merged = Labels::from_text(all);
  std::vector<std::size_t> name_of(merged.names.size(), names.size());
  for (std::size_t k = 0; k < names.size(); ++k) name_of[merged.classes[labels.size() + k]] = k;
  std::vector<std::size_t> classes(labels.size());
  for (std::size_t k = 0; k < name_of.size(); ++k) {
    // Another file may end a fraction in more zeros. Such spellings are neighbours.
    for (const std::size_t other : {k - 1, k + 1}) {
      if (name_of[k] == names.size() && other < name_of.size() &&
          same_label(merged.names[k], merged.names[other]))
        name_of[k] = name_of[other];
    }
  }
  for (std::size_t i = 0; i < labels.size(); ++i) classes[i] = name_of[merged.classes[i]];
  return classes;
}

std::vector<double> balanced_weights(std::span<const std::uint32_t> classes) {
  std::vector<double> weights(classes.empty() ? 0 : std::ranges::max(classes) + std::size_t{1});
  for (const std::uint32_t k : classes) ++weights[k];
  for (double& weight : weights)
    weight = static_cast<double>(classes.size()) /
             (static_cast<double>(weights.size()) * std::max(weight, 1.0));
  return weights;
}

}  // namespace shapejit
