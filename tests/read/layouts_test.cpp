#include <fmt/format.h>

#include "reading.hpp"

namespace shapejit::test {
namespace {

constexpr auto by_steps = ReadOptions::Layout::long_form;

TEST(Layouts, LoggersSpellOneRecordingInManyWays) {
  const std::string settings =
      "Bench\t\nDate\t2026/04/02\nSamples\t3\t3\nX_Dimension\tTime\tTime\n" +
      repeated("Setting\ton\n", 150);
  const std::string stamped = "8:02:00.0 -> 1.5,4\n8:02:00.05 -> 2,-5\n8:02:00.1 -> 3,6\n";
  const std::string with_units = "8:02:00.1 -> x = 2 g, y = -5 g\n8:02:00.2 -> x = 3 g, y = 6 g\n";
  for (const std::string& text :
       Texts{settings + "X_Value\tx\ty\tComment\n0.0\t1.5\t4\n0.1\t2\t-5\n0.2\t3\t6\n",
             "x,y,Start,Increment,\nVolt,Volt,-2e-03,5e-05\n1.5,4,\n2,-5,\n3,6,\n",
             "Accelerometer,,\ntime,x,y\ns,g,g\n0,1.5,4;\n1,2,-5;\n2,3,6;\n",
             "8:02:00.0 -> Ready\n8:02:00.0 -> x,y\n" + stamped,
             "Starting\nx:1.5 y:4\nx:2 y:-5\ny:6 x:3\n",
             "Range: 8 g\n>x:1.5\n>y:4\n>x:2\n>y:-5\n>x:3\n>y:6\n>x:7\n",
             "[08:00:00] x=1.5V y=4%\n[08:00:01] x=2V y=-5%\n[08:00:02] x=3V y=6%\n",
             "0,x:1.5,y:4\n20,x:2,y:-5\n40,x:3,y:6\n", "# time x y\n0 1.5 4\n1 2 -5\n2 3 6\n",
             "Zeit;x;y\ns;N;1\n0;1,5;4\n1;2;-5\n2;3;6\n",
             "hour,minute,second,x,y\n8,0,59,1.5,4\n8,1,0,2,-5\n8,1,1,3,6\n",
             "time,x,y\n20260301080059,1.5,4\n20260301080100,2,-5\n20260301080101,3,6\n",
             "8:02:00.0 -> x = 1.5 g, y = 4 g\n" + with_units}) {
    SCOPED_TRACE(text);
    const Dataset data = read_text(text, {.layout = by_steps});
    EXPECT_EQ(data.values, (Values{1.5, 2, 3, 4, -5, 6}));
    EXPECT_EQ(data.schema->channel_names, (Texts{"x", "y"}));
  }
  EXPECT_EQ(read_text("Time,0,label\n0.0,7.5,1\n0.1,8.5,1\n", {.layout = by_steps}).values,
            (Values{7.5, 8.5}));
  EXPECT_INPUT_ERROR(read_text("x,y\n1,2\nerr,bad\n3,4\n5,6\n7,8\n", {.layout = by_steps}),
                     "input:3");
}

TEST(Layouts, AMonitorsRowMayTakeSeveralLines) {
  const Dataset data = read_text(repeated("Accel X: 1, Y: 2 m/s^2\nGyro: X=3 Y=4\nHeat: 5 C\n", 40),
                                 {.layout = by_steps});
  EXPECT_EQ(data.schema->channel_names, (Texts{"Accel X", "Accel Y", "Gyro X", "Gyro Y", "Heat"}));
  EXPECT_EQ(data.lengths, Sizes{40});
  EXPECT_EQ(data.values[3 * 40], 4);
}

TEST(Layouts, AWearablesStartAndRateAreNoValues) {
  EXPECT_EQ(read_text("1790000000.0\n4.0\n1.5\n2\n3\n", {.layout = by_steps}).values,
            (Values{1.5, 2, 3}));
}

TEST(Layouts, NumbersThatTellRowsApartAreNoChannels) {
  std::string turns = "time,sensor,value\n";
  std::string blocks = "time,rig,value\n";
  for (int i = 0; i < 400; ++i) {
    turns += fmt::format("{},{},{}\n", i, i % 2, i * i % 17);
    blocks += fmt::format("{},{},{}\n", i % 200, i / 200, i * i % 17);
  }
  EXPECT_INPUT_ERROR(read_text(turns, {.layout = by_steps}), "channel_column=\"sensor\"");
  EXPECT_EQ(read_text(turns, {.layout = by_steps, .channel_column = "sensor"}).lengths, Sizes{200});
  EXPECT_INPUT_ERROR(read_text(blocks, {.layout = by_steps}), "id_column=\"rig\"");
  EXPECT_EQ(read_text(blocks, {.layout = by_steps, .id_column = "rig"}).lengths, Sizes(2, 200));
}

TEST(Layouts, RowsAreChannelsWhereEachCaseHasTheSameOnes) {
  std::string text = "sample,what,label,t1,t2,t3,t4\n";
  for (int i = 0; i < 12; ++i)
    text += fmt::format("s{},{},c{},1,5,2,{}\n", i % 6, i < 6 ? "flow" : "heat", i % 2, i);
  EXPECT_INPUT_ERROR(read_text(text), "channel_column=2");
  const Dataset data = read_text(text, {.channel_column = "2"});
  EXPECT_EQ(data.lengths, Sizes(6, 4));
  EXPECT_EQ(data.values[7], 6);
}

TEST(Layouts, AFolderThatNamesASensorIsNoClass) {
  const TemporaryDirectory folder;
  for (const char* name : {"acc/sit/0", "acc/step/0", "gyro/sit/0", "gyro/step/0", "notes/sit/0"})
    folder.write(name, "time,x\n0,1\n1,3\n");
  EXPECT_INPUT_ERROR(read_dataset(folder.path()), "(acc|gyro)");
  std::string warnings;
  const Dataset data =
      read_dataset(folder.path(), noting(warnings, {.channel_pattern = "(acc|gyro)/"}));
  EXPECT_EQ(data.labels, (Texts{"sit", "step"}));
  EXPECT_EQ(data.channels, 2U);
  EXPECT_NE(warnings.find("1 files are of no sensor"), std::string::npos);
}

TEST(Layouts, ARecordingThatLacksASensorIsRefused) {
  const TemporaryDirectory folder;
  for (const char* name : {"a/0_acc", "a/0_gyro", "b/0_acc", "b/0_gyro", "b/1_acc"})
    folder.write(name, "time,x\n0,1\n1,3\n");
  EXPECT_INPUT_ERROR(read_dataset(folder.path()),
                     "b/1_acc: the recording 'b/1_*' has no channel 'gyro'");
}

TEST(Layouts, TagsAreJoinedAtTheTimesOfTheFastest) {
  std::string text = "time,tag,value\n";
  for (int i = 0; i < 9; ++i) {
    text += fmt::format("{},flow,{}\n", i, i * i);
    if (i % 2 == 0) text += fmt::format("{},heat,{}\n", i, 10 * i);
  }
  EXPECT_INPUT_ERROR(read_text(text, {.layout = by_steps}), "channel_column=\"tag\"");
  const Dataset data = read_text(text, {.layout = by_steps, .channel_column = "tag"});
  EXPECT_EQ(data.values,
            (Values{0, 1, 4, 9, 16, 25, 36, 49, 64, 0, 10, 20, 30, 40, 50, 60, 70, 80}));
  ReadOptions chosen{.layout = by_steps, .channel_column = "tag"};
  EXPECT_INPUT_ERROR(read_text(text + "8,door,1\n", chosen), "'door' has 1");
  chosen.channel_names = {"flow", "heat"};
  EXPECT_EQ(read_text(text + "8,door,1\n", chosen).values, data.values);
  const ReadOptions reversed{
      .to_predict = TrainingHints{
          {}, {.channels = 2, .channel_names = {"heat", "flow"}, .reading = data.schema->reading}}};
  EXPECT_EQ(read_text(text, reversed).values[1], 10);
}

TEST(Layouts, ACaseNeedsARowForEachChannel) {
  const std::string text = "id,sensor,t1,t2,label\n7,x,1,2,a\n8,x,5,6,b\n7,y,3,4,a\n";
  EXPECT_INPUT_ERROR(read_text(text, {.channel_column = "sensor"}),
                     "input:3: the case has no row for the channel 'y'");
  EXPECT_EQ(read_text(text + "8,y,7,8,b\n", {.channel_column = "sensor"}).values,
            (Values{1, 2, 3, 4, 5, 6, 7, 8}));
}

TEST(Layouts, AColumnOfLabelsWinsOverFoldersOnlyIfItIsStated) {
  const TemporaryDirectory folder;
  for (const char* name : {"batch1/run.csv", "batch2/run.csv"})
    folder.write(name, "x,label\n1,warm\n2,warm\n3,run\n4,run\n");
  EXPECT_INPUT_ERROR(read_dataset(folder.path(), {.window = 2}), "are not those of the folders");
  EXPECT_EQ(read_dataset(folder.path(), {.label_column = "label", .window = 2}).labels,
            (Texts{"warm", "run", "warm", "run"}));
  EXPECT_EQ(read_dataset(folder.path(), {.ignore_columns = {"label"}}).labels,
            (Texts{"batch1", "batch2"}));
  EXPECT_EQ(files_read(folder.path(), {.labels = "y"}).size(), 3U);
}

TEST(Layouts, FilesAreSensorsWhereTheirNamesSaySo) {
  const auto channels_with = [](const char* one, const char* other,
                                const ReadOptions& options = {}) {
    const TemporaryDirectory folder;
    for (const std::string label : {"sit/", "step/"}) {
      for (const char* name : {one, other}) folder.write(label + name, "time,x,y\n0,1,2\n1,3,4\n");
    }
    return read_dataset(folder.path(), options).schema->channel_names;
  };
  EXPECT_EQ(channels_with("1_Accel.csv", "1_Gyro.csv"),
            (Texts{"Accel.x", "Accel.y", "Gyro.x", "Gyro.y"}));
  EXPECT_EQ(channels_with("Accel.csv", "Gyro.csv", {.channel_pattern = "none"}), (Texts{"x", "y"}));
  EXPECT_EQ(channels_with("ann.csv", "bo.csv"), (Texts{"x", "y"}));
  EXPECT_INPUT_ERROR(channels_with("0/hip.csv", "0/knee.csv"), "channel_pattern=");
  EXPECT_EQ(channels_with("0/hip.csv", "0/knee.csv", {.channel_pattern = "^([a-z]+)"}).back(),
            "knee.y");
}

}  // namespace
}  // namespace shapejit::test
