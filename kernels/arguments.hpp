#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>

// The parts that the routines' arguments are made of. Debug builds check each at every call.
namespace shapejit::kernels {

/// Routines work in whole vectors: every array has this many spare elements at its end.
inline constexpr std::size_t array_padding = 64;

/// The lane count of the widest target, so that one packing serves all.
inline constexpr std::size_t panel_width = 32;
/// The width of a panel with no more shapelets than this. Only Layout::narrow reads it.
inline constexpr std::size_t narrow_panel_width = 2;

/// The bits of a weight. It is stored in both halves of 32 bits, so that it suits either screen.
inline constexpr std::uint32_t weight_mask = 0x7fff;
inline constexpr std::uint32_t unit_weight = 0x10001;

inline constexpr std::int64_t max_tile_windows = 4096;

struct Terms {
  std::int64_t length = 0;
  const std::uint32_t* channels = nullptr;
  std::int64_t channel_count = 0;
  void check() const { assert(length >= 2 && channels && channel_count > 0); }
};

struct Windows {
  std::int64_t count = 0;
  /// Arrays with an element for each window are this far apart.
  std::int64_t stride = 0;
  void check() const { assert(count > 0 && count <= max_tile_windows && stride >= count); }
};

/// Value j of window p on channel c is first[c · channel_stride + j · term_stride + p].
struct Rows {
  const void* first = nullptr;
  std::int64_t term_stride = 0;
  std::int64_t channel_stride = 0;
  void check() const { assert(first && term_stride > 0 && channel_stride > 0); }
};

/// Reals, as they lie in the series.
struct Series : Rows {};
/// Reals: the series itself, or its normalized windows.
struct Values : Rows {};
struct Cells : Rows {
  const void* biases = nullptr;  ///< Channel after channel; for raw shapelets only.
};

/// Floats: a channel less its mean, in any unit. They serve a window only within these limits.
struct Rough : Rows {
  double least_deviation = 0;
  double greatest_mean = 0;  ///< In deviations.
};

/// Reals: for each channel of the series, the deviation up to which a window is flat.
struct FlatLimits {
  const void* first = nullptr;
  void check() const { assert(first); }
};

struct Normalized {
  void* first = nullptr;  ///< Term after term.
  double flat_limit = 0;
  double scale = 0;
  void check() const { assert(first && flat_limit > 0 && scale >= 0); }
};

/// The windows of the tile that a screen looks at, in ascending order.
struct Listed {
  const std::uint32_t* windows = nullptr;
  const std::uint32_t* weights = nullptr;  ///< How many identical windows each stands for.
  std::int64_t count = 0;
  void check() const { assert(windows && weights && count > 0 && count <= max_tile_windows); }
};

/// The windows that are within the radius of both of an envelope's edges.
struct Chosen {
  std::uint32_t* windows = nullptr;
  std::int64_t radii = 0;  ///< A cell: the greatest estimate that passes, for each edge.
  /// For each byte, the places of its set bits, a byte each.
  const std::uint64_t* places = nullptr;
  void check() const { assert(windows && places); }
};

/// A run, in reals.
struct Shapelets {
  const void* values = nullptr;  ///< Each channel is zero-padded to a multiple of 4.
  const void* thresholds = nullptr;
  void check() const { assert(values); }
};

/// The shapelets of the run that a call is about.
struct Lanes {
  std::int64_t first = 0;
  std::int64_t count = 0;
  void check() const { assert(first >= 0 && count > 0 && count <= std::int64_t{panel_width}); }
};

enum PanelRow : std::int64_t {
  origin_row,      ///< What an estimate starts from.
  close_row,       ///< An estimate below this is surely below the threshold,
  far_row,         ///< and one from this on is surely not.
  first_term_row,  ///< Then the values, channel after channel.
};

struct PanelRows {
  const void* levels = nullptr;
  std::int64_t stride = 0;
  std::int64_t margin = 0;  ///< An estimate this far above the least one is surely not the nearest.
  double unit = 0;          ///< The distance of one level, for tallying.
  void check() const { assert(levels && (stride == panel_width || stride == narrow_panel_width)); }
};

/// For each shapelet of the run. They are updated, tile after tile.
struct Results {
  void* least = nullptr;  ///< Reals.
  std::uint32_t* position = nullptr;
  std::uint32_t* count = nullptr;
  std::int64_t first_position = 0;  ///< Of the tile.
  void check() const { assert(least && position && count && first_position >= 0); }
};

/// A bit for each listed window and lane. The words that are not zero are kept, each followed by
/// the index of its first bit.
struct Doubts {
  /// Added to that index if in each four bytes of the word, the middle ones have changed places.
  static constexpr unsigned swapped = 8;

  std::uint64_t* words = nullptr;  ///< Room for two for each listed window.
  std::int64_t lane_bits = 0;      ///< The lanes of a window are 2 to this power.
  std::int64_t budget = 0;         ///< The most that are worth settling.
  std::int64_t count = 0;
  /// Most shapelets have one doubt. So for this many lanes, a multiple of four, the first is kept
  /// apart, as an index into the listed windows. Each of those lanes must have one.
  std::int64_t first_count = 0;
  std::uint16_t* firsts = nullptr;
  void check() const {
    assert(words && firsts && lane_bits >= 0 && count >= 0 && first_count % 4 == 0);
  }
};

/// The shapelets of a pooled panel.
inline constexpr std::size_t pool_width = 64;
/// The most windows in one call, so that sums of bytes fit 16 bits.
inline constexpr std::int64_t max_pool_windows = 256;
/// What a byte holds for the value 0.
inline constexpr int byte_zero = 128;

enum PoolRow : std::int64_t {
  pool_origin_row,  ///< What a distance starts from.
  pool_threshold_row,
  pool_term_row,  ///< Then the values, channel after channel.
};

struct PoolRows {
  const void* levels = nullptr;  ///< Rows of pool_width unsigned bytes, or signed 16-bit levels.
  void check() const { assert(levels); }
};

/// For each shapelet of a panel.
struct Pooled {
  /// In levels. They are updated, tile after tile.
  float* least = nullptr;
  double* shortfall = nullptr;  ///< Whole numbers, which a double holds exactly.
  /// Unless this is 0, the tile has all windows, and the features themselves are written instead.
  double level_size = 0;
  float* features = nullptr;
  void check() const { assert(level_size > 0 ? features != nullptr : least && shortfall); }
};

/// The estimates of all of a panel's shapelets, in the narrow layout.
struct FewEstimates {
  std::int16_t* first = nullptr;  ///< As Estimates, for each pair of shapelets.
  std::int64_t stride = 0;
  std::uint32_t* pairs = nullptr;  ///< Scratch: for each pair, a cell for each of the panel's rows.
  void check() const { assert(first && pairs && stride > 0); }
};

/// What one routine leaves for the next.
struct Scratch {
  void* first = nullptr;
  void check() const { assert(first); }
};

/// Cells: minus half of each window's sum.
struct Biases : Scratch {};
/// Floats: two for each window.
struct Moments : Scratch {};
/// Reals: one for each window.
struct Distances : Scratch {};
/// Levels: a panel's row of the least, then window after window.
struct Estimates : Scratch {};
/// Reals: each window, packed like a shapelet.
struct LaidOut : Scratch {};

}  // namespace shapejit::kernels
