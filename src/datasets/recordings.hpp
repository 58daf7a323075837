#pragma once

#include "datasets/sorted_steps.hpp"

// Data sets from recordings.
namespace shapejit::datasets {

/// The long layout: a series for each recording, or for each of its windows.
Dataset read_long(StepSource& steps, const ReadOptions& options);
/// A series in each column.
Dataset read_columns(StepSource& steps, const ReadOptions& options);
/// A subfolder for each class, or none, and a long table for each recording.
Dataset read_folder(const std::filesystem::path& folder, const ReadOptions& options);
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Cuts whole series into the options' windows.
Dataset cut_windows(const Dataset& whole, const ReadOptions& options);

/// The rows of a series in memory, or of a matrix with a row for each time step.
class ArraySteps : public StepSource {
 public:
  ArraySteps(const SeriesView& series, std::string name);
  bool next(Step& step) override;

 private:
  SeriesView series_;
  std::vector<double> values_;
  std::size_t time_ = 0;
};

}  // namespace shapejit::datasets
