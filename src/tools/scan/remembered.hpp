#pragma once

#include "model_file/stored_model.hpp"
#include "shapejit/dataset.hpp"

// What a model remembers of its training data, in its metadata.
namespace shapejit::scan {

/// `label_column` is the option as it was given.
void remember_data(model_file::StoredModel& saved, const Dataset& train,
                   const std::string& label_column = "");

TrainingHints hints_of(const model_file::StoredModel& saved);

}  // namespace shapejit::scan
