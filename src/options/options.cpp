#include "options/options.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

using Options = TransformOptions;

// clang-format off
constexpr auto table = std::to_array<Option>({
  {"seed", &Options::seed, "N", 0, 0x1p64,
   "One seed gives the same shapelets and features on every CPU and thread count.", true},
  {"max_shapelets", &Options::max_shapelets, "N", 1, limits::max_shapelets,
   "The most shapelets to sample; in the ensemble, for each view. Small data has room for fewer.", true},
  {"shapelet_lengths", &Options::shapelet_lengths, "L,...", 0, limits::max_shapelet_length,
   "Points, or fractions of the minimum length. Unset means 11, or half of that length if less."},
  {"shapelet_lengths_bounds", &Options::shapelet_lengths_bounds, "MIN,MAX", 0,
   limits::max_shapelet_length, "In place of a list of lengths: the least and the greatest."},
  {"lengths_bounds_reduction", &Options::lengths_bounds_reduction, "SHARE", 0, 1,
   "The share of the lengths within the bounds that is left out, evenly."},
  {"min_length", &Options::min_length, "N|median", 2, limits::max_series_length,
   "Shorter series are extended by their last value. Unset means the shortest training series, and \"median\" the median one.",
   false, "median"},
  {"proba_normalization", &Options::proba_normalization, "P", 0, 1,
   "The chance that a shapelet is compared with z-normalized windows."},
  {"threshold_percentiles", &Options::threshold_percentiles, "LOW,HIGH", 0, 100,
   "A threshold is drawn between these percentiles of a shapelet's distances."},
  {"alpha_similarity", &Options::alpha_similarity, "A", 0, 1,
   "From 0, where shapelets may coincide, to 1, where they barely overlap."},
  {"use_prime_dilations", &Options::use_prime_dilations, "", 0, 0,
   "Use only 1 and the primes as dilations, which makes long series faster."},
  {"phase_invariance", &Options::phase_invariance, "", 0, 0,
   "Start a window at every point, and wrap it around the end of the series."},
  {"max_channels", &Options::max_channels, "N", 1, limits::max_channels,
   "Give each shapelet a random subset of at most this many channels. Unset means all."},
  {"n_samples", &Options::n_samples, "SHARE", 0, 1,
   "The share of each class's series that shapelets and thresholds are drawn from."},
  {"normalize_output", &Options::normalize_output, "", 0, 0,
   "Divide positions and counts by the number of windows."},
  {"precision", &Options::precision, "TYPE", 0, 0,
   "Of the distances: float64, float32, the approximate int16, or auto, which follows the data."},
  {"solver", &Options::solver, "NAME", 0, 0,
   "Of ridge: auto, which is the cheapest for the data's shape, exact, iterative or by-size.", true},
});
// clang-format on

constexpr std::array<std::string_view, 4> precision_names{"auto", "float64", "float32", "int16"};
constexpr std::array<std::string_view, 4> solver_names{"auto", "exact", "iterative", "by-size"};
constexpr std::array<std::string_view, 3> method_names{"rdst", "ensemble", "pooled"};

template <class Choice>
Choice parse_choice(std::string_view option, std::span<const std::string_view> names,
                    std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  std::string listed(names.front());
  for (const std::string_view other : names.subspan(1)) {
    listed += fmt::format("{}{}", other == names.back() ? " or " : ", ", other);
  }
  reject("{} must be {}, not '{}'", option_named(option), listed, name);
}

Json stored(const auto& value) {
  return value;
}
Json stored(Precision value) {
  return to_string(value);
}
Json stored(Solver value) {
  return solver_names.at(static_cast<std::size_t>(value));
}
Json stored(const std::vector<double>& values) {
  return values.empty() ? Json() : Json(values);
}
template <class T>
Json stored(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

void restore(const Json& json, auto& value) {
  json.get_to(value);
}
void restore(const Json& json, Precision& value) {
  value = parse_precision(json.get<std::string>());
}
void restore(const Json& json, Solver& value) {
  value = parse_choice<Solver>("solver", solver_names, json.get<std::string>());
}
template <class T>
void restore(const Json& json, std::optional<T>& value) {
  value = json.get<T>();
}

void check_number(const Option& option, const Json& value) {
  const auto number = value.get<double>();
  const bool within = number >= option.least && number <= option.greatest;
  if (option.name.starts_with("shapelet_lengths")) {
    if (within && (number < 1 ? number > 0 : number >= 2 && number == std::floor(number))) return;
    reject("{} must be whole numbers from 2 to {}, or fractions between 0 and 1, not {}",
           option_named(option.name), option.greatest, number);
  }
  if (within) return;
  reject("{} must be from {} to {}, not {}", option_named(option.name), option.least,
         option.greatest, value.is_number_float() ? fmt::format("{}", number) : value.dump());
}

}  // namespace

Option::Type Option::type() const {
  using enum Type;
  return std::array{count, count, number, flag, numbers, pair, pair, choice, choice}.at(
      field.index());
}

std::span<const Option> option_table() {
  return table;
}

Json to_json(const TransformOptions& options) {
  Json json;
  for (const Option& option : table) {
    json[option.name] =
        std::visit([&](auto field) { return stored(options.*field); }, option.field);
    if (!option.word.empty() && json[option.name] == Options::median)
      json[option.name] = option.word;
  }
  return json;
}

TransformOptions options_from(const Json& given) {
  TransformOptions options;
  for (const Option& option : table) {
    const auto found = given.find(option.name);
    if (found == given.end() || found->is_null()) continue;
    try {
      const Json value =
          !option.word.empty() && *found == option.word ? Json(Options::median) : *found;
      std::visit([&](auto field) { restore(value, options.*field); }, option.field);
    } catch (const Json::exception&) {
      reject("{} has a value of the wrong type", option_named(option.name));
    }
  }
  return options;
}

TransformOptions default_options(Method method) {
  return method == Method::pooled ? TransformOptions{.max_shapelets = PooledOptions().max_shapelets}
                                  : TransformOptions();
}

Json to_json(const Recipe& recipe) {
  Json json = to_json(recipe.options);
  for (const Option& option : table) {
    if (recipe.method == Method::pooled && !option.pooled) json.erase(option.name);
  }
  return json;
}

Recipe recipe_from(Method method, const Json& given) {
  Recipe recipe{method, options_from(given)};
  if (!given.contains("max_shapelets"))
    recipe.options.max_shapelets = default_options(method).max_shapelets;
  recipe.options.validate();
  for (const Option& option : table) {
    if (method == Method::pooled && !option.pooled && given.contains(option.name))
      reject("{} is an option of RDST; the pooled model chooses it by itself",
             option_named(option.name));
  }
  return recipe;
}

void TransformOptions::validate() const {
  const Json values = to_json(*this);
  for (const Option& option : table) {
    // A single value is a range of one item.
    for (const Json& value : values[option.name]) {
      if (value.is_number()) check_number(option, value);
    }
  }
  if (shapelet_lengths_bounds && !shapelet_lengths.empty()) {
    reject("give {} or {}, not both", option_named("shapelet_lengths"),
           option_named("shapelet_lengths_bounds"));
  }
  if (threshold_percentiles[0] > threshold_percentiles[1]) {
    reject("{} must be in ascending order, not {} and {}", option_named("threshold_percentiles"),
           threshold_percentiles[0], threshold_percentiles[1]);
  }
  if (n_samples == 0) {
    reject("{} is the share of the series to sample from, and cannot be 0",
           option_named("n_samples"));
  }
}

std::string_view to_string(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

Precision parse_precision(std::string_view name) {
  return parse_choice<Precision>("precision", precision_names, name);
}

std::string_view name_of(Method method) {
  return method_names.at(static_cast<std::size_t>(method));
}

Method parse_method(std::string_view name) {
  return parse_choice<Method>("method", method_names, name);
}

}  // namespace shapejit
