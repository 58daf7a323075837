#pragma once

#include <algorithm>
#include <functional>

#include "read/names.hpp"
#include "read/table.hpp"

// Static columns: facts about a case, which become channels that are constant within its series.
namespace shapejit::read {

struct Facts {
  std::vector<std::size_t> columns = {};
  TextRow names = {};          ///< Of their channels.
  bool are_by_memory = false;  ///< The model said where they are, and not the user.

  /// Those that the options state, or else that the model remembers. `header` may be empty.
  /// Throws InputError for a column that is not there, or not there once.
  static Facts find(Names header, const ReadOptions& options);

  bool has(std::size_t column) const { return std::ranges::count(columns, column) > 0; }
  /// Whether fact `i` has no name but its number.
  bool is_numbered(std::size_t i) const;
  /// Throws InputError if one of them is the column that the option names.
  void exclude(std::optional<std::size_t> column, const char* option) const;
  /// Notes them for a model to remember.
  void note(Schema& schema, Names header) const;

  /// The value of fact `i` in a cell. `number` parses the cell as one of the table's values.
  double value(std::size_t i, std::string_view cell, const std::function<double()>& number) const;
  /// Appends those of the table's current row.
  void read(Table& table, std::vector<double>& values) const;

  /// The channels of the model that the data is for, other than these.
  TextRow other_channels(const ReadOptions& options) const;
  /// The series with a channel more for each fact. `values` has those of series after series.
  Dataset added_to(Dataset data, std::span<const double> values, const ReadOptions& options) const;
};

/// Whether the options or the model name a static column so.
bool is_fact_name(std::string_view name, const ReadOptions& options);

}  // namespace shapejit::read
