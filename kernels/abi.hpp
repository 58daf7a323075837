#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

// How kernels are called. Every routine is `int64_t routine(const Arguments*)`. "Real" is the
// signature's float or double. "Level" is a point of a screen's grid, an int16_t or int32_t. A
// "cell" is 32 bits filled with a level, so that broadcasting it to a vector is a plain load.
namespace shapejit::kernels {

/// Routines work in whole vectors: every array has this many spare elements at its end.
inline constexpr std::size_t array_padding = 64;

/// The screens read shapelets from panels, which hold each term of this many shapelets in a row. It
/// is the lane count of the widest target, so that one packing serves all.
inline constexpr std::size_t panel_width = 32;
/// The width of a panel with no more shapelets than this. Only Layout::narrow reads it.
inline constexpr std::size_t narrow_panel_width = 2;

/// The bits of a weight. It is stored in both halves of 32 bits, so that it suits either screen.
inline constexpr std::uint32_t weight_mask = 0x7fff;
inline constexpr std::uint32_t unit_weight = 0x10001;

/// A doubt is a shapelet's index, followed by this many bits for an index into `listed`.
inline constexpr unsigned doubt_window_bits = 11;

enum class Routine {
  /// One channel's `windows` of `series` → `means`, `inverses` and `normalized`. The direct family
  /// writes reals; a screen writes cells, rounding the values times `scale`.
  normalize,
  /// `values` and one shapelet → each window's distance in `distances`.
  profile,
  /// `values` and one shapelet → its `least`, `position` and `count`, updated.
  scan,
  /// One channel's `cells` → minus half of each window's sum, as cells in `biases`.
  sum_windows,
  /// `cells` and a layout's shapelets from `panel` → their `estimates` for each of `listed`.
  estimate_normalized,
  /// The same, with `biases` added.
  estimate_raw,
  /// `estimates` → `count`, updated by the windows that are surely close, and the doubts that need
  /// an exact distance, which it appends to `doubts`. Returns their number; or -1, having updated
  /// nothing, if that exceeds `budget`.
  sift,
  /// The same, where a listed window stands for `weights` identical ones.
  sift_weighted,
  /// Takes `estimates` as the distances, in units of `scale` → `least`, `position` and `count`.
  tally,
  /// `doubts`, `series`, `means` and `inverses` → `least`, `position` and `count`, updated.
  refine_normalized,
  refine_raw,
  /// `series`, `means` and `inverses` → each of `listed` in `laid_out`, packed like a shapelet.
  lay_out_normalized,
  lay_out_raw,
  /// Refines from `laid_out`, which saves gathering a window for each of its doubts.
  refine_laid_out,
};

inline constexpr std::array routine_names{"normalize",
                                          "profile",
                                          "scan",
                                          "sum_windows",
                                          "estimate_normalized",
                                          "estimate_raw",
                                          "sift",
                                          "sift_weighted",
                                          "tally",
                                          "refine_normalized",
                                          "refine_raw",
                                          "lay_out_normalized",
                                          "lay_out_raw",
                                          "refine_laid_out"};

/// How the routines that estimate, sift and tally fill their lanes.
enum class Layout {
  wide,    ///< Vectors of shapelets, against one window.
  narrow,  ///< A cell of shapelets, against a vector of consecutive windows. It ignores `listed`.
};

inline constexpr std::array layout_suffixes{"", "_narrow"};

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

/// A function of a compiled kernel.
struct EntryPoint {
  Routine routine;
  Layout layout = Layout::wide;

  std::size_t index() const {
    return static_cast<std::size_t>(routine) * layout_suffixes.size() +
           static_cast<std::size_t>(layout);
  }
  std::string name() const {
    return std::string(routine_names.at(static_cast<std::size_t>(routine))) +
           layout_suffixes.at(static_cast<std::size_t>(layout));
  }
};

/// Value j of window p on channel c is first[c · channel_stride + j · term_stride + p].
struct Rows {
  const void* first = nullptr;
  std::int64_t term_stride = 0;
  std::int64_t channel_stride = 0;
};

/// All routines share one block of arguments, so a caller sets only what changes between calls.
struct Arguments {
  std::int64_t length = 0;
  const std::uint32_t* channels = nullptr;
  std::int64_t channel_count = 0;

  // A tile of windows.
  std::int64_t first_position = 0;
  std::int64_t windows = 0;
  Rows series;  ///< Reals.
  Rows values;  ///< Reals: the series itself, or its normalized windows.
  Rows cells;
  /// Arrays with an element for each window are this far apart: the terms in `normalized`, and the
  /// channels in `means`, `inverses` and `biases`.
  std::int64_t tile_stride = 0;
  void* normalized = nullptr;
  void* means = nullptr;
  void* inverses = nullptr;
  void* biases = nullptr;
  double flat_limit = 0;
  double scale = 0;

  // The windows of the tile that a screen looks at, in ascending order.
  const std::uint32_t* listed = nullptr;
  const std::uint32_t* weights = nullptr;
  std::int64_t listed_count = 0;

  // A run of shapelets with the same channels, and their results.
  const void* shapelets = nullptr;   ///< Reals; each channel is zero-padded to a multiple of 4.
  const void* thresholds = nullptr;  ///< Reals.
  void* least = nullptr;             ///< Reals.
  std::uint32_t* position = nullptr;
  std::uint32_t* count = nullptr;

  // Those of the run that a call is about: one, or one for each active lane of a screen.
  std::int64_t first_shapelet = 0;
  std::int64_t active_lanes = 0;
  const void* panel = nullptr;  ///< Levels: see PanelRow.
  std::int64_t panel_stride = 0;
  std::int64_t margin = 0;  ///< An estimate this far above the least one is surely not the nearest.
  std::int64_t budget = 0;

  // What one routine leaves for the next.
  void* distances = nullptr;  ///< Reals. Refining needs one for each doubt.
  void* estimates = nullptr;  ///< Levels: a panel's row of the least, then window after window.
  std::uint64_t* words = nullptr;  ///< Scratch for sifting: two for each listed window.
  void* laid_out = nullptr;        ///< Reals.
  std::uint32_t* doubts = nullptr;
  std::int64_t doubt_count = 0;
};

/// The rows of a panel.
enum PanelRow : std::int64_t {
  origin_row,      ///< What an estimate starts from.
  close_row,       ///< An estimate below this is surely below the threshold,
  far_row,         ///< and one from this on is surely not.
  first_term_row,  ///< Then the values, channel after channel.
};

/// The entry points of one compiled signature. Those of other families are null.
struct Kernel {
  using Entry = std::int64_t (*)(const Arguments*);
  std::array<Entry, routine_names.size() * layout_suffixes.size()> entries{};

  std::int64_t operator()(Routine routine, const Arguments& arguments,
                          Layout layout = Layout::wide) const {
    return entries[EntryPoint{routine, layout}.index()](&arguments);
  }
};

}  // namespace shapejit::kernels
