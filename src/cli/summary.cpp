#include "cli/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace shapejit::cli {

void Summary::add_data(std::string title, const std::string& key, const Dataset& data) {
  const auto [shortest, longest] = std::ranges::minmax(data.lengths);
  lines.push_back({std::move(title), fmt::format("{} series of {} points, {} ({})", data.size(),
                                                 range_text(shortest, longest),
                                                 counted(data.channels, "channel"), data.source)});
  json[key] = data.size();
}

void Summary::add_reading(const Schema& schema) {
  const auto found = [&](const char* key) {
    return schema.reading.contains(key) ? Json(schema.reading.at(key)) : Json();
  };
  std::string text = schema.reading.contains("layout") ? schema.reading.at("layout") : "rows";
  for (const auto& [key, words] : {std::pair{"label_column", "labels in column"},
                                   {"time_column", "times in column"},
                                   {"id_column", "ids in column"},
                                   {"window", "windows of"},
                                   {"step", "a step of"}}) {
    if (found(key).is_string() && found(key) != "none")
      text += fmt::format(", {} {}", words, schema.reading.at(key));
  }
  const bool has_unit = found("time_unit").is_string() || !found("time_column").is_string();
  if (schema.time_step > 0)
    text += fmt::format(", {:.6g}{} between rows", schema.time_step, has_unit ? " s" : "");
  lines.push_back({"Layout", text});
  if (!schema.channel_names.empty() && schema.channel_names.size() <= 12)
    lines.push_back({"Channels", fmt::format("{}", fmt::join(schema.channel_names, ", "))});
  json["time_step"] = schema.time_step > 0 ? Json(schema.time_step) : Json();
  json["layout"] = found("layout");
  json["label_column"] = found("label_column");
  json["channel_names"] = schema.channel_names;
}

void Summary::add_model(const AnyModel& model) {
  const auto classes = model.class_names();
  const std::string_view precision = model.arithmetic();
  lines.push_back(
      {"Model",
       fmt::format("{}{}{}, {}, {}",
                   model.method() == model.kind() ? "" : fmt::format("{} ", model.method()),
                   model.kind(),
                   classes.empty() ? "" : fmt::format(" of {} classes", classes.size()),
                   counted(model.shapelet_count(), "shapelet"), precision)});
  json["model"] = model.kind();
  json["method"] = model.method();
  if (!classes.empty()) json["classes"] = classes;
  json["n_channels"] = model.channels();
  json["n_shapelets"] = model.shapelet_count();
  json["precision"] = precision;
}

void Summary::add_seconds(std::string title, const std::string& key, double seconds) {
  lines.push_back({std::move(title), fmt::format("{:.3f} s", seconds)});
  json[key] = seconds;
}

void Summary::add_engine(const Engine& engine) {
  const EngineStatistics statistics = engine.statistics();
  const unsigned threads = engine.run_options().threads;
  lines.push_back({"Kernels", fmt::format("{} compiled, {} loaded from the cache; {}, {}",
                                          statistics.kernels_compiled, statistics.kernels_loaded,
                                          engine.target().level, counted(threads, "thread"))});
  json["kernels_compiled"] = statistics.kernels_compiled;
  json["kernels_loaded"] = statistics.kernels_loaded;
  json["compile_seconds"] = statistics.compile_seconds;
  json["cache_faults"] = statistics.cache_faults;
  json["threads"] = threads;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string figure_cell(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

std::string range_text(std::size_t least, std::size_t most) {
  return least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
}

}  // namespace shapejit::cli
