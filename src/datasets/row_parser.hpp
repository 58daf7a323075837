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
  enum class LabelKind {
    guessed,  ///< By its place in a table.
    undeclared,
    classes,
    targets
  };

  virtual ~RowParser() = default;

  /// Fills an empty row, or returns false at the end of the file.
  virtual bool parse(Row& row) = 0;

  const std::string& problem_name() const { return problem_name_; }
  LabelKind label_kind() const { return label_kind_; }
  const std::string& label_column() const { return label_column_; }
  const std::vector<std::string>& channel_names() const { return channel_names_; }
  const std::vector<std::string>& point_names() const { return point_names_; }

 protected:
  std::string label_column_;
  std::vector<std::string> channel_names_;
  std::vector<std::string> point_names_;
  std::string problem_name_;
  LabelKind label_kind_ = LabelKind::undeclared;
};

enum class Format { ts, arff, table };

/// Leaves `lines` at their start.
Format recognize_format(LineReader& lines);
/// Reads the header. The parser refers to `lines`.
std::unique_ptr<RowParser> open_parser(Format format, LineReader& lines,
                                       const ReadOptions& options);

std::unique_ptr<RowParser> open_ts(LineReader& lines);
std::unique_ptr<RowParser> open_arff(LineReader& lines, const ReadOptions& options);
std::unique_ptr<RowParser> open_table(LineReader& lines, const ReadOptions& options);

/// For .ts and .arff: the next line that is no comment, stripped.
std::optional<std::string_view> next_statement(LineReader& lines);

/// Removes the first word from stripped text and returns it.
std::string_view take_word(std::string_view& text);

}  // namespace shapejit::datasets
