// Facts about the case become constant channels, and a model finds them again.
#include <algorithm>

#include "reading.hpp"

namespace shapejit::test {
namespace {

ReadOptions with_facts(Texts columns, ReadOptions options = {}) {
  options.static_columns = std::move(columns);
  return options;
}

/// As a model that was fitted to the data reads.
ReadOptions after_fit_to(const Dataset& train, ReadOptions options = {}) {
  options.to_predict = {train.labels, *train.schema};
  options.to_predict->schema.shortest = std::ranges::min(train.lengths);
  options.to_predict->schema.longest = std::ranges::max(train.lengths);
  return options;
}

TEST(StaticColumns, BecomeChannelsAsLongAsEachSeries) {
  for (const char* text : {"label,age,t1,t2,t3,load\na,50,1,2,3,0.5\nb,60,4,5,,yes\n",
                           "Load;t3;t1;t2;Age;label\n0,5;3;1;2;50;a\nTRUE;;4;5;60;b\n",
                           "label,age,load,t1,t2,t3\na,50,.5,1,2,3\nb,\"60\",1,4,5\nb,1,1,1,1\n",
                           "@relation r\n@attribute t1 real\n@attribute t2 real\n@attribute t3 "
                           "real\n@attribute class {a,b}\n@attribute load real\n@attribute age "
                           "{50,60}\n@data\n1,2,3,a,0.5,50\n4,5,?,b,1,60\n"}) {
    const Dataset data = read_text(text, with_facts({"age", "load"})).select(Sizes{0, 1});
    EXPECT_EQ(data.values, (Values{1, 2, 3, 50, 50, 50, .5, .5, .5, 4, 5, 60, 60, 1, 1})) << text;
    EXPECT_EQ(data.lengths, (Sizes{3, 2}));
    EXPECT_EQ(data.labels, (Texts{"a", "b"}));
    EXPECT_EQ(data.channels, 3);
  }
}

TEST(StaticColumns, FollowTheChannelsThatTheTableNames) {
  const Dataset wide =
      read_text("label,rr1,rr2,x1,y1,x2,y2,x3,y3\na,7,8,1,4,2,5,3,6\n", with_facts({"rr"}));
  EXPECT_EQ(wide.schema->channel_names, (Texts{"x", "y", "rr1", "rr2"}));
  EXPECT_EQ(wide.values, (Values{1, 2, 3, 4, 5, 6, 7, 7, 7, 8, 8, 8}));
  EXPECT_EQ(read_text("rr2,y1,y2,y3,x1,x2,x3,rr1\n8,4,5,6,1,2,3,7\n", after_fit_to(wide)).values,
            (Values{4, 5, 6, 1, 2, 3, 7, 7, 7, 8, 8, 8}));

  const std::string rows = "id,axis,label,age,t1,t2\n1,x,a,50,1,2\n2,x,b,60,5,6\n1,y,a,50,3,4\n";
  const ReadOptions options = with_facts({"age"}, {.channel_column = "axis"});
  const Dataset tagged = read_text(rows + "2,y,b,60,7,8\n", options);
  EXPECT_EQ(tagged.schema->channel_names, (Texts{"x", "y", "age"}));
  EXPECT_EQ(tagged.values, (Values{1, 2, 3, 4, 50, 50, 5, 6, 7, 8, 60, 60}));
  EXPECT_EQ(read_text(rows + "2,y,b,60,7,8\n", after_fit_to(tagged)).values, tagged.values);
  EXPECT_INPUT_ERROR(
      read_text(rows + "2,y,b,61,7,8\n", options),
      ":5: the static column 'age' has another value than for the same case on line 3");
}

TEST(StaticColumns, AreFoundAgainByName) {
  const Dataset train = read_text("label,age,site,t1,t2,t3\na,50,7,1,2,3\n",
                                  with_facts({"2"}, {.ignore_columns = {"site"}}));
  for (const char* text : {"t1,t2,t3,AGE\n1,2,3,50\n", "site,age,label,t1,t2,t3\n7,50,a,1,2,3\n",
                           "age,0,1,2\n50,1,2,3\n"}) {
    const Dataset data = read_text(text, after_fit_to(train));
    EXPECT_EQ(data.values, train.values) << text;
    EXPECT_EQ(data.schema->channel_names, (Texts{"series", "age"}));
  }
  EXPECT_INPUT_ERROR(read_text("t1,t2,t3\n1,2,3\n", after_fit_to(train)),
                     "the model needs the static column 'age'");
  EXPECT_INPUT_ERROR(read_text("1,2,3,50\n", after_fit_to(train)), "give its number");
  const Dataset bare = read_text("1,2,3,50\n", after_fit_to(train, with_facts({"last"})));
  EXPECT_EQ(bare.values, train.values);
  EXPECT_EQ(bare.schema->channel_names, train.schema->channel_names);
}

TEST(StaticColumns, AreFoundAgainByPlace) {
  const Dataset train = read_text("1,2,.1,.2,.3\n2,1,.4,.5,.6\n", with_facts({"2"}));
  EXPECT_EQ(train.schema->channel_names, (Texts{"series", "column 2"}));
  EXPECT_EQ(read_text("1,2,.1,.2,.3\n2,1,.4,.5,.6\n", after_fit_to(train)).values, train.values);
  EXPECT_EQ(read_text("7.5,.1,.2,.3\n", after_fit_to(train)).values,
            (Values{.1, .2, .3, 7.5, 7.5, 7.5}));
  // These facts look like the classes.
  const char* unlabelled = "2,.1,.2,.3\n1,.4,.5,.6\n";
  EXPECT_INPUT_ERROR(read_text(unlabelled, after_fit_to(train)), "cannot tell whether column 1");
  EXPECT_EQ(read_text(unlabelled, after_fit_to(train, {.label_column = "none"})).values,
            train.values);
  EXPECT_INPUT_ERROR(read_text("2,.1,.2,.3,1\n", after_fit_to(train, {.label_column = "last"})),
                     "the label is not where it was in training");
}

TEST(StaticColumns, StayWithTheirSeriesInBlocksAndWindows) {
  const TemporaryDirectory folder;
  const auto path = folder.write(
      "t.csv", "label,age,t1,t2,t3,t4\na,50,1,2,3,4\nx,1,0,0,0,0\nb,60,5,6,7,8\nb,?,1,1,1,1\n");
  DatasetReader reader(path, with_facts({"age"}, {.ignore_labels = {"x"}}));
  EXPECT_EQ(reader.read(10, 8).values, (Values{1, 2, 3, 4, 50, 50, 50, 50}));
  EXPECT_EQ(reader.read(10).values, (Values{5, 6, 7, 8, 60, 60, 60, 60}));
  EXPECT_INPUT_ERROR(reader.read(10), "t.csv:5: column 2 ('age'): the value is missing");
  EXPECT_EQ(
      read_text("label,age,t1,t2,t3,t4\na,50,1,2,3,4\n", with_facts({"age"}, {.window = 2})).values,
      (Values{1, 2, 50, 50, 3, 4, 50, 50}));
}

TEST(StaticColumns, AreRefusedWithTheirPlace) {
  const std::string table = "label,age,t1,t2,t3\na,50,1,2,3\n";
  const ReadOptions age = with_facts({"age"}, {.missing = ReadOptions::Missing::interpolate});
  EXPECT_INPUT_ERROR(read_text(table + "b,,1,2,3\n", age),
                     ":3: column 2 ('age'): the value is missing");
  EXPECT_INPUT_ERROR(read_text(table + "b,old,1,2,3\n", age),
                     ":3: column 2 ('age'): 'old' is not a number");
  EXPECT_INPUT_ERROR(read_text(table + "b,inf,1,2,3\n", age), ":3: column 2");
  EXPECT_INPUT_ERROR(read_text(table + "b,60,,,\n", age), ":3: the row has no values");
  EXPECT_INPUT_ERROR(read_text(table, with_facts({"load"})), "no column is named 'load'");
  EXPECT_INPUT_ERROR(read_text(table, with_facts({"age", "2"})), "has 'age' twice");
  EXPECT_INPUT_ERROR(read_text("label,age,t1,t2,age\na,5,1,2,6\n", age),
                     "columns 2 and 5 are both named 'age'");
  EXPECT_INPUT_ERROR(read_text(table, with_facts({"age"}, {.label_column = "2"})),
                     "label_column both have 'age'");
  EXPECT_INPUT_ERROR(read_text(table, with_facts({"age"}, {.ignore_columns = {"age"}})),
                     "ignore_columns both have 'age'");
  EXPECT_INPUT_ERROR(
      read_text(table, with_facts({"age"}, {.layout = ReadOptions::Layout::long_form})),
      "needs a table with a series in each row");
  EXPECT_INPUT_ERROR(read_text("@data\n1,2,3:a\n", age), "needs a table with a series in each row");
}

TEST(StaticColumns, AreNotTakenForPoints) {
  EXPECT_INPUT_ERROR(read_text("label,age,t1,t2,t3\na,50,1,2,3\n"), "static_columns=2");
  std::string table = "label";
  for (int i = 1; i <= 48; ++i) table += (i <= 8 ? ",rr" : ",t") + std::to_string(i);
  table += "\na" + repeated(",1", 48);
  EXPECT_INPUT_ERROR(read_text(table),
                     "8 columns, from 'rr1' to 'rr8', are not named like the values");
  EXPECT_EQ(read_text(table, {.layout = ReadOptions::Layout::rows}).lengths, Sizes{48});
  EXPECT_EQ(read_text(table, with_facts({"rr"})).lengths, Sizes{40});
}

}  // namespace
}  // namespace shapejit::test
