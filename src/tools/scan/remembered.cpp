#include "scan/remembered.hpp"

#include <fmt/format.h>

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
  if (!train.schema) return;
  for (std::size_t c = 0; c < train.schema->channel_names.size(); ++c)
    saved.metadata[fmt::format("{}channel{:06}", reading_prefix, c)] =
        train.schema->channel_names[c];
  if (train.schema->time_step > 0)
    saved.metadata["time_step"] = fmt::format("{}", train.schema->time_step);
  for (const auto& [name, value] : train.schema->reading)
    saved.metadata[std::string(reading_prefix) + name] = value;
}

TrainingHints hints_of(const model_file::StoredModel& saved) {
  const auto names = saved.pipeline.class_names();
  // A model from elsewhere knows only its shortest training series.
  TrainingHints hints{{names.begin(), names.end()}, {saved.pipeline.first().channels()}};
  Schema& schema = hints.schema;
  if (saved.pipeline.first().min_length() > 1)
    schema.shortest = saved.pipeline.first().min_length();
  for (const auto& [key, value] : saved.metadata) {
    if (key == series_length_key) schema.shortest = parse_unsigned(value).value_or(0);
    if (key == "time_step") schema.time_step = parse_finite(value).value_or(0);
    if (key == label_column_key) schema.reading[key] = value;
    if (key.starts_with("reading.channel")) {
      schema.channel_names.push_back(value);
    } else if (key.starts_with(reading_prefix)) {
      schema.reading[key.substr(reading_prefix.size())] = value;
    }
  }
  schema.longest = schema.shortest;
  return hints;
}

}  // namespace shapejit::scan
