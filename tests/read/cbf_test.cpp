#include "reading.hpp"

namespace shapejit::test {
namespace {

TEST(Cbf, IsTheSameOnEveryMachine) {
  EXPECT_EQ(generate_cbf(1, 4, 1, 7).values, (Values{2.1854, 10.2653, 8.8193, 9.8572}));
}

TEST(Cbf, BlocksMakeUpTheWhole) {
  const Dataset whole = generate_cbf(5, 16, 2, 1);
  const Dataset tail = generate_cbf(3, 16, 2, 1, 2);
  EXPECT_EQ(tail.values, Values(whole.values.begin() + 64, whole.values.end()));
  EXPECT_EQ(tail.labels, (Texts{"funnel", "cylinder", "bell"}));
  EXPECT_NE(generate_cbf(5, 16, 2, 2).values, whole.values);
}

TEST(Cbf, HasThreeShapesInUnitNoise) {
  const Dataset data = generate_cbf(3000, 128, 1, 0);
  const auto mean_at = [&data](std::size_t shape, std::size_t time, int power = 1) {
    double sum = 0;
    for (std::size_t i = shape; i < data.size(); i += 3) {
      const double value = data.values[128 * i + time];
      sum += power == 1 ? value : value * value;
    }
    return sum / 1000;
  };
  EXPECT_NEAR(mean_at(0, 5), 0, 0.1);
  EXPECT_NEAR(mean_at(0, 5, 2), 1, 0.15);
  EXPECT_NEAR(mean_at(0, 40), 6, 0.15);
  EXPECT_NEAR(mean_at(1, 40) + mean_at(2, 40), 6, 0.25);
  EXPECT_GT(mean_at(1, 47), mean_at(1, 33) + 1);
  EXPECT_LT(mean_at(2, 47), mean_at(2, 33) - 1);
}

TEST(Cbf, RefusesImpossibleSizes) {
  EXPECT_INPUT_ERROR(generate_cbf(1, 0, 1, 0), "length");
  EXPECT_INPUT_ERROR(generate_cbf(1, 8, 0, 0), "channels");
  EXPECT_INPUT_ERROR(generate_cbf(SIZE_MAX, 8, 1, 0), "do not fit in memory");
}

}  // namespace
}  // namespace shapejit::test
