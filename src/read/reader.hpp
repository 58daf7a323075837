#pragma once

#include "read/cutter.hpp"
#include "read/rows.hpp"

namespace shapejit::read {

/// Data of any format and layout, through the three steps: a table, its columns' roles, and series.
class Reader {
 public:
  enum class Use {
    whole,
    blocks,
    scan,  ///< Blocks of windows, with their claims. The options must have a window.
  };

  /// A frame must outlive it.
  Reader(const Source& source, const ReadOptions& given, Use use);

  Dataset read_all();
  /// As DatasetReader::read. In a scan, a block may have claims but no windows.
  Dataset read(std::size_t max_series, std::size_t max_values);

  /// Those of the last block.
  const std::vector<Claim>& claims() const { return claims_; }
  const Log& log() const { return log_; }
  const Position& position() const { return *at_; }

 private:
  using Layout = ReadOptions::Layout;

  void require_no_facts() const;
  void open_file(Lines& lines, const ReadOptions& given);
  void open_table(const ReadOptions& given);
  Dataset read_series();
  Dataset read_columns();
  void read_steps();
  Dataset read_windows(std::size_t most);
  void add_labels(Dataset& data) const;
  Dataset described(Dataset data) const;

  ReadOptions options_;
  Use use_;
  std::string name_;
  std::string file_label_;  ///< What the label's pattern captures in a single file's name.
  std::unique_ptr<Position> at_;
  std::unique_ptr<Table> table_;
  std::unique_ptr<RowSource> rows_;
  Log log_;
  std::optional<StepReader> steps_;
  std::optional<Cutter> cutter_;
  std::optional<Dataset> series_;  ///< Those of an array; or all, once they have been read.
  bool is_whole_ = false;
  std::size_t taken_ = 0;
  bool needs_rows_ = true;
  bool has_ended_ = false;
  std::exception_ptr error_;
  std::vector<Claim> claims_;
};

}  // namespace shapejit::read
