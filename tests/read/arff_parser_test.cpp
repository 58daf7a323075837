#include "reading.hpp"

namespace shapejit::test {
namespace {

const std::string two_points =
    "% note\n@RELATION 'My data'\n@Attribute t1 NUMERIC\n@attribute 't 2' real\n";

TEST(ArffParser, ReadsPointsAndQuotedClasses) {
  const Dataset data = read_text(
      two_points + "@attribute class{a,'b, c'}\n@DATA\n1,2,a\n% note\n3, ?, 'b, c'\n4,5,'it\\'s'");
  EXPECT_EQ(data.name, "My data");
  EXPECT_EQ(data.values, (Values{1, 2, 3, 4, 5}));
  EXPECT_EQ(data.lengths, (Sizes{2, 1, 2}));
  EXPECT_EQ(data.labels, (Texts{"a", "b, c", "it's"}));
}

TEST(ArffParser, ReadsARelationalAttributeAsChannels) {
  const std::string header =
      "@relation R\n@attribute x relational\n@attribute t numeric\n@end x\n@attribute c "
      "{L}\n@data\n";
  const Dataset data = read_text(header + "'1,2,3\\n4,5,6',L\n\"7,8,?\\n9,10,?\",L");
  EXPECT_EQ(data.channels, 2U);
  EXPECT_EQ(data.values, (Values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}));
  EXPECT_INPUT_ERROR(read_text(header + "'1,2\\n4',L"), "input:7: channel 2 has length 1");
}

TEST(ArffParser, TellsTargetsFromPoints) {
  EXPECT_EQ(read_text(two_points + "@attribute price numeric\n@data\n1,2,3").targets, Values{3});
  const std::string three_points = two_points + "@attribute t3 numeric\n@data\n1,2,3";
  EXPECT_EQ(read_text(three_points).values, (Values{1, 2, 3}));
  EXPECT_EQ(read_text(three_points, {.label_column = "t1"}).values, (Values{2, 3}));
  EXPECT_TRUE(read_text(two_points + "@attribute c {a}\n@data\n1,2,?").labels.empty());
}

TEST(ArffParser, AsksWhichOfTwoAttributesIsTheLabel) {
  const std::string text =
      "@attribute site {a,b}\n@attribute t1 real\n@attribute t2 real\n"
      "@attribute target real\n@data\na,1,2,0.5";
  EXPECT_INPUT_ERROR(read_text(text), "label_column=\"last\" and ignore_columns=1");
  EXPECT_EQ(read_text(text, {.label_column = "last", .ignore_columns = {"1"}}).targets,
            Values{0.5});
}

TEST(ArffParser, NamesTheLineAndCauseOfErrors) {
  const std::string header = two_points + "@attribute c {a}\n";
  EXPECT_INPUT_ERROR(read_text(header + "@data\n1,a"), "input:7: the row has 2 field(s)");
  EXPECT_INPUT_ERROR(read_text(header + "@data\n{0 1, 2 a}"), "input:7: sparse rows");
  EXPECT_INPUT_ERROR(read_text(header + "1,2,a"), "input:6: @data must come before");
  EXPECT_INPUT_ERROR(read_text(header + "@attribute d {b}\n@data\n"), "'c' is not numeric");
}

}  // namespace
}  // namespace shapejit::test
