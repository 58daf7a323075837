#include "reading.hpp"

namespace shapejit::test {
namespace {

const std::string labelled_ts = "@classLabel true a b\n@data\n";

TEST(TsParser, ReadsChannelsAndTagsInAnyOrderAndCase) {
  const Dataset data = read_text(
      "% one\n# two \x96\n@CLASSLABEL TRUE a b\n@dimension 2\n@author nobody\n@ProblemName Two "
      "Words\n"
      "@univariate false\n@DATA\n1,2,3:4,5,6:b\n\n# note\n 7 , +8 : 9,1e1 : a \n");
  EXPECT_EQ(data.name, "Two Words");
  EXPECT_EQ(data.channels, 2U);
  EXPECT_EQ(data.values, (Values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}));
  EXPECT_EQ(data.lengths, (Sizes{3, 2}));
  EXPECT_EQ(data.labels, (Texts{"b", "a"}));
  EXPECT_EQ(data.lines, (Sizes{9, 12}));
  EXPECT_TRUE(data.targets.empty());
  EXPECT_EQ(data.series()[1](1, 0), 9);
}

TEST(TsParser, ReadsTimeStamps) {
  const std::string header = "@timeStamps true\n" + labelled_ts;
  EXPECT_EQ(read_text(header + "(0,-1.5),(1,2.5e-3),(2,7):a").values, (Values{-1.5, 0.0025, 7}));
  EXPECT_EQ(read_text(header + "(10,3),(9,2),(-1,1):a").values, (Values{1, 2, 3}));
  const Dataset data =
      read_text(header + "(2007-01-01 00:01:00,2),(2007-01-01 00:00:00,1):(0:0,3), (0:1,4):b");
  EXPECT_EQ(data.channels, 2U);
  EXPECT_EQ(data.values, (Values{1, 2, 3, 4}));
  EXPECT_INPUT_ERROR(read_text(header + "(0,1),(1:a"), "input:4: value 2: '(1' is not of the form");
}

TEST(TsParser, KeepsTheSpellingOfLabels) {
  EXPECT_EQ(
      read_text(
          "@classLabel true Banana A a 1:2 1,5\n@data\n1:Banana\n2:A\n3:a\n4:1:2\n5:1,5\n6:new")
          .labels,
      (Texts{"Banana", "A", "a", "1:2", "1,5", "new"}));
}

TEST(TsParser, ReadsTargetsOnlyWhereTheHeaderDeclaresThem) {
  EXPECT_EQ(read_text("@targetLabel true\n@classLabel false\n@data\n1,2:3\n1,2:-4").targets,
            (Values{3, -4}));
  EXPECT_TRUE(read_text("@classLabel true 0.5 1.5\n@data\n1,2:0.5\n1,2:1.5").targets.empty());
  EXPECT_INPUT_ERROR(read_text("@targetLabel true\n@data\n1,2:x"), "input:3: the target 'x'");
}

TEST(TsParser, ReadsSeriesWithoutLabels) {
  for (const char* text :
       {"@classLabel false\n@data\n1,2:3,4:\n", "@classLabel false\n@data\n1,2:3,4",
        "@data\n1,2:3,4", "@classLabel true a\n@data\n1,2:3,4:?"}) {
    const Dataset data = read_text(text);
    EXPECT_EQ(data.values, (Values{1, 2, 3, 4})) << text;
    EXPECT_EQ(data.channels, 2U) << text;
    EXPECT_TRUE(data.labels.empty()) << text;
  }
  EXPECT_EQ(read_text("@data\n1,2:3").labels, Texts{"3"});
}

TEST(TsParser, NamesTheLineAndCauseOfErrors) {
  EXPECT_INPUT_ERROR(read_text("@problemName P\n1,2:a\n"), "input:2: @data must come before");
  EXPECT_INPUT_ERROR(read_text("@problemName P\n"), "input:1: the file ends without @data");
  EXPECT_INPUT_ERROR(read_text(labelled_ts), "the file has no series");
  EXPECT_INPUT_ERROR(read_text(labelled_ts + "1,2:3,4:a\n1,2:a"),
                     "input:4: the series has 1 channel(s), but the first has 2");
  EXPECT_INPUT_ERROR(read_text("@dimensions 2\n" + labelled_ts + "1,2:a"),
                     "input:4: the header declares 2");
  EXPECT_INPUT_ERROR(read_text(labelled_ts + "1,2:3:a"), "input:3: channel 2 has length 1");
  EXPECT_INPUT_ERROR(read_text(labelled_ts + "1,2:3,4x:a"),
                     "channel 2, value 2: '4x' is not a number");
  EXPECT_INPUT_ERROR(read_text(labelled_ts + "1,2:a\n1,2"), "input:4: the series has no label");
  EXPECT_INPUT_ERROR(read_text(labelled_ts + "1,2:3,4"), "input:3: the series has no label");
  EXPECT_INPUT_ERROR(read_text(labelled_ts + "1,2:a\n1,2:"), "input:4: the series has no label");
  EXPECT_INPUT_ERROR(read_text("@equalLength true\n@seriesLength 3\n@data\n1,2:a"),
                     "input:4: the series has length 2");
  EXPECT_INPUT_ERROR(read_text("@univariate maybe\n"), "@univariate must be true or false");
}

TEST(TsParser, RefusesSizesOverTheLimits) {
  EXPECT_INPUT_ERROR(read_text("@dimensions 1000000000\n@data\n1:a"),
                     "input:1: @dimensions '1000000000' is over the limit");
  EXPECT_INPUT_ERROR(read_text("@seriesLength 99999999999999999999999\n"), "over the limit");
  EXPECT_INPUT_ERROR(read_text("@data\n" + repeated("1:", 100'001) + "a"),
                     "limit of 100000 channels");
  EXPECT_INPUT_ERROR(read_text("@data\n1,2:" + repeated("a", 5000)), "limit of 4096 bytes");
}

}  // namespace
}  // namespace shapejit::test
