#include "cli/flags.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::cli {
namespace {

std::array<double, 2> to_number_pair(std::string_view text) {
  const std::vector<std::string> items = to_list(text);
  if (items.size() != 2) reject("'{}' is not two numbers with a comma between them", text);
  return {to_number(items[0]), to_number(items[1])};
}

template <class T>
Assign store_choice(T& target, std::pair<const char*, T> first, std::pair<const char*, T> second) {
  return [&target, first, second](const std::string& value) {
    if (value != first.first && value != second.first) {
      reject("'{}' is neither '{}' nor '{}'", value, first.first, second.first);
    }
    target = value == first.first ? first.second : second.second;
  };
}

void add_length_flags(Command& command, TransformOptions& options) {
  const auto add_lengths = [&options](const std::string& value) {
    for (const std::string& item : to_list(value)) {
      options.shapelet_lengths.push_back(to_number(item));
    }
  };
  const auto set_bounds = [&options](const std::string& value) {
    options.shapelet_lengths_bounds = to_number_pair(value);
  };
  command
      .option("--shapelet-lengths", "L,...",
              "Lengths in points, or as fractions of the series (default: 11)", add_lengths)
      .list = true;
  command
      .option("--shapelet-lengths-bounds", "MIN,MAX", "A range of lengths, in place of a list",
              set_bounds)
      .list = true;
  command.option("--lengths-bounds-reduction", "SHARE",
                 "The share of that range that is left out (default: 0.5)",
                 store(options.lengths_bounds_reduction));
  command.option("--min-length", "N", "Extend shorter series to N points (default: the shortest)",
                 [&options](const std::string& value) { options.min_length = to_count(value); });
}

}  // namespace

Engine EngineSettings::make_engine() const {
  if (no_cache) set_cache_enabled(false);
  RunOptions options = run;
  options.on_progress = show_progress;
  options.on_warning = [](const Warning& warning) { print_warning(warning.message); };
  return Engine({.use_cache = !no_cache}, std::move(options));
}

void add_json_flag(Command& command, bool& json) {
  command.flag("--json", "Print the result as JSON", json).group = "Options";
}

void add_transform_flags(Command& command, TransformOptions& options) {
  command.group = "Shapelets";
  command.option("--seed,--random-state", "N", "The same seed gives the same model (default: 0)",
                 store(options.seed));
  command.option("--max-shapelets", "N", "How many shapelets to sample (default: 10000)",
                 store(options.max_shapelets));
  add_length_flags(command, options);
  command.option("--proba-normalization", "P", "The chance of a z-normalized one (default: 0.8)",
                 store(options.proba_normalization));
  const auto set_percentiles = [&options](const std::string& value) {
    options.threshold_percentiles = to_number_pair(value);
  };
  command
      .option("--threshold-percentiles", "LOW,HIGH",
              "The range of distances for thresholds (default: 5,10)", set_percentiles)
      .list = true;
  command.option("--alpha-similarity", "A", "How far apart they start, 0 to 1 (default: 0.5)",
                 store(options.alpha_similarity));
  command.flag("--use-prime-dilations", "Use only 1 and primes as dilations",
               options.use_prime_dilations);
  command.flag("--phase-invariance", "Wrap windows around the end of the series",
               options.phase_invariance);
  command.option("--max-channels", "N", "Give each at most N random channels (default: all)",
                 [&options](const std::string& value) { options.max_channels = to_count(value); });
  command.option("--n-samples", "SHARE", "The share of the series to sample from (default: 1)",
                 store(options.n_samples));
  command.flag("--normalize-output", "Divide positions and counts by the number of windows",
               options.normalize_output);
  command.option(
      "--precision", "TYPE", "auto (which is float64 for files), float64, float32 or int16",
      [&options](const std::string& value) { options.precision = parse_precision(value); });
}

void add_fit_flags(Command& command, FitSettings& settings) {
  command.group = "Model";
  command.flag("--ensemble", "Vote over the series, their differences and their periodograms",
               settings.ensemble);
  command.flag("--regression", "Treat the labels as numeric targets", settings.regression);
  command.flag("--classification", "Treat the labels as classes", settings.classification);
  add_transform_flags(command, settings.transform);
}

void add_read_flags(Command& command, ReadOptions& options) {
  using Missing = ReadOptions::Missing;
  using Header = ReadOptions::Header;
  using Decimal = ReadOptions::Decimal;
  command.group = "Reading";
  command.option("--missing", "error|interpolate", "For gaps inside a series (default: error)",
                 store_choice(options.missing, {"error", Missing::error},
                              {"interpolate", Missing::interpolate}));
  command.option("--label-column", "COLUMN", "A name, a number from 1, 'first', 'last' or 'none'",
                 store(options.label_column));
  command
      .option("--ignore-columns", "COLUMN,...", "Columns that are neither labels nor values",
              store(options.ignore_columns))
      .list = true;
  command.option("--header", "yes|no", "Whether a table has a header row (default: recognized)",
                 store_choice(options.header, {"yes", Header::present}, {"no", Header::absent}));
  command.option(
      "--decimal", "point|comma", "A table's decimal mark (default: recognized)",
      store_choice(options.decimal, {"point", Decimal::point}, {"comma", Decimal::comma}));
}

void add_engine_flags(Command& command, EngineSettings& settings) {
  RunOptions& run = settings.run;
  command.group = "Resources";
  command.option("--threads", "N", "0, the default, means the CPUs that the process was given",
                 [&run](const std::string& value) {
                   run.threads = static_cast<unsigned>(to_count(value, 0, limits::max_threads));
                 });
  command.option("--memory-limit", "SIZE", "Such as 500M or 4G (default: what the process has)",
                 [&run](const std::string& value) {
                   run.memory_limit = parse_byte_size(value).value_or(0);
                   if (run.memory_limit == 0) reject("'{}' is not a size such as 4G", value);
                 });
  command.option("--scratch-dir", "DIR", "For features that do not fit in memory (default: TMPDIR)",
                 [&run](const std::string& value) { run.scratch_directory = value; });
  command.flag("--no-cache", "Neither read nor write the kernel cache", settings.no_cache);
}

Json to_json(const TransformOptions& options) {
  const auto& bounds = options.shapelet_lengths_bounds;
  const auto& lengths = options.shapelet_lengths;
  return Json::object({
      {"seed", options.seed},
      {"max_shapelets", options.max_shapelets},
      {"shapelet_lengths", lengths.empty() ? Json() : Json::array_of(lengths)},
      {"shapelet_lengths_bounds", bounds ? Json::array_of(*bounds) : Json()},
      {"lengths_bounds_reduction", options.lengths_bounds_reduction},
      {"min_length", options.min_length},
      {"proba_normalization", options.proba_normalization},
      {"threshold_percentiles", Json::array_of(options.threshold_percentiles)},
      {"alpha_similarity", options.alpha_similarity},
      {"use_prime_dilations", options.use_prime_dilations},
      {"phase_invariance", options.phase_invariance},
      {"max_channels", options.max_channels},
      {"n_samples", options.n_samples},
      {"normalize_output", options.normalize_output},
      {"precision", to_string(options.precision)},
  });
}

std::string with_flag_names(std::string message) {
  const Json options = to_json(TransformOptions());
  for (const auto& [name, value] : std::get<Json::Object>(options.value())) {
    std::string flag = "--" + name;
    std::ranges::replace(flag, '_', '-');
    // Names of one word, such as "precision", also occur as plain words.
    for (auto at = message.find(name);
         at != std::string::npos && name.find('_') != std::string::npos;
         at = message.find(name, at + 1)) {
      if (message[at + name.size()] != '_') message.replace(at, name.size(), flag);
    }
  }
  return message;
}

}  // namespace shapejit::cli
