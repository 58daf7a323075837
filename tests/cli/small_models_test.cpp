#include "program.hpp"

namespace shapejit::test {
namespace {

class SmallModels : public Program, public testing::WithParamInterface<const char*> {};

TEST_P(SmallModels, ArePrunedExplainedAndExported) {
  fit_small_model(fmt::format("--method {} --keep 12", GetParam()));
  EXPECT_EQ(number_at(output_of("shapejit inspect model --json"), "n_shapelets"), 12);

  const std::string rows = output_of("shapejit explain model test.tsv --label bell | tee rows");
  EXPECT_THAT(rows, StartsWith("series,label,channel,point,saliency\n0,bell,0,0,"));
  EXPECT_EQ(std::ranges::count(rows, '\n'), 1 + 30 * 33);
  const std::string json =
      output_of("shapejit explain model test.tsv --label bell --json | sed 's/:/: /g'");
  EXPECT_NEAR(std::stod(output_of("awk -F, '$1 == \"0\" {sum += $5} END {print sum}' rows")),
              number_at(json, "score"), 1e-4);
  expect_error("shapejit explain model test.tsv --label whistle", "'whistle' is no class");

  output_of(
      "shapejit export model -o small.c --main && cc -std=c99 small.c -o small -lm && test -s "
      "small.h");
  EXPECT_EQ(output_of("cut -f2- test.tsv | tr '\\t' , | ./small"),
            output_of("shapejit predict model test.tsv"));
  expect_error("shapejit export model -o small.txt", "such as model.c");
}

INSTANTIATE_TEST_SUITE_P(, SmallModels, testing::Values("rdst", "pooled", "stacked"));

TEST_F(Program, ExportReplacesOnlyWhatItWrote) {
  fit_small_model();
  for (const std::string name : {"small.h", "small.c"}) {
    write(name, "int mine;\n");
    expect_error("shapejit export model -o small.c",
                 name + " is not a file that shapejit exported");
    EXPECT_EQ(output_of("cat small.* && rm small.*"), "int mine;\n");
  }
  output_of("shapejit export model -o small.c && shapejit export model -o small.c --main");
  EXPECT_THAT(read("small.c"), HasSubstr("int main("));
}

TEST_F(Program, AKilledExportLeavesNoHeaderBesideAnotherSource) {
  if (run("strace -o /dev/null true").status != 0) GTEST_SKIP() << "strace is needed to kill it";
  fit_small_model("--method pooled -o other");
  fit_small_model();
  int kills = 0;
  for (const char* calls : {"?rename,?renameat,renameat2", "?link,linkat", "?unlink,unlinkat"}) {
    for (int nth = 1; nth <= 4; ++nth) {
      output_of("rm -f small.*; shapejit export model -o small.c");
      kills += run(fmt::format("strace -o /dev/null -e 'inject={}:signal=KILL:when={}' shapejit "
                               "export other -o small.c; exit $?",
                               calls, nth))
                   .status == 137;
      // The source begins with its own header.
      EXPECT_THAT(read("small.c"), StartsWith(output_of("cat small.h || true"))) << calls << nth;
    }
  }
  EXPECT_GE(kills, 3);
}

TEST_F(Program, AnEnsembleIsExportedOnlyOnceItIsPruned) {
  fit_small_model("--method ensemble");
  expect_error("shapejit export model -o small.c", "periodogram");
  EXPECT_FALSE(std::filesystem::exists(path("small.h")));
  fit_small_model("--method ensemble --keep 5");
  output_of("shapejit export model -o small.c");
}

TEST_F(Program, ABudgetAndTheOptionsOfAScanShowInTheHeader) {
  fit_small_model("--method pooled --flash 11K --ram 2K");
  output_of("shapejit export model -o small.c --step 5 --min-duration 12 --reject 0.1");
  const std::string header = read("small.h");
  EXPECT_THAT(header,
              HasSubstr("SMALL_WINDOW 32\n#define SMALL_STEP 5\n#define SMALL_MIN_WINDOWS 3"));
  const std::size_t flash = std::stoul(header.substr(header.find("at most ") + 8));
  EXPECT_TRUE(flash > 10'000 && flash <= 11'264) << flash;
  expect_error("shapejit fit train.tsv -o model --ram 300", "--ram is 300 bytes, but even");
  expect_error("shapejit fit train.tsv -o model --flash big", "not a size such as 32K");
  expect_error("shapejit export model -o small.c --reject 2", "--reject must be a share");
}

}  // namespace
}  // namespace shapejit::test
