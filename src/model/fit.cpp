#include <algorithm>
#include <map>
#include <utility>

#include "base/fail.hpp"
#include "base/labels.hpp"
#include "base/report.hpp"
#include "forest/fit_forest.hpp"
#include "model/fit_steps.hpp"
#include "model/learning.hpp"
#include "model/probabilities.hpp"
#include "model/recollection.hpp"
#include "registry/registry.hpp"

namespace shapejit {
namespace model {

FitSteps::FitSteps(Answers answers, Recipe recipe, std::size_t series_count)
    : answers_(std::move(answers)), recipe_(std::move(recipe)) {
  check_relations(answers_, series_count);
  check_service(answers_);
  const detail::Method& method = registry::method_named(recipe_.method());
  if (method.stacks && answers_.task == Task::transform)
    reject("{} weighs its members by labels, so it has no transform; take {}",
           option_named("method", recipe_.method()), option_named("method", "pooled"));
  if (method.stacks && answers_.updatable)
    reject("{} has trees, which cannot learn without the old series, so it excludes {}",
           option_named("method", recipe_.method()), option_named("updatable"));
  Labels& labels = answers_.labels;
  if (answers_.task == Task::regress) {
    if (method.votes)
      reject("{} needs classes, but the labels are numeric targets ({} treats them as classes)",
             option_named("method", recipe_.method()), option_named("classification"));
    if (answers_.targets.size() != series_count * answers_.targets_each)
      reject("there are {} targets for {} series", answers_.targets.size(), series_count);
    problem_ = regression_problem(answers_.targets, answers_.targets_each);
    apply_sample_weights(problem_, answers_.sample_weights);
    return;
  }
  const bool classifies = answers_.task == Task::classify;
  if (labels.classes.size() != series_count && (classifies || !labels.classes.empty())) {
    reject("there are {} labels for {} series", labels.classes.size(), series_count);
  }
  if (classifies) {
    problem_ = classification_problem(labels, answers_.class_weights);
    apply_sample_weights(problem_, answers_.sample_weights);
  }
  if (answers_.sorts_classes) order_ = class_order(labels.names);
  if (std::ranges::is_sorted(order_)) {
    order_.clear();
    return;
  }
  std::vector<std::uint32_t> ranks(order_.size());
  for (std::uint32_t rank = 0; rank < order_.size(); ++rank) ranks[order_[rank]] = rank;
  for (std::uint32_t& k : labels.classes) k = ranks.at(k);
  if (classifies) problem_.targets = classification_problem(labels, {}).targets;
}

void FitSteps::relate(const RunOptions& run, std::span<const std::uint8_t> bytes) {
  auto [hold_outs, ignores_groups] = plan_of(run, bytes, answers_, problem_.row_weights.size());
  problem_.hold_outs = std::move(hold_outs);
  if (ignores_groups) {
    warn(run, Warning::Kind::data,
         compose("no group can be left out, since the others lack its classes or overlap it; the "
                 "held-out accuracy and the probabilities do not hold for new groups"));
  }
}

double FitSteps::weight_of(const ridge::RidgeFit& fit, std::size_t at) const {
  return problem_.row_weights[fit.held_out_rows[at]] * fit.held_out_counts[at];
}

Head FitSteps::head_of(Solution& solution) const {
  ridge::RidgeFit& fit = solution.fit;
  if (answers_.task == Task::regress)
    return {.linear = std::move(fit.linear),
            .deviations = std::move(fit.deviations),
            .forest = solution.forest};
  const Matrix scores = class_scores(fit.held_out_scores);
  const std::vector<std::uint32_t> predicted = best_classes(scores);
  std::vector<std::uint32_t> truth;
  std::vector<double> weights;
  double right = 0;
  double all = 0;
  for (std::size_t at = 0; at < predicted.size(); ++at) {
    truth.push_back(classes()[fit.held_out_rows[at]]);
    weights.push_back(weight_of(fit, at));
    all += fit.held_out_counts[at];
    if (predicted[at] == truth[at]) right += fit.held_out_counts[at];
  }
  // A class that only one group has would be missed in a new group too.
  if (!answers_.groups.empty()) all += static_cast<double>(problem_.hold_outs.unscored.size());
  return {std::move(fit.linear),
          fit_temperature(scores, truth, weights, problem_.hold_outs.distinct_share),
          truth.empty() ? 0 : right / all,
          {},
          std::move(fit.deviations),
          {},
          solution.forest};
}

double FitSteps::vote_temperature(std::span<const Member> members,
                                  std::span<const ridge::RidgeFit> fits) const {
  // Solvers hold out different rows; a row's vote is that of the members which held it out.
  std::map<std::size_t, std::size_t> places;
  for (const ridge::RidgeFit& fit : fits) {
    for (const std::size_t row : fit.held_out_rows) places.try_emplace(row, places.size());
  }
  Matrix votes(places.size(), answers_.labels.names.size());
  for (std::size_t m = 0; m < fits.size(); ++m) {
    Matrix chances = class_scores(fits[m].held_out_scores);
    apply_softmax(chances, 1);
    for (std::size_t i = 0; i < chances.values().size(); ++i)
      votes(places[fits[m].held_out_rows[i / votes.columns()]], i % votes.columns()) +=
          (members[m].weight + 1e-12) * chances.values()[i];
  }
  std::vector<std::uint32_t> truth(places.size());
  std::vector<double> weights(places.size());
  for (const ridge::RidgeFit& fit : fits) {
    for (std::size_t at = 0; const std::size_t row : fit.held_out_rows) {
      truth[places[row]] = classes()[row];
      weights[places[row]] = weight_of(fit, at++);
    }
  }
  return fit_temperature(logarithms_of(std::move(votes)), truth, weights,
                         problem_.hold_outs.distinct_share);
}

void FitSteps::unsort(LinearModel& linear) const {
  const LinearModel sorted = linear;
  const bool swapped = order_.size() == 2;
  for (std::size_t rank = 0; rank < sorted.intercepts.size(); ++rank) {
    const std::size_t k = swapped ? 0 : order_[rank];
    const auto with_sign = [=](double x) { return swapped ? -x : x; };
    linear.intercepts[k] = with_sign(sorted.intercepts[rank]);
    std::ranges::transform(sorted.weights.row(rank), linear.weights.row(k).begin(), with_sign);
  }
}

Solver FitSteps::solver() const {
  Solver solver{};
  restore(Json::parse(recipe_.options()).at("solver"), solver);
  return solver;
}

Parts FitSteps::draft(const Engine& engine, const Schema& schema, series::Conformed& conformed,
                      std::span<const std::size_t> rows) {
  const auto of_these = [&](std::vector<std::uint32_t> all) {
    if (rows.empty() || all.empty()) return all;
    std::vector<std::uint32_t> some(rows.size());
    std::ranges::transform(rows, some.begin(), [&](std::size_t i) { return all[i]; });
    return some;
  };
  const std::vector<std::uint32_t> classes = of_these(answers_.labels.classes);
  const detail::Method& method = registry::method_named(recipe_.method());
  Parts parts{recipe_.method(), recipe_.options(),
              series::with_lengths(schema, conformed.series())};
  parts.votes = method.votes;
  parts.stacks = method.stacks;
  if (method.tames || answers_.task != Task::transform) {
    parts.wild_limits = series::learn_wild_limits(
        conformed.series(),
        classes.empty() ? of_these(series::target_strata(answers_.targets, answers_.targets_each))
                        : classes);
  }
  if (method.tames) conformed.tame(engine.run_options(), parts.wild_limits);
  for (auto& [features, name, prior, learner] :
       method.sample(engine, conformed.series(), classes, Json::parse(recipe_.options()))) {
    parts.members.push_back({std::move(features), {}, prior, std::move(name)});
    learners_.push_back(learner);
  }
  if (!method.tames) conformed.tame(engine.run_options(), parts.wild_limits);
  if (answers_.task == Task::classify) parts.ranges = series::learn_ranges(conformed.series());
  return parts;
}

std::uint64_t FitSteps::bytes_beside(const Parts& parts, std::size_t member) const {
  const std::size_t outputs = problem_.targets.columns();
  std::uint64_t bytes = 0;
  for (std::size_t m = 0; m < parts.members.size(); ++m) {
    const FeatureSet& set = parts.members[m].features;
    bytes += set.bytes();
    if (m == member) continue;
    bytes += learners_[m] == detail::Learner::ridge
                 ? (2 * outputs + 5) * set.columns() * sizeof(double)
                 : forest::most_bytes(problem_.targets.rows(),
                                      answers_.task == Task::regress ? outputs : 0);
  }
  return bytes;
}

std::shared_ptr<const Head> FitSteps::final_head(Head head) const {
  if (head.forest) {
    if (!order_.empty()) head.forest->renumber(order_);
    return std::make_shared<Head>(std::move(head));
  }
  if (!order_.empty()) unsort(head.linear);
  if (answers_.task == Task::classify && registry::method_named(recipe_.method()).rounds) {
    head.rounded = std::make_shared<RoundedWeights>(std::exchange(head.linear.weights, {}));
    head.linear.weights = head.rounded->expanded();
  }
  return std::make_shared<Head>(std::move(head));
}

AnyModel FitSteps::finish(const Engine& engine, Parts parts, const Solve& solve, AtHand at_hand) {
  problem_.solver = solver();
  std::vector<ridge::RidgeFit> fits;
  std::vector<Head> heads;
  for (std::size_t m = 0; answers_.task != Task::transform && m < parts.members.size(); ++m) {
    Member& member = parts.members[m];
    const std::string_view name =
        parts.votes ? to_string(member.features.blocks()[0].view.kind) : member.name;
    const Engine own = name.empty() ? engine : detail::engine_for(engine, name);
    at_hand.other_bytes = bytes_beside(parts, m);
    Solution solution = learners_[m] == detail::Learner::ridge
                            ? solve(own, m, problem_)
                            : grow(own, member.features, at_hand, fits[0]);
    const double accuracy = heads.emplace_back(head_of(solution)).held_out_accuracy;
    if (parts.votes) member.weight = accuracy * accuracy * (accuracy * accuracy);
    if (m == 0) parts.typicality = in_given_order(std::move(solution.typicality));
    fits.push_back(std::move(solution.fit));
  }
  if (parts.stacks) stack(parts, heads, fits);
  for (std::size_t m = 0; m < parts.members.size(); ++m) {
    Member& member = parts.members[m];
    if (!heads.empty()) member.head = final_head(std::move(heads[m]));
    if (!order_.empty())
      member.features = member.features.with_origins(
          [&](ShapeletOrigin& origin) { origin.class_index = order_[origin.class_index.value()]; });
  }
  if (answers_.task == Task::classify) parts.class_names = answers_.labels.names;
  if (parts.votes && fits.size() > 1)
    parts.vote_temperature = vote_temperature(parts.members, fits);
  return with_costs(AnyModel(std::move(parts)), fits);
}

}  // namespace model

AnyModel AnyModel::fit(const Engine& engine, SeriesBatch given, const Answers& answers,
                       const Recipe& recipe) {
  model::FitSteps steps(answers, recipe, given.size());
  const Schema schema = series::schema_of(given);
  series::Conformed conformed(engine.run_options(), schema, Precision::float64, given);
  if (answers.task != Task::transform) {
    const RunOptions& run = engine.run_options();
    steps.relate(run, model::traces_of(run, conformed.series()));
  }
  const model::Parts draft = steps.draft(engine, schema, conformed);
  const SeriesBatch series = conformed.series();
  const auto solve = [&](const Engine& own, std::size_t member, ridge::RidgeProblem& problem) {
    // Each member leaves room for the others, and for the series in a view. So the first needs as
    // much as any, and a refusal comes at the start.
    MemoryBudget budget(own.run_options(), series);
    const model::FeatureSet& set = draft.members[member].features;
    budget.set_aside(steps.bytes_beside(draft, member));
    const bool has_views = std::ranges::any_of(draft.members, [](const model::Member& one) {
      return one.features.blocks().back().view.kind != View::raw;
    });
    for (std::size_t i = 0; has_views && i < series.size(); ++i)
      budget.set_aside(series[i].channels() * series[i].length() * sizeof(double));
    problem.noise_levels = set.noise_levels(own.run_options(), series);
    std::optional<model::FeatureSample> sample;
    if (member == 0) sample.emplace(set, problem, steps.classes());
    model::FitSteps::Solution solution{
        ridge::fit_ridge(own.run_options(), budget, set.columns(), problem,
                         model::producer_for(own, set, series, sample ? &*sample : nullptr))};
    if (sample) solution.typicality = sample->learn(own.run_options(), series);
    return solution;
  };
  AnyModel model = steps.finish(engine, draft, solve, {series});
  if (!answers.updatable) return model;
  return model::made_updatable(engine, model, series, answers, steps.problem(), steps.held_out());
}

}  // namespace shapejit
