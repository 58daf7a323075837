// The blocks and views that only a stack has, against plain statements of their definitions.
#include <numbers>
#include <numeric>

#include "base/hash.hpp"
#include "base/logarithm.hpp"
#include "block/feature_set.hpp"
#include "convolutions/convolution_block.hpp"
#include "quantiles/intervals.hpp"
#include "quantiles/quantile_block.hpp"
#include "support/problems.hpp"
#include "views/spectra.hpp"

namespace shapejit {
namespace {

constexpr std::array<std::uint32_t, 2> outer_channels{0, 2};

Matrix features_of_block(const detail::ViewedBlock& one, SeriesBatch series, unsigned threads = 1) {
  const Engine engine = test::engine_with({.threads = threads});
  const detail::FeatureSet set({one});
  Matrix all(series.size(), set.columns());
  set.compute(engine, {engine.run_options(), "transform"}, series, 0, series.size(),
              {all.values().data(), all.columns()});
  return all;
}

std::shared_ptr<const detail::Block> some_convolutions(SeriesBatch series) {
  return convolutions::make_block(
      convolutions::sample({.threads = 2}, series, outer_channels, 12, 5));
}

TEST(BinaryLogarithm, IsCloseAtEveryMagnitude) {
  for (int step = -8000; step < 8000; ++step) {
    const auto x = static_cast<float>(std::pow(1.01, step));
    ASSERT_NEAR(binary_logarithm(x), std::log2(static_cast<double>(x)),
                3e-6 + 1e-7 * std::abs(std::log2(x)));
  }
}

TEST(Intervals, GiveTheQuantilesOfSortedIntervals) {
  using quantiles::lane_count;
  for (const quantiles::Intervals intervals :
       {quantiles::Intervals{2, 2}, {7, 3}, {32, 6}, {100, 6}, {600, 4}}) {
    const std::size_t points = intervals.points();
    Random random(points);
    std::vector<float> room(3 * points * lane_count);
    for (float& value : room) value = static_cast<float>(random.below(50));
    const std::vector<float> given = room;
    std::vector<float> found(intervals.columns() * lane_count);
    intervals.measure(room.data(), found.data());
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      std::size_t column = 0;
      for (std::size_t level = intervals.levels; level-- > 0;) {
        const std::size_t size = points >> level;
        const std::size_t count = intervals.quantiles_at(level);
        for (std::size_t first = 0; first + size <= points; first += (size + 1) / 2) {
          std::vector<double> own(size);
          for (std::size_t t = 0; t < size; ++t) own[t] = given[(first + t) * lane_count + lane];
          std::ranges::sort(own);
          const double mean =
              std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(size);
          for (std::size_t q = 0; q < count; ++q) {
            const auto halves =
                count == 1
                    ? size - 1
                    : static_cast<std::size_t>(std::lround(static_cast<double>(2 * q * (size - 1)) /
                                                           static_cast<double>(count - 1)));
            const double quantile = (own[halves / 2] + own[(halves + 1) / 2]) / 2;
            ASSERT_NEAR(found[column++ * lane_count + lane], quantile - (q % 2 == 1 ? mean : 0),
                        1e-4);
          }
        }
      }
      ASSERT_EQ(column, intervals.columns());
    }
  }
}

TEST(Convolutions, GiveTheStatisticsOfTheirFilters) {
  using namespace convolutions;
  // Some are shorter than a filter, and some have several runs of positions.
  const test::Waves train({.count = 6, .channels = 3, .shortest = 400});
  const ConvolutionParts parts =
      convolutions::sample({.threads = 1}, train.series(), outer_channels, 12, 5);
  for (const std::size_t length : {1, 2, 37, 1300}) {
    const test::Waves waves({.count = 1, .channels = 3, .shortest = length, .seed = length});
    const SeriesView series = waves.series()[0];
    const Matrix found = features_of_block({{}, make_block(parts)}, waves.series());
    std::size_t column = 0;
    std::size_t agreeing = 0;
    for (const Bank& bank : parts.banks) {
      const auto mixed = [&](std::size_t t) {
        const auto value = [&](std::uint32_t c) {
          return (series(parts.channels.read[c], t) - parts.channels.scales[c].center) *
                 parts.channels.scales[c].factor;
        };
        double sum = 0;
        for (const std::uint32_t c : bank.added) sum += value(c);
        for (const std::uint32_t c : bank.subtracted) sum -= value(c);
        return sum;
      };
      const std::size_t points = length - (bank.differences ? 1 : 0);
      const auto track = [&](std::size_t t) {
        return t >= points ? 0 : bank.differences ? mixed(t + 1) - mixed(t) : mixed(t);
      };
      const std::size_t end = std::max<std::size_t>(points, 1);
      const std::size_t margin = bank.padded ? 0 : std::min(bank.reach(), (end - 1) / 2);
      for (const Filter& filter : bank.filters) {
        std::vector<double> outputs;
        for (std::size_t t = margin; t < end - margin; t += bank.stride) {
          double& sum = outputs.emplace_back();
          for (std::size_t j = 0; j < tap_count; ++j)
            sum += (static_cast<double>(std::ranges::count(filter.taps, j)) - 1.0 / 3) *
                   track(t + j * bank.dilation - bank.reach());
        }
        for (std::size_t l = 0; l < level_count; ++l) {
          std::array<double, 3> sums{};
          const auto count = static_cast<double>(outputs.size());
          for (std::size_t at = 0; at < outputs.size(); ++at) {
            if (outputs[at] <= filter.levels[l]) continue;
            sums = {sums[0] + 1, sums[1] + static_cast<double>(at) / count,
                    sums[2] + outputs[at] - filter.levels[l]};
          }
          // Floats may put one output on the other side of a level.
          ASSERT_NEAR(found(0, column + l) * count, sums[0], 1.01);
          if (std::abs(found(0, column + l) * count - sums[0]) > 0.5) continue;
          ++agreeing;
          for (const std::size_t s : {1, 2})
            ASSERT_NEAR(found(0, column + s * level_count + l), sums.at(s) / std::max(sums[0], 1.0),
                        1e-4);
        }
        column += columns_each;
      }
    }
    EXPECT_GE(agreeing + 2, column / 3);
  }
}

TEST(StackBlocks, HaveTheSameBitsEverywhere) {
  const test::Waves waves({.count = 11, .channels = 3, .shortest = 500, .longest = 900});
  const std::vector<SeriesView> series = waves.series();
  Hasher hasher;
  for (const View kind : {View::raw, View::spectrum, View::spectrogram}) {
    const auto view = views::FittedView::fit(kind, series);
    const RunOptions run;
    const views::ViewedSeries seen({run, "view"}, view, series);
    for (const auto& block : {some_convolutions(seen.series()),
                              quantiles::of_intervals(seen.series(), outer_channels, true, 4000)}) {
      const Matrix all = features_of_block({view, block}, series, 3);
      const Matrix last = features_of_block({view, block}, std::span(series).last(1));
      EXPECT_THAT(last.values(), testing::ElementsAreArray(all.row(10)));
      hasher.add({reinterpret_cast<const char*>(all.values().data()), all.values().size_bytes()});
    }
  }
  EXPECT_EQ(hasher.digest().hex(), "2fa218c3562d91b554e11cee33ab9ec0");
}

TEST(StackBlocks, DoNotDependOnTheUnit) {
  const test::Waves waves({.count = 5, .channels = 3, .shortest = 70});
  const auto both = [](const test::Waves& own) {
    return std::array{
        features_of_block({{}, some_convolutions(own.series())}, own.series()),
        features_of_block({{}, quantiles::of_intervals(own.series(), outer_channels, true, 4000)},
                          own.series())};
  };
  const auto usual = both(waves);
  for (const auto& [factor, offset] : {std::pair(0x1p-200, 0.0), {0x1p200, 0.0}, {1.0, 4096.0}}) {
    const auto changed = both(waves.changed(factor, offset));
    for (const std::size_t b : {0, 1})
      EXPECT_LT(test::largest_difference(usual.at(b).values(), changed.at(b).values()), 1e-5);
  }
}

TEST(StackBlocks, GiveThePartThatAChannelMoves) {
  const test::Waves waves({.count = 3, .channels = 3});
  for (const auto& block : {some_convolutions(waves.series()),
                            quantiles::of_intervals(waves.series(), outer_channels, true, 4000)}) {
    std::vector<std::size_t> columns;
    EXPECT_EQ(block->moved_by(std::array{1U}, columns), nullptr);
    const Matrix part =
        features_of_block({{}, block->moved_by(std::array{2U}, columns)}, waves.series());
    test::Waves other = waves;
    std::ranges::reverse(std::span(other.values[0]).last(48));
    const Matrix all = features_of_block({{}, block}, waves.series());
    Matrix patched = features_of_block({{}, block}, other.series());
    ASSERT_LT(columns.size(), all.columns());
    for (std::size_t at = 0; at < columns.size(); ++at) patched(0, columns[at]) = part(0, at);
    EXPECT_THAT(patched.row(0), testing::ElementsAreArray(all.row(0)));
  }
}

TEST(Spectrogram, ShowsAToneInItsBandWhileItSounds) {
  std::vector<double> sound(4000);
  const SeriesView series(sound.data(), 1, sound.size());
  const PeriodogramScale scale{256};
  const std::vector<std::size_t> edges = views::band_edges(scale);
  for (std::size_t t = 0; t < sound.size(); ++t) {
    const auto bin = static_cast<double>(edges[(t < 2000 ? 3 : 12) + 1]);
    sound[t] = std::sin(2 * std::numbers::pi * bin * static_cast<double>(t) / 256);
  }
  const RunOptions run;
  const views::ViewedSeries viewed({run, "view"}, {View::spectrogram, scale}, {&series, 1});
  const SeriesView& seen = viewed.series()[0];
  ASSERT_EQ(seen.channels(), 16U);
  ASSERT_EQ(seen.length(), (4000U - 256) / 64 + 1);
  for (const auto& [frame, band] : {std::pair(5U, 3U), {50U, 12U}}) {
    for (std::size_t b = 0; b < 16; ++b)
      EXPECT_EQ(seen(b, frame) > 0.9 * seen(band, frame), b == band);
  }
}

}  // namespace
}  // namespace shapejit
