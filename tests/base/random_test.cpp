#include "base/random.hpp"

#include <gtest/gtest.h>

#include <array>

namespace shapejit {
namespace {

TEST(Random, StreamsDependOnSeedAndPath) {
  EXPECT_EQ(Random(1, {2, 3}).bits(), Random(1, {2, 3}).bits());
  EXPECT_NE(Random(1, {2, 3}).bits(), Random(1, {3, 2}).bits());
  EXPECT_NE(Random(1, {2}).bits(), Random(2, {1}).bits());
  EXPECT_NE(Random(0).bits(), Random(0, {0}).bits());
}

TEST(Random, DrawsEvenly) {
  Random random(7);
  std::array<int, 6> whole{};
  std::array<int, 6> real{};
  for (int i = 0; i < 60'000; ++i) {
    ++whole.at(random.below(6));
    ++real.at(static_cast<std::size_t>(random.uniform() * 6));
  }
  for (const int count : whole) EXPECT_NEAR(count, 10'000, 400);
  for (const int count : real) EXPECT_NEAR(count, 10'000, 400);
}

}  // namespace
}  // namespace shapejit
