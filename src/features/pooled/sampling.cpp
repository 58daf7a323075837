#include <bit>
#include <cmath>
#include <map>

#include "base/median_length.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "base/stage.hpp"
#include "base/vectorized.hpp"
#include "pooled/windows.hpp"

namespace shapejit::pooled {
namespace {

using kernels::pool_width;

/// The shapelets of a team come from one class, and take their thresholds from the same windows.
constexpr std::size_t team_size = 8;
constexpr std::size_t threshold_windows = 64;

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

/// 1, 2, 3, 4, 6, 8, 12, … at `place` from 0 to 1 on a logarithmic scale up to `greatest`.
std::size_t dilation_at(double place, std::size_t greatest) {
  const int octaves = std::bit_width(greatest + 1) - 1;
  const double exponent =
      place * (octaves - 1 + std::ldexp(static_cast<double>(greatest + 1), -octaves));
  const auto whole = static_cast<int>(exponent);
  const std::size_t halves = exponent - whole < 0.55 ? 2 : 3;
  return std::min(greatest, (halves << whole) / 2);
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
      : series_(series), classes_(classes), channels_(scales.size()) {
    for (std::size_t i = 0; i < series.size(); ++i) {
      members_[classes.empty() ? 0 : classes[i]].push_back(i);
      for (std::size_t c = 0; c < channels_; ++c) scales_.emplace_back(series[i], c, scales[c]);
    }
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
      for (ShapeletOrigin& window : windows) window = draw_window(panel, partner, random);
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
  static std::size_t draw_from(const std::vector<std::size_t>& items, Random& random) {
    return items[random.below(items.size())];
  }

  ShapeletOrigin draw_window(const Panel& panel, std::size_t series, Random& random) const {
    const auto count = static_cast<double>(panel.window_count(series_[series].length()));
    const auto start = static_cast<std::size_t>(random.uniform() * count);
    return {series, start, classes_.empty() ? std::nullopt : std::optional(classes_[series])};
  }

  /// Puts windows of any series side by side. Each is scaled so that its flat limit is about 1.
  void gather(const Panel& panel, const kernels::Kernel& kernel,
              std::span<const ShapeletOrigin> windows, Tile& tile) const {
    const std::size_t count = windows.size();
    AlignedVector<float> values(panel.length * count + kernels::array_padding);
    tile.prepare(panel, kernel, count, [&](std::size_t rank) -> CenteredRows {
      for (std::size_t i = 0; i < count; ++i) {
        const SeriesScale& scale = scales_[windows[i].series * channels_ + panel.channels[rank]];
        const float offset = panel.normalized ? 0 : scale.offset;
        const float factor = panel.normalized ? std::ldexp(1.0F, -std::ilogb(scale.flat_limit)) : 1;
        series_[windows[i].series].visit(panel.channels[rank], [&](auto points) {
          for (std::size_t j = 0, t = windows[i].start - panel.padding(); j < panel.length;
               ++j, t += panel.dilation)
            values[j * count + i] =
                (t < points.size() ? scale.centered(points[t]) : 0) * factor + offset;
        });
      }
      return {values.data(), count, 0, 1};
    });
  }

  SeriesBatch series_;
  std::span<const std::uint32_t> classes_;
  std::size_t channels_;
  std::map<std::uint32_t, std::vector<std::size_t>> members_;
  std::vector<SeriesScale> scales_;
};

std::vector<std::uint32_t> draw_channels(std::size_t channels, Random& random) {
  const std::size_t count = 1 + random.below(std::min(channels, max_panel_channels));
  std::vector<std::uint32_t> chosen;
  while (chosen.size() < count) {
    const auto channel = static_cast<std::uint32_t>(random.below(channels));
    if (std::ranges::find(chosen, channel) == chosen.end()) chosen.push_back(channel);
  }
  std::ranges::sort(chosen);
  return chosen;
}

/// Everything but the shapelets themselves.
void lay_out_panels(const Kind& kind, std::size_t panel_size, std::size_t points, Random& random,
                    Parts& parts) {
  const Pieces sizes(kind.shapelets, panel_size);
  const std::size_t length = std::clamp<std::size_t>(
      kind.padded ? points : std::max<std::size_t>(divide_up(points, 2), 3), 3, kind.length);
  const std::size_t greatest = std::max<std::size_t>((points - 1) / (length - 1), 1);
  constexpr std::size_t raw_every = 5;
  const std::size_t phase = random.below(raw_every);
  for (std::size_t i = 0; i < sizes.count(); ++i) {
    const double place =
        (static_cast<double>(i) + random.uniform()) / static_cast<double>(sizes.count());
    Panel panel{length, dilation_at(place, greatest), i % raw_every != phase,
                draw_channels(parts.scales.size(), random), kind.padded};
    // Raw values are cut off at eight deviations.
    panel.steps = std::floor(panel.normalized ? panel.finest_steps() : panel.level_limit() / 8.0);
    panel.thresholds.resize(sizes.size(i));
    parts.panels.push_back(std::move(panel));
  }
}

}  // namespace

Parts sample(const Engine& engine, SeriesBatch series, std::span<const std::uint32_t> classes,
             std::span<const Kind> kinds, std::size_t panel_size, std::uint64_t seed) {
  Parts parts;
  for (std::size_t c = 0; c < series[0].channels(); ++c)
    parts.scales.push_back(measure_channel(ordinary_series(series, c), c));
  Random random(seed);
  for (const Kind& kind : kinds)
    lay_out_panels(kind, panel_size, median_length(series), random, parts);
  std::ranges::stable_sort(parts.panels, {}, [](const Panel& p) {
    return std::tie(p.channels, p.length, p.normalized, p.dilation);
  });

  const auto kernels = kernels_for(engine, parts.panels);
  const PanelSampler sampler(series, classes, parts.scales);
  Stage(engine.run_options(), "sampling")
      .sized_for(2e5 * static_cast<double>(kernels.size()))
      .for_each(kernels.size(), [&](std::size_t i, unsigned) {
        sampler.fill(parts.panels[i], *kernels[i], Random(seed, {i}));
      });
  return parts;
}

}  // namespace shapejit::pooled
