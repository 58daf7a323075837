#include <gmock/gmock.h>

#include <set>

#include "base/random.hpp"
#include "shapejit/evaluation.hpp"

namespace shapejit {
namespace {

/// Windows of 20 at a step of 5. Three states follow each other once.
Dataset state_by_state(bool knows_starts) {
  Random random(1);
  std::vector<double> log(5 * 90 + 15);
  for (double& value : log) value = random.uniform();
  Dataset data{.channels = 1};
  for (std::size_t i = 0; i < 90; ++i) {
    data.values.insert(data.values.end(), log.data() + 5 * i, log.data() + 5 * i + 20);
    data.lengths.push_back(20);
    data.labels.push_back(std::to_string(i / 30));
    if (knows_starts) data.starts.push_back(5 * i);
  }
  return data;
}

void expect_sound_folds(const Dataset& data, std::size_t count) {
  std::multiset<std::size_t> tested;
  for (const Fold& fold : make_folds(data, count)) {
    tested.insert(fold.test.begin(), fold.test.end());
    std::set<std::string> trained;
    for (const std::size_t i : fold.train) {
      trained.insert(data.labels[i]);
      for (const std::size_t j : fold.test) ASSERT_GE(std::max(i, j) - std::min(i, j), 4U);
    }
    EXPECT_EQ(trained.size(), 3U);
  }
  EXPECT_EQ(tested.size(), 90U);
  EXPECT_EQ(std::set(tested.begin(), tested.end()).size(), 90U);
}

TEST(Folds, TrainOnEveryStateOfARecordingThatWasMadeStateByState) {
  for (const std::size_t count : {2, 3, 5}) {
    expect_sound_folds(state_by_state(true), count);
    expect_sound_folds(state_by_state(false), count);
    Dataset one_each = state_by_state(true);
    one_each.recordings = one_each.labels;
    expect_sound_folds(one_each, count);
  }
}

TEST(Folds, SpreadEachClassThatHasTwoGroups) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    Dataset data{.channels = 1};
    const auto add = [&](const std::string& label, std::size_t group, std::size_t count) {
      data.labels.insert(data.labels.end(), count, label);
      data.groups.insert(data.groups.end(), count, std::to_string(group));
    };
    for (std::size_t group = 0; group < 8; ++group) add("common", group, 10 + random.below(50));
    const std::size_t first = random.below(8);
    add("rare", first, 1);
    add("rare", (first + 1 + random.below(7)) % 8, 200 * random.below(2) + 1);
    add("lone", random.below(8), 3);
    data.lengths.assign(data.labels.size(), 1);
    data.values.resize(data.labels.size());
    for (const Fold& fold : make_folds(data, 2, seed)) {
      std::set<std::string> trained;
      for (const std::size_t i : fold.train) trained.insert(data.labels[i]);
      EXPECT_THAT(trained, testing::IsSupersetOf({"common", "rare"})) << seed;
    }
  }
}

}  // namespace
}  // namespace shapejit
