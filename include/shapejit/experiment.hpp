#pragma once

#include <exception>
#include <filesystem>
#include <functional>

#include "shapejit/dataset.hpp"
#include "shapejit/engine.hpp"
#include "shapejit/recipe.hpp"

// Data sets times resamples, with tsml-eval's result files. docs/clusters.md describes them.
namespace shapejit {

/// One of `count` shares of a list of jobs, which are dealt out in turn.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  /// Reads "I/N". N/N is 0/N, so that a scheduler may count its tasks from 0 or from 1.
  static Shard parse(std::string_view text);
};

struct JobListener {
  /// The score is the accuracy, or the root mean squared error.
  std::function<void(const std::string& job, bool regression, double score, double seconds)> done;
  std::function<void(const std::string& job, const std::exception& error)> failed;
};

struct JobCounts {
  std::size_t wanted = 0;
  std::size_t run = 0;
  std::size_t skipped = 0;
  bool is_share = false;  ///< Of jobs that other tasks run too.
};

/// Some figures. The mean of none, and the deviation of fewer than two, are NaN.
struct Figures : std::vector<double> {
  double mean() const;
  double deviation() const;
  double standard_error() const;
};

struct DatasetTally {
  std::string name;
  bool regression = false;
  std::string data_digest;
  std::vector<std::uint32_t> finished;
  Figures scores;  ///< Accuracies, or root mean squared errors.
  Figures fit_seconds;
  Figures predict_seconds;
  std::vector<std::uint32_t> missing;
  std::vector<std::uint32_t> other;  ///< Those of the missing that have a file, of another run.
};

/// One run against another, on the resamples of the same data that both have finished.
struct Comparison {
  std::size_t wins = 0;  ///< Data sets with a higher accuracy, or a lower error.
  std::size_t ties = 0;
  std::size_t losses = 0;
  Figures accuracy_differences;  ///< One for each data set with classes.
  Figures error_ratios;          ///< One for each with targets.
  double time_ratio = 0;         ///< Of fitting and predicting: the geometric mean.
};

/// The results that one release made with one set of options.
struct Tally {
  std::string version;
  std::string options;
  std::string unusual_options;  ///< Those that are not at their default.
  std::vector<DatasetTally> datasets;

  Comparison against(const Tally& baseline) const;
};

/// Each resample of each data set is a job.
struct Experiment {
  std::filesystem::path archive;  ///< Holds NAME/NAME_TRAIN.ts and NAME_TEST.ts.
  std::filesystem::path results;
  std::string name;  ///< Of the folder in `results`. Empty means one for the method.
  /// Empty means all in the archive or, without one, all that have results.
  std::vector<std::string> datasets;
  std::optional<std::uint32_t>
      resamples;               ///< Unset means 1 to run, and all that there are to tally.
  std::optional<Shard> shard;  ///< Unset means this task's under its scheduler, or all.
  bool overwrite = false;      ///< Results that were made with other options, data or releases.
  FitSettings fit;
  ReadOptions read;

  /// Runs the unfinished jobs one after the other, and carries on past those that fail.
  JobCounts run(const Engine& engine, const JobListener& listener) const;
  /// The results with this one's options, or else with those that most have.
  Tally tally(bool own_options) const;
  /// Those of another run beside it, on the same data sets.
  Tally tally_of(const std::string& other) const;
};

}  // namespace shapejit
