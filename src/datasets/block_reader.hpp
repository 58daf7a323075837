#pragma once

#include <exception>
#include <new>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/read_options.hpp"
#include "datasets/room.hpp"
#include "datasets/row_parser.hpp"

namespace shapejit::datasets {

template <class Work>
void at_place(const LineReader& lines, const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    reject("{}: {}", lines.place(), error.diagnostic());
  } catch (const std::bad_alloc&) {
    reject("{}: the data up to here does not fit in memory", lines.place());
  }
}

/// Turns the rows of any format into data sets, and puts the file and line in front of errors.
class BlockReader {
 public:
  BlockReader(std::unique_ptr<LineReader> lines, Format format, const ReadOptions& options)
      : owned_lines_(std::move(lines)),
        lines_(*owned_lines_),
        room_(options),
        missing_(options.missing),
        keeps_labels_(wants_labels(options)) {
    at_place(lines_, [&] { parser_ = open_parser(format, lines_, options); });
  }

  Dataset read(std::size_t max_series, std::size_t max_values) {
    if (error_) std::rethrow_exception(error_);
    Dataset block{.name = to_utf8(parser_->problem_name()), .source = file().name()};
    try {
      read_into(block, max_series, max_values);
    } catch (const InputError&) {
      if (block.size() == 0 || (max_series == SIZE_MAX && max_values == SIZE_MAX)) throw;
      error_ = std::current_exception();
      block.values.resize(whole_values_);
    }
    if (channels_ == 0 && max_series > 0) reject("{}: the file has no series", block.source);
    block.channels = channels_;
    Schema schema{channels_, parser_->channel_names(), parser_->point_names()};
    if (!parser_->label_column().empty()) schema.reading["label_column"] = parser_->label_column();
    block.schema = std::make_shared<Schema>(std::move(schema));
    return block;
  }

  RowParser::LabelKind label_kind() const { return parser_->label_kind(); }
  const InputFile& file() const { return lines_.file(); }

 private:
  void read_into(Dataset& block, std::size_t max_series, std::size_t max_values) {
    Deadline deadline;
    at_place(lines_, [&] {
      while (block.size() < max_series && (block.size() == 0 || block.values.size() < max_values)) {
        if (block.size() == 1)
          deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
        if (block.size() > 0 && !lines_.arrives_by(deadline)) break;
        row_.clear();
        if (!parser_->parse(row_)) break;
        // A series also has a label, a line, a length and a view, in vectors that double.
        room_.extend(block.values, row_.values.size(), 128 * block.size() + 24 * row_.values.size(),
                     max_series == SIZE_MAX && max_values == SIZE_MAX ? file().fraction_read()
                                                                      : std::nullopt);
        add_row(block);
      }
    });
  }

  void add_row(Dataset& block) {
    const std::size_t length = row_.append_to(block.values, missing_);
    const bool has_label = is_label(row_.label);
    if (channels_ == 0) {
      channels_ = row_.channels;
      has_labels_ = has_label;
    }
    if (row_.channels != channels_) {
      reject("the series has {} channel(s), but the first has {}", row_.channels, channels_);
    }
    if (keeps_labels_ && has_label != has_labels_) {
      reject("the series has {} label, but the first has {}", has_label ? "a" : "no",
             has_label ? "none" : "one");
    }
    if (keeps_labels_ && has_label) add_label(block);
    block.lengths.push_back(length);
    block.lines.push_back(lines_.number());
    whole_values_ = block.values.size();
  }

  void add_label(Dataset& block) const {
    const std::string& label = row_.label;
    std::string checked = checked_label(label);
    if (label_kind() == RowParser::LabelKind::targets) {
      const auto target = parse_finite(label);
      if (!target) reject("the target {} is not a finite number", excerpt(label));
      block.targets.push_back(*target);
    }
    block.labels.push_back(std::move(checked));
  }

  std::unique_ptr<LineReader> owned_lines_;
  LineReader& lines_;
  Room room_;
  ReadOptions::Missing missing_;
  bool keeps_labels_;
  std::unique_ptr<RowParser> parser_;
  Row row_;
  std::size_t channels_ = 0;  ///< 0 before the first series.
  bool has_labels_ = false;
  std::size_t whole_values_ = 0;
  std::exception_ptr error_;
};

}  // namespace shapejit::datasets
