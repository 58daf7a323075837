#include "series/twins.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <set>

#include "base/random.hpp"
#include "series/relations.hpp"

namespace shapejit::series {
namespace {

using Table = std::vector<std::vector<double>>;
using Classes = std::vector<std::uint32_t>;

double noise(Random& random) {
  return 2 * (random.uniform() + random.uniform() + random.uniform()) - 3;
}

Table table_of(std::size_t count, std::size_t length,
               const std::function<double(std::size_t, std::size_t)>& value) {
  Table table(count, std::vector<double>(length));
  for (std::size_t i = 0; i < count * length; ++i)
    table[i / length][i % length] = value(i / length, i % length);
  return table;
}

Places twins_of(const Table& table, std::size_t channels = 1, Classes classes = {}) {
  std::vector<SeriesView> views;
  for (const auto& one : table) views.emplace_back(one.data(), channels, one.size() / channels);
  classes.resize(table.size());
  const RunOptions run{.threads = 2};
  const Stage stage(run, "");
  return find_twins(stage, read_traces(write_traces(stage, views)), classes);
}

Rows shuffled(std::size_t count, std::uint64_t seed) {
  Rows order(count);
  std::iota(order.begin(), order.end(), 0U);
  Random(seed).sample_to_front(std::span(order), count);
  return order;
}

/// How many series have a twin.
std::size_t tied(const Places& places) {
  std::size_t count = 0;
  for (const Rows& track : places.tracks()) count += track.size() > 1 ? track.size() : 0;
  return count;
}

TEST(Twins, CopiesAndNearCopiesAreFoundInAnyOrder) {
  for (const std::size_t copies : {2, 10}) {
    for (const double jitter : {0.0, 0.01, 0.1}) {
      Random random(copies);
      const Table originals = table_of(100, 40, [&](auto, auto) { return noise(random); });
      const Rows order = shuffled(100 * copies, copies);
      const Places places = twins_of(table_of(order.size(), 40, [&](auto i, auto t) {
        return originals[order[i] % 100][t] + jitter * noise(random);
      }));
      EXPECT_LE(places.distinct_share(), 1.05 / static_cast<double>(copies))
          << copies << " " << jitter;
      for (const Rows& track : places.tracks()) {
        for (const std::size_t i : track) ASSERT_EQ(order[i] % 100, order[track[0]] % 100);
      }
    }
  }
}

TEST(Twins, WindowsArePiecedTogetherInAnyOrder) {
  using Change = std::function<double(double value, std::size_t window)>;
  const std::pair<const char*, Change> kinds[] = {
      {"plain", [](double x, auto) { return x; }},
      {"each in a unit of its own",
       [](double x, auto i) { return static_cast<float>(x * (1.0 + i % 7) + i % 5); }},
      {"three levels", [](double x, auto) { return std::clamp(std::round(x), -1.0, 1.0); }},
      {"half flat", [](double x, auto) { return std::max(x, 0.0); }}};
  for (const auto& [name, change] : kinds) {
    for (const std::size_t step : {1, 16, 32}) {
      Random random(step);
      const Table log = table_of(2, 200 * step + 64, [&](auto, auto) { return noise(random); });
      const Rows order = shuffled(200, step);
      // The second of three channels is constant.
      const Places places = twins_of(
          table_of(200, 3 * 64,
                   [&, &change = change](auto i, auto t) {
                     return t / 64 == 1 ? 5 : change(log[t / 128][order[i] * step + t % 64], i);
                   }),
          3);
      ASSERT_EQ(places.tracks().size(), 1U) << name << " " << step;
      for (std::size_t i = 0; i < 200; ++i) ASSERT_EQ(places[i].start, order[i] * step);
    }
  }
}

TEST(Twins, UnrelatedSeriesStayApart) {
  Random random(1);
  const Table fixed = table_of(3, 64, [&](auto, auto) { return noise(random); });
  const auto coin = [&](double chance) { return random.uniform() < chance ? 1.0 : 0.0; };
  const std::pair<const char*, std::function<double(std::size_t, std::size_t)>> kinds[] = {
      {"noise", [&](auto, auto) { return noise(random); }},
      {"padded", [&](auto i, auto t) { return t < 20 || t > 35 + i % 20 ? 0 : noise(random); }},
      {"half of them flat", [&](auto i, auto) { return i % 2 == 0 ? 0 : noise(random); }},
      {"binary", [&](auto, auto) { return coin(0.5); }},
      {"one blip", [&](auto i, auto t) { return t == i % 64 ? 1.0 : 0.0; }},
      {"ramps", [&](auto i, auto t) { return static_cast<double>(i + t * (i % 9)); }},
      {"a preamble at both ends",
       [&](auto, auto t) { return t % 44 < 20 ? fixed[0][t % 44] : noise(random); }},
      {"tight classes", [&](auto i, auto t) { return fixed[i % 3][t] + 0.02 * noise(random); }}};
  for (const auto& [name, value] : kinds) {
    for (const std::size_t count : {30, 600}) {
      Classes classes(count);
      for (std::size_t i = 0; i < count; ++i) classes[i] = i % 3;
      EXPECT_LE(tied(twins_of(table_of(count, 64, value), 1, classes)), count / 100)
          << name << " " << count;
    }
  }
}

TEST(Twins, AChannelThatAllShareTiesNothing) {
  Random random(2);
  const Table shared = table_of(1, 50, [&](auto, auto) { return 1e6 * noise(random); });
  EXPECT_TRUE(
      twins_of(
          table_of(200, 100, [&](auto, auto t) { return t < 50 ? shared[0][t] : noise(random); }),
          2)
          .empty());
}

/// Windows of 64 from one recording, whose class changes after so many of them.
Relations windows(std::size_t count, std::size_t step, std::size_t in_state) {
  Relations relations;
  std::vector<Place> places;
  for (std::size_t i = 0; i < count; ++i) {
    relations.classes.push_back(i / in_state % 3);
    places.push_back({0, i * step, 64});
  }
  relations.known = Places(places);
  return relations;
}

TEST(HoldOuts, StretchesTakeWhatOverlapsThemAndLeaveEachClass) {
  for (const std::size_t in_state : {10, 100}) {
    const Relations relations = windows(300, 16, in_state);
    const HoldOuts plan = plan_hold_outs(relations).hold_outs;
    EXPECT_NEAR(plan.distinct_share, 0.25, 0.01);
    std::multiset<std::size_t> scored;
    for (const auto& [rows, count] : plan.sets) {
      scored.insert(rows.data(), rows.data() + count);
      std::set<std::size_t> expected;
      for (const std::size_t i : std::span(rows).first(count)) {
        for (std::size_t j = i - std::min<std::size_t>(i, 3); j < std::min<std::size_t>(i + 4, 300);
             ++j)
          expected.insert(j);
      }
      EXPECT_THAT(rows, testing::UnorderedElementsAreArray(expected));
      EXPECT_LE(greatest_class_share(rows, relations.classes, Rows(3, 100)), 0.25);
    }
    EXPECT_EQ(scored.size(), 300U);
    EXPECT_EQ(std::set(scored.begin(), scored.end()).size(), 300U);
  }
}

TEST(HoldOuts, StatesAsShortAsAWindowAllowSlightOverlaps) {
  const HoldOuts plan = plan_hold_outs(windows(150, 1, 50)).hold_outs;
  EXPECT_LT(plan.unscored.size(), 75U);
  ASSERT_FALSE(plan.sets.empty());
  for (const HoldOut& set : plan.sets) EXPECT_GE(set.rows.size(), 45U);
}

TEST(HoldOuts, GroupsTakeTheirCopiesButNotAllOfAPeriodicSignal) {
  Relations relations;
  std::vector<Place> copies;
  std::vector<Place> periodic;
  for (std::size_t i = 0; i < 60; ++i) {
    relations.classes.push_back(i % 2);
    relations.groups.push_back(i / 10);
    copies.push_back({i % 50, 0, 20});
    periodic.push_back({i % 2, i % 7, 20});
  }
  relations.found = Places(copies);
  EXPECT_EQ(plan_hold_outs(relations).hold_outs.sets.at(0).rows.size(), 20U);
  relations.found = Places(periodic);
  const HoldOutPlan plan = plan_hold_outs(relations);
  EXPECT_FALSE(plan.ignores_groups);
  EXPECT_EQ(plan.hold_outs.sets.at(0).rows.size(), 10U);
}

TEST(HoldOuts, GroupsComeFirstUnlessEachIsAClass) {
  Relations relations = windows(60, 64, 1);
  for (std::size_t i = 0; i < 60; ++i) relations.groups.push_back(i % 4);
  relations.classes[0] = relations.classes[4] = 3;
  const HoldOutPlan plan = plan_hold_outs(relations);
  EXPECT_FALSE(plan.ignores_groups);
  EXPECT_EQ(plan.hold_outs.unscored, (Rows{0, 4}));
  ASSERT_EQ(plan.hold_outs.sets.size(), 4U);
  for (const HoldOut& set : plan.hold_outs.sets) {
    EXPECT_EQ(set.rows.size(), 15U);
    EXPECT_THAT(
        set.rows,
        testing::Each(testing::Truly([&](std::size_t i) { return i % 4 == set.rows[0] % 4; })));
  }
  relations.groups.assign(relations.classes.begin(), relations.classes.end());
  EXPECT_TRUE(plan_hold_outs(relations).ignores_groups);
}

}  // namespace
}  // namespace shapejit::series
