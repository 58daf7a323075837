#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "shapejit/engine.hpp"
#include "shapejit/run_options.hpp"
#include "shapejit/schema.hpp"
#include "shapejit/series.hpp"

namespace shapejit {

/// Series that own their values, with their labels.
struct Dataset {
  std::string name;
  std::size_t channels = 0;
  /// Series after series, each one channel after channel.
  std::vector<double> values;
  std::vector<std::size_t> lengths;
  /// One for each series, spelled as in the file but always UTF-8; empty where the data has none.
  std::vector<std::string> labels;
  /// The labels as numbers, where they are targets for regression; otherwise empty.
  std::vector<double> targets;
  /// For messages: the file that the series were read from, and the line of each.
  std::string source;
  std::vector<std::size_t> lines;  ///< Empty where the series are not on lines of one file.
  // Each of the next four is empty where the data has no such thing.
  /// One for each series: what must not lie on both sides of a split, such as a person.
  std::vector<std::string> groups = {};
  /// One for each series: the id or the file of its recording, and its first row there, from 0.
  std::vector<std::string> recordings = {};
  std::vector<std::size_t> starts = {};
  /// Of each window's first and last row, as the file spells them; or else their numbers from 0.
  std::vector<std::pair<std::string, std::string>> times = {};
  /// The labels are whole numbers that hardly repeat, and nothing says that they are classes.
  bool may_have_targets = false;
  /// The channels' names, the time step and how the data was read. A reader never leaves it null.
  std::shared_ptr<const Schema> schema = {};

  std::size_t size() const { return lengths.size(); }
  /// Described by the schema. Valid while that and `values` are unchanged.
  std::vector<SeriesView> series() const;
  /// Some of the series, with their labels and places.
  Dataset select(std::span<const std::size_t> indices) const;
  /// For messages: "FILE:LINE", or else the file and the recording or the series' number from 1.
  std::string place_of(std::size_t series) const;
  /// Calls `work` on the series. Its errors and its engine's warnings name places in the file.
  void use(const Engine& engine, const std::function<void(const Engine&, SeriesBatch)>& work) const;
};

/// What a model knows of its training data. Readers take channels by its names, bring recordings to
/// its time step, fill in the options that it remembers, and tell by it whether a table has labels.
struct TrainingHints {
  std::vector<std::string> class_names;  ///< Empty for regression.
  Schema schema = {};
  bool keeps_labels = false;  ///< For data that the model is scored on.
};

/// docs/formats.md says what is recognized where an option is left as it is.
struct ReadOptions {
  enum class Missing { error, interpolate };
  enum class Header { automatic, present, absent };
  enum class Decimal { automatic, point, comma };
  enum class Layout {
    automatic,  ///< Rows, unless the file looks like another layout: then it is refused.
    rows,       ///< A series in each row.
    long_form,  ///< A row for each time step, and a column for each channel. Spelled "long".
    columns,    ///< A series in each column.
  };

  Missing missing = Missing::error;
  /// For tables and .arff: a name in the header, a number from 1, "first", "last" or "none".
  std::string label_column;
  /// For tables and .arff: names or numbers of columns that are neither labels nor values.
  std::vector<std::string> ignore_columns;
  Header header = Header::automatic;
  Decimal decimal = Decimal::automatic;
  /// Set for data to predict. Its labels may be there or not, and are left out unless it keeps
  /// them.
  std::optional<TrainingHints> to_predict;

  Layout layout = Layout::automatic;
  // For the long layout and for folders. Columns are given as the label's is.
  std::string id_column = {};
  std::string time_column = {};
  std::string group_column = {};
  /// A regular expression that is searched in a file's name. Its first capture is the group.
  std::string group_pattern = {};
  /// Likewise for the label, and for the sensor: files whose names differ only in that are joined.
  /// A pattern with a '/' is searched in the path below the folder.
  std::string label_pattern = {};
  std::string channel_pattern = {};
  /// Where each row is of one channel or sensor: the column that names it.
  std::string channel_column = {};
  /// With a series in each row: facts about the case, such as its age. Each becomes a channel that
  /// is constant within the series, after the others. "rr" also stands for rr1, rr2 and so on.
  std::vector<std::string> static_columns = {};
  /// Series and windows with one of these labels are left out.
  std::vector<std::string> ignore_labels = {};
  /// As for strptime, with %f for a second's fraction. It may end after the date.
  std::string time_format = {};
  /// The seconds of a time that is the number 1. 0 means as the header or the numbers' size shows.
  double time_unit = 0;
  /// The seconds between rows that recordings are brought to. 0 means the slowest one's.
  double time_step = 0;
  /// The channels to take, by name and in this order. Empty means all.
  std::vector<std::string> channel_names = {};
  /// In rows. With a window, each recording is cut into series. A step of 0 means the window.
  std::size_t window = 0;
  std::size_t step = 0;
  /// In the unit of the times, which for dates is the second. 0 means five median steps.
  double max_gap = 0;
  double max_gap_seconds = 0;  ///< The same, whatever the unit.
  /// The caller knows that a table has targets, so they may look like values.
  bool has_targets = false;
  /// Whether to fill Dataset::times.
  bool keeps_times = false;
  /// A text or .npy file with a label for each series.
  std::filesystem::path labels = {};
  /// In bytes, as in RunOptions. Data that would not fit is refused.
  std::uint64_t memory_limit = 0;
  /// What messages call the file. Empty means its path.
  std::string source_name = {};
  /// Unset means that warnings go to standard error.
  std::function<void(const Warning&)> on_warning = {};
};

/// An option of reading, as flags, Python's keywords and a schema spell it.
struct ReadOption {
  std::string_view name;
  std::string_view placeholder;
  std::string_view help;
  void (*set)(ReadOptions& options, const std::string& text);
};

std::span<const ReadOption> read_option_table();
/// Throws InputError for bad text. A name that is not in the table is passed over.
void set_read_option(ReadOptions& options, std::string_view name, const std::string& text);

/// Every file that reading the path with these options opens, those inside a folder too.
std::vector<std::filesystem::path> files_read(const std::filesystem::path& path,
                                              const ReadOptions& options = {});

/// The values, channel after channel, as a file gives them with Missing::interpolate: NaN at the
/// end is padding and is dropped, and any other is filled.
std::vector<double> without_gaps(const SeriesView& series);

/// The seconds of dates or times as a table has them, or nothing if one of them is none.
std::vector<double> seconds_of(std::span<const std::string> times);

/// Whether series of this shape more likely have their axes the other way round.
inline bool has_time_in_channels(std::size_t channels, std::size_t length) {
  return length <= 16 && channels >= 20 && channels >= 3 * length;
}

/// A column of a table in memory. It follows the rules of a file's.
struct Column {
  enum class Type { real, whole, seconds, text };

  std::string name;
  Type type = Type::real;
  std::span<const double> numbers = {};  ///< NaN is a missing value.
  /// The cells of a column of text. Beside seconds, how events spell them, if at all.
  std::vector<std::string> texts = {};
};
using Frame = std::vector<Column>;

/// What a .npy file holds, in C's order, and what else is known of its series.
struct Array {
  std::span<const double> values;
  std::vector<std::size_t> shape;
  std::vector<std::string> labels = {};
  std::vector<std::string> groups = {};
  Schema schema = {};
  Frame columns = {};  ///< With a row for each series, for ReadOptions::static_columns to name.
};

/// A .ts, .arff, .npy, sound or table file, perhaps compressed, whose format is recognized by
/// content; a folder of recordings; "-" for standard input; or data in the caller's memory.
using Source = std::variant<std::filesystem::path, Frame, Array>;

Dataset read_dataset(const Source& source, const ReadOptions& options = {});

/// Reads the same files block by block, in memory that does not depend on their size. That holds
/// for series in rows, and for the windows of a long table to predict, unless that must be sorted
/// or joined.
class DatasetReader {
 public:
  explicit DatasetReader(const std::filesystem::path& path, const ReadOptions& options = {});
  DatasetReader(DatasetReader&&) noexcept;
  DatasetReader& operator=(DatasetReader&&) noexcept;
  ~DatasetReader();

  /// The next series, until there are `max_series` of them or they hold at least `max_values`
  /// values; none at the end of the file. `targets` is filled only if the file declares targets.
  /// From a pipe, data to predict is returned as soon as it pauses. The series before a bad row are
  /// returned, and the next call throws.
  Dataset read(std::size_t max_series, std::size_t max_values = SIZE_MAX);

  /// The share of the file that has been read, unless it is a pipe.
  std::optional<double> fraction_read() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The Cylinder-Bell-Funnel problem (Saito, 1994): the same values on every machine. Series `i`
/// does not depend on `count`, so a large set can be made in blocks that begin at `first`.
Dataset generate_cbf(std::size_t count, std::size_t length, std::size_t channels,
                     std::uint64_t seed, std::size_t first = 0);
/// Such series one at a time, as a machine would make them: each class lasts for 4 to 11.
void generate_cbf_log(std::size_t count, std::size_t length, std::size_t channels,
                      std::uint64_t seed, const std::function<void(const Dataset&)>& take);

}  // namespace shapejit
