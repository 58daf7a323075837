// Weka's .arff format: one attribute for each point, or one relational attribute with a line for
// each channel; and the class.
#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/cells.hpp"
#include "datasets/columns.hpp"
#include "datasets/numbers.hpp"
#include "datasets/row_parser.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::datasets {
namespace {

enum class AttributeType { numeric, relational, text };

/// Takes a name, which may be quoted, from the front.
std::string take_arff_name(std::string_view& text) {
  const bool is_quoted = text.starts_with('\'') || text.starts_with('"');
  std::size_t end = is_quoted ? text.find(text.front(), 1) : text.find_first_of(" \t{");
  end = std::min(end, text.size());
  std::string name = to_utf8(is_quoted ? text.substr(1, end - 1) : text.substr(0, end));
  text = trimmed(text.substr(std::min(text.size(), is_quoted ? end + 1 : end)));
  return name;
}

/// A '%' outside quotes begins a comment, unless it is part of a word such as 50%.
std::string_view without_comment(std::string_view line) {
  if (line.find('%') == std::string_view::npos) return line;
  char quote = 0;
  for (std::size_t i = 1; i <= line.size(); ++i) {
    const char c = line[i - 1];
    const bool starts_word =
        i == 1 || std::string_view(", \t").find(line[i - 2]) != std::string_view::npos;
    const bool ends_word = i == line.size() || line[i] == ',';
    if (quote == 0 && c == '%' && (starts_word || !ends_word))
      return trimmed(line.substr(0, i - 1));
    if (quote != 0 && c == '\\') {
      ++i;
    } else if (quote == 0 ? starts_word && (c == '"' || c == '\'') : c == quote) {
      quote = quote == 0 ? c : '\0';
    }
  }
  return line;
}

class ArffParser : public RowParser {
 public:
  ArffParser(LineReader& lines, const ReadOptions& options) : lines_(lines) {
    read_header();
    if (names_.empty()) reject("no @attribute comes before @data");
    columns_.ignored = find_ignored(names_, options);
    columns_.label =
        options.label_column.empty() ? find_class() : find_column(names_, options.label_column);
    if (columns_.label) {
      const bool is_numeric = types_[*columns_.label] == AttributeType::numeric;
      label_kind_ = is_numeric ? LabelKind::targets : LabelKind::classes;
    }
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!holds_values(i)) continue;
      if (types_[i] == AttributeType::text) {
        reject("the attribute {} is not numeric; name it with {} or {}", excerpt(names_[i]),
               option_named("label_column"), option_named("ignore_columns"));
      }
      if (types_[i] == AttributeType::relational) relational_ = i;
    }
    for (std::size_t i = 0; relational_ && i < names_.size(); ++i) {
      if (holds_values(i) && i != relational_) {
        reject("the attribute {} is outside the relational one; name it with {}",
               excerpt(names_[i]), option_named("ignore_columns"));
      }
    }
  }

  bool parse(Row& row) override {
    const auto line = next_statement(lines_);
    if (!line) return false;
    if (line->starts_with('{')) reject("sparse rows are not read; save the file in dense form");
    const Cells cells = splitter_.split(without_comment(*line));
    if (cells.size() != names_.size()) {
      reject("the row has {} field(s), but the header declares {} attribute(s)", cells.size(),
             names_.size());
    }
    if (columns_.label) row.label = cells[*columns_.label];
    if (relational_) {
      read_channels(cells[*relational_], row);
      return true;
    }
    row.channels = 1;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (holds_values(i))
        row.values.push_back(parse_value(cells[i], Decimal::point, "field", i + 1));
    }
    return true;
  }

 private:
  void read_header() {
    bool inside_relational = false;
    while (auto line = next_statement(lines_)) {
      if (!line->starts_with('@')) reject("@data must come before the first series");
      const std::string keyword = lowered(take_word(*line));
      if (keyword == "@data") return;
      if (keyword == "@relation") problem_name_ = take_arff_name(*line);
      if (keyword == "@end") inside_relational = false;
      if (keyword != "@attribute" || inside_relational) continue;
      if (names_.size() == limits::max_columns) {
        reject("there are more than the limit of {} attributes", limits::max_columns);
      }
      names_.push_back(take_arff_name(*line));
      const std::string type = lowered(take_word(*line));
      if (type.empty()) reject("the attribute {} has no type", excerpt(names_.back()));
      const bool is_numeric = type == "numeric" || type == "real" || type == "integer";
      inside_relational = type == "relational";
      types_.push_back(is_numeric          ? AttributeType::numeric
                       : inside_relational ? AttributeType::relational
                                           : AttributeType::text);
    }
    reject("the file ends without @data");
  }

  /// The last attribute, unless it is named as one more point of the series.
  std::optional<std::size_t> find_class() const {
    const std::size_t last = names_.size() - 1;
    if (types_[last] == AttributeType::text) return last;
    if (types_[0] == AttributeType::text && !columns_.is_ignored(0)) return 0;
    if (last == 0 || types_[last] == AttributeType::relational) return std::nullopt;
    const bool is_point = types_[last - 1] == AttributeType::numeric &&
                          stem_of(names_[last]) == stem_of(names_[last - 1]);
    return is_point ? std::nullopt : std::optional(last);
  }

  bool holds_values(std::size_t attribute) const {
    return attribute != columns_.label && !columns_.is_ignored(attribute);
  }

  static void read_channels(std::string_view text, Row& row) {
    while (!text.empty()) {
      const std::string_view list = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), list.size() + 1));
      row.add_channel([list](auto& values) { append_values(list, values); });
    }
  }

  LineReader& lines_;
  CellSplitter splitter_{',', Quoting::arff};
  std::vector<std::string> names_;
  std::vector<AttributeType> types_;
  Columns columns_;
  std::optional<std::size_t> relational_;
};

}  // namespace

std::unique_ptr<RowParser> open_arff(LineReader& lines, const ReadOptions& options) {
  return std::make_unique<ArffParser>(lines, options);
}

}  // namespace shapejit::datasets
