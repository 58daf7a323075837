#include "read/table.hpp"

#include <algorithm>
#include <cmath>

#include "read/numbers.hpp"

namespace shapejit::read {
namespace {

class FrameTable : public Table {
 public:
  FrameTable(const Frame& frame, Position& position)
      : Table(position), frame_(frame), spelled_(frame.size()), is_value_(frame.size(), true) {
    const auto size_of = [](const Column& column) {
      return column.type == Column::Type::text ? column.texts.size() : column.numbers.size();
    };
    size_ = frame.empty() ? 0 : size_of(frame[0]);
    for (const Column& column : frame) {
      if (size_of(column) != size_ || (!column.texts.empty() && column.texts.size() != size_))
        reject("its columns differ in length");
      if (column.type == Column::Type::seconds) clocks.push_back(names.size());
      names.emplace_back(stripped(column.name));
    }
    for (at.line = 1;
         at.line <= size_ &&
         (at.line <= 4 || at.line <= std::min<std::size_t>(100, 50'000 / frame.size()));
         ++at.line) {
      sample.emplace_back();
      for (std::size_t i = 0; i < frame.size(); ++i)
        sample.back().emplace_back(FrameTable::text(i));
    }
    at.line = 0;
  }

  void set_aside(std::vector<std::size_t> columns) override {
    for (const std::size_t column : columns) is_value_[column] = false;
  }

  bool next(std::vector<double>& values) override {
    if (at.line == size_) return false;
    ++at.line;
    for (std::size_t i = 0; i < frame_.size(); ++i) {
      if (is_value_[i]) values.push_back(FrameTable::number(i));
    }
    return true;
  }

  std::string_view text(std::size_t column) override {
    if (!frame_[column].texts.empty()) return stripped(frame_[column].texts[at.line - 1]);
    const double value = frame_[column].numbers[at.line - 1];
    const bool needs_point = frame_[column].type == Column::Type::real && std::abs(value) < 1e16 &&
                             value == std::floor(value);
    return spelled_[column] =
               std::isnan(value) ? "NaN" : fmt::format("{}{}", value, needs_point ? ".0" : "");
  }

  double number(std::size_t column) override {
    if (frame_[column].type != Column::Type::text) {
      if (const double value = frame_[column].numbers[at.line - 1]; !std::isinf(value))
        return value;
    }
    return parse_value(text(column), Decimal::point, "column", column + 1);
  }

 private:
  const Frame& frame_;
  TextRow spelled_;
  std::vector<bool> is_value_;
  std::size_t size_;
};

}  // namespace

std::unique_ptr<Table> open_frame(const Frame& frame, Position& position) {
  return std::make_unique<FrameTable>(frame, position);
}

Kind kind_of(std::string_view cell) {
  if (cell.empty()) return Kind::empty;
  return parse_number(cell) ? Kind::number : is_missing(cell) ? Kind::missing : Kind::text;
}

std::string_view cell_in(const TextRow& row, std::size_t column) {
  if (column == last_column) column = row.size() - 1;
  return column < row.size() ? std::string_view(row[column]) : std::string_view();
}

std::optional<double> number_in(const TextRow& row, std::size_t column) {
  return parse_number(cell_in(row, column));
}

std::size_t count_in(const TextRow& row, Kind kind) {
  return std::ranges::count(row, kind, kind_of);
}

std::size_t count_in(TextRows rows, std::size_t column, Kind kind) {
  return std::ranges::count(rows, kind,
                            [&](const auto& row) { return kind_of(cell_in(row, column)); });
}

std::size_t distinct_in(TextRows rows, std::size_t column) {
  std::vector<std::size_t> hashes;
  for (const TextRow& row : rows)
    hashes.push_back(std::hash<std::string_view>()(cell_in(row, column)));
  std::ranges::sort(hashes);
  return std::ranges::unique(hashes).begin() - hashes.begin();
}

bool are_whole(TextRows rows, std::size_t column) {
  return std::ranges::all_of(rows, [&](const TextRow& row) {
    return std::fmod(number_in(row, column).value_or(0), 1) == 0;
  });
}

bool is_monotonic(std::span<const double> numbers) {
  return std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end() ||
         std::ranges::adjacent_find(numbers, std::less_equal()) == numbers.end();
}

bool is_ramp(std::span<const double> numbers, double slack) {
  const double step = (numbers.back() - numbers[0]) / static_cast<double>(numbers.size() - 1);
  return std::ranges::all_of(numbers, [&, i = 0.0](double x) mutable {
    return std::abs(x - numbers[0] - step * i++) < slack * std::abs(step);
  });
}

}  // namespace shapejit::read
