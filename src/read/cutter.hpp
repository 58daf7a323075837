#pragma once

#include <queue>

#include "read/recording.hpp"
#include "series/windower.hpp"

namespace shapejit::read {

/// A row of a recording.
struct Moment {
  std::string text;     ///< Its time as the file spells it, or else its number.
  std::size_t row = 0;  ///< Its number among all, from 0.
  double time = 0;
};

/// Which rows a window speaks for. Every row of a recording is in one claim.
struct Claim {
  enum class Kind {
    window,  ///< From `first` on, until the next claim.
    end,     ///< The last window's rows end with `before`.
    unseen,  ///< The rows from `first` to `before` are too few for a window.
  };
  Kind kind;
  std::size_t recording;
  Moment before;
  Moment first;
};

/// Divides a log's recordings into stretches of one pace without a gap, and has each one cut. The
/// log may grow between the calls; rows that are no longer needed are dropped from it.
class Cutter {
 public:
  /// In a stream, windows come in the order of their rows, and otherwise recording by recording.
  Cutter(Log& log, const ReadOptions& options, std::string source, bool is_stream);

  /// Looks at the rows that were added.
  void take_rows(bool are_last);
  /// Appends windows until there are `most`, or more rows are needed. Returns whether the rows that
  /// were taken are used up. `claims` may be null.
  bool cut(Dataset& windows, std::size_t most, std::vector<Claim>* claims);
  /// Ends all recordings where they have been cut to.
  void abandon();
  /// Gives the warnings so far. At the end, throws InputError if there was no window.
  void report(bool is_at_end);

 private:
  /// Rows of one pace whose times go forward.
  struct Segment {
    std::size_t end;
    Pace pace;
    bool is_closed;  ///< Otherwise rows that come later may go on with it.
  };
  struct Track {
    std::vector<Segment> segments;  ///< Those of the rows from `fed` to `planned`.
    std::size_t next_segment = 0;
    std::optional<Pace> open_pace;
    std::size_t fed = 0, planned = 0;
    std::size_t dropped = 0;  ///< Rows before the recording's first.
    std::optional<series::Windower> windower;
    std::size_t stretch_start = 0;  ///< In rows from the very first.
    std::size_t points = 0;         ///< Of the earlier stretches.
    double ratio = 1, limit = 0, last_step = 0;
    bool has_windows = false;
    /// Where the clock was put back an hour, the last event may go on in the next stretch.
    std::optional<Claim> held_end;
    double hours_repeated = 0;
  };

  void plan(Recording& recording, Track& track, bool are_last) const;
  void settle_time_step();
  void enqueue(std::size_t index);
  void feed(std::size_t index, const Segment& segment);
  void open(std::size_t index, const Segment& segment);
  void close(std::size_t index, double pace = 0);
  void drain(std::size_t index);
  std::string_view label_of(const Recording& recording, std::size_t first, std::size_t end) const;
  Moment moment(std::size_t index, std::size_t row) const;
  void note(int kind, const std::function<Diagnostic()>& message);

  Log& log_;
  const ReadOptions& options_;
  std::string source_;
  bool is_stream_;
  bool has_labels_;
  Room room_;
  std::vector<Track> tracks_;
  /// The tracks that have work, by their next row.
  std::priority_queue<std::pair<std::size_t, std::size_t>,
                      std::vector<std::pair<std::size_t, std::size_t>>, std::greater<>>
      queue_;
  Dataset* windows_ = nullptr;
  std::vector<Claim>* claims_ = nullptr;
  double wanted_step_ = 0;
  bool any_windows_ = false;
  std::size_t unseen_rows_ = 0, unlabelled_ = 0;
  std::string first_unseen_;
  std::set<int> noted_;
  std::vector<Diagnostic> notes_;
};

}  // namespace shapejit::read
