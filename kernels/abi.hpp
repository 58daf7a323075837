#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/arguments.hpp"

// How kernels are called. docs/architecture.md defines the words.
namespace shapejit::kernels {

/// A function of a kernel, which takes a pointer to each of `Parts` and returns an int64_t. It only
/// reads the arrays of a const part. An emitter that touches an unlisted part, or stores through a
/// const one, is refused.
template <class... Parts>
struct Routine {
  unsigned id;
};

namespace routines {

/// One channel. The direct family writes reals; a screen writes cells, of the values times `scale`.
inline constexpr Routine<const Terms, const Windows, const Series, Normalized> normalize{0};
/// The same cells to within Grid::rough_error, in float arithmetic wherever that is close enough.
inline constexpr Routine<const Terms, const Windows, const Series, const Rough, Moments, Normalized>
    normalize_roughly{16};
/// One channel.
inline constexpr Routine<const Terms, const Windows, const Cells, Biases> sum_windows{1};

/// One shapelet against each window.
inline constexpr Routine<const Terms, const Windows, const Values, const Shapelets, const Lanes,
                         Distances>
    profile{2};
inline constexpr Routine<const Terms, const Windows, const Values, const Shapelets, const Lanes,
                         Results>
    scan{3};

/// A layout's shapelets against each listed window. The raw one adds the biases.
inline constexpr Routine<const Terms, const Windows, const Cells, const Listed, const PanelRows,
                         Estimates>
    estimate_normalized{4}, estimate_raw{5};
/// The same for the first Lanes::count shapelets of a panel, on a series of one channel. They
/// prepare each vector of windows as they go, so that it never leaves the nearest cache.
inline constexpr Routine<const Terms, const Windows, const Series, const Rough, Moments, Normalized,
                         const PanelRows, const Lanes, FewEstimates>
    estimate_few_normalized{20};
inline constexpr Routine<const Terms, const Windows, const Cells, const PanelRows, const Lanes,
                         FewEstimates>
    estimate_few_raw{21};
/// Lists the windows that matter to a panel, given its envelope's rows, and returns their number.
inline constexpr Routine<const Terms, const Windows, const Cells, const PanelRows, const Estimates,
                         Chosen>
    choose_normalized{17}, choose_raw{18};
/// Counts the windows that are surely close, and marks the doubts. Returns their number; or -1,
/// having updated nothing, if that exceeds the budget. Only the weighted one reads the weights.
inline constexpr Routine<const Terms, const Listed, const PanelRows, const Lanes, const Estimates,
                         Results, Doubts>
    sift{6}, sift_weighted{7};
/// Takes the estimates as the distances.
inline constexpr Routine<const Terms, const Listed, const PanelRows, const Lanes, const Estimates,
                         Results>
    tally{8};

/// Settles the doubts, of which there must be some, by their exact distances.
inline constexpr Routine<const Terms, const Series, const FlatLimits, const Listed, const Shapelets,
                         const Lanes, const Doubts, Results>
    refine_normalized{9}, refine_raw{10};
inline constexpr Routine<const Terms, const Windows, const Series, const FlatLimits, LaidOut>
    lay_out_normalized{11}, lay_out_raw{12};
/// Saves gathering and normalizing a window for each of its doubts.
inline constexpr Routine<const Terms, const LaidOut, const Listed, const Shapelets, const Lanes,
                         const Doubts, Results>
    refine_laid_out{13};
/// Settles the first doubts, as the first results of their shapelets. It ignores the weights.
inline constexpr Routine<const Terms, const LaidOut, const Listed, const Shapelets, const Lanes,
                         const Doubts, Results>
    refine_firsts{19};

/// A pooled panel against each window.
inline constexpr Routine<const Terms, const Windows, const Cells, const PoolRows, Pooled> pool{14};
/// Writes those distances themselves: pool_width 16-bit levels for each window.
inline constexpr Routine<const Terms, const Windows, const Cells, const PoolRows, Distances> trace{
    15};

inline constexpr unsigned count = 22;

}  // namespace routines

/// How the routines that estimate, sift and tally fill their lanes.
enum class Layout {
  wide,    ///< Vectors of shapelets, against one window.
  narrow,  ///< A cell of shapelets, against a vector of consecutive windows. It ignores the list.
};

/// The 16-bit screen takes two vectors, which share their loads and calls: that counts with many
/// channels or few windows. On the 32-bit screen it would not repay the time to compile it.
constexpr unsigned shapelets_in(Layout layout, unsigned vector_bits, unsigned level_bits) {
  if (layout == Layout::narrow) return 32 / level_bits;
  return std::min<unsigned>(level_bits == 16 ? 2 * vector_bits / 16 : vector_bits / 32,
                            panel_width);
}

constexpr bool takes_two_vectors(Layout layout, unsigned vector_bits, unsigned level_bits) {
  return shapelets_in(layout, vector_bits, level_bits) * level_bits > vector_bits;
}

constexpr std::size_t entry_index(unsigned routine, Layout layout) {
  return 2 * routine + static_cast<unsigned>(layout);
}

/// The entry points of one compiled signature. Those of other families are null.
struct Kernel {
  std::array<void*, 2 * routines::count> entries{};

  template <class... Parts>
  std::int64_t operator()(Routine<Parts...> routine, Layout layout,
                          std::type_identity_t<Parts>&... parts) const {
    void* const entry = entries[entry_index(routine.id, layout)];
    assert(entry != nullptr);
    (parts.check(), ...);
    return reinterpret_cast<std::int64_t (*)(Parts*...)>(entry)(&parts...);
  }

  template <class... Parts>
  std::int64_t operator()(Routine<Parts...> routine, std::type_identity_t<Parts>&... parts) const {
    return (*this)(routine, Layout::wide, parts...);
  }
};

}  // namespace shapejit::kernels
