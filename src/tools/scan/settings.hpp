#pragma once

#include "scan/smoother.hpp"
#include "shapejit/any_model.hpp"

// The window, the step and the least duration of a scan, which exported C has too.
namespace shapejit::scan {

/// What the model remembers, or else a default, stands in for what is not given.
ReadOptions reading_for(const AnyModel& model, ReadOptions given);
/// `text` is ScanOptions::min_duration.
Smoother::Duration duration_of(const std::string& text, const ReadOptions& read);

}  // namespace shapejit::scan
