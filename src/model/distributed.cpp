#include "shapejit/distributed.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "model/fit_steps.hpp"
#include "registry/registry.hpp"
#include "ridge/remote_features.hpp"
#include "series/traces.hpp"

namespace shapejit {
namespace {

/// Whether the client has all series, and fits alone.
bool is_small(std::size_t sampled, std::size_t count) {
  return sampled == count && count < ridge::least_for_iterative_ridge;
}

}  // namespace

DistributedFit::DistributedFit(Answers answers, const Recipe& recipe,
                               std::span<const std::uint64_t> keys, std::size_t bytes_each,
                               std::uint64_t memory_limit)
    : answers_(std::move(answers)), recipe_(recipe), count_(keys.size()) {
  const model::FitSteps steps(answers_, recipe, count_);
  if (answers_.updatable)
    reject("{} needs all series in one process, so a cluster cannot fit it",
           option_named("updatable"));
  constexpr std::uint64_t most_bytes = 256 << 20;
  const std::uint64_t bytes =
      memory_limit < 8 ? most_bytes : std::min(most_bytes, memory_limit / 8);
  // With default options, more than 10,000 series would not each give a shapelet.
  const std::size_t size = std::clamp<std::size_t>(
      bytes / bytes_each, 2, registry::method_named(recipe.method()).votes ? 2'000 : 10'000);
  if (steps.solver() == Solver::exact &&
      count_ >= std::min(size + 1, ridge::least_for_iterative_ridge))
    reject("{} needs all features in one process; a cluster uses the iterative solver",
           option_named("solver", "exact"));

  // Each class has its share, and even the rarest has two.
  std::map<std::uint32_t, std::vector<std::size_t>> by_class;
  for (std::size_t i = 0; i < count_; ++i)
    by_class[steps.classes().empty() ? 0 : steps.classes()[i]].push_back(i);
  for (auto& [k, members] : by_class) {
    std::ranges::stable_sort(members, {}, [&](std::size_t i) { return keys[i]; });
    const std::size_t share = std::max<std::size_t>(2, members.size() * size / count_);
    std::copy_n(members.begin(), std::min(share, members.size()), std::back_inserter(sampled_));
  }
  std::ranges::sort(sampled_);
  // Windows that start further apart than this are not found to overlap.
  if (answers_.task != Task::transform && !is_small(sampled_.size(), count_))
    traced_points_ = std::max<std::size_t>(bytes / count_, 64);
}

AnyModel DistributedFit::run(const Engine& engine, SeriesBatch given, std::string_view traces,
                             std::span<const std::size_t> lengths, const PartsOf& parts_of) const {
  if (is_small(sampled_.size(), count_)) return AnyModel::fit(engine, given, answers_, recipe_);
  model::FitSteps steps(answers_, recipe_, count_);
  const auto among_all = [&](std::size_t i) { return sampled_.at(i); };
  const Schema schema = series::schema_of(given);
  auto conformed = renumbering_series(among_all, [&] {
    return series::Conformed(engine.run_options(), schema, Precision::float64, given);
  });
  if (traced_points_ > 0)
    steps.relate(engine.run_options(),
                 {reinterpret_cast<const std::uint8_t*>(traces.data()), traces.size()});
  model::Parts parts = renumbering_series(
      among_all, [&] { return steps.draft(engine, schema, conformed, sampled_); });
  const SeriesBatch sample = conformed.series();
  for (const std::size_t length : lengths) {
    parts.schema.shortest = std::min(parts.schema.shortest, length);
    parts.schema.longest = std::max(parts.schema.longest, length);
  }
  const AnyModel draft(parts);
  for (model::Member& member : parts.members)
    member.features = member.features.with_origins(
        [&](ShapeletOrigin& origin) { origin.series = among_all(origin.series); });

  const auto solve = [&](const Engine& own, std::size_t member, ridge::RidgeProblem& problem) {
    const RunOptions& options = own.run_options();
    const model::FeatureSet& set = draft.internals().members[member].features;
    problem.noise_levels = set.noise_levels(options, sample);
    model::FitSteps::Solution solution{ridge::fit_remote_ridge(
        options, {options, sample}, set.columns(), problem, [&](std::size_t width) {
          return ridge::remote_features(parts_of(draft, member, width), set.columns());
        })};
    if (member > 0) return solution;
    model::FeatureSample kept(set, problem, steps.classes(), sampled_);
    std::vector<double> features(set.columns());
    for (const std::size_t row : kept.rows()) {
      set.compute(own, Stage(options, "ridge").part(1, 1), sample,
                  std::ranges::lower_bound(sampled_, row) - sampled_.begin(), 1, {features.data()});
      kept.add(row, features.data());
    }
    solution.typicality = kept.learn(options, sample);
    return solution;
  };
  return steps.finish(engine, std::move(parts), solve, {sample, sampled_});
}

std::string DistributedFit::trace(SeriesBatch series, std::size_t points) {
  const RunOptions alone{.threads = 1};
  const std::vector<std::uint8_t> bytes = series::write_traces({alone, ""}, series, points);
  return {bytes.begin(), bytes.end()};
}

void DistributedFit::pack(const Engine& engine, const AnyModel& draft, std::size_t member,
                          SeriesBatch series,
                          const std::function<std::int16_t*(std::size_t)>& allocate) {
  const model::FeatureSet& set = draft.internals().members.at(member).features;
  const series::Conformed conformed = draft.internals().conform(engine, series);
  ridge::pack_blocks(
      {engine.run_options(), "transform"}, series.size(), set.columns(),
      model::producer_of(
          set,
          [&](const Stage& stage, std::span<const std::size_t> rows, auto* features) {
            set.compute(engine, stage, conformed.series(), rows, {features, set.columns()});
          }),
      allocate);
}

}  // namespace shapejit
