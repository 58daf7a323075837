#pragma once

#include <algorithm>

#include "read/facts.hpp"
#include "read/names.hpp"
#include "read/table.hpp"

// The second step of reading: what each column is for. A role that the user states always holds.
// Any other is taken if it is the only sensible one; otherwise the error has each one's option.
namespace shapejit::read {

struct Roles {
  using Role = std::optional<std::size_t>;

  Role label, id, group, tag, time;
  Role date;  ///< Where `time` has only the time of day.
  Facts facts;
  /// All columns that hold no values.
  std::vector<std::size_t> aside;
  /// Where each value comes from among those of its row. Empty if they stay as they are.
  std::vector<std::size_t> order;
  Schema schema;
  bool is_label_guessed = false;  ///< By its place.

  bool wants_tags = false;  ///< The channels that are asked for are named by rows, not by columns.

  bool is_aside(std::size_t column) const { return std::ranges::count(aside, column) > 0; }
  /// Gives the column a role, and notes the option for it in the schema.
  void assign(Role& role, const char* option, Role column, Names names);
  /// As the user has stated it, or else as the model remembers it, if the table has that column.
  /// Returns whether that settles it.
  bool take_stated(Role& role, const char* option, const std::string& choice, const Table& table,
                   const ReadOptions& options);
  /// Tells the table what is set aside.
  void apply_to(Table& table);
};

/// For a series in each row.
Roles roles_of_series(const Table& table, const ReadOptions& options);
/// For a time step in each row.
Roles roles_of_steps(const Table& table, const ReadOptions& options);

/// Whether each cell of `key` has one row for each of the same few cells of `column`.
bool crosses(TextRows rows, std::size_t column, std::size_t key);

}  // namespace shapejit::read
