#include "experiment/result_folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "options/table.hpp"

namespace shapejit::experiment {
namespace {

constexpr std::string_view result_prefix = "testResample";
constexpr std::string_view option_separator = "; ";

std::vector<std::string_view> option_items(std::string_view line) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.find(option_separator, start), line.size());
    items.push_back(line.substr(start, end - start));
    start = end + option_separator.size();
  }
  return items;
}

/// The items of one line of options that another lacks.
std::string options_unlike(std::string_view line, std::string_view other) {
  const std::vector<std::string_view> shared = option_items(other);
  std::string text;
  for (const std::string_view item : option_items(line)) {
    if (std::ranges::find(shared, item) != shared.end()) continue;
    text += fmt::format("{}{}", text.empty() ? "" : option_separator, item);
  }
  return text;
}

}  // namespace

std::filesystem::path ResultFolder::folder_of(const std::string& dataset) const {
  return path / "Predictions" / dataset;
}

std::filesystem::path ResultFolder::file_of(const std::string& dataset,
                                            std::uint32_t resample) const {
  return folder_of(dataset) / fmt::format("{}{}.csv", result_prefix, resample);
}

std::vector<std::string> ResultFolder::datasets() const {
  std::vector<std::string> names = names_in(folder_of(""));
  std::erase_if(names, [this](const std::string& name) {
    return !std::filesystem::is_directory(folder_of(name));
  });
  return names;
}

std::vector<std::uint32_t> ResultFolder::resamples_of(const std::string& dataset) const {
  std::vector<std::uint32_t> resamples;
  for (const std::string& name : names_in(folder_of(dataset))) {
    if (!name.starts_with(result_prefix)) continue;
    const std::string_view rest = std::string_view(name).substr(result_prefix.size());
    const auto id =
        static_cast<std::uint32_t>(parse_unsigned(rest.substr(0, rest.find('.'))).value_or(0));
    if (file_of(dataset, id).filename() == name) resamples.push_back(id);
  }
  std::ranges::sort(resamples);
  return resamples;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::string name = entry.path().filename().string();
    if (!name.starts_with('.')) names.push_back(std::move(name));
  }
  if (error && error != std::errc::no_such_file_or_directory &&
      error != std::errc::not_a_directory) {
    fail("cannot list {}: {}", folder.string(), error.message());
  }
  std::ranges::sort(names);
  return names;
}

void make_writable_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && ::access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) fail("cannot write in {}: {}", folder.string(), error.message());
}

std::string options_line(const FitSettings& settings) {
  Json members = Json::parse(settings.recipe.options());
  if (settings.keep) members["keep"] = *settings.keep;
  if (settings.flash) members["flash"] = *settings.flash;
  if (settings.ram) members["ram"] = *settings.ram;
  if (settings.balanced) members["class_weight"] = "balanced";
  if (!settings.class_weights.empty()) members["class_weight"] = settings.class_weights;
  std::string line = "method=" + settings.recipe.method();
  for (const auto& [name, value] : members.items()) {
    line += fmt::format("{}{}={}", option_separator, name,
                        value.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  std::erase(line, '"');
  return line;
}

std::string unusual_options(std::string_view line) {
  // Its method counts as unusual unless that is the default one.
  std::string usual = options_line({});
  for (const MethodInfo& method : methods()) {
    const std::string own = options_line({Recipe(method.name)});
    if (line.starts_with(option_items(own)[0]))
      usual = std::string(option_items(usual)[0]) + own.substr(own.find(option_separator));
  }
  return options_unlike(line, usual);
}

std::string difference_of(const ResultOrigin& stored, const ResultOrigin& wanted) {
  if (stored.data_digest.empty()) return "by another program";
  if (unusual_options(stored.options) != unusual_options(wanted.options)) {
    return fmt::format("with other options ({})", options_unlike(stored.options, wanted.options));
  }
  if (stored.regression != wanted.regression)
    return stored.regression ? "by regression" : "by classification";
  if (stored.data_digest != wanted.data_digest) return "from other data";
  return "";
}

}  // namespace shapejit::experiment
