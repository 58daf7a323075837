#pragma once

#include <set>

#include "read/roles.hpp"
#include "read/times.hpp"

// The third step of reading, where each row is a time step.
namespace shapejit::read {

/// What a row has beside its values.
struct Mark {
  double time = 0;  ///< In seconds.
  const std::string* label = nullptr;
  std::size_t line = 0;
  std::size_t row = 0;  ///< Among the file's, from 0. Sorting leaves it in its place.
};

struct Recording {
  std::size_t size() const { return values.size() / channels; }
  /// "FILE:LINE", or the file alone.
  std::string place(std::size_t row) const;
  /// Sorts the rows from `first` on, unless their clock starts again.
  void put_in_order(std::size_t first);
  /// Throws InputError for a channel that changes only where the time starts again.
  void reject_ids(Names names) const;
  /// Whether its time goes back far, and often.
  bool is_mixed() const;

  std::string source;
  std::size_t channels = 1;
  std::vector<double> values = {};  ///< Row after row. NaN is missing.
  std::vector<Mark> marks = {};     ///< Empty if it is no table's.
  TextRow time_texts = {};          ///< With ReadOptions::keeps_times.
  std::string name = {}, tag = {};
  std::optional<std::string> group = {};
  std::string label = {};  ///< Of all its rows, if any.
  bool has_times = false;
  double time_unit = 0;   ///< 0 for whole numbers whose unit nothing shows. They count as seconds.
  double fixed_step = 0;  ///< Where there are no times, but a sampling rate.
};

/// Recordings that have the same channels.
struct Log {
  std::vector<Recording> recordings;
  Schema schema;
  std::set<std::string, std::less<>> labels;  ///< What the marks point to.
  std::uint64_t bytes = 0;                    ///< Roughly all that it holds.
  std::unique_ptr<Room> room;  ///< One for all files, as asking the system takes time.
};

/// Appends the rows of a table to a log's recordings, one for each id, group and channel's name.
class StepReader {
 public:
  StepReader(Table& table, const ReadOptions& options, Log& log);

  /// Up to `most` rows, or until a pipe pauses. False at the end.
  bool read(std::size_t most);

  Roles roles;

 private:
  void find_clock();
  Recording& recording_of_row();
  void add_row();
  double time_of(std::string_view text);

  Table& table_;
  const ReadOptions& options_;
  Log& log_;
  std::optional<Clock> clock_;  ///< Unset where the times are numbers.
  double unit_ = 0;
  std::map<TextRow, std::size_t> by_key_;
  TextRow key_{3};
  std::size_t current_ = 0;
  std::string label_cell_;
  const std::string* label_ = nullptr;
  std::size_t rows_ = 0;
  std::vector<double> values_, spare_;
  std::string stamp_;
};

/// The steps between rows.
struct Pace {
  double median = 0;  ///< Of those above 0; or 0 if there are none.
  /// Their mean without pauses, which neither jitter nor rounded times move. 0 if they are uneven.
  double step = 0;
  double error = 0;  ///< Of that, as a share of it.

  static Pace of(std::span<const Mark> marks);
};

/// A longer step is a gap.
double gap_limit(const Recording& recording, double median, const ReadOptions& options);

/// Makes one recording of those with the same name and group but other tags. `names` has each one's
/// channels. The result has those in `wanted`, which gets all if it is empty.
void join_by_time(Log& log, const std::function<Names(std::size_t)>& names, TextRow wanted,
                  const ReadOptions& options);

/// Adds the series to the log, each as a recording.
void add_series(Log& log, const Dataset& data, const ReadOptions& options);
/// Reads a file for each recording or sensor. Labels come from subfolders, file names or a column.
void read_folder(const std::filesystem::path& folder, const ReadOptions& options, Log& log);
/// The first capture of the option's pattern in the file's name, or in its path if it has a '/'.
std::string captured(const char* option, const std::string& pattern,
                     const std::filesystem::path& file);

}  // namespace shapejit::read
