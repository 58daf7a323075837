#pragma once

#include <memory>
#include <span>

#include "read/lines.hpp"

// The first step of reading: bytes or a frame become a table.
namespace shapejit::read {

using TextRow = std::vector<std::string>;
using TextRows = std::span<const TextRow>;

/// The last cell of each row, however long the row is.
inline constexpr std::size_t last_column = SIZE_MAX;

/// Rows of cells. What its columns are for is decided from their names and the first rows.
class Table {
 public:
  explicit Table(Position& position) : at(position) {}
  virtual ~Table() = default;

  /// Comes before the first row. These columns, which are sorted, hold no values.
  virtual void set_aside(std::vector<std::size_t> columns) = 0;
  /// Appends the next row's values from left to right, with NaN for missing ones; a short row has
  /// fewer. False at the end.
  virtual bool next(std::vector<double>& values) = 0;
  /// Of a column that was set aside, in that row. The text is valid until the next row.
  virtual std::string_view text(std::size_t column) = 0;
  virtual double number(std::size_t column) = 0;
  /// The text, but a number is spelled with a point and without groups.
  virtual std::string label(std::size_t column) { return std::string(text(column)); }

  Position& at;
  TextRow names;  ///< Empty without a header.
  TextRow units;  ///< The row below the header, if that is no data.
  std::vector<TextRow> sample;
  std::vector<std::size_t> clocks;  ///< A frame's columns of seconds.
};

/// Both refer to their arguments. The options' layout says how a header is recognized.
std::unique_ptr<Table> open_text_table(Lines& lines, const ReadOptions& options);
std::unique_ptr<Table> open_frame(const Frame& frame, Position& position);

/// What stands above a table's data.
struct Header {
  std::size_t rows = 0;  ///< Titles, settings, the names and their units.
  std::optional<std::size_t> names;
};

Header header_of_series(TextRows rows, const ReadOptions& options);
Header header_of_steps(TextRows rows, const ReadOptions& options);

enum class Kind { empty, missing, number, text };

Kind kind_of(std::string_view cell);
/// Empty where the row is too short.
std::string_view cell_in(const TextRow& row, std::size_t column);
std::optional<double> number_in(const TextRow& row, std::size_t column);
std::size_t count_in(const TextRow& row, Kind kind);
std::size_t count_in(TextRows rows, std::size_t column, Kind kind);
std::size_t distinct_in(TextRows rows, std::size_t column);
/// Whether the column has no number with a fraction.
bool are_whole(TextRows rows, std::size_t column);
/// Whether the numbers only rise or only fall, as times or wavelengths do.
bool is_monotonic(std::span<const double> numbers);
/// Whether they lie on a line that is not level, to within `slack` steps.
bool is_ramp(std::span<const double> numbers, double slack);

}  // namespace shapejit::read
