#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/stage.hpp"
#include "kernels/abi.hpp"
#include "shapejit/transform.hpp"

// A model's shapelets, packed for the kernels. A shapelet's "slot" is its place in the packed
// order.
namespace shapejit::detail {

/// Shapelets that look at the same windows.
struct Group {
  std::size_t length = 0;
  std::size_t dilation = 0;
  bool normalized = false;
  std::size_t length_index = 0;  ///< Into TransformPlan::lengths.

  std::size_t span() const { return (length - 1) * dilation + 1; }
};

struct Envelope;

/// Up to kernels::panel_width shapelets of one group with the same channels, in consecutive slots.
struct Panel {
  std::size_t group = 0;
  std::size_t first_slot = 0;
  std::size_t size = 0;
  std::span<const std::uint32_t> channels;  ///< Neighbors with equal channels share one list.
  std::size_t first_real = 0;               ///< Into Exact::values.
  std::size_t reals_each = 0;
  bool screened = false;        ///< A screen has rows for it,
  std::size_t first_level = 0;  ///< from here in Screen::panels.

  const Envelope* envelope = nullptr;

  bool is_narrow() const { return size <= kernels::narrow_panel_width; }
  /// The levels in each of those rows.
  std::size_t width() const {
    return is_narrow() ? kernels::narrow_panel_width : kernels::panel_width;
  }
};

/// Takes the first run off some panels.
template <class P>
std::span<P> take_run(std::span<P>& panels) {
  std::size_t count = 1;
  while (count < panels.size() && panels[count].channels.data() == panels[0].channels.data())
    ++count;
  return std::exchange(panels, panels.subspan(count)).first(count);
}

inline std::size_t slots_in(std::span<const Panel> consecutive) {
  return consecutive.back().first_slot + consecutive.back().size - consecutive[0].first_slot;
}

template <class Real>
struct Exact {
  AlignedVector<Real> values;
  AlignedVector<Real> thresholds;  ///< By slot.
  std::vector<Real> flat_limits;
};

/// The grid for the shapelets of one length. A scale of 0 means that there is none.
struct GridPlan {
  double normalized_scale = 0;
  double raw_scale = 0;
  double error = 0;
  /// For each channel, the range of raw values that the grid can take.
  std::vector<double> lows;
  std::vector<double> highs;

  double scale(bool normalized) const { return normalized ? normalized_scale : raw_scale; }
  double center(std::size_t channel) const { return (lows[channel] + highs[channel]) / 2; }
};

template <class Level>
struct Screen {
  std::vector<GridPlan> grids;  ///< By length index.
  AlignedVector<Level> panels;
};

/// A lower and an upper edge around a panel's shapelets on the 16-bit grid. By the triangle
/// inequality, a window far from either edge is far from all of them, and is skipped.
struct Envelope {
  AlignedVector<std::int16_t> rows;  ///< The edges, as a narrow panel.
  std::array<std::int32_t, 2> radii{};
  /// For each shapelet: if its least estimate is at most this, no skipped window is the nearest.
  std::array<std::int16_t, kernels::panel_width> reach{};
};

inline constexpr std::size_t features_per_shapelet = 3;

struct TransformPlan {
  /// Fitting finds the thresholds from profiles, which need less.
  enum class Use { profiles, everything };

  /// The parts must be valid.
  explicit TransformPlan(TransformParts parts, Use use = Use::everything, unsigned threads = 1);
  TransformPlan(const TransformPlan&) = delete;
  TransformPlan& operator=(const TransformPlan&) = delete;

  const Shapelet& in_slot(std::size_t slot) const { return parts.shapelets[order[slot]]; }
  const Panel& panel_of(std::size_t slot) const;
  bool single() const { return parts.precision != Precision::float64; }
  bool multivariate() const { return parts.flat_limits.size() > 1; }
  /// Under precision int16, the scale of the grid that stands in for the group's distances; else 0.
  double approximation(const Group& group) const;
  /// Those scales, by length.
  std::map<std::size_t, double> grid_scales() const;

  template <class Real>
  const Exact<Real>& exact() const {
    return std::get<Exact<Real>>(exacts);
  }
  template <class Level>
  const Screen<Level>& screen() const {
    return std::get<Screen<Level>>(screens);
  }

  TransformParts parts;
  std::vector<std::uint32_t> order;  ///< The shapelet in each slot.
  std::vector<std::size_t> lengths;  ///< Ascending.
  std::vector<Group> groups;
  std::vector<Panel> panels;
  std::deque<AlignedVector<std::uint32_t>> channel_lists;  ///< One for each run.
  std::deque<Envelope> envelopes;
  std::size_t longest_span = 0;
  std::tuple<Exact<float>, Exact<double>> exacts;  ///< Only that of the precision is filled.
  std::tuple<Screen<std::int16_t>, Screen<std::int32_t>> screens;
};

/// Orders shapelets so that those of one panel are neighbors.
inline auto packing_key(const Shapelet& shapelet) {
  return std::tuple<std::size_t, std::size_t, bool, const std::vector<std::uint32_t>&>(
      shapelet.length(), shapelet.dilation, shapelet.normalized, shapelet.channels);
}

/// Whether the values keep the bounds of a z-normalized window, on which the grids rely.
bool is_z_normalized(const Shapelet& shapelet);

// The screens' part of packing, in this order.
/// Orders the slots of each large run so that the shapelets of a panel are alike.
void gather_similar_shapelets(const Stage& stage, TransformPlan& plan);
void pack_screens(const Stage& stage, TransformPlan& plan);
void pack_envelopes(const Stage& stage, TransformPlan& plan);

}  // namespace shapejit::detail
