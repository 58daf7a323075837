// Tables that have a second reading are refused, and the advice works.
#include <fmt/ranges.h>

#include "reading.hpp"
#include "shapejit/labels.hpp"
#include "support/input_error.hpp"

namespace shapejit::test {
namespace {

/// 24 rows, in which "{0}" is the values of a series, "{1}" its number, and "{2}" its class.
std::string table_of(std::string header, std::string_view row) {
  const Dataset data = generate_cbf(24, 20, 1, 0);
  for (std::size_t i = 0; i < data.size(); ++i)
    header +=
        fmt::format(fmt::runtime(row),
                    fmt::format("{}", fmt::join(std::span(data.values).subspan(20 * i, 20), ",")),
                    i + 1, i % 2) +
        '\n';
  return header;
}

std::string names_of(std::string_view pattern, int count) {
  std::string names;
  for (int i = 1; i <= count; ++i)
    names += (i > 1 ? "," : "") + fmt::format(fmt::runtime(pattern), i);
  return names;
}

TEST(Doubts, APlainTableIsRead) {
  EXPECT_EQ(read_text(table_of("", "{2},{0}")).lengths, Sizes(24, 20));
}

TEST(Doubts, ALabelAtTheEndIsNotTakenForAValue) {
  const std::string text = table_of("", "{0},{2}");
  EXPECT_INPUT_ERROR(read_text(text), "label_column=\"last\"");
  EXPECT_EQ(read_text(text, {.label_column = "last"}).lengths[0], 20U);
}

TEST(Doubts, AValueIsNotTakenAsTheTarget) {
  const std::string text = table_of("", "{0}");
  EXPECT_INPUT_ERROR(read_text(text), "label_column=\"none\" or label_column=1");
  EXPECT_EQ(read_text(text, {.label_column = "none"}).lengths[0], 20U);
  EXPECT_EQ(read_text(text, {.label_column = "1"}).targets.size(), 24U);
  EXPECT_EQ(read_text(text, {.has_targets = true}).targets.size(), 24U);
  EXPECT_INPUT_ERROR(read_text(table_of("", "{1}0,{0}")), "rises as a clock");
}

TEST(Doubts, EitherOfTwoColumnsMayBeTheLabel) {
  const std::string text =
      table_of("subject," + names_of("t{}", 20) + ",activity\n", "s{2},{0},c{2}");
  EXPECT_INPUT_ERROR(read_text(text), "may be 'subject' or 'activity'");
  EXPECT_EQ(read_text(text, {.label_column = "activity"}).labels[1], "c1");
}

TEST(Doubts, RowNamesAreNoLabels) {
  const Dataset data = read_text(table_of("y," + names_of("V{}", 20) + "\n", "\"{1}\",{2},{0}"));
  EXPECT_EQ(data.lengths[0], 20U);
  EXPECT_EQ(data.labels[3], "1");
}

TEST(Doubts, InterleavedNamesAreChannels) {
  std::string warnings;
  EXPECT_EQ(
      read_text(table_of("label," + names_of("x{0},y{0}", 10) + "\n", "{2},{0}"), noting(warnings))
          .channels,
      2U);
}

TEST(Doubts, ALastRowThatIsCutOffIsRefusedButPaddingIsNot) {
  const std::string text = table_of("", "{2},{0}") + "1,0.5,0.25";
  EXPECT_INPUT_ERROR(read_text(text), "input:25: the last row has 2 values");
  EXPECT_EQ(read_text(text, {.layout = ReadOptions::Layout::rows}).lengths[24], 2U);
  EXPECT_EQ(read_text(text + repeated(",NaN", 18)).lengths[24], 2U);
}

TEST(Doubts, SummariesAreNoClasses) {
  for (const std::string& header : {std::string(), "label," + names_of("t{}", 20) + "\n"}) {
    const std::string text =
        table_of(header, "c{2},{0}") + "Mean" + repeated(",0.5", 20) + "\nSD" + repeated(",2", 20);
    EXPECT_INPUT_ERROR(read_text(text), "ignore_labels=\"Mean,SD\"");
    EXPECT_EQ(read_text(text, {.ignore_labels = {"Mean", "SD"}}).size(), 24U);
    EXPECT_EQ(read_text(text, {.label_column = "1"}).size(), 26U);
  }
}

TEST(Doubts, SummariesMayStandAnywhereOrHaveAnyName) {
  const std::string header = "label," + names_of("t{}", 20) + "\n";
  const std::string values = repeated(",0.5", 20) + "\n";
  EXPECT_INPUT_ERROR(read_text(table_of(header + "Mean" + values, "c{2},{0}") + "Mean" + values),
                     "ignore_labels=\"Mean\"");
  EXPECT_INPUT_ERROR(
      read_text(table_of(header, "c{2},{0}") + "Keskiarvo" + values + "Hajonta" + values),
      "ignore_labels=\"Keskiarvo,Hajonta\"");
}

TEST(Doubts, UnevenTimesAreAskedAbout) {
  const std::string text = table_of(
      "label," + names_of("t{}", 20) + "\nwhen,-90," + names_of("{}", 18) + ",500\n", "c{2},{0}");
  EXPECT_INPUT_ERROR(read_text(text), "ignore_labels=\"when\"");
  EXPECT_EQ(read_text(text, {.ignore_labels = {"when"}}).size(), 24U);
  EXPECT_EQ(read_text(text, {.layout = ReadOptions::Layout::rows}).size(), 25U);
}

TEST(Doubts, ARowOfTimesIsNoSeries) {
  EXPECT_EQ(read_text(table_of(names_of("{}.5", 20) + "\n", "{0},{2}")).labels[1], "1");
  const std::string times = names_of("{}.5", 20);
  EXPECT_EQ(read_text(table_of(times + ",21.5\n", "{0},{2}"), {.label_column = "last"}).size(),
            24U);
  for (const char* first : {"time", "", "0"}) {
    const std::string header = fmt::format("label,{}\n{},{}\n", names_of("t{}", 20), first, times);
    EXPECT_EQ(read_text(table_of(header, "c{2},{0}")).size(), 24U);
  }
}

TEST(Doubts, LabelsThatAreNearlyAlikeAreAskedAbout) {
  EXPECT_INPUT_ERROR(read_text(table_of("Walk1." + repeated(",0.5", 20) + "\n", "walk{2},{0}"),
                               {.header = ReadOptions::Header::absent}),
                     "input:1: the");
  const std::string text = table_of("", "1.1,{0}") + table_of("", "1.10,{0}");
  EXPECT_INPUT_ERROR(read_text(text), "'1.1' and '1.10'");
  EXPECT_EQ(Labels::from_text(read_text(text, {.label_column = "1"}).labels).names,
            (Texts{"1.1", "1.10"}));

  const auto once_among = [](const std::string& odd, const std::string& usual) {
    const std::string rows = table_of("", usual + ",{0}");
    return rows + odd + repeated(",0.5", 20) + "\n" + rows;
  };
  EXPECT_INPUT_ERROR(read_text(once_among("\uff55\uff50", "up")), "would be two classes");
  EXPECT_INPUT_ERROR(read_text(once_among("\u00c9t\u00e9", "\u00e9t\u00e9")),
                     "would be two classes");
  EXPECT_EQ(Labels::from_text(read_text(once_among("te\u0301", "t\u00e9")).labels).names,
            (Texts{"t\u00e9"}));
}

TEST(Doubts, NumberedColumnsAreReadInTheOrderOfTheirNumbers) {
  const Dataset data = read_text("label,t3,t1,t2\na,3,1,2\n");
  EXPECT_EQ(data.values, (Values{1, 2, 3}));
  EXPECT_EQ(data.schema->point_names, (Texts{"t1", "t2", "t3"}));
  EXPECT_EQ(read_text("label,t1,t10,t2\na,1,3,2").values, (Values{1, 2, 3}));
  EXPECT_EQ(read_text("label,t3,t2,t1\na,3,2,1").values, (Values{1, 2, 3}));
  EXPECT_EQ(read_text("label,lag3,lag2,lag1\na,1,2,3").values, (Values{1, 2, 3}));
  EXPECT_INPUT_ERROR(read_text("label,h22,h23,h0,h1,h2\na,1,2,3,4,5"), "layout=\"rows\"");
}

TEST(Doubts, ALogIsNotReadAsRows) {
  std::string text = "time,x,y,state\n";
  for (int i = 0; i < 40; ++i) text += fmt::format("2026-01-01 08:00:{:02},{}.5,1.25,on\n", i, i);
  EXPECT_INPUT_ERROR(read_text(text), "layout=\"long\"");
  EXPECT_EQ(
      read_text(text, {.label_column = "state", .layout = ReadOptions::Layout::long_form}).lengths,
      Sizes{40});
}

TEST(Doubts, ACommentMayEndARowOfArff) {
  const Dataset data = read_text(
      "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute c {x,'y % "
      "z',5%}\n@data\n1,2,x % so, it's\n3,4,'y % z'%note\n5,6,5%\n");
  EXPECT_EQ(data.labels, (Texts{"x", "y % z", "5%"}));
}

}  // namespace
}  // namespace shapejit::test
