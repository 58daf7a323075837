#include <new>

#include "base/fail.hpp"
#include "base/labels.hpp"
#include "base/text.hpp"
#include "datasets/encoding.hpp"
#include "datasets/row_parser.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace datasets {

/// Turns the rows of any format into data sets, and puts the file and line in front of errors.
class BlockReader {
 public:
  BlockReader(const std::filesystem::path& path, const ReadOptions& options)
      : lines_(path), missing_(options.missing), keeps_labels_(!options.to_predict) {
    at_place([&] { parser_ = open_parser(lines_, options); });
    const std::string& declared = parser_->problem_name();
    name_ = to_utf8(declared.empty() ? name_from(path) : declared);
  }

  Dataset read(std::size_t max_series, std::size_t max_values) {
    Dataset block{.name = name_, .source = lines_.file().name()};
    at_place([&] {
      while (block.size() < max_series && (block.size() == 0 || block.values.size() < max_values)) {
        row_.clear();
        if (!parser_->parse(row_)) break;
        add_row(block);
      }
    });
    if (channels_ == 0 && max_series > 0) reject("{}: the file has no series", block.source);
    block.channels = channels_;
    return block;
  }

  RowParser::LabelKind label_kind() const { return parser_->label_kind(); }
  const InputFile& file() const { return lines_.file(); }

 private:
  static std::string name_from(const std::filesystem::path& path) {
    std::string name = path == "-" ? "" : path.stem().string();
    for (const std::string_view split : {"_TRAIN", "_TEST"}) {
      if (name.ends_with(split)) name.resize(name.size() - split.size());
    }
    return name;
  }

  template <class Work>
  void at_place(const Work& work) {
    try {
      work();
    } catch (const InputError& error) {
      reject("{}: {}", lines_.place(), error.diagnostic());
    } catch (const std::bad_alloc&) {
      reject("{}: the data up to here does not fit in memory", lines_.place());
    }
  }

  void add_row(Dataset& block) {
    block.lengths.push_back(row_.append_to(block.values, missing_));
    block.lines.push_back(lines_.number());
    // "NA" and "None" are missing as values, but are good names for classes.
    const bool has_label = !row_.label.empty() && row_.label != "?" && row_.label != "NaN";
    if (channels_ == 0) {
      channels_ = row_.channels;
      has_labels_ = has_label;
    }
    if (row_.channels != channels_) {
      reject("the series has {} channel(s), but the first has {}", row_.channels, channels_);
    }
    if (!keeps_labels_) return;
    if (has_label != has_labels_) {
      reject("the series has {} label, but the first has {}", has_label ? "a" : "no",
             has_label ? "none" : "one");
    }
    if (has_label) add_label(block);
  }

  void add_label(Dataset& block) const {
    const std::string& label = row_.label;
    if (label.size() > limits::max_label_bytes) {
      reject("the label {} is longer than the limit of {} bytes", excerpt(label),
             limits::max_label_bytes);
    }
    if (label.find('\0') != std::string::npos) reject("the label {} is not text", excerpt(label));
    block.labels.push_back(to_utf8(label));
    if (label_kind() != RowParser::LabelKind::targets) return;
    const auto target = parse_finite(label);
    if (!target) reject("the target {} is not a finite number", excerpt(label));
    block.targets.push_back(*target);
  }

  LineReader lines_;
  ReadOptions::Missing missing_;
  bool keeps_labels_;
  std::unique_ptr<RowParser> parser_;
  std::string name_;
  Row row_;
  std::size_t channels_ = 0;  ///< 0 before the first series.
  bool has_labels_ = false;
};

}  // namespace datasets

struct DatasetReader::State : datasets::BlockReader {
  using BlockReader::BlockReader;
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
  return state_->file().fraction_read();
}

Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options) {
  datasets::BlockReader reader(path, options);
  Dataset data = reader.read(SIZE_MAX, SIZE_MAX);
  if (reader.label_kind() == datasets::RowParser::LabelKind::undeclared &&
      judge_labels(data.labels) >= LabelUse::likely_targets) {
    for (const std::string& label : data.labels) data.targets.push_back(*parse_finite(label));
  }
  return data;
}

}  // namespace shapejit
