#pragma once

#include <memory>
#include <string>

#include "datasets/line_reader.hpp"
#include "datasets/row.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::datasets {

/// Reads the rows of one format. Its errors give the cause, and the caller adds the line.
class RowParser {
 public:
  enum class LabelKind { undeclared, classes, targets };

  virtual ~RowParser() = default;

  /// Fills an empty row, or returns false at the end of the file.
  virtual bool parse(Row& row) = 0;

  const std::string& problem_name() const { return problem_name_; }
  LabelKind label_kind() const { return label_kind_; }

 protected:
  std::string problem_name_;
  LabelKind label_kind_ = LabelKind::undeclared;
};

/// Recognizes the format and reads the header. The parser refers to `lines`.
std::unique_ptr<RowParser> open_parser(LineReader& lines, const ReadOptions& options);

std::unique_ptr<RowParser> open_ts(LineReader& lines);
std::unique_ptr<RowParser> open_arff(LineReader& lines, const ReadOptions& options);
std::unique_ptr<RowParser> open_table(LineReader& lines, const ReadOptions& options);

/// For .ts and .arff: the next line that is no comment, stripped.
std::optional<std::string_view> next_statement(LineReader& lines);

/// Removes the first word from stripped text and returns it.
std::string_view take_word(std::string_view& text);

}  // namespace shapejit::datasets
