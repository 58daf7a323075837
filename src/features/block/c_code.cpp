#include "block/c_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/round_up.hpp"

namespace shapejit::detail {

void CSource::code(std::string_view text, std::size_t bytes) {
  for (const char c : text)
    text_ += c != '`' ? std::string_view(&c, 1) : has_floats() ? "_f" : "_d";
  bytes_ += bytes;
}

void CSource::append(const CSource& other) {
  text_ += other.text_;
  bytes_ += other.bytes_;
  overflows_ = overflows_ || other.overflows_;
}

void CSource::define(std::string_view name, std::string_view value) {
  code(fmt::format("#define {} {}\n", name, value));
}

void CSource::define(std::string_view name, std::size_t value) {
  define(name, std::to_string(value));
}

std::string CSource::literal(double value, bool as_float) {
  if (!as_float) return fmt::format("{:a}", value);
  // Sums of many such numbers are still finite.
  overflows_ = overflows_ || std::abs(value) > 1e30;
  constexpr double greatest = std::numeric_limits<float>::max();
  const auto narrow = static_cast<float>(std::clamp(value, -greatest, greatest));
  return fmt::format("{:a}f", static_cast<double>(narrow));
}

std::string CSource::number(double value) {
  return literal(value, has_floats());
}

template <class Value, class Spell>
void CSource::table(std::string_view type, std::size_t size, std::string_view name,
                    std::span<const Value> values, const Spell& spell) {
  code(fmt::format("\nstatic ROM {} {}[] = {{", type, name),
       divide_up(std::max<std::size_t>(values.size(), 1) * size, 4) * 4);
  std::size_t line = 0;
  for (const Value value : values) {
    const std::string item = spell(value);
    if (line == 0 || text_.size() - line + item.size() > 97) line = text_.append("\n ").size() - 1;
    text_ += " " + item + ",";
  }
  // C has no empty arrays.
  text_ += values.empty() ? "0};\n" : "\n};\n";
}

void CSource::numbers(std::string_view name, std::span<const double> values, bool as_floats) {
  as_floats = as_floats || has_floats();
  table(as_floats ? "float" : "double", as_floats ? 4 : 8, name, values,
        [&](double value) { return literal(value, as_floats); });
}

void CSource::counts(std::string_view name, std::span<const std::size_t> values) {
  const std::size_t greatest = values.empty() ? 0 : std::ranges::max(values);
  const std::size_t size = greatest <= UINT8_MAX ? 1 : greatest <= UINT16_MAX ? 2 : 4;
  table(fmt::format("uint{}_t", 8 * size), size, name, values,
        [](std::size_t value) { return std::to_string(value); });
}

void CSource::levels(std::string_view name, std::span<const std::int16_t> values, int bits) {
  table(fmt::format("int{}_t", bits), bits / 8, name, values,
        [](std::int16_t value) { return std::to_string(value); });
}

}  // namespace shapejit::detail
