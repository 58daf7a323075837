#include <gmock/gmock.h>

#include "experiment/resample.hpp"
#include "experiment/result_folder.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit::experiment {
namespace {

using testing::ElementsAre;

TEST(Resample, GivesTheSplitsOfAeon) {
  const std::vector<std::string> names = {"1", "2", "10", "1", "2",  "10", "10",
                                          "2", "1", "1",  "2", "10", "1"};
  const Labels labels = labels_in_text_order(names);
  EXPECT_THAT(labels.names, ElementsAre("1", "10", "2"));
  EXPECT_THAT(resample(labels.classes, 6, 0).train, ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(resample(labels.classes, 6, 0).test, ElementsAre(6, 7, 8, 9, 10, 11, 12));
  EXPECT_THAT(resample(labels.classes, 6, 1).train, ElementsAre(8, 3, 2, 6, 7, 4));
  EXPECT_THAT(resample(labels.classes, 6, 2).train, ElementsAre(8, 12, 2, 5, 10, 4));
}

TEST(Resample, SortsClassesWhateverTheirCase) {
  const std::vector<std::string> names = {"b", "C", "a", "1.0", "1"};
  EXPECT_THAT(labels_in_text_order(names).classes, ElementsAre(2, 3, 1, 0, 0));
}

const ResultHeader some_header{"Beef", "RDST", 3, {"seed=0", "ab12", false, "1.2.3"}, 1.25, 0.5};

ResultText some_result(const ResultHeader& header = some_header) {
  Matrix probabilities(2, 2);
  std::ranges::copy(std::vector{0.25, 0.75, 0.0, 1.0}, probabilities.values().begin());
  return format_classification(header, std::vector{1U, 0U}, std::vector{1U, 1U}, probabilities);
}

TEST(ResultFile, HasTheLayoutOfTsmlEval) {
  EXPECT_EQ(
      some_result().text,
      "Beef,RDST,TEST,3,MILLISECONDS,Made by shapejit; version 1.2.3; data ab12; test series 2\n"
      "seed=0\n"
      "0.5,1250,500,-1,-1,2,N/A,-1,-1\n"
      "1,1,,0.25,0.75\n"
      "0,1,,0,1\n");
  EXPECT_THAT(format_regression(some_header, std::vector{1.0, 2.0}, std::vector{1.5, 2.0}).text,
              testing::EndsWith("\n0.125,1250,500,-1,-1,N/A,-1,-1\n1,1.5\n2,2\n"));
}

TEST(ResultFile, KeepsNamesInTheirCellsAndAsText) {
  EXPECT_THAT(some_result({"a,b\nc", "=SUM(1)"}).text, testing::StartsWith("a_b_c,'=SUM(1),TEST,"));
}

TEST(ResultFile, IsWholeOnlyWithItsLastByte) {
  const test::TemporaryDirectory folder;
  const std::string text = some_result().text;
  EXPECT_FALSE(read_result(folder.path() / "absent").whole);
  for (std::size_t size = 0; size < text.size(); ++size) {
    EXPECT_FALSE(read_result(folder.write("cut", text.substr(0, size))).whole) << size;
  }
  const StoredResult stored = read_result(folder.write("whole", text));
  EXPECT_TRUE(stored.whole);
  EXPECT_EQ(stored.origin.version, "1.2.3");
  EXPECT_EQ(difference_of(stored.origin, some_header.origin), "");
  EXPECT_THAT((std::vector{stored.score, stored.fit_seconds, stored.predict_seconds}),
              ElementsAre(0.5, 1.25, 0.5));
}

}  // namespace
}  // namespace shapejit::experiment
