#include "cli/program.hpp"
#include "shapejit/engine.hpp"

namespace shapejit::test {
namespace {

using CommandLine = Program;

TEST_F(CommandLine, EveryCommandHasHelpWithExamples) {
  const std::string help = output_of("shapejit --help");
  for (const std::string name :
       {"evaluate", "fit", "predict", "transform", "inspect", "experiment", "generate", "info"}) {
    EXPECT_THAT(help, HasSubstr("\n  " + name + " "));
    EXPECT_THAT(output_of("shapejit " + name + " --help"),
                HasSubstr("Examples:\n  shapejit " + name));
  }
  EXPECT_EQ(output_of("shapejit --version"), fmt::format("shapejit {}\n", version()));
}

TEST_F(CommandLine, BadUsageGetsOneLine) {
  expect_error("shapejit", "name a command");
  expect_error("shapejit evalute a b", "'evalute' is not a command");
  expect_error("shapejit evaluate a", "TEST is required");
  expect_error("shapejit fit a", "--output is required");
  expect_error("shapejit evaluate - -", "standard input");
  expect_error("shapejit evaluate a b --speed", "--speed");
  expect_error("shapejit evaluate a b --max-shapelets -5",
               "--max-shapelets: '-5' is not a whole number");
  expect_error("shapejit evaluate a b --max-shapelets 0", "--max-shapelets");
  expect_error("shapejit evaluate a b --method rdst --proba-normalization 2",
               "--proba-normalization must");
  expect_error("shapejit evaluate a b --phase-invariance",
               "no option --phase-invariance; to use it, add --method rdst");
  expect_error("shapejit evaluate a b --solver by-size", "auto, exact or iterative");
  expect_error("shapejit evaluate a b --method rdst --threshold-percentiles 5",
               "--threshold-percentiles must be two numbers");
  expect_error("shapejit evaluate a b --method rdst --threshold-percentiles 5,6,7",
               "two numbers, not 3");
  expect_error("shapejit evaluate a b --method rdst --precision half", "half");
  expect_error("shapejit evaluate a b --memory-limit much", "--memory-limit");
  expect_error("shapejit evaluate a b --regression --method ensemble", "excludes");
  expect_error("shapejit evaluate \"$(printf 'a\\nb')\" b", "cannot read a\\x0ab: No such file");
  expect_error("shapejit generate --count 0", "--count");
}

TEST_F(CommandLine, EveryTransformOptionReachesTheModel) {
  fit_small_model(
      "--seed 3 --shapelet-lengths 5 7 --shapelet-lengths 0.25 --min-length 30 "
      "--proba-normalization 0.5 --threshold-percentiles 1,20 --alpha-similarity 0.25 "
      "--use-prime-dilations --phase-invariance --max-channels 1 --n-samples 0.75 "
      "--normalize-output --precision float32");
  EXPECT_THAT(
      output_of("shapejit inspect model"),
      HasSubstr("seed=3, max_shapelets=100, shapelet_lengths=[5.0,7.0,0.25], min_length=30, "
                "proba_normalization=0.5, threshold_percentiles=[1.0,20.0], "
                "alpha_similarity=0.25, use_prime_dilations=true, phase_invariance=true, "
                "max_channels=1, n_samples=0.75, normalize_output=true, precision=\"float32\"\n"));
  fit_small_model("--shapelet-lengths-bounds 5,7 --lengths-bounds-reduction 0");
  EXPECT_THAT(output_of("shapejit inspect model"), HasSubstr("5 to 7"));
}

TEST_F(CommandLine, InfoShowsTheSettings) {
  const std::string json =
      output_of("shapejit info --json --threads 3 --memory-limit 1M --no-cache");
  EXPECT_EQ(number_at(json, "threads"), 3);
  EXPECT_EQ(number_at(json, "memory_bytes"), 1 << 20);
  EXPECT_THAT(json, HasSubstr("\"cache_enabled\": false"));
  EXPECT_THAT(output_of("SHAPEJIT_CACHE_DIR=/some/where shapejit info"), HasSubstr("/some/where"));
}

}  // namespace
}  // namespace shapejit::test
