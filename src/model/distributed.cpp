#include "model/distributed.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"

namespace shapejit::model {
namespace {

std::size_t sample_size(const SeriesFacts& facts, Method method, std::uint64_t memory_limit) {
  constexpr std::uint64_t most_bytes = 256 << 20;
  const std::uint64_t bytes =
      memory_limit < 8 ? most_bytes : std::min(most_bytes, memory_limit / 8);
  // With default options, more than 10,000 series would not each give a shapelet.
  return std::clamp<std::size_t>(bytes / facts.bytes_each, 2,
                                 method == Method::ensemble ? 2'000 : 10'000);
}

}  // namespace

bool DistributedFit::is_too_small(const SeriesFacts& facts, Method method,
                                  std::uint64_t memory_limit) {
  return facts.count <= sample_size(facts, method, memory_limit) &&
         facts.count < ridge::least_for_iterative_ridge;
}

DistributedFit::DistributedFit(const SeriesFacts& facts, Answers answers, Recipe recipe,
                               std::uint64_t memory_limit, std::span<const std::uint64_t> keys)
    : steps_(std::move(answers), recipe, facts.count), recipe_(std::move(recipe)) {
  if (recipe_.options.solver == Solver::exact) {
    reject("{} needs all features in one process; a cluster uses the iterative solver",
           option_named("solver", "exact"));
  }
  // The sample may lack the shortest series, or the only one of float64.
  TransformOptions& options = recipe_.options;
  if (facts.shortest && !options.min_length)
    options.min_length = std::max<std::size_t>(*facts.shortest, 2);
  if (facts.shortest && !facts.all_float32 && options.precision == Precision::automatic)
    options.precision = Precision::float64;

  // Each class has its share, and even the rarest has two.
  std::map<std::uint32_t, std::vector<std::size_t>> by_class;
  for (std::size_t i = 0; i < keys.size(); ++i)
    by_class[steps_.classes().empty() ? 0 : steps_.classes()[i]].push_back(i);
  const std::size_t size = sample_size(facts, recipe_.method, memory_limit);
  for (auto& [k, members] : by_class) {
    std::ranges::stable_sort(members, {}, [&](std::size_t i) { return keys[i]; });
    const std::size_t share = std::max<std::size_t>(2, members.size() * size / keys.size());
    std::copy_n(members.begin(), std::min(share, members.size()), std::back_inserter(sampled_));
  }
  std::ranges::sort(sampled_);
}

Pipeline DistributedFit::run(const Engine& engine, SeriesBatch sample, const SourceOf& source_of) {
  std::vector<std::uint32_t> classes;
  for (std::size_t i = 0; i < sampled_.size() && !steps_.classes().empty(); ++i)
    classes.push_back(steps_.classes()[sampled_[i]]);
  const auto among_all = [&](std::size_t i) { return sampled_.at(i); };
  const auto drafts = renumbering_series(
      among_all, [&] { return sample_features(engine, sample, classes, recipe_); });
  std::vector<FeatureSet> sets;
  std::vector<Member> members;
  for (const FeatureSet& draft : drafts) {
    sets.push_back(draft.with_origins(
        [&](ShapeletOrigin& origin) { origin.series = among_all(origin.series); }));
    members.push_back({draft});
  }
  const Pipeline headless(recipe_.method, std::move(members));
  return steps_.finish(
      engine, sets, [&](const Engine& own, std::size_t member, ridge::RidgeProblem& problem) {
        const RunOptions& options = own.run_options();
        problem.noise_levels = drafts[member].noise_levels(options, sample);
        const std::size_t count = std::min<std::size_t>(sample.size(), 256);
        std::vector<double> features(sets[member].columns());
        FitSteps::Solution solution{
            ridge::fit_remote_ridge(
                options, {options, sample}, features.size(), problem,
                [&](std::size_t width) { return source_of(headless, member, width); }),
            {count, features.size()}};
        for (std::size_t i = 0; i < count; ++i) {
          sets[member].compute(own, Stage(options, "ridge").part(1, 1), sample,
                               i * sample.size() / count, 1, {features.data()});
          solution.sample.add(i, 1, features.data());
        }
        return solution;
      });
}

}  // namespace shapejit::model
