#pragma once

#include <variant>

#include "model_file/stored_model.hpp"
#include "shapejit/scan.hpp"

namespace shapejit::scan {

/// A long table, a .npy file or "-"; or one series in memory.
using Recording = std::variant<std::filesystem::path, SeriesView>;

/// What the rows have beside their values.
struct Columns {
  bool has_ids = false;
  bool has_times = false;
};

/// `begin` is called once the first rows have been read.
void scan(const Engine& engine, const model_file::StoredModel& saved, const Recording& recording,
          const ScanOptions& options, const EventListener& listener,
          const std::function<void(Columns)>& begin = {});

}  // namespace shapejit::scan
