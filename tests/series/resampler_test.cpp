#include "series/resampler.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "support/input_error.hpp"

namespace shapejit::series {
namespace {

double wave(double hertz, double seconds) {
  return std::sin(2 * std::numbers::pi * hertz * seconds);
}

/// Two seconds of a signal at one rate, brought to another.
std::vector<double> resampled(const auto& signal, int from_hertz, int to_hertz) {
  Resampler resampler(1, rows_per_step(1.0 / from_hertz, 1.0 / to_hertz));
  std::vector<double> all;
  const auto drain = [&] {
    for (double value = 0; resampler.next({&value, 1});) all.push_back(value);
  };
  for (int i = 0; i < 2 * from_hertz; ++i) {
    resampler.add(std::array{signal(static_cast<double>(i) / from_hertz)});
    drain();
  }
  resampler.close();
  drain();
  return all;
}

TEST(Resampler, KeepsWhatTheNewStepCanShow) {
  for (const int from : {25, 40, 64, 200, 1000}) {
    const auto values = resampled([](double t) { return wave(3, t); }, from, 50);
    ASSERT_EQ(values.size(), 100U) << from;
    for (std::size_t i = 6; i < 94; ++i) EXPECT_NEAR(values[i], wave(3, i / 50.0), 0.02) << from;
  }
}

TEST(Resampler, RemovesWhatWouldLookLikeASlowWave) {
  const auto values = resampled([](double t) { return wave(47, t); }, 200, 50);
  for (std::size_t i = 3; i < 97; ++i) EXPECT_NEAR(values.at(i), 0, 0.02);
}

TEST(Resampler, LeavesConstantsAndEqualRatesExact) {
  EXPECT_EQ(resampled([](double) { return 0.1; }, 77, 50), std::vector<double>(100, 0.1));
  const auto values = resampled([](double t) { return wave(20, t); }, 100, 101);
  ASSERT_EQ(values.size(), 200U);
  for (std::size_t i = 0; i < 200; ++i) EXPECT_EQ(values[i], wave(20, i / 100.0));
}

TEST(Resampler, RefusesFarSlowerData) {
  EXPECT_INPUT_ERROR(rows_per_step(0.1, 0.02), "is 0.1 s, but the model's is 0.02 s");
  EXPECT_EQ(rows_per_step(0, 0.02), 1);
  EXPECT_EQ(common_step(std::array{0.005, 0.0199, 0.02, 0.0201, 0.01}), 0.02);
}

}  // namespace
}  // namespace shapejit::series
