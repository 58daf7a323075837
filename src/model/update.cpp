// Learning from more series, with the same shapelets and without the old series.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "base/fail.hpp"
#include "base/labels.hpp"
#include "model/feature_sample.hpp"
#include "model/fit_steps.hpp"
#include "model/learning.hpp"
#include "model/probabilities.hpp"
#include "model/recollection.hpp"

namespace shapejit {
namespace model {
namespace {

/// What the other members, and the model itself, leave to one member.
MemoryBudget budget_beside(const RunOptions& run, const Parts& parts, SeriesBatch series) {
  MemoryBudget budget(run, series);
  for (const Member& member : parts.members) {
    // Weights in three forms and a sketch, before and after.
    const std::size_t outputs = member.head->linear.intercepts.size();
    budget.set_aside(member.features.bytes() + member.features.columns() * (40 * outputs + 400));
  }
  return budget;
}

/// The model's classes and those of the labels. Labels that have all of the model's give the order,
/// and otherwise new ones are sorted in.
std::vector<std::string> joined_classes(std::vector<std::string> known,
                                        std::span<const std::string> given) {
  const std::size_t old = known.size();
  for (std::size_t i = 0; const std::size_t k : classes_among(known, given)) {
    if (k == old) known.push_back(given[i]);
    ++i;
  }
  if (known.size() == old) return known;
  if (known.size() == given.size()) return {given.begin(), given.end()};
  std::vector<std::string> sorted;
  for (const std::uint32_t k : class_order(known)) sorted.push_back(known[k]);
  return sorted;
}

std::vector<std::uint32_t> places_among(std::span<const std::string> names,
                                        std::span<const std::string> some) {
  const std::vector<std::size_t> places = classes_among(names, some);
  return {places.begin(), places.end()};
}

std::vector<double> values_at(std::span<const double> values, std::span<const std::uint32_t> places,
                              std::size_t count, double fill) {
  std::vector<double> all(count, fill);
  for (std::size_t k = 0; k < values.size(); ++k) all[places[k]] = values[k];
  return all;
}

/// No old series had a new class, so its best weights are none, at the score −1.
void add_outputs(LinearModel& linear, std::span<const std::uint32_t> places, std::size_t count) {
  Matrix weights(count, linear.weights.columns());
  std::vector<double> intercepts(count, -1);
  const bool was_binary = places.size() == 2;
  for (std::size_t k = 0; k < places.size(); ++k) {
    const std::size_t row = was_binary ? 0 : k;
    const double sign = was_binary && k == 0 ? -1 : 1;
    std::ranges::transform(linear.weights.row(row), weights.row(places[k]).begin(),
                           [=](double weight) { return sign * weight; });
    intercepts[places[k]] = sign * linear.intercepts[row];
  }
  linear.weights = std::move(weights);
  linear.intercepts = std::move(intercepts);
}

/// The only series of a class is surely wrong when it is held out, which says nothing of later
/// ones.
void discount_lone_series(HeldOutScores& held_out, std::span<const double> class_sizes) {
  for (std::size_t i = 0; i < held_out.classes.size(); ++i) {
    if (class_sizes[held_out.classes[i]] == 1) held_out.weights[i] *= 1e-6;
  }
}

/// Old scores are those of a model that knew less, and would make this one too modest. So they lose
/// weight by a factor to the fresh ones of their class, and each class keeps its total.
void favour_fresh(HeldOutScores& old, HeldOutScores& fresh, std::size_t class_count,
                  double factor) {
  std::vector<double> wanted(class_count);
  std::vector<double> left(class_count);
  const std::array parts{std::pair(&old, factor), std::pair(&fresh, 1.0)};
  for (const auto& [part, own] : parts) {
    for (std::size_t i = 0; i < part->classes.size(); ++i) {
      wanted[part->classes[i]] += part->weights[i];
      left[part->classes[i]] += own * part->weights[i];
    }
  }
  for (const auto& [part, own] : parts) {
    for (std::size_t i = 0; i < part->classes.size(); ++i)
      part->weights[i] *= own * wanted[part->classes[i]] / left[part->classes[i]];
  }
}

/// The steps of one update. It works on copies, so a failure leaves the model as it was.
class Updater {
 public:
  Updater(const Parts& parts, Answers answers, std::size_t series_count)
      : parts_(parts), kept_(*parts.recollection), answers_(std::move(answers)) {
    if (series_count == 0) reject("there are no series to update the model with");
    for (const Member& member : parts.members) heads_.push_back(*member.head);
    if (parts.typicality) typicality_ = *parts.typicality;
    if (parts.class_names.empty()) {
      pose_targets(series_count);
    } else {
      pose_classes(series_count);
    }
    apply_sample_weights(problem_, answers_.sample_weights);
  }

  void learn(const Engine& engine, SeriesBatch series) {
    const RunOptions& run = engine.run_options();
    problem_.hold_outs = hold_outs_of(run, series);
    const std::span<const std::uint32_t> classes = answers_.labels.classes;
    FeatureSample sample(parts_.members[0].features, problem_, classes);
    const MemoryBudget budget = budget_beside(run, parts_, series);
    std::vector<ridge::RidgeFit> fits(heads_.size());
    for (std::size_t m = 0; m < heads_.size(); ++m) {
      Head& head = heads_[m];
      fits[m].linear = std::move(head.linear);
      fits[m].deviations = head.deviations;
      sketch::update(
          Stage(run, "update").step(m, heads_.size()), budget, problem_,
          producer_for(engine, parts_.members[m].features, series, m == 0 ? &sample : nullptr),
          fits[m], kept_.sketches[m]);
      head.linear = std::move(fits[m].linear);
      if (!head.rounded) continue;
      head.rounded = std::make_shared<RoundedWeights>(head.linear.weights);
      head.linear.weights = head.rounded->expanded();
    }
    if (typicality_) {
      RunOptions silent = run;
      silent.on_progress = nullptr;
      typicality_ = sample.added_to(std::move(*typicality_), kept_.class_sizes, silent, series);
    }
    const double before = std::accumulate(kept_.class_sizes.begin(), kept_.class_sizes.end(), 0.0);
    kept_.count(problem_, classes);
    if (parts_.class_names.empty()) return;
    HeldOutScores fresh = HeldOutScores::of(fits, classes, answers_.sample_weights);
    discount_lone_series(fresh, kept_.class_sizes);
    favour_fresh(kept_.held_out, fresh, parts_.class_names.size(),
                 (before + 1) / (before + 1 + static_cast<double>(series.size())));
    kept_.held_out.append(fresh);
    series::widen_ranges(parts_.ranges, series);
  }

  AnyModel finish() && {
    const HeldOutScores& held_out = kept_.held_out;
    std::vector<double> weights = held_out.weights;
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] *= kept_.class_weights[held_out.classes[i]];
    const auto temperature_of = [&](const Matrix& scores) {
      return fit_temperature(scores, held_out.classes, weights, kept_.distinct_share);
    };
    for (std::size_t m = 0; m < heads_.size(); ++m) {
      if (!weights.empty()) {
        heads_[m].temperature = temperature_of(held_out.scores[m]);
        heads_[m].held_out_accuracy = accuracy_of(held_out.scores[m]);
      }
      parts_.members[m].head = std::make_shared<Head>(std::move(heads_[m]));
      parts_.members[m].scorer = nullptr;
    }
    if (parts_.votes && !weights.empty())
      parts_.vote_temperature = temperature_of(logarithms_of(held_out.votes(parts_)));
    if (!parts_.costs.metric.empty())
      parts_.costs = held_out.tuned_costs(parts_, parts_.costs.metric);
    if (typicality_) parts_.typicality = std::make_shared<Typicality>(std::move(*typicality_));
    parts_.recollection = std::make_shared<Recollection>(std::move(kept_));
    return AnyModel(std::move(parts_));
  }

 private:
  /// A fit cannot leave out its only group, or one that has its classes to itself. An update can,
  /// since the old series stay. Only the series of new classes are then held out as in a fit.
  HoldOuts hold_outs_of(const RunOptions& run, SeriesBatch series) const {
    auto [planned, ignores_groups] = plan_of(run, traces_of(run, series), answers_, series.size());
    std::map<std::string_view, HoldOut> groups;
    for (std::size_t i = 0; i < answers_.groups.size(); ++i)
      groups[answers_.groups[i]].rows.push_back(i);
    if (!ignores_groups && groups.size() != 1) return planned;
    const std::span<const std::uint32_t> classes = answers_.labels.classes;
    const auto is_known = [&](std::size_t i) {
      return classes.empty() || kept_.class_sizes[classes[i]] > 0;
    };
    const auto score_only = [](HoldOut& set, std::size_t among, const auto& is_wanted) {
      const auto rest = std::ranges::stable_partition(std::span(set.rows).first(among), is_wanted);
      set.scored = among - rest.size();
    };
    std::erase_if(planned.unscored, is_known);
    for (HoldOut& set : planned.sets) score_only(set, set.scored, std::not_fn(is_known));
    for (auto& [name, set] : groups) {
      score_only(set, set.rows.size(), is_known);
      planned.sets.push_back(std::move(set));
    }
    return planned;
  }

  double accuracy_of(const Matrix& scores) const {
    const HeldOutScores& held_out = kept_.held_out;
    double right = 0;
    double all = 0;
    for (std::size_t i = 0; const std::uint32_t k : best_classes(scores)) {
      right += k == held_out.classes[i] ? held_out.weights[i] : 0;
      all += held_out.weights[i++];
    }
    return right / all;
  }

  void pose_targets(std::size_t series_count) {
    const std::size_t each = heads_[0].linear.intercepts.size();
    if (answers_.targets.size() != each * series_count)
      reject("there are {} targets for {} series, and the model has {} for each",
             answers_.targets.size(), series_count, each);
    answers_.labels = {};
    problem_ = regression_problem(answers_.targets, each);
  }

  void pose_classes(std::size_t series_count) {
    Labels& labels = answers_.labels;
    if (labels.classes.size() != series_count)
      reject("there are {} labels for {} series", labels.classes.size(), series_count);
    check_classes(labels, answers_.class_weights);
    std::vector<std::string> names = joined_classes(parts_.class_names, labels.names);
    if (names.size() > parts_.class_names.size()) add_classes(std::move(names));
    const std::vector<std::uint32_t> places = places_among(parts_.class_names, labels.names);
    for (std::size_t k = 0; k < answers_.class_weights.size(); ++k)
      kept_.class_weights[places[k]] = answers_.class_weights[k];
    for (std::uint32_t& k : labels.classes) k = places[k];
    labels.names = parts_.class_names;
    check_classes(labels, kept_.class_weights);
    problem_ = one_against_the_rest(labels, kept_.class_weights);
  }

  void add_classes(std::vector<std::string> names) {
    const std::vector<std::uint32_t> places = places_among(names, parts_.class_names);
    const std::size_t count = names.size();
    parts_.class_names = std::move(names);
    for (Head& head : heads_) add_outputs(head.linear, places, count);
    for (Member& member : parts_.members) {
      member.features = member.features.with_origins([&](ShapeletOrigin& origin) {
        if (origin.class_index && *origin.class_index < places.size())
          origin.class_index = places[*origin.class_index];
      });
    }
    if (typicality_) {
      for (std::uint32_t& k : typicality_->classes) k = places[k];
    }
    if (!parts_.costs.values.empty())
      parts_.costs.values = values_at(parts_.costs.values, places, count, 1);
    kept_.class_sizes = values_at(kept_.class_sizes, places, count, 0);
    kept_.class_weights = values_at(kept_.class_weights, places, count, 1);
    kept_.held_out.renumber(places, count);
  }

  Parts parts_;
  Recollection kept_;
  Answers answers_;
  std::vector<Head> heads_;
  std::optional<Typicality> typicality_;
  ridge::RidgeProblem problem_;
};

}  // namespace

void Recollection::check(const Parts& parts) const {
  const std::size_t classes = parts.class_names.size();
  const auto is_amount = [](double x) { return x >= 0 && x < 1e100; };
  if (sketches.size() != parts.members.size() ||
      class_sizes.size() != std::max<std::size_t>(classes, 1) || class_weights.size() != classes ||
      !std::ranges::all_of(class_sizes, is_amount) ||
      !std::ranges::all_of(class_weights, is_amount) || !is_amount(distinct_share))
    reject("what the model keeps for updates does not fit its members and classes");
  for (std::size_t m = 0; m < sketches.size(); ++m) {
    const Member& member = parts.members[m];
    if (!member.head || member.head->deviations.size() != member.features.columns())
      reject("only a model whose members all end in the built-in ridge can be updatable");
    sketches[m].check(member.features.columns());
  }
  held_out.check(classes == 0 ? 0 : sketches.size(), classes);
}

void Recollection::count(const ridge::RidgeProblem& problem,
                         std::span<const std::uint32_t> classes) {
  const double before = std::accumulate(class_sizes.begin(), class_sizes.end(), 0.0);
  const auto added = static_cast<double>(problem.row_weights.size());
  distinct_share =
      std::lerp(distinct_share, problem.hold_outs.distinct_share, added / (before + added));
  for (std::size_t i = 0; i < problem.row_weights.size(); ++i)
    class_sizes[classes.empty() ? 0 : classes[i]] += problem.row_weights[i] > 0 ? 1 : 0;
}

AnyModel made_updatable(const Engine& engine, const AnyModel& model, SeriesBatch series,
                        const Answers& answers, const ridge::RidgeProblem& problem,
                        const HeldOutScores& held_out) {
  Parts parts = model.internals();
  parts.require_head();
  const RunOptions& run = engine.run_options();
  const std::size_t classes = parts.class_names.size();
  Recollection kept{.class_sizes = std::vector<double>(std::max<std::size_t>(classes, 1))};
  if (classes > 0) {
    kept.class_weights = answers.class_weights;
    kept.class_weights.resize(classes, 1);
    kept.held_out.append(held_out);
  }
  kept.count(problem, classes > 0 ? answers.labels.classes : std::span<const std::uint32_t>());
  discount_lone_series(kept.held_out, kept.class_sizes);
  const MemoryBudget budget = budget_beside(run, parts, series);
  for (const Member& member : parts.members) {
    kept.sketches.push_back(
        sketch::summarize(Stage(run, "sketch").step(kept.sketches.size(), parts.members.size()),
                          budget, {member.head->linear, {}, {}, {}, member.head->deviations},
                          problem, producer_for(engine, member.features, series, nullptr)));
  }
  parts.recollection = std::make_shared<Recollection>(std::move(kept));
  return AnyModel(std::move(parts));
}

}  // namespace model

bool AnyModel::is_updatable() const {
  return parts_->recollection != nullptr;
}

void AnyModel::require_updatable() const {
  if (parts_->stacks) reject("a stacked model cannot be updated: its trees need all series");
  parts_->require_head();
  if (!is_updatable()) {
    reject("the model keeps nothing to update it with; it must be fitted with {}, and not pruned",
           option_named("updatable"));
  }
}

AnyModel AnyModel::update(const Engine& engine, SeriesBatch given, const Answers& answers) const {
  require_updatable();
  model::Updater updater(*parts_, answers, given.size());
  updater.learn(engine, parts_->conform(engine, given).series());
  return std::move(updater).finish();
}

}  // namespace shapejit
