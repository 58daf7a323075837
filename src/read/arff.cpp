// Weka's .arff format: one attribute for each point, or one relational attribute with a line for
// each channel; and the class.
#include "base/text.hpp"
#include "read/cells.hpp"
#include "read/encoding.hpp"
#include "read/numbers.hpp"
#include "read/roles.hpp"
#include "read/rows.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {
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

class ArffParser : public RowSource {
 public:
  ArffParser(Lines& lines, const ReadOptions& options) : lines_(lines) {
    read_header();
    if (names_.empty()) reject("no @attribute comes before @data");
    roles_.aside = find_ignored(names_, options);
    facts_ = Facts::find(names_, options);
    facts_.note(schema, names_);
    for (const std::size_t i : roles_.aside) facts_.exclude(i, "ignore_columns");
    roles_.aside.insert(roles_.aside.end(), facts_.columns.begin(), facts_.columns.end());
    roles_.label =
        options.label_column.empty() ? find_class() : find_column(names_, options.label_column);
    facts_.exclude(roles_.label, "label_column");
    if (roles_.label) {
      const bool is_numeric = types_[*roles_.label] == AttributeType::numeric;
      label_kind = is_numeric ? LabelKind::targets : LabelKind::classes;
    }
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!holds_values(i)) continue;
      if (types_[i] == AttributeType::text) {
        reject("the attribute {} is not numeric; name it with {} or {}", excerpt(names_[i]),
               option_named("label_column"), option_named("ignore_columns"));
      }
      if (types_[i] == AttributeType::relational) relational_ = i;
    }
    while (!relational_ && leading_values_ < names_.size() && holds_values(leading_values_))
      ++leading_values_;
    for (std::size_t i = 0; relational_ && i < names_.size(); ++i) {
      if (holds_values(i) && i != relational_) {
        reject("the attribute {} is outside the relational one; name it with {} or {}",
               excerpt(names_[i]), option_named("ignore_columns"), option_named("static_columns"));
      }
    }
  }

  bool next(Row& row) override {
    const auto line = lines_.next_statement();
    if (!line) return false;
    if (line->starts_with('{')) reject("sparse rows are not read; save the file in dense form");
    std::string_view rest = without_comment(*line);
    // The plain numbers that most rows begin with need not be cut into cells.
    const std::size_t plain =
        take_plain_values(rest, ',', Decimal::point, row.values, leading_values_);
    const Cells cells = splitter_.split(rest);
    if (plain + cells.size() != names_.size())
      reject("the row has {} field(s), but the header declares {} attribute(s)",
             plain + cells.size(), names_.size());
    if (roles_.label) row.label = cells[*roles_.label - plain];
    for (std::size_t i = 0; i < facts_.columns.size(); ++i) {
      const std::size_t field = facts_.columns[i];
      const std::string_view cell = cells[field - plain];
      row.facts.push_back(facts_.value(
          i, cell, [&] { return parse_value(cell, Decimal::point, "field", field + 1); }));
    }
    if (relational_) {
      read_channels(cells[*relational_ - plain], row);
      return true;
    }
    row.channels = 1;
    for (std::size_t i = plain; i < names_.size(); ++i) {
      if (holds_values(i))
        row.values.push_back(parse_value(cells[i - plain], Decimal::point, "field", i + 1));
    }
    return true;
  }

 private:
  void read_header() {
    bool inside_relational = false;
    while (auto line = lines_.next_statement()) {
      if (!line->starts_with('@')) reject("@data must come before the first series");
      const std::string keyword = lowered(take_word(*line));
      if (keyword == "@data") return;
      if (keyword == "@relation") name = take_arff_name(*line);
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
    std::size_t last = names_.size() - 1;
    while (last > 0 && facts_.has(last)) --last;
    if (types_[last] == AttributeType::text) return last;
    const bool is_point = last == 0 || types_[last] == AttributeType::relational ||
                          roles_.is_aside(last) ||
                          (types_[last - 1] == AttributeType::numeric &&
                           stem_of(names_[last]) == stem_of(names_[last - 1]));
    if (types_[0] != AttributeType::text || roles_.is_aside(0))
      return is_point ? std::nullopt : std::optional(last);
    // Channels such as x, y and z are no targets, but neither is "price" after t1 and t2 a point.
    if (is_label_name(names_[last]) ||
        (!is_point && last > 2 && stem_of(names_[last - 1]) == stem_of(names_[last - 2])))
      reject("the label may be {} or {}; use {} and {}, or the other way round", excerpt(names_[0]),
             excerpt(names_[last]), option_named("label_column", "last"),
             option_named("ignore_columns", "1"));
    return 0;
  }

  bool holds_values(std::size_t attribute) const {
    return attribute != roles_.label && !roles_.is_aside(attribute);
  }

  static void read_channels(std::string_view text, Row& row) {
    while (!text.empty()) {
      const std::string_view list = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), list.size() + 1));
      row.add_channel([list](auto& values) { append_values(list, values); });
    }
  }

  Lines& lines_;
  CellSplitter splitter_{',', Quoting::arff};
  std::vector<std::string> names_;
  std::vector<AttributeType> types_;
  Roles roles_;
  std::optional<std::size_t> relational_;
  std::size_t leading_values_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_arff(Lines& lines, const ReadOptions& options) {
  return std::make_unique<ArffParser>(lines, options);
}

}  // namespace shapejit::read
