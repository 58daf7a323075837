#include "cli/program.hpp"

namespace shapejit::test {
namespace {

class Evaluate : public Program {
 protected:
  void generate(const std::string& extension, const std::string& flags = "") const {
    output_of(
        fmt::format("shapejit generate -o train.{0} -n 45 --length 64 --seed 1 {1} && "
                    "shapejit generate -o test.{0} -n 60 --length 64 --seed 2 {1}",
                    extension, flags));
  }
  const std::string evaluate = "shapejit evaluate --max-shapelets 200 ";
};

TEST_F(Evaluate, ClassifiesAndCompilesOnlyOnce) {
  generate("ts", "--channels 2");
  const std::string command = "SHAPEJIT_CACHE_DIR=cache " + evaluate + "train.ts test.ts --json";
  const Outcome cold = run(command);
  EXPECT_EQ(cold.err, "");
  EXPECT_GT(number_at(cold.out, "accuracy"), 0.9);
  EXPECT_EQ(number_at(cold.out, "n_shapelets"), 200);
  EXPECT_GT(number_at(cold.out, "fit_seconds"), 0);
  EXPECT_GT(number_at(cold.out, "predict_seconds"), 0);
  EXPECT_GT(number_at(cold.out, "kernels_compiled"), 0);

  const std::string warm = output_of(command);
  EXPECT_EQ(number_at(warm, "accuracy"), number_at(cold.out, "accuracy"));
  EXPECT_EQ(number_at(warm, "kernels_compiled"), 0);
  EXPECT_GT(number_at(warm, "kernels_loaded"), 0);
  EXPECT_EQ(number_at(output_of(command + " --no-cache"), "kernels_loaded"), 0);
}

TEST_F(Evaluate, FitsTheEnsembleFromStandardInput) {
  generate("csv");
  const std::string json =
      output_of("cat train.csv | " + evaluate + "- test.csv --method ensemble --json");
  EXPECT_THAT(json, HasSubstr("\"model\": \"ensemble\""));
  EXPECT_GT(number_at(json, "accuracy"), 0.85);
}

TEST_F(Evaluate, PicksRegressionByTheTargetsOrOnRequest) {
  generate("csv");
  output_of(R"(for f in train test; do
    sed 's/bell/0/; s/cylinder/10/; s/funnel/20/' $f.csv >$f.whole
    awk -F, -v OFS=, '{ $1 += NR / 1000; print }' $f.whole >$f.real; done)");
  EXPECT_LT(number_at(output_of(evaluate + "train.real test.real --json"), "rmse"), 5);
  EXPECT_THAT(output_of(evaluate + "train.whole test.whole"), HasSubstr("Accuracy"));
  EXPECT_THAT(output_of(evaluate + "train.whole test.whole --regression"), HasSubstr("RMSE"));
  expect_error(evaluate + "train.csv test.csv --regression",
               "test.csv:1: regression needs a number");
  expect_error(evaluate + "train.real test.real --method ensemble",
               "--method ensemble needs classes");
}

TEST_F(Evaluate, ComparesLabelsAsNumbersAndCountsUnseenOnesAsWrong) {
  generate("csv");
  output_of(
      "sed -i 's/bell/1/; s/cylinder/2/; s/funnel/3/' train.csv && "
      "sed 's/^1,/1.0,/; s/^2,/2e0,/; s/^3,/other,/' train.csv >test.csv");
  const Outcome outcome = run(evaluate + "train.csv test.csv");
  EXPECT_THAT(outcome.out, HasSubstr("(30 of 45)"));
  EXPECT_THAT(outcome.err, HasSubstr("15 test series have a label that training lacks"));
  output_of(
      "shapejit generate -n 9 -o a.tsv; sed s/bell/Bell/ a.tsv > b.tsv; sed s/^/x/ a.tsv > c.tsv");
  expect_error("shapejit evaluate a.tsv b.tsv", "'Bell' is none of training's, such as 'bell'");
  expect_error("shapejit evaluate a.tsv c.tsv", "c.tsv:1: the label 'x");
  EXPECT_THAT(outcome.err, HasSubstr("'other' at test.csv:3"));
}

TEST_F(Evaluate, BadDataNamesTheFileAndLine) {
  write("good", "a,1,2,3,4\nb,4,1,2,0\n");
  write("single", "a,1,2,3,4\na,4,1,2,0\n");
  write("gap", "a,1,2,3,4\n\nb,4,,2,0\n");
  write("huge", "a,1,2,3,4\n\nb,4,1e300,2,0\n");
  write("channels", "@data\n1,2:3,4:a\n");
  write("bare", "@data\n1,2,3,4\n");
  expect_error(evaluate + "single good", "single: ");
  expect_error(evaluate + "gap good",
               "gap:3: value 2 of the series is missing; --missing interpolate");
  output_of(evaluate + "gap good --missing interpolate");
  expect_error(evaluate + "huge good", "huge:3: ");
  expect_error(evaluate + "good huge", "huge:3: channel 1, value 2: ");
  expect_error(evaluate + "good channels", "channels:2: the series has 2 channel(s)");
  expect_error(evaluate + "good bare", "bare: no labels");
}

TEST_F(Evaluate, RefusesInputOverTheLimitsInLittleMemory) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot start under ulimit -v";
#endif
  write("claim", "@dimensions 1000000000\n@data\n1:a\n");
  const std::string limited = "ulimit -v 600000; ";
  expect_error(limited + evaluate + "claim claim", "claim:1: @dimensions");
  expect_error(limited + evaluate + "/dev/zero claim", "not text");
  expect_error(limited + "tr '\\0' 1 </dev/zero 2>/dev/null | " + evaluate + "- claim",
               "standard input:1: the line is longer than the limit");
  expect_error(limited + "head -c 6000000 /dev/zero | tr '\\0' , | " + evaluate + "- claim",
               "limit of 5000000 columns");
}

TEST_F(Evaluate, ShowsProgressOnATerminalOnly) {
  if (run("command -v script").status != 0) GTEST_SKIP() << "script is needed to make a terminal";
  generate("ts");
  const std::string command = evaluate + "train.ts test.ts";
  EXPECT_THAT(output_of("TERM=xterm script -qec '" + command + "' /dev/null"),
              testing::AllOf(HasSubstr("%"), HasSubstr("\r\x1b[KTrain")));
  EXPECT_EQ(run(command).err, "");
}

TEST_F(Evaluate, ScoresASavedModelAsItsFitWasScored) {
  generate("csv");
  output_of("shapejit fit train.csv -o model --max-shapelets 20");
  const std::string json = output_of("shapejit evaluate model test.csv --json");
  EXPECT_THAT(json, HasSubstr("\"method\": \"pooled\""));
  EXPECT_EQ(number_at(json, "n_test"), 60);
  EXPECT_EQ(number_at(json, "accuracy"),
            number_at(output_of("shapejit evaluate train.csv test.csv --max-shapelets 20 --json"),
                      "accuracy"));
  expect_error("shapejit evaluate model test.csv --seed 1", "model is a fitted model");
  expect_error("shapejit evaluate model --cv 3", "model is a fitted model");
  expect_error("cut -d, -f2- test.csv | shapejit evaluate model -", "no labels");
}

TEST_F(Evaluate, GivesTheScoreOfEachGroup) {
  // The last person has the labels the other way round.
  std::string log = "person,x,label\n";
  for (int i = 0; i < 1600; ++i) {
    const bool is_fast = i / 80 % 2 == 0;
    log += fmt::format("p{},{},{}\n", i / 320, i % (is_fast ? 4 : 10) + i * i % 97 / 200.0,
                       is_fast == (i < 1280) ? "fast" : "slow");
  }
  write("log.csv", log);
  const std::string command =
      evaluate +
      "log.csv --cv 5 --layout long --window 20 --group-column person --label-column label";
  EXPECT_THAT(
      output_of(command),
      testing::ContainsRegex("Group +Series +Accuracy\np0 +16 +(1.0|0.[89]).*\np4 +16 +0.[01]"));
  EXPECT_THAT(output_of(command + " --json"), HasSubstr("\"group\": \"p4\""));
}

TEST_F(Evaluate, NamesAClassThatAFoldCannotTrainOn) {
  std::string log = "person,x,label\n";
  for (int i = 0; i < 1280; ++i) {
    const char* label = i < 80 ? "lone" : i / 80 % 2 == 0 ? "fast" : "slow";
    log += fmt::format("p{},{},{}\n", i / 320, i * i % 97, label);
  }
  write("log.csv", log);
  const Outcome outcome = run(evaluate +
                              "log.csv --cv 4 --layout long --window 20 --group-column person "
                              "--label-column label");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("cannot train on 'lone', whose series all are in the groups"));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("'fast'")));
}

TEST_F(Evaluate, ClassWeightsDecideWhatTheDataLeavesOpen) {
  write("same", "a,1,2,3,4\na,1,2,3,4\na,1,2,3,4\nb,1,2,3,4\nc,9,0,9,0\n");
  const auto accuracy = [&](const std::string& flags) {
    return number_at(output_of(evaluate + "same same --json " + flags), "accuracy");
  };
  EXPECT_EQ(accuracy(""), 0.8);
  EXPECT_EQ(accuracy("--class-weight b=10,c=10"), 0.4);
  EXPECT_EQ(output_of("shapejit fit same -o - --max-shapelets 9 --class-weight balanced | cksum"),
            output_of(fmt::format(
                "shapejit fit same -o - --max-shapelets 9 --class-weight a={},b={},c={} | cksum",
                5 / 9.0, 5 / 3.0, 5 / 3.0)));
  expect_error(evaluate + "same same --class-weight d=2",
               "--class-weight names 'd', which is no class");
  expect_error(evaluate + "same same --class-weight b", "--class-weight takes");
  expect_error(evaluate + "same same --class-weight b=-1", "the weight of class \"b\" is -1");
}

using Messages = Program;

TEST_F(Messages, LeaveUsersTextAsItIs) {
  write("one.csv", "series 1,1,2,3,4\nseries 1,4,3,2,1\n");
  expect_error("shapejit fit one.csv -o model",
               "one.csv: the training series have only one class, \"series 1\"");
  expect_error("shapejit fit one.csv -o model --method rdst --precision max_shapelets",
               "--precision must be auto, float64, float32 or int16, not 'max_shapelets'");
}

}  // namespace
}  // namespace shapejit::test
