#include "program.hpp"

namespace shapejit::test {
namespace {

using Service = Program;

TEST_F(Service, TheCommandsOfItsPageRun) {
  EXPECT_THAT(output_of(R"(sed -n '/^```sh$/,/^```$/{/^```/!p}' ')" SERVICE_PAGE
                        "' > page && sh -e page && test -s better.sjm"),
              HasSubstr("\"prediction\",\"typicality\"\n"));
}

TEST_F(Service, PredictRejectsByTheTypicalityThatItPrints) {
  fit_small_model();
  const std::string rows = output_of("shapejit predict model test.tsv --reject 0.5 --typicality");
  EXPECT_THAT(rows, StartsWith("\"prediction\",\"typicality\"\n"));
  write("rows", rows);
  EXPECT_EQ(output_of("awk -F, 'NR > 1 {print ($1 ~ /unknown/) ($2 <= 0.5)}' rows | sort -u"),
            "00\n11\n");
  EXPECT_THAT(output_of("shapejit predict model test.tsv --typicality --json"),
              HasSubstr("\"typicality\":"));
  expect_error("shapejit predict model test.tsv --reject -1", "--reject must be a share");
}

TEST_F(Service, CostsAreStoredAndDecide) {
  fit_small_model("--costs bell=1e9");
  EXPECT_THAT(output_of("shapejit inspect model"), HasSubstr("1e+09, 1, 1"));
  EXPECT_GT(std::stoi(output_of("shapejit predict model test.tsv | grep -c bell")), 15);
  EXPECT_EQ(output_of("shapejit predict model test.tsv --probabilities | sed 1d | cut -d'\"' -f2"),
            output_of("shapejit predict model test.tsv"));
  EXPECT_LT(number_at(output_of("shapejit evaluate model test.tsv --json"), "accuracy"), 0.8);
  expect_error("shapejit fit train.tsv -o other --costs bel=2", "--costs names 'bel'");
  expect_error("shapejit fit train.tsv -o other --costs bell=x", "--costs takes a metric or");
  expect_error("shapejit fit train.tsv -o other --costs recall", "balanced_accuracy");
}

TEST_F(Service, AnUpdateNamesNewClassesAndLeavesTheOldModel) {
  fit_small_model();
  expect_error("shapejit update model test.tsv -o new", "--updatable");
  expect_error("shapejit fit train.tsv -o new --updatable --keep 5", "--keep excludes --updatable");
  output_of(
      "grep -v bell train.tsv > two.tsv && grep bell train.tsv > bells.tsv && "
      "shapejit fit two.tsv -o old --updatable --max-shapelets 300 && cp old copy");
  EXPECT_THAT(output_of("shapejit update old bells.tsv -o new"),
              testing::ContainsRegex("New classes +bell"));
  EXPECT_EQ(read("old"), read("copy"));
  EXPECT_GT(number_at(output_of("shapejit evaluate new test.tsv --json"), "accuracy"), 0.85);
  expect_error("cut -f2- test.tsv > bare.tsv; shapejit update new bare.tsv -o newer", "label");
}

}  // namespace
}  // namespace shapejit::test
