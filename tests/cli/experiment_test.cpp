#include "cli/program.hpp"
#include "shapejit/engine.hpp"

namespace shapejit::test {
namespace {

using testing::ContainsRegex;

class Experiment : public Program {
 protected:
  void SetUp() override {
    output_of(
        "mkdir -p data/A data/B data/notes && "
        "shapejit generate -o data/A/A_TRAIN.ts -n 12 --length 32 --seed 1 && "
        "shapejit generate -o data/A/A_TEST.ts -n 15 --length 32 --seed 2 && "
        "shapejit generate -o data/B/B_TRAIN.tsv -n 12 --length 32 --seed 3 && "
        "shapejit generate -o data/B/B_TEST.tsv -n 15 --length 32 --seed 4");
  }

  /// Every result, without the line that has its times.
  std::string results_in(const std::string& folder) const {
    return output_of("cd " + folder + " && sed -s 3d shapejit/Predictions/*/*");
  }

  /// Runs the tasks one after the other, and returns the sum of their jobs.
  int run_array(const std::string& folder, const std::vector<int>& tasks, int step) const {
    int jobs = 0;
    for (const int task : tasks) {
      const std::string log = output_of(
          fmt::format("SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID={} SLURM_ARRAY_TASK_MIN={} "
                      "SLURM_ARRAY_TASK_MAX={} SLURM_ARRAY_TASK_COUNT={} SLURM_ARRAY_TASK_STEP={} "
                      "{} --results {} 2>&1 | tail -n 1",
                      task, std::ranges::min(tasks), std::ranges::max(tasks), tasks.size(), step,
                      experiment, folder));
      jobs += std::stoi(log.substr(log.find(' ')));
    }
    return jobs;
  }

  const std::string experiment =
      "shapejit experiment --data data --results out --resamples 3 --max-shapelets 30 --method "
      "rdst";
  const std::string first = "out/shapejit/Predictions/A/testResample0.csv";
};

TEST_F(Experiment, ScoresTheOriginalSplitAsEvaluateDoes) {
  const std::string json = output_of(experiment + " --datasets A --resamples 1 --seed 5 --json");
  const std::string alone = output_of(
      "shapejit evaluate data/A/A_TRAIN.ts data/A/A_TEST.ts --max-shapelets 30 --seed 5 --json "
      "--method rdst");
  EXPECT_EQ(number_at(json, "accuracy"), number_at(alone, "accuracy"));
  EXPECT_THAT(read(first), StartsWith("A,shapejit,TEST,0,MILLISECONDS,"));
}

TEST_F(Experiment, RunsOnlyWhatIsAbsentOrCutShort) {
  EXPECT_THAT(run(experiment).err, HasSubstr("6 jobs: 6 run, 0 finished before, 0 failed"));
  const std::string expected = results_in("out");
  output_of("truncate -s -9 " + first + " && rm out/shapejit/Predictions/B/testResample[12].csv");
  const std::string summary =
      output_of("shapejit experiment --results out --summary --method rdst");
  EXPECT_THAT(summary, ContainsRegex("A +2/3 [^\n]* 0\nB +1/3 [^\n]* 1-2\n"));
  EXPECT_THAT(
      summary,
      ContainsRegex("Options +method=rdst; max_shapelets=30\n.*\nResults +3 finished, 3 missing"));
  EXPECT_THAT(run(experiment).err, HasSubstr("6 jobs: 3 run, 3 finished before"));
  EXPECT_EQ(results_in("out"), expected);
}

TEST_F(Experiment, NeverTakesOtherResultsForFinishedOnes) {
  const std::string only_a = experiment + " --datasets A";
  output_of(only_a + " --resamples 1");
  const std::string before = read(first);
  const auto expect_refusal = [&](const std::string& flags, const std::string& cause) {
    const Outcome outcome = run(only_a + flags);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("testResample0.csv was made " + cause));
    EXPECT_EQ(output_of("ls -A out/shapejit/Predictions/A"), "testResample0.csv\n");
  };
  expect_refusal(" --max-shapelets 31", "with other options (max_shapelets=30)");
  expect_refusal(" --seed 1 --shard 1/3", "with other options (seed=0)");
  output_of("shapejit generate -o data/A/A_TEST.ts -n 15 --length 32 --seed 9");
  expect_refusal("", "from other data");
  EXPECT_EQ(read(first), before);
  EXPECT_THAT(output_of(only_a + " --seed 1 --summary"), HasSubstr("0-2 (0 made with other"));

  write(first, "A,RDST,TEST,0,MILLISECONDS,\n{}\n1,1,1,-1,-1,2,N/A,-1,-1\n0,0,,1,0\n");
  expect_refusal("", "by another program");
  EXPECT_THAT(run(only_a + " --name other").err, HasSubstr("3 run"));
  EXPECT_THAT(run(only_a + " --overwrite").err, HasSubstr("3 run"));
  EXPECT_THAT(run(only_a + " --overwrite").err, HasSubstr("0 run"));
}

TEST_F(Experiment, CarriesOnPastBadDataSets) {
  write("data/0/0_TRAIN.ts", "@classLabel true a\n@data\n1,2,x:a\n");
  output_of("mkdir data/1 && cp data/A/A_TRAIN.ts data/1/1_TRAIN.ts");
  const Outcome outcome = run(experiment + " --json");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("error: 0: data/0/0_TRAIN.ts:3"));
  EXPECT_THAT(outcome.err, HasSubstr("error: 1: there is no data/1/1_TEST.ts"));
  EXPECT_EQ(number_at(outcome.out, "finished"), 6);
  EXPECT_EQ(number_at(outcome.out, "missing"), 6);
}

TEST_F(Experiment, GivesAClassThatTrainingLacksNoProbability) {
  write("data/C/C_TRAIN.tsv", "2 1 2 3 4\n2 1 2 3 5\n10 4 3 2 1\n10 5 3 2 1\n");
  write("data/C/C_TEST.tsv", "2 1 2 3 4\n1 1 2 3 4\n10.0 4 3 2 1\n");
  output_of(experiment + " --datasets C");
  EXPECT_EQ(output_of("tail -n 3 out/shapejit/Predictions/C/testResample0.csv | cut -d, -f 1-4"),
            "2,2,,0\n0,2,,0\n1,1,,0\n");
}

TEST_F(Experiment, SharesTheJobsOfAnyArrayWithoutOverlap) {
  output_of(experiment);
  const std::string expected = results_in("out");
  const std::vector<std::pair<std::vector<int>, int>> arrays = {{{4}, 1},
                                                                {{5, 6, 7, 8}, 1},
                                                                {{10, 20, 30}, 10},
                                                                {{9, 1, 5, 20}, 1},
                                                                {{0, 1, 2, 3, 4, 5, 6}, 1}};
  for (const auto& [tasks, step] : arrays) {
    const std::string folder = fmt::format("from{}", tasks[0]);
    EXPECT_EQ(run_array(folder, tasks, step), 6) << folder;
    EXPECT_EQ(results_in(folder), expected) << folder;
  }
  // Requeued in another order, the tasks of a list find their shares again.
  output_of("rm -r from9/shapejit/Predictions");
  EXPECT_EQ(run_array("from9", {20, 5, 9, 1}, 1), 6);
  EXPECT_EQ(results_in("from9"), expected);
  // Slurm describes 1-5:4,6,13 as it does 1-13:4.
  run_array("mixed", {1, 5, 6, 13}, 4);
  EXPECT_EQ(results_in("mixed"), expected);
}

TEST_F(Experiment, CountsShardsFromZeroOrFromOne) {
  for (const std::string shards : {"0 1 2 3", "1 2 3 4"}) {
    const Outcome outcome =
        run(fmt::format("rm -rf out; for i in {}; do {} --shard $i/4; done", shards, experiment));
    EXPECT_THAT(outcome.err, testing::Not(ContainsRegex("[1-9] finished before")));
    EXPECT_EQ(number_at(output_of(experiment + " --summary --json"), "finished"), 6);
  }
}

TEST_F(Experiment, RefusesBadArguments) {
  expect_error(experiment + " --shard 5/4", "'5/4' is not I/N");
  expect_error(experiment + " --shard 0/0", "'0/0' is not I/N");
  expect_error(experiment + " --resamples 0", "--resamples");
  expect_error(experiment + " --datasets ../A", "not the name of a folder");
  expect_error(experiment + " --data data/A", "holds no data set");
  expect_error("shapejit experiment --results out", "--data is required");
  expect_error("shapejit experiment --results out --summary", "there are no results");
  expect_error("SLURM_ARRAY_TASK_ID=3 " + experiment, "give --shard");
  EXPECT_FALSE(std::filesystem::exists(path("out")));

  write("file", "");
  const Outcome outcome = run(experiment + " --results file");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write in file/shapejit"));
}

// These files were written by releases, and are never written again.
TEST_F(Experiment, OpensTheResultsOfEarlierReleasesButAddsNoneToThem) {
  for (const auto& [release, method] : {std::pair{"version1", "rdst"},
                                        {"version1", "ensemble"},
                                        {"d31be37", "rdst"},
                                        {"d31be37", "pooled"},
                                        {"0.3.0", "pooled"},
                                        {"0.3.0", "stacked"}}) {
    const std::string maker = std::string("shapejit ") + (release[1] == '.' ? release : "0.1.0");
    output_of(fmt::format("rm -rf out && cp -r '" SAVED_RESULTS "/{}' out", release));
    const std::string command = fmt::format("{} --method {} --datasets ", experiment, method);
    const Outcome finished = run(command + "A --resamples 2");
    EXPECT_THAT(finished.err, HasSubstr("2 jobs: 0 run, 2 finished before, 0 failed"));
    EXPECT_THAT(finished.out, ContainsRegex("Made by +" + maker + "\nResults +2 finished"));
    for (const char* more : {"A", "B"})
      EXPECT_THAT(run(command + more).err,
                  ContainsRegex("made by " + maker + ", and this is .* 0 run"));
    EXPECT_THAT(run(command + "A --overwrite").err, HasSubstr("3 jobs: 3 run"));
    EXPECT_THAT(output_of(command + "A --summary"),
                HasSubstr(fmt::format("shapejit {}\n", version())));
  }
}

TEST_F(Experiment, AnOptionThatAResultLacksCountsAsItsDefault) {
  output_of(experiment + " && sed -i 's/; phase_invariance=false//' " + first);
  EXPECT_THAT(run(experiment).err, HasSubstr("0 run, 6 finished before, 0 failed"));
  EXPECT_THAT(output_of(experiment + " --summary"), HasSubstr("6 finished, 0 missing"));
  EXPECT_THAT(run(experiment + " --phase-invariance").err, HasSubstr("with other options"));
}

TEST_F(Experiment, ASummaryGoesByTheClassWeightsThatItIsGiven) {
  const std::string plain = "shapejit experiment --data data --results out --datasets A";
  output_of(plain);
  EXPECT_THAT(output_of(plain + " --summary"), HasSubstr("1 finished, 0 missing"));
  EXPECT_THAT(output_of(plain + " --summary --class-weight balanced"),
              HasSubstr("0 finished, 1 missing"));
}

TEST_F(Program, NamedRunsAreCompared) {
  output_of(
      "mkdir -p data/A && shapejit generate -o data/A/A_TRAIN.ts -n 12 --length 32 && shapejit "
      "generate -o data/A/A_TEST.ts -n 90 --length 32 --seed 1");
  const std::string flags =
      "shapejit experiment --data data --results results --resamples 2 --json ";
  const double weak =
      number_at(output_of(flags + "--method rdst --max-shapelets 1"), "mean_accuracy");
  const std::string json =
      output_of(flags + "--method pooled --max-shapelets 500 --compare shapejit");
  EXPECT_NEAR(number_at(json, "accuracy_difference"), number_at(json, "mean_accuracy") - weak,
              1e-12);
  EXPECT_EQ(number_at(json, "wins"), 1);
  EXPECT_EQ(number_at(output_of(flags + "--method stacked --max-shapelets 100 --compare shapejit"),
                      "wins"),
            1);
}

TEST_F(Program, GridEngineTasksTakeTheirShares) {
  output_of(
      "mkdir -p data/A && shapejit generate -o data/A/A_TRAIN.ts -n 9 --length 16 && cp "
      "data/A/A_TRAIN.ts data/A/A_TEST.ts");
  const std::string task =
      "SGE_TASK_FIRST=2 SGE_TASK_LAST=8 SGE_TASK_STEPSIZE=3 shapejit experiment --data data "
      "--results results --resamples 6 --max-shapelets 5";
  output_of("SGE_TASK_ID=5 " + task);
  EXPECT_EQ(output_of("ls results/shapejit-pooled/Predictions/A"),
            "testResample1.csv\ntestResample4.csv\n");
  expect_error("SGE_TASK_ID=4 " + task, "describe no array");
  EXPECT_THAT(run("SGE_TASK_ID=undefined " + task).err, HasSubstr("6 jobs: 4 run"));
}

}  // namespace
}  // namespace shapejit::test
