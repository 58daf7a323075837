#include "rdst/percentiles.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/random.hpp"

namespace shapejit::detail {
namespace {

TEST(Percentiles, InterpolateLinearly) {
  std::vector<double> values{40, 10, 50, 20, 30};
  EXPECT_THAT(percentiles_of<double>(values, {12.5, 100}), testing::ElementsAre(15, 50));
  std::vector<double> one{7};
  EXPECT_THAT(percentiles_of<double>(one, {5, 10}), testing::ElementsAre(7, 7));
}

TEST(Percentiles, AgreeWithSorting) {
  Random random(0);
  for (int round = 0; round < 3000; ++round) {
    std::vector<double> values(1 + random.below(round % 10 == 0 ? 1500 : 150));
    const std::uint64_t distinct = std::uint64_t{1} << random.below(14);
    for (double& value : values) value = static_cast<double>(random.below(distinct));
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    if (round % 7 == 0) values = sorted;
    const double low = round % 2 == 0 ? 5 : 100 * random.uniform();
    const std::array wanted{low, round % 2 == 0 ? 10 : low + (100 - low) * random.uniform()};

    const std::array<double, 2> found = percentiles_of<double>(values, wanted);
    for (std::size_t i = 0; i < 2; ++i) {
      const double rank = wanted[i] / 100 * static_cast<double>(sorted.size() - 1);
      const auto below = static_cast<std::size_t>(rank);
      const double above = sorted[std::min(below + 1, sorted.size() - 1)];
      ASSERT_EQ(found[i],
                sorted[below] + (rank - static_cast<double>(below)) * (above - sorted[below]));
    }
  }
}

}  // namespace
}  // namespace shapejit::detail
