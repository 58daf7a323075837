#pragma once

#include <array>
#include <deque>
#include <exception>

#include "datasets/sorted_steps.hpp"
#include "series/windower.hpp"

namespace shapejit::datasets {

/// A row of a recording.
struct Moment {
  std::string text;     ///< Its time as the file spells it, if it has one.
  std::size_t row = 0;  ///< Its number among all, from 0.
  double time = 0;
  std::size_t line = 0;
};

/// The rows that a window speaks for: those around its middle, and all up to a recording's ends.
struct Claim {
  std::size_t recording = 0;  ///< An index, in the order of their first rows.
  bool is_end = false;        ///< No window: it only gives the last row before a gap or the end.
  Moment before;              ///< The row before the claim.
  Moment first;
};

/// The windows of recordings as their rows come, in memory that does not depend on their length.
class WindowStream {
 public:
  /// The options must have a window.
  WindowStream(std::unique_ptr<StepSource> steps, ReadOptions options);

  /// The next windows, until there are `most` or a pipe pauses. `claims` gets one for each, with
  /// the ends among them. Both are empty at the end. A bad row ends all recordings, and the
  /// call after that throws.
  Dataset read(std::size_t most, std::vector<Claim>& claims);

  const StepSource& steps() const { return *steps_; }
  const std::string& id_of(std::size_t recording) const { return tracks_[recording].id; }

 private:
  /// One recording since a gap.
  struct Track {
    std::string id;
    std::vector<double> early;  ///< The rows that show the time step.
    std::optional<series::Windower> windower;
    std::deque<Moment> moments;  ///< From row `dropped` on.
    std::size_t dropped = 0;
    bool has_windows = false;
  };

  void add(const Step& step, Dataset& windows, std::vector<Claim>& claims);
  bool is_gap(double step, std::size_t line);
  void begin(Track& track);
  void cut(std::size_t recording, Dataset& windows, std::vector<Claim>& claims);
  void close(std::size_t recording, Dataset& windows, std::vector<Claim>& claims);
  void warn_once(bool& warned, std::size_t line, const Diagnostic& message) const;

  std::unique_ptr<StepSource> steps_;
  ReadOptions options_;
  std::vector<Track> tracks_;
  std::map<std::string, std::size_t, std::less<>> by_id_;
  std::vector<double> first_steps_;  ///< Sorted. Their median stands for that of all.
  std::size_t rows_ = 0;
  double time_step_ = 0;
  std::exception_ptr error_;
  bool is_over_ = false;
  bool any_windows_ = false;
  std::array<bool, 4> warned_{};
};

/// The rows of a long table for a WindowStream. A file that is not in time order is
/// read whole and sorted; a pipe cannot be.
std::unique_ptr<StepSource> open_steps(const std::filesystem::path& path,
                                       std::unique_ptr<LineReader> lines,
                                       const ReadOptions& options);

}  // namespace shapejit::datasets
