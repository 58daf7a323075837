#include "quantiles/quantile_block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/fail.hpp"
#include "base/median_length.hpp"
#include "base/round_up.hpp"
#include "block/channel_scale.hpp"
#include "quantiles/intervals.hpp"

namespace shapejit::quantiles {
namespace {

/// The tracks of a channel: its values, its rise over some points, and its second difference.
constexpr std::array track_names{"value", "slope", "curvature"};
constexpr std::size_t slope_span = 5;

struct QuantileParts {
  detail::ScaledChannels channels;
  std::size_t tracks = 1;  ///< Of each channel.
  Intervals intervals;
};

/// Reads a track at even steps, into one lane. Beyond its end, a series keeps its last value.
void read_track(const auto& values, std::size_t track, detail::ChannelScale scale,
                std::size_t points, float* lane) {
  const auto read = [&](std::size_t span, const auto& value_at) {
    const std::size_t count = values.size() - std::min(span, values.size() - 1);
    const int shift = std::countr_zero(2 * points);
    for (std::size_t p = 0; p < points; ++p)
      lane[p * lane_count] = scale.narrowed(value_at((2 * p + 1) * count >> shift));
  };
  const auto at = [&](std::size_t t) -> double { return values[std::min(t, values.size() - 1)]; };
  if (track == 0) read(0, [&](std::size_t t) { return values[t] - scale.center; });
  if (track == 1) read(slope_span, [&](std::size_t t) { return at(t + slope_span) - at(t); });
  if (track == 2)
    read(2, [&](std::size_t t) { return at(t + 2) - at(t + 1) - (at(t + 1) - at(t)); });
}

class QuantileBlock : public detail::Block {
 public:
  explicit QuantileBlock(QuantileParts parts)
      : parts_(std::move(parts)), columns_each_(parts_.intervals.columns()) {}

  const detail::BlockKind& kind() const override { return block_kind; }
  std::size_t channels() const override { return parts_.channels.all; }
  std::span<const std::uint32_t> channels_read() const override { return parts_.channels.read; }
  std::size_t columns() const override { return tracks() * columns_each_; }
  std::string_view arithmetic() const override { return "float32"; }
  bool states_facts() const override { return parts_.tracks == 1 && parts_.intervals.length == 1; }

  void name_columns(std::size_t /*shapelets_before*/,
                    std::vector<std::string>& names) const override {
    const Intervals& intervals = parts_.intervals;
    for (std::size_t track = 0; track < tracks(); ++track) {
      for (std::size_t level = intervals.levels; level-- > 0;) {
        const std::size_t count = intervals.quantiles_at(level);
        for (std::size_t j = 0; j < intervals.count_at(level) * count; ++j)
          names.push_back(fmt::format("channel{}_{}_level{}_interval{}_quantile{}",
                                      parts_.channels.read[track / parts_.tracks],
                                      track_names.at(track % parts_.tracks), level, j / count,
                                      j % count));
      }
    }
  }

  void compute(const Engine& engine, SeriesBatch series,
               detail::FeatureRows features) const override {
    const std::size_t points = parts_.intervals.points();
    const std::size_t all = series.size() * tracks();
    const std::size_t each = std::max<std::size_t>(8192 / points, 1) * lane_count;
    const Stage stage =
        Stage(engine.run_options(), "transform").sized_for(200 * static_cast<double>(all * points));
    std::vector<AlignedVector<float>> rooms(stage.threads());
    stage.for_each(divide_up(all, each), [&](std::size_t task, unsigned worker) {
      rooms[worker].resize((3 * points + columns_each_) * lane_count);
      const std::size_t end = std::min((task + 1) * each, all);
      for (std::size_t first = task * each; first < end; first += lane_count)
        compute_lanes(series, first, std::min(lane_count, end - first), rooms[worker].data(),
                      features);
    });
  }

  std::shared_ptr<const Block> moved_by(std::span<const std::uint32_t> channels,
                                        std::vector<std::size_t>& columns) const override {
    const auto& [all, read, scales] = parts_.channels;
    const std::size_t width = parts_.tracks * columns_each_;
    QuantileParts some{{all}, parts_.tracks, parts_.intervals};
    for (const std::uint32_t channel : channels) {
      const std::size_t c = parts_.channels.index_of(channel);
      if (c == read.size()) continue;
      some.channels.read.push_back(channel);
      some.channels.scales.push_back(scales[c]);
      for (std::size_t j = 0; j < width; ++j) columns.push_back(c * width + j);
    }
    return some.channels.read.empty() ? nullptr : std::make_shared<QuantileBlock>(std::move(some));
  }

  void save(ChunkWriter& out) const override {
    parts_.channels.save(out);
    out.integer(parts_.tracks);
    out.integer(parts_.intervals.length);
    out.integer(parts_.intervals.levels);
  }

 private:
  std::size_t tracks() const { return parts_.channels.read.size() * parts_.tracks; }

  /// Tracks are counted through all series.
  void compute_lanes(SeriesBatch series, std::size_t first, std::size_t count, float* room,
                     detail::FeatureRows features) const {
    const std::size_t points = parts_.intervals.points();
    for (std::size_t lane = 0; lane < count; ++lane) {
      const std::size_t track = (first + lane) % tracks();
      const std::size_t c = track / parts_.tracks;
      series[(first + lane) / tracks()].visit(parts_.channels.read[c], [&](auto values) {
        read_track(values, track % parts_.tracks, parts_.channels.scales[c], points, room + lane);
      });
    }
    float* const found = room + 3 * points * lane_count;
    parts_.intervals.measure(room, found);
    const auto write = [&](auto* rows) {
      for (std::size_t lane = 0; lane < count; ++lane) {
        auto* const own = rows + (first + lane) / tracks() * features.stride +
                          (first + lane) % tracks() * columns_each_;
        for (std::size_t j = 0; j < columns_each_; ++j) own[j] = found[j * lane_count + lane];
      }
    };
    std::visit(write, features.first);
  }

  QuantileParts parts_;
  std::size_t columns_each_;
};

std::shared_ptr<const detail::Block> load_quantiles(ChunkReader& in) {
  QuantileParts parts{detail::ScaledChannels::load(in)};
  parts.tracks = in.integer();
  const auto [length, levels] = parts.intervals = {in.integer(), in.integer()};
  if (parts.tracks < 1 || parts.tracks > track_names.size() || length > Intervals::most_length ||
      levels < 1 || levels > Intervals::most_levels || length >> (levels - 1) == 0)
    in.damaged("has invalid intervals");
  in.finish();
  return std::make_shared<QuantileBlock>(std::move(parts));
}

}  // namespace

const detail::BlockKind block_kind{"quantiles", load_quantiles};

std::shared_ptr<const detail::Block> of_intervals(SeriesBatch series,
                                                  std::span<const std::uint32_t> channels,
                                                  bool differences, std::size_t most_columns) {
  QuantileParts parts{detail::ScaledChannels::of(series, channels)};
  parts.tracks = differences ? track_names.size() : 1;
  Intervals& intervals = parts.intervals;
  intervals.length = std::clamp<std::size_t>(median_length(series), 2, Intervals::most_length);
  intervals.levels =
      std::min<std::size_t>(std::bit_width(intervals.length), Intervals::most_levels);
  while (intervals.levels > 1 &&
         channels.size() * parts.tracks * intervals.columns() > most_columns)
    --intervals.levels;
  return std::make_shared<QuantileBlock>(std::move(parts));
}

std::shared_ptr<const detail::Block> of_facts(SeriesBatch series,
                                              std::span<const std::uint32_t> channels) {
  return std::make_shared<QuantileBlock>(
      QuantileParts{detail::ScaledChannels::of(series, channels)});
}

}  // namespace shapejit::quantiles
