#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shapejit/dataset.hpp"

namespace shapejit::datasets {

using TextRow = std::vector<std::string>;

/// What the columns of a table or an .arff file are for. All others hold values.
struct Columns {
  /// The last cell of each row, however long the row is.
  static constexpr std::size_t last = SIZE_MAX;

  std::optional<std::size_t> label;
  std::vector<std::size_t> ignored;
  /// Where names such as x1, y1, x2, y2 show several channels: that of each value.
  std::vector<std::size_t> channel_of = {};
  TextRow channel_names = {};

  bool is_ignored(std::size_t column) const;
};

/// The column with this name, in any letter case.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name);

/// The column that an option means: a name, a number from 1, "first" or "last"; nothing for "none".
/// `names` is empty without a header. Throws InputError if there is no such column.
std::optional<std::size_t> find_column(std::span<const std::string> names, std::string_view choice);

/// The columns that ReadOptions::ignore_columns means.
std::vector<std::size_t> find_ignored(std::span<const std::string> names,
                                      const ReadOptions& options);

/// Whether columns can be found by these names.
bool has_distinct_names(std::span<const std::string> names);

/// Such as "label" or "class".
bool is_label_name(std::string_view name);

/// The name without its numbering, so that "t1" and "t20" have one stem.
std::string stem_of(std::string_view name);

}  // namespace shapejit::datasets
