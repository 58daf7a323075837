#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/random.hpp"
#include "reading.hpp"
#include "shapejit/evaluation.hpp"
#include "support/input_error.hpp"

namespace shapejit::test {
namespace {

using testing::HasSubstr;

constexpr auto long_form = ReadOptions::Layout::long_form;

/// A value that equals its time, with the label "a" before time 5.
std::string log_at(std::initializer_list<int> times) {
  std::string text = "time,x,label\n";
  for (const int time : times) text += fmt::format("{},{},{}\n", time, time, time < 5 ? 'a' : 'b');
  return text;
}

TEST(Recordings, RowsArePutInTimeOrderForEachId) {
  const Dataset data =
      read_text("id,time,x,y,label\nB,2,3,30,q\nA,1,5,50,p\nB,1,1,10,q\nA,0,4,40,p\nB,3,2,20,q\n",
                {.layout = long_form, .id_column = "id"});
  EXPECT_EQ(data.values, (Values{1, 3, 2, 10, 30, 20, 4, 5, 40, 50}));
  EXPECT_EQ(data.labels, (Texts{"q", "p"}));
  EXPECT_EQ(data.recordings, (Texts{"B", "A"}));
  EXPECT_EQ(data.schema->channel_names, (Texts{"x", "y"}));
}

TEST(Recordings, DatesInManySpellingsAreOrdered) {
  for (const auto& [early, late] :
       {std::pair{"2026-01-09 23:59:59", "2026-01-10 00:00:00"},
        {"2026-01-01T10:00:00+02:00", "2026-01-01T09:00:00Z"},
        {"31.01.2026 08:00", "01.02.2026 07:00"},
        {"1/31/2026 9:00 AM", "1/31/2026 1:00 PM"},
        {"31.12.99 23:00", "01.01.00 01:00"},
        {"31-Mar-26 23:00", "01-APR-26 01:00"},
        {"9 December 2026", "10 Jan 2027"},
        {"\"Sept. 30, 2026, 9:00 PM\"", "\"October 1, 2026 8:00 AM\""},
        {"\"Sun, 01 Mar 2026 08:00:00 GMT\"", "\"Mon, 02 Mar 2026 07:00:00 GMT\""},
        {"31/Jul/2026:08:00:00 +0200", "01AUG2026:07:00:00"},
        {"2026-Jan-31", "2026-Feb-01"},
        {"Mar 01 23:00:00", "Mar  2 01:00:00"},
        {"2026-03-01t08:00:00z", "2026-03-01t08:00:01z"},
        {"20260301T085959Z", "20260301T090000Z"},
        {"Wed Dec 31 23:00:00 2025", "Thu Jan  1 01:00:00 2026"},
        {"2026-03-01 09:00:00.5 +0200 CEST", "2026-03-01 08:00:00.25 +0000 UTC"},
        {"09:59.9", "10:00.0"},
        {"08:00:00.25", "08:00:00.5"}}) {
    EXPECT_EQ(
        read_text(fmt::format("date,x\n{},2\n{},1\n", late, early), {.layout = long_form}).values,
        (Values{1, 2}))
        << early;
  }
  for (const char* wrong : {"30 Feb 2026", "1 Mai 2026", "1 Ma 2026", "March 2026", "1 Mar 202"}) {
    EXPECT_INPUT_ERROR(
        read_text(fmt::format("date,x\n1 Jan 2026,1\n{},2\n", wrong), {.layout = long_form}),
        "is no time that is understood");
  }
  EXPECT_INPUT_ERROR(read_text("date,x\n02/03/2026,1\n03/02/2026,2\n", {.layout = long_form}),
                     "day or with the month");
}

TEST(Recordings, WindowsStopAtGapsAndTakeTheLabelOfMostRows) {
  std::string warnings;
  const std::string text = log_at({0, 1, 2, 3, 4, 5, 6, 20, 21, 23});
  const Dataset data =
      read_text(text, noting(warnings, {.layout = long_form, .window = 3, .step = 2}));
  EXPECT_EQ(data.values, (Values{0, 1, 2, 2, 3, 4, 4, 5, 6, 20, 21, 23}));
  EXPECT_EQ(data.labels, (Texts{"a", "a", "b", "b"}));
  EXPECT_THAT(warnings, HasSubstr("input:9: a gap"));
  EXPECT_EQ(read_text(text, {.layout = long_form, .window = 10, .max_gap = 14}).size(), 1U);
  EXPECT_INPUT_ERROR(read_text(text, noting(warnings, {.layout = long_form, .window = 10})),
                     "no recording has 10 rows");
  EXPECT_INPUT_ERROR(read_text(text, {.layout = long_form, .max_gap = 14}), "several labels");
}

TEST(Recordings, RepeatedTimesKeepTheFilesOrder) {
  EXPECT_EQ(read_text("time,x\n0,5\n1,7\n1,3\n2,4\n", {.layout = long_form}).values,
            (Values{5, 7, 3, 4}));
}

TEST(Recordings, AWholeRecordingCrossesNoGapUnlessItIsToldTo) {
  const std::string text = log_at({5, 6, 7, 8, 30, 31});
  EXPECT_INPUT_ERROR(read_text(text, {.layout = long_form}), "input:6: a gap");
  EXPECT_EQ(read_text(text, {.layout = long_form, .max_gap = 30}).lengths, Sizes{6});
}

TEST(Recordings, EveryDigitOfAValueCounts) {
  std::string text = "x,label\n";
  Values expected;
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::string cell =
        fmt::format("{:.{}g}", (random.uniform() - 0.5) * std::pow(10.0, i % 23 - 7), 1 + i % 19);
    text += cell + ",\"a\"\n";
    expected.push_back(std::stod(cell));
  }
  EXPECT_EQ(read_text(text, {.layout = long_form}).values, expected);
}

TEST(Recordings, AHeaderMayLackTheColumnOfRowNames) {
  const Dataset data = read_text(
      "\"date\",\"x\"\n\"7\",\"2026-01-01 08:00:00\",1.5\n\"8\",\"2026-01-01 08:01:00\",2.5\n",
      {.layout = long_form});
  EXPECT_EQ(data.values, (Values{1.5, 2.5}));
}

TEST(Recordings, RemarksAreLeftOutButOtherTextIsAskedAbout) {
  EXPECT_EQ(read_text("x,Remarks\n1.5,new cable\n2.5,\n", {.layout = long_form}).values,
            (Values{1.5, 2.5}));
  EXPECT_INPUT_ERROR(read_text("x,room\n1.5,hall\n2.5,attic\n", {.layout = long_form}),
                     "id_column=\"room\"");
}

TEST(Recordings, EachColumnMayBeASeries) {
  const Dataset data =
      read_text("time,a,b\n0,1,4\n1,2,5\n2,3,\n", {.layout = ReadOptions::Layout::columns});
  EXPECT_EQ(data.values, (Values{1, 2, 3, 4, 5}));
  EXPECT_EQ(data.lengths, (Sizes{3, 2}));
}

TEST(Recordings, AFolderHasASubfolderForEachClassAndChannelsAreMatchedByName) {
  const TemporaryDirectory folder;
  folder.write("run/ann_1.csv", "x,y\n1,10\n2,20\n");
  folder.write("walk/bo_1.csv", "y,x\n30,3\n40,4\n");
  folder.write("walk/.DS_Store", "junk");
  const Dataset data = read_dataset(folder.path(), {.group_pattern = "^([a-z]+)_"});
  EXPECT_EQ(data.values, (Values{1, 2, 10, 20, 3, 4, 30, 40}));
  EXPECT_EQ(data.labels, (Texts{"run", "walk"}));
  EXPECT_EQ(data.groups, (Texts{"ann", "bo"}));
  EXPECT_INPUT_ERROR(read_dataset(folder.path(), {.group_pattern = "(ann)"}), "bo_1.csv");
}

TEST(Recordings, DataBeyondTheMemoryLimitIsRefused) {
  const std::string rows = repeated("a" + repeated(",1", 1000) + "\n", 500);
  EXPECT_INPUT_ERROR(read_text(rows, {.memory_limit = 53 << 20}), "the memory limit is 53");
  EXPECT_EQ(read_text(rows, {.memory_limit = 60 << 20}).size(), 500U);
  EXPECT_INPUT_ERROR(
      read_text(repeated("1.5\n", 20'000),
                {.layout = long_form, .window = 10'000, .step = 1, .memory_limit = 100 << 20}),
      "the memory limit is 100");
}

TEST(Folds, KeepGroupsTogetherAndClassesInProportion) {
  Dataset data = generate_cbf(60, 8, 1, 0);
  for (const Fold& fold : make_folds(data, 4)) {
    EXPECT_EQ(
        std::ranges::count_if(fold.test, [&](std::size_t i) { return data.labels[i] == "bell"; }),
        5);
    EXPECT_EQ(fold.train.size(), 45U);
  }
  for (std::size_t i = 0; i < 60; ++i) data.groups.push_back(std::to_string(i % 7));
  std::multiset<std::size_t> tested;
  for (const auto& [train, test] : make_folds(data, 3)) {
    tested.insert(test.begin(), test.end());
    for (const std::size_t i : test)
      EXPECT_TRUE(std::ranges::none_of(train, [&](std::size_t j) { return i % 7 == j % 7; }));
  }
  EXPECT_EQ(tested.size(), 60U);
  EXPECT_INPUT_ERROR(make_folds(data, 8), "the number of groups, which is 7");
}

TEST(Folds, WindowsThatOverlapAreNeverOnBothSides) {
  const Dataset data =
      read_text(repeated("1.5\n", 200), {.layout = long_form, .window = 20, .step = 5});
  for (const auto& [train, test] : make_folds(data, 4)) {
    EXPECT_GE(train.size() + test.size(), data.size() - 6);
    for (const std::size_t i : test) {
      for (const std::size_t j : train) EXPECT_GE(std::max(i, j) - std::min(i, j), 4U);
    }
  }
}

}  // namespace
}  // namespace shapejit::test
