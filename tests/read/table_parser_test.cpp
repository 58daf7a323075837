#include "reading.hpp"

namespace shapejit::test {
namespace {

TEST(TableParser, ReadsEverySpellingAlike) {
  for (const char* text : {
           "1\t0.5\t-2\t1500.25\n2\t4\t3\t6\n",
           "1,0.5,-2,1500.25\n2,4,3,6",
           "1, 0.5, -2, 1500.25\n2, 4, 3, 6",
           "1,0.5,-2,1500.25,,\n,,,\n2,4,3,6,NaN,NaN",
           "  1   5.0e-01  -2.0e+00 1500.25\n  2 \t 4  3  6  ",
           "1 0,5 -2 1500,25\n2 4 3 6",
           "1|0.5|-2|1500.25\n2|4|3|6",
           "1;0.5;-2;1500.25\n2;4;3;6",
           "sep=;\n1;0,5;-2;1500,25\n2;4;3;6",
           "1;0,5;\u22122;1.500,25\n2;4;3;6",
           "1;0,5;-2;1 500,25\n2;4;3;6",
           "1\t0,5\t-2\t1\u00a0500,25\n2\t4\t3\t6",
           "\"1\",\"0,5\",\"-2\",\"1500,25\"\n2,4,3,6",
           "1,0.5,-2,\"1,500.25\"\n2,4,3,6",
           "# a comment, with 1, 2, 3, 4, 5\n1,0.5,-2,1500.25\n#again\n2,4,3,6",
           "Label,t1,t2,t3\n1,0.5,-2,1500.25\nLabel,t1,t2,t3\n2,4,3,6",
           "Readings of 2024\nRate,50\n\nkind,Jan,Feb,Mar\n,mV,mV,mV\n1,0.5,-2,1500.25\n2,4,3,6",
           "Readings,,,\n,,,\n1,0.5,-2,1500.25\n2,4,3,6",
           "\"the\nkind\",t1,t2,t3\n1,0.5,-2,1500.25\n2,4,3,6",
           "label,0.1,0.2,0.3\n1,0.5,-2,1500.25\n2,4,3,6",
           ",label,0,1,2\n0,1,0.5,-2,1500.25\n1,2,4,3,6",
           "0,1,2,class\n0.5,-2,1500.25,1\n4,3,6,2",
           "id,t1,t2,t3,species\n7,0.5,-2,1500.25,1\n8,4,3,6,2",
           ",,label,t1,t2,t3,remarks\n,,1,0.5,-2,1500.25,fine\n,,2,4,3,6",
           ",t1,t2,t3\n1,0.5,-2,1500.25\n2,4,3,6",
           "V1,V2,V3,V4\n1,0.5,-2,1500.25\n2,4,3,6",
       }) {
    SCOPED_TRACE(text);
    const Dataset data = read_text(text);
    EXPECT_EQ(data.values, (Values{0.5, -2, 1500.25, 4, 3, 6}));
    EXPECT_EQ(data.labels, (Texts{"1", "2"}));
    EXPECT_TRUE(data.targets.empty());
  }
}

TEST(TableParser, KeepsLabelsAsText) {
  const Dataset data = read_text(
      "@home,1,2\n\"a, \"\"b\"\"\",1,2\n#1,1,2\n5\" disk,1,2\nNone,1,2\n=A1,1,2\n\"x\ny\",1,2");
  EXPECT_EQ(data.labels, (Texts{"@home", "a, \"b\"", "#1", "5\" disk", "None", "=A1", "x\ny"}));
  EXPECT_EQ(read_text("Class 1\t2\t3").labels, Texts{"Class 1"});
  EXPECT_EQ(read_text("1 100 200").values, (Values{100, 200}));
  EXPECT_EQ(read_text("walking fast\t1\t2\nsitting\t1\t2").labels,
            (Texts{"walking fast", "sitting"}));
}

TEST(TableParser, TakesTheLabelFromAnyColumn) {
  const char* text = "a,b,c\n1,2,3\n4,5,6";
  EXPECT_EQ(read_text(text, {.label_column = "B"}).labels, (Texts{"2", "5"}));
  EXPECT_EQ(read_text(text, {.label_column = "3"}).values, (Values{1, 2, 4, 5}));
  EXPECT_EQ(read_text(text, {.label_column = "none"}).values, (Values{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(read_text(text, {.ignore_columns = {"a"}}).values, (Values{3, 6}));
  EXPECT_EQ(read_text("1,2,3,x\n4,y,", {.label_column = "last"}).labels, (Texts{"x", "y"}));
  EXPECT_INPUT_ERROR(read_text(text, {.label_column = "d"}), "no column is named 'd'");
  EXPECT_INPUT_ERROR(read_text(text, {.label_column = "4"}), "there is no column 4");
  EXPECT_INPUT_ERROR(
      read_text("1,2,x\n3,4,y"),
      "input: column 3: 'x' is not a number; if it is the label, use label_column=3");
  EXPECT_INPUT_ERROR(read_text("label,age,t1,t2,t3\na,50,1,2,3"), "ignore_columns=2");
  EXPECT_TRUE(read_text("t1,t2,t3\n0.5,1,2\n0.7,1,2").labels.empty());
}

TEST(TableParser, TellsNumericHeadersFromSeries) {
  const std::string ramp = "0,1,2,3,4,5,6,7\n";
  EXPECT_EQ(read_text(ramp + "1,3,1,4,1,5,9,2").size(), 1U);
  EXPECT_EQ(read_text(ramp + "1,3,1,4,1,5,9,2", {.header = ReadOptions::Header::absent}).size(),
            2U);
  EXPECT_EQ(read_text(ramp + "1,7,6,5,4,3,2,1").size(), 2U);
  EXPECT_EQ(read_text("9,1,5\n1,2,3", {.header = ReadOptions::Header::present}).size(), 1U);
  EXPECT_EQ(read_text("target,1,2,3\nother,1,1,1\ntarget,3,1,2").size(), 3U);
}

TEST(TableParser, SkipsNoSeriesAsATitle) {
  EXPECT_EQ(read_text("a,1,2\nb,1,2,3,4,5,6\nc,1,2,3,4,5,6").lengths, (Sizes{2, 6, 6}));
  EXPECT_INPUT_ERROR(read_text("a,1,x,3\nb,1,2,3\nc,1,2,3"), "input:1: column 3: 'x'");
  EXPECT_INPUT_ERROR(read_text("a,NaN,NaN\nb,1,2"),
                     "input:1: every value of the series is missing");
}

TEST(TableParser, AsksWhereTheDecimalMarkIsUnclear) {
  const char* text = "a\t1,234\t5\n";
  EXPECT_INPUT_ERROR(read_text(text),
                     "input:1: column 2: the comma in '1,234' may mark decimals or thousands");
  EXPECT_EQ(read_text(text, {.decimal = ReadOptions::Decimal::comma}).values, (Values{1.234, 5}));
  EXPECT_EQ(read_text(text, {.decimal = ReadOptions::Decimal::point}).values, (Values{1234, 5}));
  EXPECT_EQ(read_text("a;1,234;5").values, (Values{1.234, 5}));
  EXPECT_EQ(read_text(repeated("a;1;2\n", 500) + "a;1;2,5").values.back(), 2.5);
  EXPECT_INPUT_ERROR(read_text("a;0,5;1\nb;0.5;1"),
                     "input:2: column 2: '0.5' is not a number with a decimal comma");
}

TEST(TableParser, RecognizesTargets) {
  EXPECT_EQ(read_text("0.25,1,2\n3,1,2\n-1.5,1,2").targets, (Values{0.25, 3, -1.5}));
  EXPECT_EQ(read_text("0,25;1;2\n3;1;2\n-1,5;1;2").targets, (Values{0.25, 3, -1.5}));
  EXPECT_TRUE(read_text(repeated("0.5,1,2\n1.5,1,2\n", 3)).targets.empty());
  EXPECT_TRUE(read_text("1.0000000e+00 1 2\n2.0000000e+00 1 2").targets.empty());
}

TEST(TableParser, NamesTheLineAndCauseOfErrors) {
  EXPECT_INPUT_ERROR(read_text("label,a,b\nx,1,5,2,5"),
                     "input:2: the row has 5 cells, but the header has 3");
  EXPECT_INPUT_ERROR(read_text("a,1,2\n,1,2"), "input:2: the series has no label");
  EXPECT_INPUT_ERROR(read_text("a,1,2\n\"b,1,2\nc,1,2"), "the quote that was opened on line 2");
  EXPECT_INPUT_ERROR(read_text(repeated("a,1,2\n", 3) + "Total,3,6"),
                     "input:4: this row looks like");
  EXPECT_EQ(read_text(repeated("a,1,2\nmean,1,2\n", 2)).size(), 4U);
  EXPECT_INPUT_ERROR(read_text("1\n2\n3"), "input:1: the row has no values");
  EXPECT_INPUT_ERROR(read_text("label,t1,t2\n"), "the file has no series");
}

/// The values that a table to predict gives, for a model of the classes 1 and 2.
Values values_to_predict(const std::string& text, std::size_t length,
                         const Texts& classes = {"1", "2"}, const std::string& label_column = "") {
  return read_text(text,
                   {.to_predict = TrainingHints{classes,
                                                {.shortest = length,
                                                 .longest = length,
                                                 .reading = {{"label_column", label_column}}}}})
      .values;
}

TEST(TableToPredict, TheTrainingLengthTellsLabelsFromValues) {
  for (const Texts& classes : {Texts{"1", "2"}, Texts{}}) {
    EXPECT_EQ(values_to_predict("1,5,6,7", 3, classes), (Values{5, 6, 7}));
    EXPECT_EQ(values_to_predict("1,5,6", 3, classes), (Values{1, 5, 6}));
    EXPECT_EQ(values_to_predict("0.5,5,6,NaN", 3, classes), (Values{0.5, 5, 6}));
    EXPECT_EQ(values_to_predict("5,6,7,1", 3, classes, "last"), (Values{5, 6, 7}));
    EXPECT_EQ(values_to_predict("5,6,7", 3, classes, "last"), (Values{5, 6, 7}));
  }
  EXPECT_EQ(values_to_predict("9,0.5,0.6", 2), (Values{0.5, 0.6}));
}

TEST(TableToPredict, ClassesAndNamesTellWhereLengthsDoNot) {
  EXPECT_EQ(values_to_predict("1,0.5,0.6\n2,0.7", 0), (Values{0.5, 0.6, 0.7}));
  EXPECT_EQ(values_to_predict("1,0.5,0.6\n2,0.7,0.8", 3), (Values{0.5, 0.6, 0.7, 0.8}));
  EXPECT_EQ(values_to_predict("1,0.5,0.6\n0.2,0.7", 0), (Values{1, 0.5, 0.6, 0.2, 0.7}));
  EXPECT_EQ(values_to_predict("4,5", 9, {"a", "b"}), (Values{4, 5}));
  EXPECT_EQ(values_to_predict("a,4,5\n?,6,7\n,8,9", 9, {"a", "b"}), (Values{4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(values_to_predict("t1,t2\n4,5", 0, {}), (Values{4, 5}));
  EXPECT_EQ(values_to_predict("a,price,b\n4,1,5", 0, {}, "price"), (Values{4, 5}));
}

TEST(TableToPredict, AsksWhereNothingTells) {
  EXPECT_INPUT_ERROR(values_to_predict("0.5,1,2", 9, {}), "label_column=\"none\"");
  EXPECT_INPUT_ERROR(values_to_predict("0.5,0.6,0.7,1", 3), "label_column=\"none\"");
  EXPECT_INPUT_ERROR(values_to_predict("1,2,1\n2,1", 0), "label_column=\"none\"");
}

}  // namespace
}  // namespace shapejit::test
