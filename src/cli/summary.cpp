#include "cli/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/models.hpp"

namespace shapejit::cli {

void Summary::add_data(std::string title, std::string key, const Dataset& data) {
  const auto [shortest, longest] = std::ranges::minmax(data.lengths);
  lines.push_back({std::move(title), fmt::format("{} series of {} points, {} ({})", data.size(),
                                                 range_text(shortest, longest),
                                                 counted(data.channels, "channel"), data.source)});
  json.set(std::move(key), data.size());
}

void Summary::add_model(const Model& model) {
  const auto classes = class_names_of(model);
  const ShapeletTransform first = transforms_of(model).front();
  const std::string_view precision = to_string(first.parts().precision);
  lines.push_back(
      {"Model", fmt::format("{}{}, {}, {}", kind_of(model),
                            classes.empty() ? "" : fmt::format(" of {} classes", classes.size()),
                            counted(shapelet_count(model), "shapelet"), precision)});
  json.set("model", kind_of(model));
  if (!classes.empty()) json.set("classes", Json::array_of(classes));
  json.set("n_channels", first.channels());
  json.set("n_shapelets", shapelet_count(model));
  json.set("precision", precision);
}

void Summary::add_seconds(std::string title, std::string key, double seconds) {
  lines.push_back({std::move(title), fmt::format("{:.3f} s", seconds)});
  json.set(std::move(key), seconds);
}

void Summary::add_engine(const Engine& engine) {
  const EngineStatistics statistics = engine.statistics();
  const unsigned threads = engine.run_options().threads;
  lines.push_back({"Kernels", fmt::format("{} compiled, {} loaded from the cache; {}, {}",
                                          statistics.kernels_compiled, statistics.kernels_loaded,
                                          engine.target().level, counted(threads, "thread"))});
  json.set("kernels_compiled", statistics.kernels_compiled);
  json.set("kernels_loaded", statistics.kernels_loaded);
  json.set("compile_seconds", statistics.compile_seconds);
  json.set("cache_faults", statistics.cache_faults);
  json.set("threads", threads);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string range_text(std::size_t least, std::size_t most) {
  return least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
}

}  // namespace shapejit::cli
