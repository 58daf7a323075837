#pragma once

#include <bit>
#include <cstddef>

#include "kernels/abi.hpp"

namespace shapejit::detail {

/// Rough costs on one tile, in cycles. They decide only which kernel runs, never a result.
struct Costs {
  using Layout = kernels::Layout;

  static constexpr std::size_t exact_distance = 16;

  unsigned vector_bits = 0;
  std::size_t windows = 0;
  std::size_t listed = 0;  ///< Fewer than the windows if some are identical.

  /// A real division would cost as much as several windows.
  static std::size_t over(std::size_t x, std::size_t power_of_two) {
    return x >> std::countr_zero(power_of_two);
  }

  bool has_merged_windows() const { return listed != windows; }

  template <class Level>
  std::size_t width(Layout layout) const {
    return kernels::shapelets_in(layout, vector_bits, 8 * sizeof(Level));
  }

  template <class Real>
  std::size_t direct(std::size_t shapelets) const {
    return over(14 * shapelets * windows * 8 * sizeof(Real), vector_bits);
  }

  /// One pass of a screen, with as many shapelets as the layout has room for.
  template <class Level>
  std::size_t pass(Layout layout) const {
    constexpr std::size_t call = 60;
    if (layout == Layout::narrow) return call + 9 * (over(windows * 32, vector_bits) + 1);
    return call +
           (kernels::takes_two_vectors(layout, vector_bits, 8 * sizeof(Level)) ? 15 : 9) * listed;
  }

  template <class Level>
  std::size_t passes(Layout layout, std::size_t shapelets) const {
    return pass<Level>(layout) * (over(shapelets - 1, width<Level>(layout)) + 1);
  }

  /// The layout for the first of these shapelets.
  template <class Level>
  Layout best_layout(std::size_t shapelets) const {
    if (shapelets >= width<Level>(Layout::wide) || has_merged_windows()) return Layout::wide;
    return passes<Level>(Layout::narrow, shapelets) < pass<Level>(Layout::wide) ? Layout::narrow
                                                                                : Layout::wide;
  }

  /// One doubt saves what laying out several windows costs, as long as all stay in the CPU's cache.
  bool laying_out_pays(std::size_t doubts, std::size_t window_bytes) const {
    return doubts * vector_bits >= 128 * windows &&
           windows * window_bytes <= std::size_t{512} * 1024;
  }

  /// Whether to estimate all of a run's shapelets, in the narrow layout, as its windows are
  /// prepared.
  bool one_pass_pays(std::size_t shapelets) const {
    return windows >= 256 && best_layout<std::int16_t>(shapelets) == Layout::narrow;
  }

  /// Whether to consult a panel's envelope.
  bool choosing_pays() const { return windows >= 24 && !has_merged_windows(); }

  bool choice_has_paid(std::size_t chosen) const { return chosen + windows / 8 + 6 < windows; }

  /// Screening these shapelets.
  template <class Level>
  std::size_t screen(std::size_t shapelets) const {
    return passes<Level>(best_layout<Level>(shapelets), shapelets);
  }
};

}  // namespace shapejit::detail
