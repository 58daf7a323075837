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

INSTANTIATE_TEST_SUITE_P(, SmallModels, testing::Values("rdst", "pooled"));

TEST_F(Program, AnEnsembleIsNeitherPrunedNorExported) {
  fit_small_model("--ensemble");
  expect_error("shapejit export model -o small.c", "periodogram");
  expect_error("shapejit fit train.tsv -o small --ensemble --keep 5", "cannot be pruned");
  EXPECT_FALSE(std::filesystem::exists(path("small.h")));
}

}  // namespace
}  // namespace shapejit::test
