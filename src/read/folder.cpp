#include <fmt/ranges.h>

#include <regex>

#include "base/report.hpp"
#include "read/encoding.hpp"
#include "read/options.hpp"
#include "read/recording.hpp"
#include "read/rows.hpp"

namespace shapejit::read {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

/// Sorted. Files beside folders describe the data, and are passed over as hidden ones are.
void add_files(const fs::path& folder, Paths& files, int depth = 0) {
  std::array<Paths, 2> found;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const fs::path name = entry.path().filename();
    std::error_code ignored;
    if (!name.native().starts_with('.') &&
        !is_one_of(name.stem().native(), "thumbs desktop __macosx readme license"))
      found[entry.is_directory(ignored) ? 1 : 0].push_back(entry.path());
  }
  if (error) reject("cannot read {}: {}", folder.string(), error.message());
  if (depth > 4) reject("{}: the folders are nested too deeply", folder.string());
  for (Paths& paths : found) std::ranges::sort(paths);
  if (found[1].empty()) files.insert(files.end(), found[0].begin(), found[0].end());
  if (!found[1].empty() && !found[0].empty() && depth > 0)
    reject("{}: a class's folder must hold recordings, but it also holds the folder {}",
           folder.string(), found[1][0].filename().string());
  for (const fs::path& subfolder : found[1]) add_files(subfolder, files, depth + 1);
}

/// Finds a part of files' names.
class Pattern {
 public:
  Pattern(const char* option, const std::string& text,
          std::regex::flag_type flags = std::regex::ECMAScript)
      : option_(option), in_path_(text.find('/') < text.size()) {
    try {
      regex_.assign(text, flags);
    } catch (const std::regex_error& error) {
      reject("{} is no regular expression: {}", option_named(option), error.what());
    }
    if (regex_.mark_count() == 0 && !text.empty())
      reject("{} needs a capture in parentheses, such as ^([a-z]+)_", option_named(option));
  }

  /// The first capture, and the path with a '*' in its place.
  std::optional<std::pair<std::string, std::string>> find(const fs::path& file) const {
    std::string path = file;
    const std::size_t start = in_path_ ? 0 : path.rfind('/') + 1;
    std::cmatch match;
    if (!std::regex_search(path.c_str() + start, match, regex_) || match[1].length() == 0)
      return std::nullopt;
    const std::string part = match[1];
    return std::pair(to_utf8(part),
                     to_utf8(path.replace(start + match.position(1), part.size(), "*")));
  }

  std::pair<std::string, std::string> split(const fs::path& file) const {
    if (auto found = find(file)) return *found;
    reject("{}: {} captures nothing in the file's name", file.string(), option_named(option_));
  }

 private:
  const char* option_;
  bool in_path_;
  std::regex regex_;
};

/// In lower case. The first are sensors for sure, and the others could also be classes.
constexpr const char* sensor_words =
    "acc(el[a-z]*)?|gyr(o[a-z]*)?|mag(n|net[a-z]*)?|baro[a-z]*|gravity|orientation|e[cem]g|eda|ppg|"
    "bvp|gsr|temp(erature)?|pressure|humidity|hr";
constexpr const char* place_words =
    "[xyz]|(acc|gyro?|mag)[xyz]|wrist|ankle|hip|knee|chest|thigh|waist|force|torque|strain|current|"
    "voltage|vibration|mic";
constexpr const char* whole_name = "^([^.]+)";

/// Whether the pattern divides the files into recordings that all have the same several sensors.
bool divides_evenly(const Paths& files, const Pattern& pattern) {
  std::map<std::string, std::set<std::string>> sensors;
  for (const fs::path& file : files) {
    const auto found = pattern.find(file);
    if (!found) return false;
    sensors[found->second].insert(found->first);
  }
  const auto& first = sensors.begin()->second;
  return first.size() > 1 &&
         std::ranges::all_of(sensors, [&](const auto& own) { return own.second == first; });
}

/// A pattern for those of the words that tell files of one recording apart, if any. `after` must
/// follow the word.
std::string pattern_of(const Paths& files, const std::string& words, const char* after) {
  const auto around = [&](const std::string& list) {
    return fmt::format("(?:^|[^A-Za-z])({})(?![A-Za-z]){}", list, after);
  };
  const Pattern pattern("channel_pattern", around(words), std::regex::icase);
  std::set<std::string> sensors;
  std::set<std::string> recordings;
  std::size_t count = 0;
  for (const fs::path& file : files) {
    if (const auto found = pattern.find(file); found && ++count > 0) {
      sensors.insert(found->first);
      recordings.insert(found->second);
    }
  }
  return 3 * recordings.size() <= 2 * count && count > 0
             ? around(fmt::format("{}", fmt::join(sensors, "|")))
             : "";
}

/// The pattern that names each file's sensor, or "none" if each file is a recording.
std::string channel_pattern_for(const fs::path& folder, const Paths& names,
                                const ReadOptions& options) {
  if (!options.channel_pattern.empty()) return options.channel_pattern;
  if (options.to_predict) return "none";
  const auto depth = std::distance(names[0].begin(), names[0].end());
  const auto is_free = [&](const std::string& pattern) {
    const auto own = Pattern("channel_pattern", pattern).find(names[0]);
    return !pattern.empty() &&
           (!own || (own != Pattern("label_pattern", options.label_pattern).find(names[0]) &&
                     own != Pattern("group_pattern", options.group_pattern).find(names[0])));
  };
  std::string likely = pattern_of(names, sensor_words, "");
  const auto takes_all = [&] {
    const Pattern pattern("channel_pattern", likely);
    return std::ranges::all_of(names, [&](auto& name) { return pattern.find(name).has_value(); });
  };
  if (is_free(likely) && takes_all()) return likely;
  if (!is_free(likely)) likely = pattern_of(names, place_words, "");
  if (!is_free(likely)) likely = pattern_of(names, sensor_words, ".*/");
  const std::string stem = stem_of(names[0].stem().native());
  const bool is_numbered = std::ranges::all_of(
      names, [&](const fs::path& name) { return stem_of(name.stem().native()) == stem; });
  const bool may_be_sensors = is_numbered ? is_one_of(stem, "sensor channel ch imu") : depth > 2;
  if (!is_free(likely))
    likely = may_be_sensors && divides_evenly(names, Pattern("channel_pattern", whole_name))
                 ? whole_name
                 : "";
  if (is_free(likely))
    reject(
        "{}: files such as {} may each be one sensor of a recording; use {} if they are{}, or else "
        "{}",
        folder.string(), names[0].string(), option_named("channel_pattern", likely),
        takes_all() ? "" : ", and add the names of any other sensors to it",
        option_named("channel_pattern", "none"));
  if (depth > 2 && options.label_pattern.empty() && options.label_column.empty())
    reject("{}: the label of {} may be either folder's name; use {} or {}", folder.string(),
           names[0].string(), option_named("label_pattern", "^([^/]+)/"),
           option_named("label_pattern", "([^/]+)/[^/]+$"));
  return "none";
}

/// Adds the file's recordings, and returns their schema.
Schema read_file(const fs::path& file, const ReadOptions& options, Log& log) {
  Lines lines(file, options);
  lines.source = file;
  std::unique_ptr<Table> table;
  std::optional<StepReader> steps;
  Dataset series;
  lines.placing([&] {
    const Format format = lines.recognize();
    if (format != Format::text) {
      series = (format == Format::npy ? read_npy : read_audio)(lines.input, options);
      series.source = file;
      return add_series(log, series, options);
    }
    table = open_text_table(lines, options);
    steps.emplace(*table, options, log);
  });
  if (series.size() == 1) log.recordings.back().name.clear();
  if (!steps) return *series.schema;
  steps->read(SIZE_MAX);
  if (table->sample.size() == 1)
    reject("{}: the recording has one row, but each time step must have a row", file.string());
  return steps->roles.schema;
}

/// Subfolders name the classes, unless a column of labels says something else.
void reject_other_labels(const Log& log, const std::string& column) {
  std::map<std::string_view, const std::string*> labels;
  std::map<const std::string*, std::string_view> folders;
  for (const Recording& recording : log.recordings) {
    for (const Mark& mark : recording.marks) {
      if (mark.label == nullptr ||
          (labels.try_emplace(recording.label, mark.label).first->second == mark.label &&
           (log.labels.size() == 1 ||
            folders.try_emplace(mark.label, recording.label).first->second == recording.label)))
        continue;
      reject(
          "{}:{}: the labels in column {} are not those of the folders; use {} for the column's, "
          "or {} for the folders'",
          recording.source, mark.line, excerpt(column), option_named("label_column", column),
          option_named("ignore_columns", column));
    }
  }
}

}  // namespace

std::string captured(const char* option, const std::string& pattern, const fs::path& file) {
  return Pattern(option, pattern).split(file).first;
}

void read_folder(const fs::path& folder, const ReadOptions& given, Log& log) {
  Paths files;
  add_files(folder, files);
  if (files.empty()) reject("{}: this is a folder, and it holds no recordings", folder.string());
  for (fs::path& file : files) file = file.lexically_relative(folder);
  const std::string sensors = channel_pattern_for(folder, files, given);
  const Pattern sensor_in("channel_pattern", sensors == "none" ? "" : sensors);
  // A folder may also hold sensors that are not wanted, and notes.
  if (const auto count = std::erase_if(
          files, [&](auto& file) { return sensors != "none" && !sensor_in.find(file); });
      files.empty()) {
    reject("{}: {} captures nothing in any file's name", folder.string(),
           option_named("channel_pattern"));
  } else if (count > 0) {
    warn({.on_warning = given.on_warning}, Warning::Kind::data,
         compose("{}: {} files are of no sensor that {} captures, and are left out",
                 folder.string(), count, option_named("channel_pattern")));
  }
  const auto names_of = [&](const fs::path& file) {
    return sensors == "none" ? std::pair(std::string(), to_utf8(file.native()))
                             : sensor_in.split(file);
  };
  // A sensor's folder is no class.
  const auto folder_of = [&](const fs::path& file) {
    for (const fs::path& part : fs::path(names_of(file).second).parent_path()) {
      if (part.native().find('*') == std::string::npos || sensors == "none") return part.string();
    }
    return std::string();
  };
  const Pattern label_in("label_pattern", given.label_pattern);
  const Pattern group_in("group_pattern", given.group_pattern);
  const std::string column =
      given.label_column.empty() && remembered(given, "label_pattern").empty()
          ? remembered(given, "label_column")
          : given.label_column;
  const bool labels_by_name =
      wants_labels(given) &&
      (!given.label_pattern.empty()
           ? given.label_column.empty() || column == "none"
           : (column.empty() || column == "none") && !folder_of(files[0]).empty());

  ReadOptions options = given;
  if (sensors != "none" && given.to_predict) options.channel_names.clear();
  std::vector<TextRow> channel_names;
  for (const fs::path& file : files) {
    const std::size_t first = log.recordings.size();
    const Schema schema = read_file(folder / file, options, log);
    if (first == 0) log.schema = schema;
    if (first == 0 && sensors == "none" && are_distinct(schema.channel_names) &&
        !schema.reading.contains("channel_column"))
      options.channel_names = schema.channel_names;
    if (sensors == "none" && schema.channels != log.schema.channels)
      reject("{}: the recording has {} channel(s), but the first has {}", (folder / file).string(),
             schema.channels, log.schema.channels);
    const auto [tag, name] = names_of(file);
    for (Recording& recording : std::span(log.recordings).subspan(first)) {
      recording.name = recording.name.empty() ? name : name + ":" + recording.name;
      recording.tag =
          recording.tag.empty() || tag.empty() ? tag + recording.tag : tag + "." + recording.tag;
      if (!given.group_pattern.empty()) recording.group = group_in.split(file).first;
      if (labels_by_name)
        recording.label = checked_label(given.label_pattern.empty() ? folder_of(file)
                                                                    : label_in.split(file).first);
      channel_names.push_back(schema.channel_names);
    }
  }
  auto& reading = log.schema.reading;
  if (labels_by_name && given.label_pattern.empty() && reading.contains("label_column") &&
      !given.to_predict)
    reject_other_labels(log, reading["label_column"]);
  if (labels_by_name) reading.erase("label_column");
  if (labels_by_name && !given.label_pattern.empty())
    reading["label_pattern"] = given.label_pattern;
  if (sensors != "none") reading["channel_pattern"] = sensors;
  if (sensors != "none" || reading.contains("channel_column"))
    join_by_time(
        log, [&](std::size_t i) { return Names(channel_names[i]); },
        given.to_predict ? given.channel_names : TextRow(), given);
}

}  // namespace shapejit::read

std::vector<std::filesystem::path> shapejit::files_read(const std::filesystem::path& path,
                                                        const ReadOptions& options) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  if (path != "-") is_directory(path, error) ? read::add_files(path, files) : files.push_back(path);
  if (!options.labels.empty()) files.push_back(options.labels);
  return files;
}
