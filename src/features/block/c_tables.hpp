#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "shapejit/shapelet.hpp"

// What kinds of block build their C from. '$' stands for the model's name in capitals.
namespace shapejit::detail {

/// A constant array of C. Numbers are in hexadecimal, which every compiler reads exactly.
class CTable {
 public:
  CTable(std::string_view type, std::string_view name)
      : text_(fmt::format("\nstatic const {} {}[] = {{", type, name)) {}

  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    const std::string item = fmt::format(format, std::forward<Args>(args)...);
    if (size_++ == 0 || text_.size() - line_ + item.size() > 97)
      line_ = text_.append("\n ").size() - 1;
    text_ += " " + item + ",";
  }

  void number(double value) { add("{:a}", value); }
  std::size_t size() const { return size_; }
  std::string text() const { return text_ + "\n};\n"; }

 private:
  std::string text_;
  std::size_t size_ = 0;
  std::size_t line_ = 0;
};

inline constexpr std::string_view shapelet_c = R"c(
typedef struct {
  uint32_t first_value, first_channel, channels, length, dilation, stride, smoothing;
  uint8_t normalized, padded, view;
  real threshold, steps;
} shapelet;

static real total(const real *sums) { return (sums[0] + sums[2]) + (sums[1] + sums[3]); }

/* Centers a window, and returns the inverse of its deviation, or 0 if it is flat. */
static real center(real *window, size_t length, real flat_limit) {
  const real share = 1 / (real)length, first = window[0];
  real rises[4] = {0, 0, 0, 0}, squares[4] = {0, 0, 0, 0}, mean, deviation;
  size_t j;
  for (j = 0; j < length; ++j) rises[j % 4] += window[j] -= first;
  mean = total(rises) * share;
  for (j = 0; j < length; ++j) {
    window[j] -= mean;
    squares[j % 4] += window[j] * window[j];
  }
  deviation = REAL(sqrt)(total(squares) * share);
  return deviation > flat_limit ? 1 / deviation : 0;
}
)c";

struct ShapeletTables {
  void add(const Shapelet& shape, std::size_t length, std::size_t view, double threshold,
           double steps) {
    shapelets.add("{{{}, {}, {}, {}, {}, {}, {}, {:d}, {:d}, {}, {:a}, {:a}}}", values.size(),
                  channels.size(), shape.channels.size(), length, shape.dilation, shape.stride,
                  shape.smoothing, shape.normalized, shape.padding > 0, view, threshold, steps);
    for (const std::uint32_t channel : shape.channels) channels.add("{}", channel);
    longest = std::max(longest, length);
  }

  /// With the type `real`, and the functions above.
  std::string text(bool single) const {
    return fmt::format(
               "\ntypedef {} real;\n#define REAL(function) function{}\n#define SHAPELETS "
               "{}\n#define LONGEST {}\n{}",
               single ? "float" : "double", single ? "##f" : "", shapelets.size(), longest,
               shapelet_c) +
           shapelets.text() + channels.text() + values.text();
  }

  CTable values;
  CTable shapelets{"shapelet", "shapelets"};
  CTable channels{"uint32_t", "channels"};
  std::size_t longest = 0;
};

}  // namespace shapejit::detail
