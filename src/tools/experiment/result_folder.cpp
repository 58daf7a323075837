#include "experiment/result_folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "options/options.hpp"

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

std::string options_line(const Recipe& recipe) {
  Json members = to_json(recipe);
  if (recipe.method != Method::pooled && recipe.options.precision == Precision::automatic)
    members["precision"] = "float64";
  // Results without a solver are those of the first release, and of runs that continue them.
  if (recipe.method != Method::pooled && recipe.options.solver == Solver::by_size)
    members.erase("solver");
  std::string line = recipe.method == Method::pooled
                         ? "method=pooled"
                         : fmt::format("ensemble={}", recipe.method == Method::ensemble);
  for (const auto& [name, value] : members.items()) {
    line += fmt::format("{}{}={}", option_separator, name, value.dump());
  }
  std::erase(line, '"');
  return line;
}

std::string options_unlike(std::string_view line, std::string_view other) {
  const std::vector<std::string_view> shared = option_items(other);
  std::string text;
  for (const std::string_view item : option_items(line)) {
    if (std::ranges::find(shared, item) != shared.end()) continue;
    text += fmt::format("{}{}", text.empty() ? "" : option_separator, item);
  }
  return text;
}

std::string unusual_options(std::string_view line) {
  return options_unlike(
      line, options_line(
                {Method::rdst, default_options(line.starts_with("method=pooled") ? Method::pooled
                                                                                 : Method::rdst)}));
}

bool is_same_origin(const ResultOrigin& a, const ResultOrigin& b) {
  return a.data_digest == b.data_digest && a.regression == b.regression &&
         unusual_options(a.options) == unusual_options(b.options);
}

}  // namespace shapejit::experiment
