#include "datasets/long_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/read_options.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::datasets {
namespace {

bool is_data_row(const TextRow& row) {
  return count_of(row, CellKind::number) > 0 || count_of(row, CellKind::text) == 0;
}

/// pandas' 0, 1, 2, … above rows that are not.
bool counts_columns(std::span<const TextRow> rows) {
  const TextRow& row = rows[0];
  const std::size_t first = row[0].empty() ? 1 : 0;
  for (std::size_t i = first; i < row.size(); ++i) {
    if (row[i] != std::to_string(i - first)) return false;
  }
  const auto has_fraction = [](const std::string& cell) {
    return cell.find_first_of(".,") != std::string::npos;
  };
  return rows.size() > 1 && std::ranges::any_of(rows[1], has_fraction);
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, lowered(name)) != names.end();
}

}  // namespace

LongTable::LongTable(std::unique_ptr<LineReader> lines, const ReadOptions& options)
    : lines_(std::move(lines)) {
  source = lines_->file().name();
  try {
    recognize(sample_table(*lines_), options);
  } catch (const InputError& error) {
    reject("{}: {}", source, error.diagnostic());
  }
  lines_->release();
}

void LongTable::recognize(const TableSample& sample, const ReadOptions& options) {
  std::span rows(sample.rows);
  if (rows.empty()) reject("the file has no rows");
  delimiter_ = sample.delimiter;
  splitter_.emplace(delimiter_, Quoting::csv);
  reader_.emplace(options.decimal, delimiter_);
  for (const TextRow& row : rows.last(rows.size() - rows.size() / 2))
    width_ = std::max(width_, row.size());
  // A logger's notes are narrower than the header, and a row of units may follow it.
  const auto header = std::ranges::find_if(rows, [&](const TextRow& row) {
    return row.size() + 1 >= width_ && (!is_data_row(row) || row.size() >= width_);
  });
  const bool is_header = options.header == ReadOptions::Header::present ||
                         (options.header == ReadOptions::Header::automatic &&
                          (!is_data_row(*header) || counts_columns({header, rows.end()})));
  if (is_header) {
    header_ = *header;
    for (const std::string& name : header_)
      names_.push_back(to_utf8(names_.empty() && name.starts_with('#') ? name.substr(1) : name));
    const auto is_data = [](const TextRow& row) {
      return is_data_row(row) || std::ranges::any_of(row, is_time);
    };
    rows_to_skip_ = std::find_if(header + 1, rows.end(), is_data) - rows.begin();
    rows = rows.subspan(rows_to_skip_);
    name_the_row_names(names_, rows);
    width_ = names_.size();
  }
  if (rows.empty()) reject("the file has no rows with numbers");
  find_roles(rows, options);
  find_channels(rows, options);
  for (const TextRow& row : rows) {
    for (const std::size_t column : channel_columns_) {
      if (column < row.size()) reader_->preview(row[column]);
    }
    if (!time_ || kind_of(row, *time_) != CellKind::text) continue;
    if (day_order_.value_or(DayOrder::unknown) == DayOrder::unknown)
      day_order_ = day_order_of(row[*time_]);
  }
}

void LongTable::find_roles(std::span<const TextRow> rows, const ReadOptions& options) {
  const auto find = [&](const char* option, const std::string& choice,
                        bool (*is_its_name)(std::string_view)) {
    std::optional<std::size_t> column;
    if (!choice.empty()) {
      column = find_column(names_, choice);
      if (column == Columns::last) column = width_ - 1;
      if (column >= width_) reject("there is no column {}: the rows have {}", *column + 1, width_);
      if (!column) reading[option] = "none";
    } else if (options.to_predict && options.to_predict->schema.reading.contains(option)) {
      // What a model remembers may be absent from new data.
      const std::string& remembered = options.to_predict->schema.reading.at(option);
      const auto number = parse_unsigned(remembered);
      column = names_.empty() && number > 0 && number <= width_ ? std::optional(*number - 1)
                                                                : find_name(names_, remembered);
    } else if (std::ranges::count_if(names_, is_its_name) == 1) {
      column = std::ranges::find_if(names_, is_its_name) - names_.begin();
      if (std::ranges::count(find_ignored(names_, options), *column) > 0) column.reset();
    }
    if (column)
      reading[option] =
          names_.empty() || names_[*column].empty() ? std::to_string(*column + 1) : names_[*column];
    return column;
  };
  const auto never = [](std::string_view) { return false; };
  id_ = find("id_column", options.id_column, never);
  group_ = find("group_column", options.group_column, never);
  label_ = find("label_column", options.label_column, is_label_name);
  time_ = find("time_column", options.time_column, is_time_name);
  for (std::size_t i = 0; i < rows[0].size() && !reading.contains("time_column"); ++i) {
    const auto is_date = [](const std::string& cell) { return is_time(cell); };
    if (is_date(rows[0][i]) && i != id_ && i != label_ && i != group_ &&
        options.ignore_columns.empty() && std::ranges::count_if(rows[0], is_date) == 1)
      time_ = find("time_column", std::to_string(i + 1), never);
  }
}

void LongTable::find_channels(std::span<const TextRow> rows, const ReadOptions& options) {
  const bool by_name = !options.channel_names.empty() && !names_.empty();
  for (const std::string& name : by_name ? options.channel_names : TextRow()) {
    const auto column = find_name(names_, name);
    if (!column)
      reject("no column is named {}, which is one of the {} channels that are needed",
             excerpt(name), options.channel_names.size());
    channel_columns_.push_back(*column);
  }
  const Columns columns{.ignored =
                            by_name ? std::vector<std::size_t>() : find_ignored(names_, options)};
  for (std::size_t i = 0; i < width_ && !by_name; ++i) {
    if (i == id_ || i == time_ || i == label_ || i == group_ ||
        columns.is_ignored(i + 1 == width_ && columns.is_ignored(Columns::last) ? Columns::last
                                                                                : i))
      continue;
    const auto count = [&](CellKind kind) {
      return std::ranges::count(rows, kind, [&](const TextRow& row) { return kind_of(row, i); });
    };
    const std::string name = names_.empty() ? std::to_string(i + 1) : names_[i];
    const bool counts_rows = is_one_of(name, {"index", "unnamed: 0"}) ||
                             (name.empty() && (i == 0 || count(CellKind::number) == 0));
    const bool is_unused_time =
        i < rows[0].size() && is_time(rows[0][i]) && reading.contains("time_column");
    const bool is_remark =
        count(CellKind::number) == 0 &&
        is_one_of(name, {"comment", "comments", "note", "notes", "remark", "remarks"});
    if (counts_rows || is_unused_time || is_remark) continue;
    const bool names_recordings =
        !id_ &&
        (is_one_of(name, {"id", "subject", "recording", "series", "user", "trial", "session"}) ||
         lowered(name).ends_with("_id"));
    if (count(CellKind::text) > count(CellKind::number) || names_recordings || is_time_name(name)) {
      const std::string choice = name.empty() ? std::to_string(i + 1) : name;
      reject("column {} ({}) seems to be no channel; say what it is with {}, {}, {} or {}", i + 1,
             excerpt(names_.empty() ? rows[0].at(std::min(i, rows[0].size() - 1)) : name),
             option_named("label_column", choice), option_named("id_column", choice),
             option_named("time_column", choice), option_named("ignore_columns", choice));
    }
    channel_columns_.push_back(i);
  }
  channels = channel_columns_.size();
  if (channels == 0 || channels > limits::max_channels)
    reject("the table has {} columns of values; it must have from 1 to {}", channels,
           limits::max_channels);
  for (std::size_t c = 0; c < channels && !names_.empty(); ++c)
    channel_names.push_back(names_[channel_columns_[c]]);
  values_.resize(channels);
  plain_cells_.resize(width_);
  channel_in_.resize(width_);
  for (std::size_t c = 0; c < channels; ++c) channel_in_[channel_columns_[c]] = c;
  has_plain_rows_ =
      std::ranges::count(channel_in_, std::optional<std::size_t>()) ==
          static_cast<std::ptrdiff_t>(width_ - channels) &&
      std::ranges::none_of(std::array{id_, time_, label_, group_},
                           [&](auto column) { return column && channel_in_[*column]; }) &&
      (names_.empty() || !parse_finite(names_[channel_columns_[0]]));
}

bool LongTable::next(Step& step) {
  try {
    while (const auto record = next_record(*lines_, storage_)) {
      if (is_table_comment(*record, delimiter_)) continue;
      if (parse_plain(*record)) {
        describe(plain_cells_, step);
        return true;
      }
      const Cells cells = splitter_->split(*record);
      // The header comes again in files that were joined.
      if (cells.empty() || (rows_to_skip_ == 0 && std::ranges::equal(cells, header_))) continue;
      if (rows_to_skip_ > 0) {
        --rows_to_skip_;
        continue;
      }
      parse_values(cells);
      describe(cells, step);
      return true;
    }
    return false;
  } catch (const InputError& error) {
    reject("{}: {}", lines_->place(), error.diagnostic());
  }
}

/// The usual row, of plain numbers and simple cells, is read in one pass.
bool LongTable::parse_plain(std::string_view record) {
  if (!has_plain_rows_ || rows_to_skip_ > 0 || delimiter_ == ' ' ||
      reader_->decimal() != Decimal::point)
    return false;
  const char* next = record.data();
  const char* const end = next + record.size();
  for (std::size_t column = 0; column < width_; ++column) {
    if (column > 0 && (next == end || *next != delimiter_)) return false;
    if (column > 0) ++next;
    if (const auto channel = channel_in_[column]) {
      next = read_decimal(next, end, values_[*channel]);
      if (next == nullptr) return false;
      continue;
    }
    const bool is_quoted = next != end && *next == '"';
    const std::string_view rest(next + (is_quoted ? 1 : 0), end);
    const std::string_view cell = rest.substr(0, rest.find(is_quoted ? '"' : delimiter_));
    const auto is_visible = [](char c) { return c > ' ' && c < 0x7f; };
    if (cell.empty() || !is_visible(cell.front()) || !is_visible(cell.back()) ||
        (is_quoted && cell.size() == rest.size()))
      return false;
    plain_cells_[column] = cell;
    next = cell.data() + cell.size() + (is_quoted ? 1 : 0);
  }
  return next == end;
}

void LongTable::parse_values(Cells cells) {
  if (cells.size() > width_)
    reject("the row has {} cells, but the {} {}", cells.size(),
           names_.empty() ? "others have" : "header has", width_);
  for (std::size_t c = 0; const std::size_t column : channel_columns_)
    values_[c++] =
        reader_->value(column < cells.size() ? cells[column] : std::string_view(), column);
}

void LongTable::describe(Cells cells, Step& step) {
  const auto cell = [&](std::optional<std::size_t> column) {
    return column.value_or(SIZE_MAX) < cells.size() ? cells[*column] : std::string_view();
  };
  if (id_ && cell(id_).empty()) reject("the row has no id");
  if (cell(label_) != label_cell_) {
    label_text_ = label_cell_ = cell(label_);
    reader_->respell(label_text_);
  }
  step = {cell(id_), cell(group_),    label_text_, cell(time_), time_ ? time_of(cell(time_)) : 0,
          values_,   lines_->number()};
}

double LongTable::time_of(std::string_view text) {
  const double time =
      day_order_ ? parse_time(text, *day_order_).value_or(NAN) : reader_->value(text, *time_);
  if (std::isnan(time)) {
    reject(
        "column {}: {} is no time that is understood; write it as a number or as 2026-03-01 "
        "08:00:00, or use {} and {} to keep the rows in the file's order",
        *time_ + 1, excerpt(text), option_named("time_column", "none"),
        option_named("ignore_columns", std::to_string(*time_ + 1)));
  }
  // A time of day starts again at midnight.
  constexpr double day = 86'400;
  if (day_order_ && text.find(':') <= 2 && time < std::exchange(last_clock_, time) - 0.9 * day)
    ++days_;
  return time + days_ * day;
}

}  // namespace shapejit::datasets
