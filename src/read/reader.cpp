#include "read/reader.hpp"

#include <numeric>

#include "base/labels.hpp"
#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/options.hpp"

namespace shapejit {
namespace read {
namespace {

std::string name_from(std::filesystem::path path) {
  if (!path.has_filename()) path = path.parent_path();
  if (is_one_of(path.extension().native(), ".gz .zst .xz")) path = path.stem();
  std::string name = path == "-" ? "" : path.stem().string();
  for (const std::string_view split : {"_TRAIN", "_TEST"}) {
    if (name.ends_with(split)) name.resize(name.size() - split.size());
  }
  return to_utf8(name);
}

/// As the archives number their classes, of which some have a single series.
bool count_from_one(Names labels) {
  const auto names = Labels::from_text(labels).names;
  return parse_finite(names[0]) == 1 &&
         parse_finite(names.back()) == static_cast<double>(names.size());
}

void require_none(std::initializer_list<std::pair<const char*, bool>> given,
                  const Diagnostic& need) {
  for (const auto& [name, is_given] : given) {
    if (is_given) reject("{} needs {}", option_named(name), need);
  }
}

}  // namespace

Reader::Reader(const Source& source, const ReadOptions& given, Use use)
    : options_(with_remembered(given)), use_(use), at_(std::make_unique<Position>()) {
  require_none({{"step", options_.step > 0 && options_.window == 0}}, option_named("window"));
  const auto* const path = std::get_if<std::filesystem::path>(&source);
  at_->source = !given.source_name.empty() ? given.source_name
                : path != nullptr          ? path->string()
                                           : "the data";
  if (path != nullptr) name_ = name_from(*path);
  if (std::error_code error; path != nullptr && *path != "-" && is_directory(*path, error)) {
    options_.layout = Layout::long_form;
    require_no_facts();
    read_folder(*path, options_, log_);
    return;
  }
  require_none({{"group_pattern", !given.group_pattern.empty()},
                {"channel_pattern", !given.channel_pattern.empty()}},
               compose("a folder of recordings; in a table, use {} or {}",
                       option_named("group_column"), option_named("channel_column")));
  if (path != nullptr && wants_labels(given) && !options_.label_pattern.empty())
    file_label_ = checked_label(captured("label_pattern", options_.label_pattern, *path));
  if (path != nullptr) at_ = std::make_unique<Lines>(*path, options_, use != Use::whole);
  at_->placing([&] {
    if (path != nullptr) {
      open_file(static_cast<Lines&>(*at_), given);
    } else if (const auto* const frame = std::get_if<Frame>(&source)) {
      table_ = open_frame(*frame, *at_);
    } else {
      options_.layout = given.layout;
      if (std::get<Array>(source).columns.empty()) require_no_facts();
      series_ = read_array(std::get<Array>(source), options_);
    }
  });
  if (table_) open_table(given);
  if (series_) series_->source = at_->source;
  if (use != Use::scan || steps_) return;
  if (!series_ || series_->size() > 1)
    reject(
        "{} holds series, but a scan takes one recording, or a table with a row for each time step",
        at_->source);
  log_.schema = *series_->schema;
  add_series(log_, *std::exchange(series_, std::nullopt), options_);
  log_.recordings[0].name.clear();
}

void Reader::require_no_facts() const {
  if (options_.static_columns.empty()) return;
  reject(
      "{} needs a table with a series in each row; elsewhere, give a fact as a channel that is "
      "constant",
      option_named("static_columns"));
}

void Reader::open_file(Lines& lines, const ReadOptions& given) {
  const Format format = lines.recognize();
  if (format == Format::text) rows_ = open_tagged_text(lines, options_);
  if (format == Format::text && !rows_) {
    table_ = open_text_table(lines, options_);
    return;
  }
  options_.layout = format == Format::audio ? Layout::long_form : given.layout;
  if (rows_ && given.layout > Layout::rows && use_ != Use::scan)
    reject("{} is for tables, and this is a .ts or .arff file", option_named("layout"));
  if (!rows_ || !rows_->has_columns) require_no_facts();
  if (!rows_) series_ = (format == Format::npy ? read_npy : read_audio)(lines.input, options_);
}

void Reader::open_table(const ReadOptions& given) {
  const bool has_other_labels = !options_.labels.empty() || !file_label_.empty();
  if (options_.layout > Layout::rows) require_no_facts();
  if (options_.layout <= Layout::rows) {
    require_none({{"id_column", !given.id_column.empty() && given.channel_column.empty()},
                  {"time_column", !given.time_column.empty()},
                  {"time_format", !given.time_format.empty()},
                  {"time_unit", given.time_unit > 0},
                  {"value_columns", !given.channel_names.empty() && !given.to_predict}},
                 option_named("layout", "long"));
    if (has_other_labels && options_.label_column.empty()) options_.label_column = "none";
  } else if (options_.layout == Layout::columns && given.channel_names.empty()) {
    options_.channel_names.clear();
  }
  // In the layout of columns, each is a series, so none is the label.
  const bool names_labels = options_.label_column != "none";
  if (options_.layout == Layout::columns) options_.label_column = "none";
  at_->placing([&] {
    if (options_.layout <= Layout::rows) rows_ = open_series_table(*table_, options_);
    if (!rows_) log_.schema = steps_.emplace(*table_, options_, log_).roles.schema;
  });
  if (options_.layout != Layout::columns) return;
  series_ = read_columns();
  // Names that repeat are classes.
  if (wants_labels(options_) && names_labels && !has_other_labels &&
      2 * Labels::from_text(series_->recordings).names.size() <= series_->recordings.size())
    series_->labels = std::exchange(series_->recordings, {});
}

Dataset Reader::read_columns() {
  steps_->read(SIZE_MAX);
  steps_.reset();
  const Log log = std::exchange(log_, {});
  Room(options_).require(3 * log.bytes);
  Schema schema{.channels = 1, .reading = log.schema.reading};
  Dataset data{.channels = 1, .recordings = log.schema.channel_names};
  if (log.recordings.size() != 1)
    reject("{}: series in columns can have no {}", at_->source, option_named("id_column"));
  Recording recording = log.recordings[0];
  recording.put_in_order(0);
  if (recording.has_times && recording.time_unit > 0)
    schema.time_step = Pace::of(recording.marks).step;
  for (std::size_t c = 0; c < recording.channels; ++c) {
    Row row{{}, 1};
    for (std::size_t i = c; i < recording.values.size(); i += recording.channels)
      row.values.push_back(recording.values[i]);
    try {
      data.lengths.push_back(row.append_to(data.values, options_.missing));
    } catch (const InputError& error) {
      reject("{}: column {}: {}", at_->source,
             data.recordings.empty() ? std::to_string(c + 1) : excerpt(data.recordings[c]),
             error.diagnostic());
    }
  }
  data.schema = std::make_shared<Schema>(std::move(schema));
  return data;
}

void Reader::add_labels(Dataset& data) const {
  if (!wants_labels(options_)) return data.labels.clear();
  if (!options_.labels.empty() && !data.labels.empty())
    reject("{} has labels of its own, so it takes no {}", data.source, option_named("labels"));
  if (!options_.labels.empty()) data.labels = read_labels(options_, data.size());
  if (!file_label_.empty() && (data.labels.empty() || options_.label_column.empty()))
    data.labels.assign(data.size(), file_label_);
  if (!rows_ && !options_.ignore_labels.empty() && !data.labels.empty()) {
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < data.size(); ++i) {
      if (std::ranges::count(options_.ignore_labels, data.labels[i]) == 0) kept.push_back(i);
    }
    if (kept.empty()) reject("{}: {} leaves no series", data.source, option_named("ignore_labels"));
    data = data.select(kept);
  }
  if (rows_ && rows_->label_kind > RowSource::LabelKind::undeclared) return;
  // Under the name "target", whole numbers that seldom repeat are targets too.
  const auto column = data.schema->reading.find("label_column");
  const bool is_named = column != data.schema->reading.end() && is_one_of(column->second, "target");
  const LabelUse use = judge_labels(data.labels);
  const bool are_names =
      data.schema->reading.contains("label_pattern") ||
      (column == data.schema->reading.end() && !data.starts.empty() && options_.labels.empty());
  data.may_have_targets =
      use == LabelUse::perhaps_targets && !is_named && !are_names && !count_from_one(data.labels);
  if (use < (is_named ? LabelUse::perhaps_targets : LabelUse::likely_targets)) return;
  for (const std::string& label : data.labels) data.targets.push_back(*parse_finite(label));
}

Dataset Reader::read_series() {
  Dataset data =
      rows_ ? rows_->merge_channels(rows_->read(*at_, options_, SIZE_MAX, SIZE_MAX), options_)
            : std::move(*series_);
  add_labels(data);
  if (rows_ && table_ && !options_.to_predict) reject_doubtful(data, *rows_, options_);
  if (!data.name.empty()) name_ = data.name;
  if (rows_) data = rows_->with_facts(std::move(data), options_);
  return data;
}

void Reader::read_steps() {
  steps_->read(SIZE_MAX);
  if (!steps_->roles.tag) return;
  const TextRow names = log_.schema.channel_names;
  join_by_time(
      log_, [&](std::size_t) { return Names(names); },
      steps_->roles.wants_tags ? options_.channel_names : TextRow(), options_);
}

Dataset Reader::read_all() {
  const bool has_series = rows_ || series_;
  bool has_targets = false;
  if (has_series) {
    Dataset data = read_series();
    if (options_.window == 0 && (options_.time_step == 0 || data.schema->time_step == 0))
      return described(std::move(data));
    log_.schema = {data.channels, data.schema->channel_names, {}, 0, 0, 0, data.schema->reading};
    if (data.labels.empty()) log_.schema.reading.erase("label_column");
    has_targets = !data.targets.empty();
    add_series(log_, data, options_);
  } else if (steps_) {
    read_steps();
  }
  Cutter cutter(log_, options_, at_->source, false);
  Dataset data;
  cutter.take_rows(true);
  cutter.cut(data, SIZE_MAX, nullptr);
  cutter.report(true);
  data.schema = std::make_shared<Schema>(std::exchange(log_, {}).schema);
  if (!has_series) add_labels(data);
  for (std::size_t i = 0; has_targets && i < data.size(); ++i)
    data.targets.push_back(*parse_finite(data.labels[i]));
  return described(std::move(data));
}

Dataset Reader::read_windows(std::size_t most) {
  Dataset windows;
  claims_.clear();
  const bool is_first = !cutter_;
  if (is_first) cutter_.emplace(log_, options_, at_->source, steps_.has_value());
  // A bad row ends the recordings, so that all before it is handed out first.
  const auto guarded = [&](const auto& work) {
    try {
      work();
      return true;
    } catch (const InputError&) {
      if (!error_) error_ = std::current_exception();
      has_ended_ = true;
      return false;
    }
  };
  for (bool is_start = is_first;
       windows.size() == 0 && claims_.empty() && !(needs_rows_ && has_ended_); is_start = false) {
    if (needs_rows_) {
      guarded([&] {
        has_ended_ =
            !steps_ || steps_->roles.tag ||
            !steps_->read(std::max<std::size_t>((1 << 18) / (log_.schema.channels + 16), 256));
        // Rows that are mostly out of order can be sorted only if all are there.
        const bool is_mixed =
            is_start && !has_ended_ && std::ranges::any_of(log_.recordings, &Recording::is_mixed);
        if (steps_ && (steps_->roles.tag || is_mixed)) read_steps();
        has_ended_ = has_ended_ || is_mixed;
      });
      if (error_ && steps_->roles.tag) break;
      if (!guarded([&] { cutter_->take_rows(has_ended_); })) cutter_->abandon();
    }
    const auto cut = [&] {
      needs_rows_ = cutter_->cut(windows, most, use_ == Use::scan ? &claims_ : nullptr);
    };
    if (!guarded(cut)) {
      cutter_->abandon();
      cut();
    }
  }
  const bool is_at_end = windows.size() == 0 && claims_.empty();
  if (is_at_end && error_) std::rethrow_exception(error_);
  cutter_->report(is_at_end);
  windows.schema = std::make_shared<Schema>(log_.schema);
  return described(std::move(windows));
}

Dataset Reader::read(std::size_t max_series, std::size_t max_values) {
  if (use_ == Use::scan || (steps_ && options_.window > 0 && !wants_labels(options_)))
    return read_windows(
        std::clamp<std::size_t>(max_values / options_.window / log_.schema.channels, 1,
                                std::clamp<std::size_t>(max_series, 1, SIZE_MAX - 1)));
  if (rows_ && options_.window == 0 && options_.labels.empty() && file_label_.empty() &&
      !rows_->schema.reading.contains("channel_column"))
    return described(
        rows_->with_facts(rows_->read(*at_, options_, max_series, max_values), options_));
  if (!std::exchange(is_whole_, true)) series_ = read_all();
  std::vector<std::size_t> indices;
  for (std::size_t values = 0;
       series_ && taken_ < series_->size() && indices.size() < max_series && values < max_values;
       indices.push_back(taken_++))
    values += series_->lengths[taken_] * series_->channels;
  return series_ ? series_->select(indices) : Dataset();
}

Dataset Reader::described(Dataset data) const {
  if (data.name.empty()) data.name = name_;
  Schema schema = *data.schema;
  // Series that are not cut, and have no clock, have the step that the user states.
  if (schema.time_step == 0 && options_.window == 0 && (rows_ || series_))
    schema.time_step = options_.time_step;
  note_options(schema, options_);
  data.schema = std::make_shared<Schema>(std::move(schema));
  return data;
}

}  // namespace read

struct DatasetReader::State : read::Reader {
  using Reader::Reader;
};

DatasetReader::DatasetReader(const std::filesystem::path& path, const ReadOptions& options)
    : state_(std::make_unique<State>(path, options, State::Use::blocks)) {}
DatasetReader::DatasetReader(DatasetReader&&) noexcept = default;
DatasetReader& DatasetReader::operator=(DatasetReader&&) noexcept = default;
DatasetReader::~DatasetReader() = default;

Dataset DatasetReader::read(std::size_t max_series, std::size_t max_values) {
  return state_->read(max_series, max_values);
}

std::optional<double> DatasetReader::fraction_read() const {
  return state_->position().fraction_read();
}

Dataset read_dataset(const Source& source, const ReadOptions& options) {
  return read::Reader(source, options, read::Reader::Use::whole).read_all();
}

}  // namespace shapejit
