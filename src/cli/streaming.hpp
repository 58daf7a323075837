#pragma once

#include <functional>
#include <string>

#include "model_file/stored_model.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::cli {

using BlockWork = std::function<void(const Engine& engine, SeriesBatch series)>;

/// Hands the series of a file to `work` in blocks, in memory that does not depend on the file's
/// size. `work` makes `results_per_series` doubles for each. Progress, warnings and errors speak of
/// the file as a whole.
void for_each_block(const Engine& engine, const model_file::StoredModel& saved,
                    const std::string& path, ReadOptions options, std::size_t results_per_series,
                    const BlockWork& work);

}  // namespace shapejit::cli
