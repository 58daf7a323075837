#pragma once

#include <cstddef>

#include "base/round_up.hpp"
#include "kernels/abi.hpp"

namespace shapejit::detail {

/// Rough costs on one tile, in cycles. They decide only which kernel runs, never a result.
struct Costs {
  using Layout = kernels::Layout;

  static constexpr std::size_t exact_distance = 16;

  unsigned vector_bits = 0;
  std::size_t windows = 0;
  std::size_t listed = 0;  ///< Fewer than the windows if some are identical.

  bool has_merged_windows() const { return listed != windows; }

  template <class Level>
  std::size_t width(Layout layout) const {
    return kernels::shapelets_in(layout, vector_bits, 8 * sizeof(Level));
  }

  template <class Real>
  std::size_t direct(std::size_t shapelets) const {
    return 14 * shapelets * windows * 8 * sizeof(Real) / vector_bits;
  }

  /// One pass of a screen, with as many shapelets as the layout has room for.
  template <class Level>
  std::size_t pass(Layout layout) const {
    constexpr std::size_t call = 60;
    if (layout == Layout::narrow) return call + 9 * (windows * 32 / vector_bits + 1);
    return call +
           (kernels::takes_two_vectors(layout, vector_bits, 8 * sizeof(Level)) ? 15 : 9) * listed;
  }

  template <class Level>
  std::size_t passes(Layout layout, std::size_t shapelets) const {
    return pass<Level>(layout) * divide_up(shapelets, width<Level>(layout));
  }

  /// The layout for the first of these shapelets.
  template <class Level>
  Layout best_layout(std::size_t shapelets) const {
    if (shapelets >= width<Level>(Layout::wide) || has_merged_windows()) return Layout::wide;
    return passes<Level>(Layout::narrow, shapelets) < pass<Level>(Layout::wide) ? Layout::narrow
                                                                                : Layout::wide;
  }

  /// Laying out a window costs what two doubts save, as long as all stay in the CPU's cache.
  bool laying_out_pays(std::size_t doubts, std::size_t window_bytes) const {
    return doubts >= 2 * listed && listed * window_bytes <= std::size_t{256} * 1024;
  }

  /// Screening these shapelets.
  template <class Level>
  std::size_t screen(std::size_t shapelets) const {
    return passes<Level>(best_layout<Level>(shapelets), shapelets);
  }
};

}  // namespace shapejit::detail
