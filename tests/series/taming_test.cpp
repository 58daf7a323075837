#include "series/taming.hpp"

#include <gmock/gmock.h>

#include "base/random.hpp"
#include "series/conformed.hpp"

namespace shapejit::series {
namespace {

using Points = std::vector<double>;

Points bridged(Points values) {
  bridge_wild_values(values, {.jump = 3, .step = 5});
  return values;
}

TEST(Taming, BridgesLonePointsAndShortRunsAnywhere) {
  const Points line{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  for (const std::size_t run : {1, 2}) {
    for (std::size_t first = 0; first + run <= line.size(); ++first) {
      Points values = line;
      std::fill_n(&values[first], run, -9999);
      Points expected = line;
      if (first == 0) std::fill_n(expected.begin(), run, line[run]);
      if (first + run == line.size()) std::fill_n(&expected[first], run, line[first - 1]);
      EXPECT_EQ(bridged(values), expected) << run << " from " << first;
    }
  }
}

TEST(Taming, TellsASpikeFromTheSteepStepBeforeIt) {
  EXPECT_EQ(bridged({0, 0, 4, -9999, 6, 6}), (Points{0, 0, 4, 5, 6, 6}));
}

TEST(Taming, LeavesShiftsOfLevelAndSeriesThatAreOnlyLarger) {
  for (const Points& values :
       {Points{0, 0, 0, 0, 90, 90, 90, 90}, Points{0, 90, -70, 80, -60, 70, -80, 60, -90, 0},
        Points{0, 2, -1, 2, 0}, Points{0, 900}})
    EXPECT_EQ(bridged(values), values);
}

class Spikes : public testing::Test {
 protected:
  Spikes() {
    Random random(1);
    for (double& value : values) value = random.uniform();
    for (std::size_t i = 0; i < classes.size(); ++i) classes[i] = i % 10;
  }

  /// How many series are changed.
  std::size_t tamed() const {
    Conformed result({}, {.channels = 2}, Precision::float64, series);
    result.tame({}, learn_wild_limits(series, classes));
    std::size_t count = 0;
    for (std::size_t i = 0; i < series.size(); ++i) {
      count += result.series()[i](1, 5) != series[i](1, 5) ? 1 : 0;
      EXPECT_EQ(result.series()[i](0, 5), series[i](0, 5));
    }
    return count;
  }

  double& point_of(std::size_t i) { return values[i * 60 + 35]; }

  Points values = Points(200 * 60);
  std::vector<std::uint32_t> classes = std::vector<std::uint32_t>(200);
  std::vector<SeriesView> series = view_array(values.data(), 200, 2, 30);
};

TEST_F(Spikes, ErrorCodesInSeveralClassesAreWild) {
  EXPECT_EQ(tamed(), 0U);
  point_of(0) = 4;
  EXPECT_EQ(tamed(), 1U);
  for (std::size_t i = 1; i < 21; ++i) point_of(i) = -9999;
  EXPECT_EQ(tamed(), 21U);
}

TEST_F(Spikes, ThoseOfOneClassAreItsPattern) {
  for (std::size_t i = 0; i < 50; i += 10) point_of(i) = 100 + static_cast<double>(i);
  EXPECT_EQ(tamed(), 0U);
  point_of(1) = 1e6;
  EXPECT_EQ(tamed(), 1U);
}

TEST_F(Spikes, LimitsFollowTheUnitAndIgnoreTheOffset) {
  const WildLimits plain = learn_wild_limits(series, classes)[1];
  for (double& value : values) value = 1e-30 * value + 5e-29;
  const WildLimits changed = learn_wild_limits(series, classes)[1];
  EXPECT_NEAR(changed.jump * 1e30, plain.jump, 1e-9);
  EXPECT_NEAR(changed.step * 1e30, plain.step, 1e-9);
}

}  // namespace
}  // namespace shapejit::series
