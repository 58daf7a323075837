#pragma once

#include <exception>
#include <functional>

#include "read/facts.hpp"
#include "read/table.hpp"

// The third step of reading, where each row is a series.
namespace shapejit::read {

/// "NA" and "None" are missing as values, but are good names for classes.
inline bool is_label(std::string_view text) {
  return !text.empty() && text != "?" && text != "NaN";
}
/// In UTF-8. Throws InputError for one that is no text or too long.
std::string checked_label(std::string_view text);

/// Puts values in the order of Roles::order, with NaN for those that are lacking.
void rearrange(std::vector<double>& values, std::span<const std::size_t> order,
               std::vector<double>& spare);

/// One series as the file has it.
struct Row {
  /// Channels of one length, one after another. NaN is a missing value.
  std::vector<double> values;
  std::size_t channels = 0;
  std::string label = {};
  std::optional<std::string> group = {}, id = {}, tag = {};
  std::vector<double> facts = {};

  std::size_t length() const { return channels == 0 ? 0 : values.size() / channels; }
  /// `append` adds the channel's values. Throws InputError if the others have another length.
  void add_channel(const std::function<void(std::vector<double>&)>& append);
  /// Appends the values without their padding and with their gaps filled, and returns the length.
  /// Throws InputError for a series with no values, or with a gap that may not be filled.
  std::size_t append_to(std::vector<double>& output, ReadOptions::Missing missing) const;
};

/// The rows of a .ts file, an .arff file or a table.
class RowSource {
 public:
  enum class LabelKind { guessed, undeclared, classes, targets };

  virtual ~RowSource() = default;

  /// As DatasetReader::read. With no limits, a bad row throws at once.
  Dataset read(Position& at, const ReadOptions& options, std::size_t max_series,
               std::size_t max_values);
  /// Makes one series of the rows of each case, if they name their channels.
  Dataset merge_channels(Dataset rows, const ReadOptions& options);
  /// The series that were read last, with their static columns as channels.
  Dataset with_facts(Dataset data, const ReadOptions& options) const {
    return facts_.added_to(std::move(data), fact_values_, options);
  }

  std::string name;
  Schema schema;
  LabelKind label_kind = LabelKind::undeclared;
  bool has_columns = true;  ///< A .ts file has none.
  /// How many rows have had each number of cells, and that of the last.
  std::map<std::size_t, std::size_t> widths;
  std::size_t last_width = 0;

 protected:
  /// Fills an empty row, or returns false at the end.
  virtual bool next(Row& row) = 0;

  Facts facts_;

 private:
  void add(Dataset& block, const ReadOptions& options);

  Row row_;
  std::optional<bool> has_labels_;
  std::vector<std::pair<std::string, std::string>> tags_;  ///< Each row's id and channel.
  std::vector<double> fact_values_;
  std::exception_ptr error_;
};

/// They read the header, and refer to their first argument.
std::unique_ptr<RowSource> open_ts(Lines& lines);
std::unique_ptr<RowSource> open_arff(Lines& lines, const ReadOptions& options);
std::unique_ptr<RowSource> open_series_table(Table& table, const ReadOptions& options);
/// Null, and at the first line, if the text is neither .ts nor .arff.
std::unique_ptr<RowSource> open_tagged_text(Lines& lines, const ReadOptions& options);

/// Throws InputError, with the options for each reading, where the whole table shows another one.
void reject_doubtful(const Dataset& data, const RowSource& rows, const ReadOptions& options);

/// Series of the shape (series, length) or (series, channels, length), or as the layout says.
Dataset read_array(const Array& array, const ReadOptions& options);
Dataset read_npy(Input& input, const ReadOptions& options);
/// One series, with its time step.
Dataset read_audio(Input& input, const ReadOptions& options);
/// The lines of a text file, or the items of a .npy file.
std::vector<std::string> read_labels(const ReadOptions& options, std::size_t count);

}  // namespace shapejit::read
