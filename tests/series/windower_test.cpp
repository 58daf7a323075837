#include "series/windower.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace shapejit::series {
namespace {

using Values = std::vector<double>;

/// Takes the windows as soon as they are there.
Values windows_of(const Values& rows, std::size_t channels, Windower::Shape shape, double ratio,
                  std::vector<std::size_t>* firsts = nullptr) {
  Windower windower(channels, shape, ratio);
  Values values;
  const auto drain = [&] {
    while (const auto window = windower.next(values)) {
      if (firsts != nullptr) firsts->push_back(window->first);
    }
  };
  for (std::size_t i = 0; i < rows.size(); i += channels, drain())
    windower.add(std::span(rows).subspan(i, channels));
  windower.close();
  drain();
  return values;
}

TEST(Windower, CutsChannelAfterChannelAndDropsWhatIsLeft) {
  EXPECT_EQ(windows_of({1, 10, 2, 20, 3, 30, 4, 40, 5, 50}, 2, {2, 0}, 1),
            (Values{1, 2, 10, 20, 3, 4, 30, 40}));
  EXPECT_EQ(windows_of({1, 2, 3, 4, 5, 6, 7}, 1, {2, 5}, 1), (Values{1, 2, 6, 7}));
  EXPECT_EQ(windows_of({1, 10, 2, 20, 3, 30}, 2, {}, 1), (Values{1, 2, 3, 10, 20, 30}));
}

TEST(Windower, FillsGapsAsAWholeSeriesHasThemFilled) {
  std::mt19937 random(1);
  Values rows(600);
  for (double& value : rows) value = random() % 3 == 0 ? static_cast<double>(random() % 99) : NAN;
  Values expected;
  for (std::size_t c = 0; c < 3; ++c) {
    for (std::size_t t = 0; t < 200; ++t) expected.push_back(rows[3 * t + c]);
    interpolate_gaps(std::span(expected).last(200));
  }
  EXPECT_EQ(windows_of(rows, 3, {}, 1), expected);
  EXPECT_TRUE(windows_of({1, NAN, 2, NAN}, 2, {}, 1).empty());
}

TEST(Windower, ResamplesBeforeItCutsAndNamesTheGivenRows) {
  Values rows(400);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = std::sin(0.02 * static_cast<double>(i));
  std::vector<std::size_t> firsts;
  const Values values = windows_of(rows, 1, {25, 0}, 4, &firsts);
  EXPECT_EQ(firsts, (std::vector<std::size_t>{0, 100, 200, 300}));
  ASSERT_EQ(values.size(), 100);
  for (std::size_t i = 3; i < 97; ++i) EXPECT_NEAR(values[i], rows[4 * i], 1e-3);
}

}  // namespace
}  // namespace shapejit::series
