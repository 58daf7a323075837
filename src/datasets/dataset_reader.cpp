#include <numeric>

#include "base/fail.hpp"
#include "base/labels.hpp"
#include "base/text.hpp"
#include "datasets/block_reader.hpp"
#include "datasets/doubts.hpp"
#include "datasets/npy.hpp"
#include "datasets/read_options.hpp"
#include "datasets/recordings.hpp"
#include "datasets/window_stream.hpp"

namespace shapejit {
namespace datasets {

namespace {

std::string name_from(const std::filesystem::path& path) {
  std::string name =
      path == "-" ? "" : (path.has_filename() ? path : path.parent_path()).stem().string();
  for (const std::string_view split : {"_TRAIN", "_TEST"}) {
    if (name.ends_with(split)) name.resize(name.size() - split.size());
  }
  return to_utf8(name);
}

/// Data of any format and layout. One of its three ways is open.
class AnyReader {
 public:
  AnyReader(const std::filesystem::path& path, const ReadOptions& given, bool in_blocks = true)
      : in_blocks_(in_blocks), options_(with_remembered(given)), name_(name_from(path)) {
    if (options_.step > 0 && options_.window == 0)
      reject("{} needs {}", option_named("step"), option_named("window"));
    std::error_code error;
    const bool is_folder = path != "-" && std::filesystem::is_directory(path, error);
    if (!is_folder && !given.group_pattern.empty())
      reject("{} needs a folder of recordings; in a table, use {}", option_named("group_pattern"),
             option_named("group_column"));
    if (is_folder) {
      options_.layout = Layout::long_form;
      whole_ = read_folder(path, options_);
    } else if (is_npy(path)) {
      options_.layout = given.layout;
      whole_ = read_npy(path, options_);
    } else {
      open_text(path, given);
    }
    is_cut_ = is_cut_ || is_folder;
  }

  Dataset read(std::size_t max_series, std::size_t max_values) {
    Dataset block;
    if (stream_) {
      const std::size_t most =
          std::clamp<std::size_t>(max_values / options_.window / stream_->steps().channels, 1,
                                  std::max<std::size_t>(max_series, 1));
      std::vector<Claim> claims;
      while ((block = stream_->read(most, claims)).size() == 0 && !claims.empty()) {
      }
    } else if (rows_ && options_.window == 0 && options_.labels.empty()) {
      block = rows_->read(max_series, max_values);
    } else {
      if (!std::exchange(is_whole_, true)) whole_ = read_all();
      block = take_block(max_series, max_values);
    }
    if (block.name.empty()) block.name = name_;
    if (!is_whole_) describe_reading(block);
    return block;
  }

  Dataset read_all() {
    Dataset data = rows_ ? rows_->read(SIZE_MAX, SIZE_MAX) : std::move(whole_);
    const std::string name = data.name.empty() ? name_ : data.name;
    const auto kind = rows_ ? rows_->label_kind() : RowParser::LabelKind::undeclared;
    if (!options_.labels.empty() && wants_labels(options_)) attach_labels(data);
    const bool is_undeclared = kind <= RowParser::LabelKind::undeclared;
    if (is_undeclared) find_targets(data);
    if (rows_ && !options_.to_predict) {
      if (kind == RowParser::LabelKind::guessed) doubt_guessed_labels(data, options_);
      if (is_undeclared) doubt_rows(data, options_);
    }
    if (options_.window > 0 && !is_cut_) {
      const bool has_targets = !data.targets.empty();
      data = cut_windows(data, options_);
      for (std::size_t i = 0; has_targets && i < data.size(); ++i)
        data.targets.push_back(*parse_finite(data.labels[i]));
    }
    data.name = name;
    describe_reading(data);
    return data;
  }

  std::optional<double> fraction_read() const {
    return rows_ ? rows_->file().fraction_read() : std::nullopt;
  }

 private:
  using Layout = ReadOptions::Layout;

  void open_text(const std::filesystem::path& path, const ReadOptions& given) {
    auto lines = std::make_unique<LineReader>(path, options_);
    Format format = Format::table;
    at_place(*lines, [&] { format = recognize_format(*lines); });
    if (format != Format::table) {
      if (given.layout > Layout::rows)
        reject("{}: {} is for tables, and this is a .ts or .arff file", lines->file().name(),
               option_named("layout"));
      options_.layout = given.layout;
    }
    if (options_.layout <= Layout::rows) {
      for (const auto& [name, value] : {std::pair{"id_column", given.id_column},
                                        {"time_column", given.time_column},
                                        {"group_column", given.group_column}}) {
        if (!value.empty())
          reject("{} needs {}", option_named(name), option_named("layout", "long"));
      }
      if (!options_.labels.empty() && options_.label_column.empty() && format == Format::table)
        options_.label_column = "none";
      rows_.emplace(std::move(lines), format, options_);
    } else if (options_.layout == Layout::long_form && in_blocks_ && options_.to_predict &&
               !wants_labels(options_) && options_.window > 0) {
      stream_.emplace(open_steps(path, std::move(lines), options_), options_);
    } else {
      ReadOptions own = options_;
      // The columns are series, so none of them is a channel or the label.
      if (own.layout == Layout::columns) own.channel_names.clear();
      if (own.layout == Layout::columns) own.label_column = "none";
      LongTable table(std::move(lines), own);
      is_cut_ = options_.layout == Layout::long_form;
      whole_ = is_cut_ ? read_long(table, options_) : read_columns(table, options_);
    }
  }

  void attach_labels(Dataset& data) const {
    if (!data.labels.empty() && options_.layout != Layout::columns)
      reject("{} has labels of its own, so it takes no {}", data.source, option_named("labels"));
    data.labels = read_labels(options_.labels, data.size());
  }

  /// Under the name "target", whole numbers that seldom repeat are targets too.
  static void find_targets(Dataset& data) {
    const auto column = data.schema->reading.find("label_column");
    const bool is_named =
        column != data.schema->reading.end() && lowered(column->second) == "target";
    if (judge_labels(data.labels) <
        (is_named ? LabelUse::perhaps_targets : LabelUse::likely_targets))
      return;
    for (const std::string& label : data.labels) data.targets.push_back(*parse_finite(label));
  }

  void describe_reading(Dataset& data) const {
    Schema schema = *data.schema;
    auto& reading = schema.reading;
    reading["layout"] =
        std::array{"rows", "rows", "long", "columns"}[static_cast<int>(options_.layout)];
    if (options_.window > 0) reading["window"] = std::to_string(options_.window);
    if (options_.step > 0) reading["step"] = std::to_string(options_.step);
    if (options_.max_gap > 0) reading["max_gap"] = fmt::format("{}", options_.max_gap);
    if (options_.missing == ReadOptions::Missing::interpolate) reading["missing"] = "interpolate";
    const bool by_name = !schema.channel_names.empty() && has_distinct_names(schema.channel_names);
    for (std::size_t i = 0; !by_name && i < options_.ignore_columns.size(); ++i)
      reading[fmt::format("ignore_columns{}", i)] = options_.ignore_columns[i];
    data.schema = std::make_shared<Schema>(std::move(schema));
  }

  Dataset take_block(std::size_t max_series, std::size_t max_values) {
    std::size_t end = taken_;
    std::size_t values = 0;
    while (end < whole_.size() && end - taken_ < max_series && values < max_values)
      values += whole_.lengths[end++] * whole_.channels;
    std::vector<std::size_t> indices(end - taken_);
    std::iota(indices.begin(), indices.end(), std::exchange(taken_, end));
    return whole_.select(indices);
  }

  bool in_blocks_;
  ReadOptions options_;
  std::string name_;
  std::optional<BlockReader> rows_;
  std::optional<WindowStream> stream_;
  Dataset whole_;
  bool is_cut_ = false;
  bool is_whole_ = false;
  std::size_t taken_ = 0;
};

}  // namespace
}  // namespace datasets

struct DatasetReader::State : datasets::AnyReader {
  using AnyReader::AnyReader;
};

DatasetReader::DatasetReader(const std::filesystem::path& path, const ReadOptions& options)
    : state_(std::make_unique<State>(path, options)) {}
DatasetReader::DatasetReader(DatasetReader&&) noexcept = default;
DatasetReader& DatasetReader::operator=(DatasetReader&&) noexcept = default;
DatasetReader::~DatasetReader() = default;

Dataset DatasetReader::read(std::size_t max_series, std::size_t max_values) {
  return state_->read(max_series, max_values);
}

std::optional<double> DatasetReader::fraction_read() const {
  return state_->fraction_read();
}

std::vector<std::filesystem::path> files_read(const std::filesystem::path& path,
                                              const ReadOptions& options) {
  std::error_code error;
  std::vector<std::filesystem::path> files;
  if (path != "-")
    files =
        std::filesystem::is_directory(path, error) ? datasets::files_in(path) : std::vector{path};
  if (!options.labels.empty()) files.push_back(options.labels);
  return files;
}

Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options) {
  return datasets::AnyReader(path, options, false).read_all();
}

}  // namespace shapejit
