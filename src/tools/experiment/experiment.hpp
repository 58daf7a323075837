#pragma once

#include <exception>

#include "experiment/fitting.hpp"
#include "experiment/result_folder.hpp"
#include "experiment/shard.hpp"

namespace shapejit::experiment {

/// Data sets times resamples. Each pair is a job.
struct Experiment {
  std::filesystem::path archive;
  ResultFolder folder;
  std::vector<std::string> datasets;
  std::uint32_t resamples = 1;
  Shard shard;
  bool overwrite = false;  ///< Results that were made with other options or data.
  FitSettings fit;
  ReadOptions read;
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
};

/// Runs the unfinished jobs of the shard one after the other, and carries on past those that fail.
JobCounts run_jobs(const Engine& engine, const Experiment& experiment, const JobListener& listener);

}  // namespace shapejit::experiment
