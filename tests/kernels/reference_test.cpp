// The reference against cases worked out on paper.
#include "kernels/reference.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace shapejit::kernels::reference {
namespace {

constexpr std::array<std::uint32_t, 2> both_channels{0, 1};
constexpr std::span<const std::uint32_t> first_channel(both_channels.data(), 1);
constexpr std::array<double, 2> limits{1e-4, 1e-4};

double distance_at(const Shapelet<double>& shapelet, const std::vector<double>& series,
                   std::size_t start, std::size_t channel_stride = 0) {
  return distance<double>(shapelet, &series[start], channel_stride, limits);
}

TEST(Reference, RawDistanceIsManhattanOverDilatedPoints) {
  const std::vector<double> values{1, 2, 3};
  const std::vector<double> series{0, 9, 4, 9, 1, 7};
  EXPECT_EQ(distance_at({values, first_channel, 1}, series, 0), 1 + 7 + 1);
  EXPECT_EQ(distance_at({values, first_channel, 2}, series, 0), 1 + 2 + 2);
  EXPECT_EQ(distance_at({values, first_channel, 2}, series, 1), 8 + 7 + 4);
}

TEST(Reference, ChannelsAddUpUndivided) {
  const std::vector<double> values{1, 2, 10, 20};
  const std::vector<double> series{0, 0, 0, 11, 22, 33};
  EXPECT_EQ(distance_at({values, both_channels}, series, 0, 3), (1 + 2) + (1 + 2));
  const std::span<const double> second(&values[2], 2);
  EXPECT_EQ(distance_at({second, std::span(both_channels).last(1)}, series, 1, 3), 12 + 13);
}

TEST(Reference, NormalizesByThePopulationDeviation) {
  // The mean is 5 and the deviation 2.
  const std::vector<double> series{2, 4, 4, 4, 5, 5, 7, 9};
  const Normalized<double> z({series.data(), 8, 1}, 1e-4);
  const std::vector<double> expected{-1.5, -0.5, -0.5, -0.5, 0, 0, 1, 2};
  for (std::size_t j = 0; j < 8; ++j) EXPECT_EQ(z[j], expected[j]);
  const std::vector<double> values{1, -1, 1, -1, 1, -1, 1, -1};
  EXPECT_EQ(distance_at({values, first_channel, 1, true}, series, 0),
            2.5 + 0.5 + 1.5 + 0.5 + 1 + 1 + 0 + 3);
}

TEST(Reference, AWindowAtTheFlatLimitIsZeros) {
  const std::vector<double> series{3, 4};
  EXPECT_EQ(Normalized<double>({series.data(), 2, 1}, 0.5)[1], 0);
  EXPECT_EQ(Normalized<double>({series.data(), 2, 1}, std::nextafter(0.5, 0.0))[1], 1);
  const std::vector<double> constant(7, 0.1);
  EXPECT_EQ(Normalized<double>({constant.data(), 7, 1}, 0)[3], 0);
}

TEST(Reference, AnOffsetChangesNothing) {
  const std::vector<double> series{1, 7, 2, 8, 2, 8, 5};
  std::vector<double> raised = series;
  for (double& x : raised) x += 1e12;
  for (std::size_t j = 0; j < 7; ++j) {
    EXPECT_EQ(Normalized<double>({series.data(), 7, 1}, 0)[j],
              Normalized<double>({raised.data(), 7, 1}, 0)[j]);
  }
}

TEST(Reference, SumsInFourInterleavedParts) {
  // From left to right both ones would be lost to rounding; here they meet first.
  Sum<double> sum;
  const std::array terms{0x1p53, 1.0, 0.0, 1.0};
  for (std::size_t j = 0; j < terms.size(); ++j) sum.add(j, terms[j]);
  EXPECT_EQ(sum.total(), 0x1p53 + 2);
}

TEST(Reference, TheGridCountsTwiceTheExcess) {
  // On 8 levels to the unit the window is (-8, 8) and the shapelet (2, -2): 10 levels in excess.
  const std::vector<double> values{0.3, -0.3};
  EXPECT_EQ(distance_at({values, first_channel, 1, true, 8}, {3, 4}, 0), 2.5);
}

}  // namespace
}  // namespace shapejit::kernels::reference
