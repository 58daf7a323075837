#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string_view>
#include <variant>

#include "base/fail.hpp"
#include "shapejit/recipe.hpp"

namespace shapejit {

using Json = nlohmann::ordered_json;

/// Throws InputError, which lists the names, unless `name` is one of them.
std::size_t index_of_choice(std::string_view option, std::span<const std::string_view> names,
                            std::string_view name);

// An option that is unset, or an empty list, is null.
Json stored(Precision value);
Json stored(Solver value);
Json stored(const std::vector<double>& values);
Json stored(const auto& value) {
  return value;
}
template <class T>
Json stored(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

void restore(const Json& json, Precision& value);
void restore(const Json& json, Solver& value);
void restore(const Json& json, std::size_t& value);
void restore(const Json& json, auto& value) {
  json.get_to(value);
}
template <class T>
void restore(const Json& json, std::optional<T>& value) {
  restore(json, value.emplace());
}

/// The options in a struct, by name. Each has a seed and a solver, so the table brings their rows.
template <class Options>
class OptionTable {
 public:
  template <class... Types>
  using FieldOf = std::variant<Types Options::*...>;
  using Pair = std::array<double, 2>;

  struct Row {
    std::string_view name;
    FieldOf<std::size_t, std::optional<std::size_t>, double, bool, std::vector<double>, Pair,
            std::optional<Pair>, Precision, Solver>
        field;
    std::string_view placeholder;
    double least = 0;  ///< Of each number in the value.
    double greatest = 0;
    std::string_view help;
    std::string_view word = {};  ///< What stands for SIZE_MAX, if anything.

    Option::Type type() const {
      using enum Option::Type;
      return std::array{count, count, number, flag, numbers, pair, pair, choice, choice}.at(
          field.index());
    }
  };

  OptionTable(std::initializer_list<Row> own) : rows_(own) {
    rows_.insert(rows_.begin(),
                 {"seed", &Options::seed, "N", 0, 0x1p64,
                  "One seed gives the same shapelets and features on every CPU and thread count."});
    rows_.push_back(
        {"solver", &Options::solver, "NAME", 0, 0,
         "Of ridge: auto, which is the cheapest for the data's shape, exact or iterative."});
  }

  /// Throws InputError for a number beyond its range.
  Json to_json(const Options& options) const {
    Json all;
    for (const Row& row : rows_) {
      Json& value = all[row.name];
      value = std::visit([&](auto field) { return stored(options.*field); }, row.field);
      if (!row.word.empty() && value == SIZE_MAX) value = row.word;
      // A single value is a range of one item.
      for (const Json& item : value) {
        if (!item.is_number()) continue;
        const auto number = item.get<double>();
        if (!(number >= row.least && number <= row.greatest))
          reject("{} must be from {} to {}, not {}", option_named(row.name), row.least,
                 row.greatest, item.is_number_float() ? fmt::format("{}", number) : item.dump());
      }
    }
    return all;
  }

  /// An option that is absent or null keeps its default.
  Options from_json(const Json& given) const {
    Options options;
    for (const Row& row : rows_) {
      const auto found = given.find(row.name);
      if (found == given.end() || found->is_null()) continue;
      const Json value = !row.word.empty() && *found == row.word ? Json(SIZE_MAX) : *found;
      if (row.type() == Option::Type::pair && value.size() != 2)
        reject("{} must be two numbers, not {}", option_named(row.name), value.size());
      try {
        std::visit([&](auto field) { restore(value, options.*field); }, row.field);
      } catch (const Json::exception&) {
        reject("{} has a value of the wrong type", option_named(row.name));
      }
    }
    return options;
  }

  std::vector<Option> described() const {
    const Json usual = to_json({});
    std::vector<Option> all;
    all.reserve(rows_.size());
    for (const Row& row : rows_) {
      all.push_back(
          {row.name, row.type(), row.placeholder, row.help, row.word, usual[row.name].dump()});
    }
    return all;
  }

 private:
  std::vector<Row> rows_;
};

}  // namespace shapejit
