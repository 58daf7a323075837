#pragma once

#include <cmath>

#include "kernels/emitter.hpp"

namespace shapejit::kernels {

/// Sifting reads estimates in runs of this many, and makes a word of bits from each.
inline constexpr unsigned word_bits = 64;

/// The lanes of a screen's values: the shapelets of one window, then those of the next, if any.
class ScreenLanes {
 public:
  /// A narrow layout's values are `narrow_vectors` long.
  ScreenLanes(const Emitter& e, Layout layout, unsigned narrow_vectors = 1)
      : shapelets(shapelets_in(layout, e.vector_bits(), bits_of(e.level()))),
        windows(layout == Layout::narrow ? narrow_vectors * e.vector_of(Scalar::i32).lanes : 1),
        levels{e.level(), shapelets * windows},
        lowest(-std::ldexp(1.0, static_cast<int>(bits_of(e.level())) - 1)),
        highest(-lowest - 1),
        e_(e),
        panel_(e.array(&PanelRows::levels, e.level())),
        panel_stride_(layout == Layout::narrow ? e.integer(&PanelRows::stride) : panel_width),
        least_(e.array<Estimates>(e.level())) {}

  unsigned shapelets;
  unsigned windows;
  ir::Type levels;
  double lowest;
  double highest;

  Value panel_row(Value row) const { return for_each_window(panel_ + row * panel_stride_); }
  Array estimates_from(Value listed_window) const {
    return least_ + (listed_window * shapelets + panel_width);
  }
  Value least() const { return for_each_window(least_); }
  void set_least(Value values) const { least_.store(fold(values, ir::min, shapelets)); }

  /// Levels, all those of one cell.
  Value broadcast(Value cell) const {
    const unsigned cells = levels.lanes * bits_of(levels.scalar) / 32;
    return reinterpret(typed(cell, {Scalar::i32, cells}), levels.scalar);
  }
  Value window_indices() const { return lane_indices(levels) / shapelets; }
  /// Replaces the lanes beyond Lanes::count with the lowest level.
  Value active_only(Value values) const {
    const Value count = convert(e_.integer(&Lanes::count), levels.scalar);
    return select((lane_indices(levels) & (shapelets - 1)) < count, values, lowest);
  }

 private:
  Value for_each_window(Array row) const {
    const Value values = row.load(shapelets);
    return windows == 1 ? values : broadcast(reinterpret(values, Scalar::i32));
  }

  const Emitter& e_;
  Array panel_;
  Value panel_stride_;
  Array least_;
};

}  // namespace shapejit::kernels
