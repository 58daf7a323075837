#include <iterator>
#include <numeric>
#include <sstream>

#include "program.hpp"

namespace shapejit::test {
namespace {

class Scan : public Program {
 protected:
  void SetUp() override {
    output_of(
        "shapejit generate --log -o train.csv -n 90 --length 32 --channels 2 --seed 1 && "
        "shapejit generate --log -o new.csv -n 40 --length 32 --channels 2 --seed 2 && "
        "shapejit fit train.csv -o model --layout long --window 64 --step 8 --method pooled "
        "--max-shapelets 600");
  }
};

TEST_F(Program, TheGuideFromALogToEventsRuns) {
  const std::string output =
      output_of(R"(sed -n '/^```sh$/,/^```$/{/^```/!p}' ')" GUIDE "' > guide && sh -e guide");
  EXPECT_THAT(output, HasSubstr("start,end,label,confidence\n2026-01-01 00:00:00,"));
}

TEST_F(Scan, EventsCoverTheRecordingAndFollowItsStates) {
  const std::string events =
      output_of("shapejit scan model new.csv --min-duration 64 | tee events");
  EXPECT_THAT(events, StartsWith("start,end,label,confidence\n2026-01-01 00:00:00,"));
  EXPECT_THAT(events, HasSubstr(",2026-01-01 00:21:19,"));
  EXPECT_EQ(output_of("tail -n +2 events | cut -d, -f3"),
            output_of("tail -n +2 new.csv | cut -d, -f4 | uniq"));
  EXPECT_EQ(output_of("shapejit scan model new.csv --min-duration 1h | wc -l"), "2\n");
}

TEST_F(Scan, TakesAStack) {
  output_of(
      "shapejit fit train.csv -o stack --layout long --window 64 --step 16 --method stacked "
      "--max-shapelets 300");
  EXPECT_EQ(output_of("shapejit scan stack new.csv --min-duration 64 | tail -n +2 | cut -d, -f3"),
            output_of("tail -n +2 new.csv | cut -d, -f4 | uniq"));
  EXPECT_THAT(output_of("shapejit inspect stack"),
              testing::ContainsRegex("Member +shapelets\nWeight +0\\.[0-9]"));
}

TEST_F(Scan, ColumnsAreMatchedByNameAndRowsByTime) {
  const std::string events = output_of("shapejit scan model new.csv");
  EXPECT_EQ(output_of(R"(awk -F, '{print $3 "," $1 "," $2}' new.csv | shapejit scan model -)"),
            events);
  EXPECT_EQ(
      output_of(
          "(head -1 new.csv; tail -n +2 new.csv | tac) > back.csv && shapejit scan model back.csv"),
      events);
  EXPECT_THAT(output_of("cut -d, -f2,3 new.csv | shapejit scan model -"),
              StartsWith("start,end,label,confidence\n0,"));
  expect_error("cut -d, -f1,2 new.csv | shapejit scan model -", "no column is named 'sensor2'");
  EXPECT_EQ(output_of("shapejit predict model new.csv | wc -l"), "153\n");
}

TEST_F(Scan, WhatIsUnlikeTheTrainingDataIsUnknown) {
  write("flat.csv", "sensor1,sensor2\n");
  output_of("yes 0,0 | head -300 >> flat.csv");
  EXPECT_EQ(output_of("shapejit scan model flat.csv --reject 0.01"),
            "start,end,label,confidence\n0,299,unknown,1.0000\n");
  EXPECT_THAT(output_of("shapejit scan model train.csv --reject 0.001"),
              testing::Not(HasSubstr("unknown")));
  EXPECT_EQ(output_of("shapejit scan model flat.csv"),
            "start,end,label,confidence\n0,299,unknown,1.0000\n");
  EXPECT_THAT(output_of("shapejit scan model flat.csv --reject 0"),
              testing::Not(HasSubstr("unknown")));
  EXPECT_EQ(output_of("shapejit scan model new.csv"),
            output_of("shapejit scan model new.csv --reject 0"));
  // One of the two sensors sticks for 300 rows.
  EXPECT_THAT(
      output_of("awk -F, -v OFS=, 'NR > 400 && NR < 700 {$3 = 1} 1' new.csv | "
                "shapejit scan model - | grep unknown"),
      testing::MatchesRegex("2026-01-01 00:0[67]:..,2026-01-01 00:11:..,unknown,[0-9.]+\n"));
  expect_error("shapejit scan model flat.csv --reject 1", "--reject must be a share");
  expect_error("shapejit scan model flat.csv --min-duration 5s", "has no times");
}

TEST_F(Scan, APipeIsAnsweredWhileItIsOpen) {
  // The writer ends only once it has seen two lines of output, or gives up.
  for (const char* command : {"scan", "predict"}) {
    output_of(
        fmt::format(": > out; rm -f seen; (cat new.csv; for i in $(seq 1200); do [ $(wc -l < out) "
                    "-ge 2 ] && touch seen && break; sleep 0.1; done)"
                    " | shapejit {} model - >> out; test -e seen",
                    command));
  }
}

TEST_F(Scan, EveryRowAndWindowIsAccountedFor) {
  output_of("sed '12,40d' new.csv > gap.csv");
  EXPECT_THAT(output_of("shapejit scan model gap.csv 2> /dev/null"),
              HasSubstr("confidence\n2026-01-01 00:00:00,2026-01-01 "
                        "00:00:09,unknown,0.0000\n2026-01-01 00:00:39,"));
  EXPECT_EQ(
      output_of(
          "shapejit predict model gap.csv --times 2> /dev/null | cut -d, -f2,3 | sed -n 1,2p"),
      "start,end\n2026-01-01 00:00:39,2026-01-01 00:01:42\n");
}

TEST_F(Scan, AnEventGoesOnWhenSummerTimeEnds) {
  // The clock is put back an hour in the middle of an event.
  output_of("sed '2,301s/ 00:/ 01:/' new.csv > autumn.csv");
  const std::string labels = " --min-duration 64 2> /dev/null | cut -d, -f3";
  EXPECT_EQ(output_of("sed -n '270,330p' new.csv | cut -d, -f4 | uniq | wc -l"), "1\n");
  EXPECT_EQ(output_of("shapejit scan model autumn.csv" + labels),
            output_of("shapejit scan model new.csv" + labels));
  EXPECT_THAT(output_of("head -310 autumn.csv | shapejit scan model - 2> /dev/null"),
              testing::ContainsRegex(
                  "01:04:59,[a-z]+,[0-9.]+\n2026-01-01 00:05:00,2026-01-01 00:05:08,unknown"));
}

TEST_F(Scan, ABadRowOrARateThatIsTooSlowLosesNoEventBeforeIt) {
  const std::string events = output_of("shapejit scan model new.csv");
  EXPECT_EQ(
      output_of(
          "(cat new.csv; echo 2026-01-01 00:2) | shapejit scan model - 2> said || cat said >> log"),
      events);
  EXPECT_EQ(output_of("(cat new.csv; for i in $(seq 10 49); do echo 2026-01-01 01:$i:00,1,2,a; "
                      "done) | shapejit scan model - 2> said || cat said >> log"),
            events);
  EXPECT_THAT(output_of("cat log"), testing::AllOf(HasSubstr(":1282: the row ends early"),
                                                   HasSubstr("changes from 1 s to 60 s")));
}

TEST_F(Scan, LabelsStayText) {
  output_of(
      "sed 's/bell/\"=1+1,\"\"x\"\"\"/' train.csv > odd.csv && shapejit fit odd.csv -o odd "
      "--layout long --window 64 --max-shapelets 200");
  EXPECT_THAT(output_of("shapejit scan odd odd.csv"), HasSubstr(R"(,"'=1+1,""x""",)"));
}

TEST_F(Scan, CrossValidationTestsEachWindowOnce) {
  const std::string json = output_of(
      "shapejit evaluate train.csv --cv 3 --layout long --window 64 --step 16 --method pooled "
      "--max-shapelets 300 --json");
  EXPECT_GT(number_at(json, "balanced_accuracy"), 0.8);
  std::string cells = json.substr(json.find("\"confusion\""));
  cells.resize(cells.find('"', 12));
  std::ranges::replace_if(cells, [](char c) { return c < '0' || c > '9'; }, ' ');
  std::istringstream numbers(cells);
  const std::vector<int> counts{std::istream_iterator<int>(numbers), {}};
  ASSERT_EQ(counts.size(), 9U);
  EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0), 177);
  EXPECT_DOUBLE_EQ((counts[0] + counts[4] + counts[8]) / 177.0, number_at(json, "accuracy"));
  expect_error("shapejit evaluate train.csv", "--cv");
}

}  // namespace
}  // namespace shapejit::test
