#include "base/text.hpp"
#include "shapejit/ensemble.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"
#include "support/scoped_variable.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit {
namespace {

/// The amount in "... needs 1.5 GiB of memory ...".
std::uint64_t amount_needed(const std::string& message) {
  const std::size_t first = message.find("needs ") + 6;
  return parse_byte_size(message.substr(first, message.find(" of memory") - first)).value();
}

TEST(MemoryLimit, ARefusalComesBeforeAnyFeatureAndNamesAnAmountThatIsEnough) {
  for (const std::size_t count : {40, 3000}) {
    const test::Waves waves({.count = count, .shortest = 24});
    test::ProgressLog log;
    const auto fit = [&](std::uint64_t limit) {
      RunOptions run = log.options();
      run.memory_limit = limit;
      return Classifier::fit(test::engine_with(run), waves.series(), waves.labels,
                             test::few_shapelets(150));
    };
    const std::string message = test::input_error_of([&] { fit(1 << 20); });
    ASSERT_THAT(message, testing::HasSubstr("but the memory limit is 1.0 MiB"));
    EXPECT_FALSE(log.fractions.contains("transform"));
    EXPECT_GE(waves.accuracy_of(fit(amount_needed(message))), 0.99);
  }
}

TEST(MemoryLimit, ComesFromSlurmByDefault) {
  const test::Waves waves({});
  const auto fit_in_job = [&](std::uint64_t mebibytes) {
    const test::ScopedVariable limit("SLURM_MEM_PER_NODE", std::to_string(mebibytes).c_str());
    EnsembleClassifier::fit(test::engine_with(), waves.series(), waves.labels,
                            test::few_shapelets());
  };
  const std::string message = test::input_error_of([&] { fit_in_job(20); });
  ASSERT_THAT(message, testing::HasSubstr("of memory, but the memory limit is"));
  EXPECT_NO_THROW(fit_in_job(2 * (amount_needed(message) >> 20)));
}

TEST(MemoryLimit, FeaturesThatDoNotFitGoToScratchAndCostNoAccuracy) {
  const test::TemporaryDirectory scratch;
  const test::Waves train({.count = 20'000, .shortest = 24, .noise = 1.2});
  const test::Waves fresh({.count = 3000, .shortest = 24, .noise = 1.2, .seed = 2});
  const auto fit = [&](std::uint64_t limit, const std::filesystem::path& folder) {
    return Classifier::fit(test::engine_with({2, limit, folder}), train.series(), train.labels,
                           test::few_shapelets(200));
  };
  const Classifier exact = fit(0, {});
  EXPECT_INPUT_ERROR(fit(104 << 20, scratch.path() / "none"), "of scratch space");
  const Classifier bounded = fit(104 << 20, scratch.path());
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));

  const double accuracy = fresh.accuracy_of(exact);
  EXPECT_THAT(accuracy, testing::AllOf(testing::Gt(0.6), testing::Lt(0.99)));
  EXPECT_NEAR(fresh.accuracy_of(bounded), accuracy, 0.005);
  EXPECT_NEAR(bounded.members()[0].held_out_accuracy, accuracy, 0.05);
  EXPECT_NEAR(bounded.members()[0].temperature / exact.members()[0].temperature, 1, 0.25);
}

TEST(MemoryLimit, PredictionCutsItsBlocksToFit) {
  const test::Waves waves({.count = 300});
  const auto classifier =
      Classifier::fit(test::engine_with(), waves.series(), waves.labels, test::few_shapelets(2000));
  const auto scores = [&](std::uint64_t limit) {
    return classifier.decision_function(test::engine_with({2, limit}), waves.series());
  };
  const std::string message = test::input_error_of([&] { scores(1000); });
  ASSERT_THAT(message, testing::HasSubstr("predicting needs"));
  EXPECT_TRUE(scores(amount_needed(message)) == scores(0));
}

}  // namespace
}  // namespace shapejit
