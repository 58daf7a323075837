#include <cmath>
#include <map>
#include <mutex>

#include "base/median_length.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "base/stage.hpp"
#include "base/vectorized.hpp"
#include "pooled/layout.hpp"
#include "pooled/windows.hpp"

namespace shapejit::pooled {
namespace {

using kernels::pool_width;

/// The shapelets of a team come from one class, and take their thresholds from the same windows.
constexpr std::size_t team_size = 8;
constexpr std::size_t threshold_windows = 32;

/// Without the few whose values go far beyond the others', as in a long run of error codes.
std::vector<SeriesView> ordinary_series(SeriesBatch series, std::size_t channel) {
  const auto ranked = [](std::vector<double> values, std::size_t rank) {
    std::nth_element(values.data(), &values[rank], values.data() + values.size());
    return values[rank];
  };
  std::vector<double> lows(series.size());
  std::vector<double> reaches(series.size());
  for (std::size_t i = 0; i < series.size(); ++i) {
    series[i].visit(channel, [&](auto values) {
      auto low = values[0];
      auto high = low;
      for (const auto value : values) {
        low = std::min(low, value);
        high = std::max(high, value);
      }
      lows[i] = low;
      reaches[i] = high;
    });
  }
  const double origin = ranked(lows, series.size() / 2);
  for (std::size_t i = 0; i < series.size(); ++i)
    reaches[i] = std::max(reaches[i] - origin, origin - lows[i]);
  const double limit = 32 * ranked(reaches, series.size() * 9 / 10);
  std::vector<SeriesView> kept;
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (limit == 0 || reaches[i] <= limit) kept.push_back(series[i]);
  }
  return kept;
}

/// The mean and the deviation of all values.
ChannelScale measure_channel(SeriesBatch series, std::size_t channel) {
  const auto average = [&](const auto& term) {
    double sum = 0;
    double count = 0;
    for (const SeriesView& one : series) {
      one.visit(channel, [&](auto values) {
        for (const double value : values) sum += term(value);
      });
      count += static_cast<double>(one.length());
    }
    return sum / count;
  };
  const double first = series[0](channel, 0);
  const double center = first + average([=](double x) { return x - first; });
  // Squares of the values themselves could vanish or overflow.
  const double spread = average([=](double x) { return std::abs(x - center); });
  if (spread <= std::max(0x1p-48 * std::abs(center), 1e-290))
    return {center, std::max(std::abs(center), 1.0)};
  const auto square = [=, inverse = 1 / spread](double x) {
    return (x - center) * inverse * ((x - center) * inverse);
  };
  return {center, spread * std::sqrt(average(square))};
}

/// For each lane, the least level that more than its rank of the windows are at or below.
SHAPEJIT_VECTORIZED void select_ranks(const std::int16_t* levels, const std::int16_t* ranks,
                                      int bits, std::int16_t* __restrict selected) {
  std::fill_n(selected, pool_width, 0);
  for (int bit = 1 << (bits - 1); bit > 0; bit /= 2) {
    std::int16_t below[pool_width] = {};
    for (std::size_t i = 0; i < threshold_windows; ++i) {
      for (std::size_t lane = 0; lane < pool_width; ++lane)
        below[lane] +=
            levels[i * pool_width + lane] < static_cast<std::int16_t>(selected[lane] + bit) ? 1 : 0;
    }
    for (std::size_t lane = 0; lane < pool_width; ++lane)
      selected[lane] += below[lane] <= ranks[lane] ? bit : 0;
  }
}

class PanelSampler {
 public:
  PanelSampler(SeriesBatch series, std::span<const std::uint32_t> classes,
               std::span<const ChannelScale> scales)
      : series_(series),
        classes_(classes),
        scales_(scales),
        sources_(series.size() * scales.size()) {
    for (std::size_t i = 0; i < series.size(); ++i)
      members_[classes.empty() ? 0 : classes[i]].push_back(i);
  }

  /// Gives the panel, whose size is set, its values, origins and thresholds.
  void fill(Panel& panel, const kernels::Kernel& kernel, Random random) const {
    const std::size_t teams = divide_up(panel.size(), team_size);
    std::vector<const std::vector<std::size_t>*> sources;
    for (std::size_t lane = 0; lane < panel.size(); ++lane) {
      if (lane % team_size == 0)
        sources.push_back(
            &members_.at(classes_.empty() ? 0 : classes_[random.below(series_.size())]));
      panel.origins.push_back(draw_window(panel, draw_from(*sources.back(), random), random));
    }
    Tile tile;
    gather(panel, kernel, panel.origins, tile);
    for (std::size_t lane = 0; lane < panel.size(); ++lane) {
      for (std::size_t j = 0; j < panel.terms(); ++j) panel.levels.push_back(tile.level(j, lane));
    }

    const PackedPanel packed(panel);
    AlignedVector<std::int16_t> all(threshold_windows * pool_width);
    AlignedVector<std::int16_t> own(all.size());
    std::vector<ShapeletOrigin> windows(threshold_windows);
    for (std::size_t team = 0; team < teams; ++team) {
      const std::size_t partner = draw_from(*sources[team], random);
      const auto count = static_cast<double>(panel.window_count(series_[partner].length()));
      for (ShapeletOrigin& window : windows)
        window = {partner, static_cast<std::size_t>(random.uniform() * count) * panel.stride};
      gather(panel, kernel, windows, tile);
      tile.run(kernel, kernels::routines::trace, packed, 0, windows.size(),
               kernels::Distances{{all.data()}});
      for (std::size_t i = team * team_size; i < all.size(); i += pool_width)
        std::copy_n(&all[i], team_size, &own[i]);
    }
    std::array<std::int16_t, pool_width> ranks{};
    std::array<std::int16_t, pool_width> selected{};
    for (std::int16_t& rank : ranks)
      rank = static_cast<std::int16_t>((5 + 5 * random.uniform()) / 100 * threshold_windows);
    select_ranks(own.data(), ranks.data(), panel.normalized ? 8 : 15, selected.data());
    // One level more, so that ties at the rank have a shortfall too.
    for (std::size_t lane = 0; lane < panel.size(); ++lane)
      panel.thresholds[lane] = static_cast<std::int16_t>(
          std::min(selected[lane] + 1, panel.normalized ? UINT8_MAX : INT16_MAX));
  }

 private:
  /// It is made when it is first drawn, which most of many series never are.
  const CenteredChannel& source_of(std::size_t series, std::size_t channel) const {
    auto& slot = sources_[series * scales_.size() + channel];
    std::call_once(slot.first, [&] {
      slot.second = std::make_unique<CenteredChannel>();
      slot.second->assign(series_[series], channel, scales_[channel]);
      slot.second->prepare_means();
    });
    return *slot.second;
  }

  static std::size_t draw_from(const std::vector<std::size_t>& items, Random& random) {
    return items[random.below(items.size())];
  }

  ShapeletOrigin draw_window(const Panel& panel, std::size_t series, Random& random) const {
    const auto count = static_cast<double>(panel.window_count(series_[series].length()));
    const auto start = static_cast<std::size_t>(random.uniform() * count) * panel.stride;
    return {series, start, classes_.empty() ? std::nullopt : std::optional(classes_[series])};
  }

  /// Puts windows of any series side by side. Each is scaled so that its flat limit is about 1.
  void gather(const Panel& panel, const kernels::Kernel& kernel,
              std::span<const ShapeletOrigin> windows, Tile& tile) const {
    const std::size_t count = windows.size();
    const double share = 1 / static_cast<double>(panel.smoothing);
    const std::size_t padding = panel.padding();
    alignas(64) std::array<float, kernels::max_unrolled_length * pool_width> values;
    std::fill_n(&values[panel.length * count], kernels::array_padding, 0);
    tile.prepare(panel, kernel, count, [&](std::size_t rank) -> CenteredRows {
      for (std::size_t i = 0; i < count;) {
        const std::size_t series = windows[i].series;
        const CenteredChannel& source = source_of(series, panel.channels[rank]);
        const float offset = panel.normalized ? 0 : source.offset();
        const float factor =
            panel.normalized ? std::ldexp(1.0F, -std::ilogb(source.flat_limit())) : 1;
        for (; i < count && windows[i].series == series; ++i) {
          for (std::size_t j = 0, t = windows[i].start - padding; j < panel.length;
               ++j, t += panel.dilation)
            values[j * count + i] = source.mean_at(t, panel.smoothing, share) * factor + offset;
        }
      }
      return {values.data(), count, 0, 1};
    });
  }

  SeriesBatch series_;
  std::span<const std::uint32_t> classes_;
  std::span<const ChannelScale> scales_;
  std::map<std::uint32_t, std::vector<std::size_t>> members_;
  mutable std::vector<std::pair<std::once_flag, std::unique_ptr<CenteredChannel>>> sources_;
};

}  // namespace

Parts sample(const Engine& engine, SeriesBatch series, std::span<const std::uint32_t> classes,
             std::span<const Kind> kinds, std::size_t panel_size, std::uint64_t seed,
             std::span<const std::uint32_t> only) {
  Parts parts{std::vector<ChannelScale>(series[0].channels())};
  const std::size_t channels = only.empty() ? parts.scales.size() : only.size();
  const auto channel_at = [&](std::uint32_t rank) { return only.empty() ? rank : only[rank]; };
  const Stage stage(engine.run_options(), "sampling");
  stage.part(0, 0).for_each(channels + 1, [&](std::uint32_t rank, unsigned) {
    if (rank == channels) {
      parts.panels =
          lay_out_panels(kinds, panel_size, channels, median_length(series), Random(seed));
    } else {
      const std::uint32_t c = channel_at(rank);
      parts.scales[c] = measure_channel(ordinary_series(series, c), c);
    }
  });
  for (Panel& panel : parts.panels)
    std::ranges::transform(panel.channels, panel.channels.begin(), channel_at);

  const auto kernels = kernels_for(engine, parts.panels);
  const PanelSampler sampler(series, classes, parts.scales);
  stage.sized_for(2e5 * static_cast<double>(kernels.size()))
      .for_each(kernels.size(), [&](std::size_t i, unsigned) {
        sampler.fill(parts.panels[i], *kernels[i], Random(seed, {i}));
      });
  return parts;
}

}  // namespace shapejit::pooled
