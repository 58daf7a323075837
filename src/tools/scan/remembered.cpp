#include "scan/remembered.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace shapejit::scan {
namespace {

constexpr const char* series_length_key = "series_length";
constexpr const char* label_column_key = "label_column";
constexpr std::string_view reading_prefix = "reading.";

}  // namespace

void remember_data(model_file::StoredModel& saved, const Dataset& train,
                   const std::string& label_column) {
  const bool are_equal =
      train.size() > 0 && std::ranges::min(train.lengths) == std::ranges::max(train.lengths);
  saved.metadata[series_length_key] = std::to_string(are_equal ? train.lengths[0] : 0);
  if (!label_column.empty()) saved.metadata[label_column_key] = label_column;
  for (const auto& [name, value] : train.reading)
    saved.metadata[std::string(reading_prefix) + name] = value;
}

TrainingHints hints_of(const model_file::StoredModel& saved) {
  const auto names = saved.pipeline.class_names();
  // A model from elsewhere knows only its shortest training series.
  TrainingHints hints{.class_names = {names.begin(), names.end()},
                      .length = saved.pipeline.first().min_length(),
                      .channels = saved.pipeline.first().channels()};
  if (hints.length == 1) hints.length = 0;
  for (const auto& [key, value] : saved.metadata) {
    if (key == series_length_key) hints.length = parse_unsigned(value).value_or(0);
    if (key == label_column_key) hints.label_column = value;
    if (key.starts_with(reading_prefix)) hints.reading[key.substr(reading_prefix.size())] = value;
  }
  return hints;
}

}  // namespace shapejit::scan
