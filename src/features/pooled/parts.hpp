#pragma once

#include "block/shapelet_block.hpp"

// The pooled model's shapelets. docs/pooled.md defines what they compute.
namespace shapejit::pooled {

inline constexpr std::size_t max_panel_channels = 3;

/// What raw shapelets measure a channel by.
struct ChannelScale {
  double center = 0;
  double unit = 1;

  bool operator==(const ChannelScale&) const = default;
};

/// Up to 64 shapelets that look at the same windows.
struct Panel {
  std::size_t length = 0;
  std::size_t dilation = 1;
  bool normalized = true;
  std::vector<std::uint32_t> channels;
  bool padded = false;
  double steps = 0;                  ///< Of its grid, to the unit.
  std::vector<std::int16_t> levels;  ///< Shapelet after shapelet, and in each its channels.
  std::vector<std::int16_t> thresholds;
  std::vector<ShapeletOrigin> origins;
  std::size_t stride = 1;     ///< From one window to the next. It divides the dilation.
  std::size_t smoothing = 1;  ///< Each value is the mean of so many points.

  std::size_t size() const { return thresholds.size(); }
  std::size_t terms() const { return length * channels.size(); }
  std::size_t span() const { return (length - 1) * dilation + 1; }
  /// How far before the series its first window starts.
  std::size_t padding() const { return padded ? span() / 2 / stride * stride : 0; }
  std::size_t window_count(std::size_t points) const {
    return ((padded ? points : std::max(points + 1, span() + 1) - span()) + stride - 1) / stride;
  }
  /// The greatest magnitude of a level, under which a distance fits its type.
  int level_limit() const { return normalized ? 127 : INT16_MAX / static_cast<int>(terms()) - 1; }
  /// The finest grid of normalized values, under which a distance fits a byte.
  double finest_steps() const { return UINT8_MAX / static_cast<double>(terms()) - 1; }

  bool operator==(const Panel&) const = default;
};

struct Parts {
  std::vector<ChannelScale> scales;
  std::vector<Panel> panels;
};

extern const detail::BlockKind block_kind;

/// Throws InputError if the parts do not fit together.
std::shared_ptr<const detail::Block> make_block(Parts parts);
/// Of a block that make_block() made.
const Parts& parts_of(const detail::Block& block);

void save_parts(ChunkWriter& out, const Parts& parts);
std::shared_ptr<const detail::Block> load_block(ChunkReader& in);
detail::CCode c_code(std::span<const detail::ViewedBlock> blocks, std::size_t window);

/// Some panels to sample.
struct Kind {
  std::size_t length;
  bool padded;
  std::size_t shapelets;
};

/// `classes` may be empty. The series must have passed the checks. It reads only the channels
/// that are named, if any.
Parts sample(const Engine& engine, SeriesBatch series, std::span<const std::uint32_t> classes,
             std::span<const Kind> kinds, std::size_t panel_size, std::uint64_t seed,
             std::span<const std::uint32_t> only = {});

/// The kernels that shapelets of this length may need.
std::vector<unsigned> kernel_ids_for(std::size_t length);

}  // namespace shapejit::pooled
