#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string_view>
#include <variant>

#include "options/recipe.hpp"

// The table of options. Flags, Python's keywords, model files, experiments' records and the manual
// are derived from it, and know an option by its name.
namespace shapejit {

using Json = nlohmann::ordered_json;

struct Option {
  enum class Type { count, number, flag, numbers, pair, choice };
  template <class... Types>
  using FieldOf = std::variant<Types TransformOptions::*...>;
  using Pair = std::array<double, 2>;

  std::string_view name;
  FieldOf<std::size_t, std::optional<std::size_t>, double, bool, std::vector<double>, Pair,
          std::optional<Pair>, Precision, Solver>
      field;
  std::string_view placeholder;  ///< For its value, in --help.
  double least = 0;              ///< Of each number in the value.
  double greatest = 0;
  std::string_view help;
  bool pooled = false;  ///< Whether the pooled model has it too.

  std::string_view word = {};  ///< What stands for the greatest count, if anything.

  Type type() const;
};

std::span<const Option> option_table();

/// An object with every option. One that is unset, or an empty list, is null.
Json to_json(const TransformOptions& options);
/// Only those that the method has.
Json to_json(const Recipe& recipe);
/// An option that is absent or null keeps its default, and an unknown name is passed over. Throws
/// InputError for a value of the wrong type.
TransformOptions options_from(const Json& given);
/// Also throws InputError for an option that is wrong whatever the data.
Recipe recipe_from(Method method, const Json& given);

}  // namespace shapejit
