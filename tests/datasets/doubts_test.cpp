// Tables that have a second reading are refused or warned of, and the advice works.
#include <fmt/ranges.h>

#include "reading.hpp"
#include "support/input_error.hpp"

namespace shapejit::test {
namespace {

using testing::HasSubstr;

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

std::string warnings_of(const std::string& text, const ReadOptions& options = {}) {
  std::string warnings;
  read_text(text, noting(warnings, options));
  return warnings;
}

TEST(Doubts, APlainTableGetsNoWarning) {
  EXPECT_EQ(warnings_of(table_of("", "{2},{0}")), "");
}

TEST(Doubts, ALabelAtTheEndIsNotTakenForAValue) {
  const std::string text = table_of("", "{0},{2}");
  EXPECT_INPUT_ERROR(read_text(text), "label_column=\"last\"");
  EXPECT_EQ(read_text(text, {.label_column = "last"}).lengths[0], 20U);
}

TEST(Doubts, AValueThatIsTakenAsTheTargetIsWarnedOf) {
  EXPECT_THAT(warnings_of(table_of("", "{0}")), HasSubstr("looks like a value of the series"));
  EXPECT_EQ(warnings_of(table_of("", "{0}"), {.label_column = "none"}), "");
}

TEST(Doubts, ADroppedColumnOfClassesIsNamed) {
  EXPECT_THAT(
      warnings_of(table_of("subject," + names_of("t{}", 20) + ",activity\n", "{2},{0},c{2}")),
      HasSubstr("'activity'"));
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

TEST(Doubts, ACutRowAndAClassOfOneAreNamedByTheirLines) {
  EXPECT_THAT(warnings_of(table_of("", "{2},{0}") + "1,0.5,0.25\n"),
              HasSubstr("input:25: the series has 2 points"));
  EXPECT_THAT(warnings_of(table_of("", "c{2},{0}") + "Summe" + repeated(",0.5", 20) + "\n"),
              HasSubstr("input:25: the class 'Summe' has only this row"));
}

TEST(Doubts, ALabelInAnotherSpellingIsNamed) {
  EXPECT_THAT(warnings_of(table_of("", "walk{2},{0}") + "Walk1." + repeated(",0.5", 20) + "\n"),
              HasSubstr("input:25: the label 'Walk1.' occurs only here"));
}

TEST(Doubts, ShuffledColumnsAreWarnedOf) {
  EXPECT_THAT(warnings_of("label,t3,t1,t2\na,0.5,1.5,2.5\nb,1,2,3\n"), HasSubstr("out of order"));
  EXPECT_EQ(warnings_of("label,t3,t2,t1\na,0.5,1.5,2.5\nb,1,2,3\n"), "");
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
