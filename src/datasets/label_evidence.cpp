#include "datasets/label_evidence.hpp"

#include <cmath>
#include <set>

#include "base/text.hpp"
#include "datasets/table_sample.hpp"

namespace shapejit::datasets {
namespace {

/// Counts of rows.
struct Evidence {
  std::size_t words = 0;      ///< The cell is no number, and not missing either.
  std::size_t numbers = 0;    ///< It is a number,
  std::size_t fractions = 0;  ///< but not a whole one.
  std::size_t classes = 0;    ///< It is one of the model's classes.
  std::size_t classes_beside = 0;
  std::size_t fractions_beside = 0;
  std::size_t as_long = 0;  ///< With the cell, the row is as long as the training series.
  std::size_t one_longer = 0;
};

Evidence gather_evidence(std::span<const TextRow> rows, const Columns& columns, std::size_t column,
                         const std::set<double>& classes, std::size_t length) {
  Evidence found;
  const auto tally = [&](std::optional<double> number, std::size_t& known, std::size_t& fractions) {
    if (number && classes.contains(*number)) ++known;
    if (number && *number != std::floor(*number)) ++fractions;
  };
  for (const TextRow& row : rows) {
    const std::size_t at = column == Columns::last ? row.size() - 1 : column;
    if (kind_of(row, at) == CellKind::text) ++found.words;
    if (kind_of(row, at) == CellKind::number) ++found.numbers;
    tally(number_in(row, at), found.classes, found.fractions);
    tally(number_in(row, at + 1 < row.size() ? at + 1 : at - 1), found.classes_beside,
          found.fractions_beside);

    std::size_t end = row.size();
    while (end > 0 && is_missing(row[end - 1])) --end;
    std::size_t cells = 0;
    for (std::size_t i = 0; i < end; ++i) cells += columns.is_ignored(i) ? 0 : 1;
    if (length != 0 && cells == length) ++found.as_long;
    if (length != 0 && cells == length + 1) ++found.one_longer;
  }
  return found;
}

}  // namespace

std::optional<bool> weigh_label_evidence(std::span<const TextRow> rows, const Columns& columns,
                                         std::size_t column, const TrainingHints& training) {
  std::set<double> classes;
  for (const std::string& name : training.class_names) {
    if (const auto number = parse_finite(name)) classes.insert(*number);
  }
  const Evidence found = gather_evidence(rows, columns, column, classes, training.schema.length());
  const std::size_t all = rows.size();
  // One word among numbers may be a typing error, which the parser reports as such.
  if (found.numbers == 0 || found.words > found.numbers) return true;
  if (training.class_names.empty()) {
    if (found.as_long == all || found.one_longer == all) return found.one_longer == all;
    return std::nullopt;
  }

  const bool only_it_has_classes = found.classes == all && found.classes_beside < all;
  const bool only_it_is_whole = found.fractions == 0 && 2 * found.fractions_beside > all;
  if (found.one_longer == all) {
    const bool could_be_values = found.classes == 0 || found.fractions > found.classes;
    return could_be_values && !only_it_is_whole ? std::nullopt : std::optional(true);
  }
  // Values may hit a class by chance, but not in row after row while their neighbours miss.
  if (only_it_has_classes && all >= (only_it_is_whole ? 2 : 8)) return true;
  if (found.as_long == all) {
    return only_it_has_classes && only_it_is_whole ? std::nullopt : std::optional(false);
  }
  if (classes.empty() || (found.fractions > 0 && found.classes < found.numbers)) return false;
  if (only_it_is_whole && found.classes > 0 && (all >= 8 || found.classes == all)) return true;
  return std::nullopt;
}

}  // namespace shapejit::datasets
