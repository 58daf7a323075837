#pragma once

#include <memory>

#include "datasets/cells.hpp"
#include "datasets/table_sample.hpp"
#include "datasets/times.hpp"

namespace shapejit::datasets {

/// One row of a recording. Its views are valid until the next is read.
struct Step {
  std::string_view id;
  std::string_view group;
  std::string_view label;
  std::string_view time_text;  ///< Empty without a column of times.
  double time = 0;
  std::span<const double> values;  ///< NaN is missing.
  std::size_t line = 0;
};

class StepSource {
 public:
  virtual ~StepSource() = default;
  /// False at the end.
  virtual bool next(Step& step) = 0;
  /// False if a pipe has paused until then.
  virtual bool arrives_by(Deadline /*deadline*/) { return true; }
  virtual std::optional<double> fraction_read() const { return std::nullopt; }

  std::string source;
  std::size_t channels = 0;
  std::vector<std::string> channel_names;
  std::map<std::string, std::string> reading;  ///< As in Dataset.
};

/// A table with a row for each time step, in the file's order.
class LongTable : public StepSource {
 public:
  LongTable(std::unique_ptr<LineReader> lines, const ReadOptions& options);

  bool next(Step& step) override;
  bool arrives_by(Deadline deadline) override { return lines_->arrives_by(deadline); }

  std::optional<double> fraction_read() const override { return lines_->file().fraction_read(); }

 private:
  void recognize(const TableSample& sample, const ReadOptions& options);
  void find_roles(std::span<const TextRow> rows, const ReadOptions& options);
  void find_channels(std::span<const TextRow> rows, const ReadOptions& options);
  bool parse_plain(std::string_view record);
  void parse_values(Cells cells);
  void describe(Cells cells, Step& step);
  double time_of(std::string_view text);

  std::unique_ptr<LineReader> lines_;
  char delimiter_ = ',';
  std::optional<CellSplitter> splitter_;
  std::optional<CellReader> reader_;
  std::size_t rows_to_skip_ = 0;
  TextRow header_;  ///< As the file has it.
  TextRow names_;
  std::size_t width_ = 0;
  std::optional<std::size_t> id_, time_, label_, group_;
  std::vector<std::size_t> channel_columns_;
  std::optional<DayOrder> day_order_;  ///< Unset where the times are numbers.
  double last_clock_ = 0;
  double days_ = 0;
  std::string storage_;
  std::string label_cell_;
  std::string label_text_;  ///< That cell, respelled.
  std::vector<double> values_;
  /// For each column, its channel, or none.
  std::vector<std::optional<std::size_t>> channel_in_;
  std::vector<std::string_view> plain_cells_;
  /// No column has two roles, and the header could not pass for a row.
  bool has_plain_rows_ = false;
};

}  // namespace shapejit::datasets
