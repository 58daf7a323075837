// From series to features, scores and answers.
#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "model/parts.hpp"
#include "model/probabilities.hpp"
#include "model/stacking.hpp"
#include "registry/registry.hpp"

namespace shapejit {
namespace model {
namespace {

series::Conformed conform_untamed(const Parts& parts, const Engine& engine, SeriesBatch series) {
  series::Conformed conformed(engine.run_options(), parts.schema, parts.precision(), series);
  if (!parts.takes_any_length) conformed.require_lengths(parts.schema);
  return conformed;
}

}  // namespace

void Parts::require_head() const {
  if (!members[0].head) reject("a transform predicts nothing, and has no weights");
}

void Parts::require_classes() const {
  if (class_names.empty())
    reject("a {} has no classes", members[0].head ? "regressor" : "transform");
}

Precision Parts::precision() const {
  for (const Member& member : members) {
    for (const auto& [view, block] : member.features.blocks()) {
      if (block->precision() != Precision::float64) return block->precision();
    }
  }
  return Precision::float64;
}

std::vector<series::WildLimits> Parts::limits_of_features() const {
  if (wild_limits.empty() || !registry::method_named(method).tames) return {};
  return wild_limits;
}

series::Conformed Parts::conform(const Engine& engine, SeriesBatch series) const {
  series::Conformed conformed = conform_untamed(*this, engine, series);
  conformed.tame(engine.run_options(), wild_limits);
  return conformed;
}

Matrix Parts::scores(std::size_t member, const Engine& engine, SeriesBatch series,
                     const Scorer::Visitor& visit, const Scorer::Tap& tap) const {
  require_head();
  const Stage stage = Stage(engine.run_options(), "predict").step(member, members.size());
  const Member& own = members[member];
  Matrix outputs = own.scorer->score(engine, stage, own.features, series, visit, tap);
  for (std::size_t i = 0; !ranges.empty() && i < series.size(); ++i) {
    const double trust = series::trust_in(series[i], ranges);
    for (double& output : outputs.row(i)) output *= trust;
  }
  return class_names.empty() ? std::move(outputs) : class_scores(std::move(outputs));
}

void Parts::add_vote(std::size_t member, Matrix scores, Matrix& all) const {
  if (votes) apply_softmax(scores, 1);
  add_weighted(scores, members[member].share, all);
}

Matrix Parts::all_votes(const Engine& engine, SeriesBatch series, const Scorer::Tap& tap) const {
  if (!votes && !stacks) return scores(0, engine, series, {}, tap);
  require_head();
  Matrix all(series.size(),
             class_names.empty() ? members[0].scorer->outputs() : class_names.size());
  for (std::size_t m = 0; m < members.size(); ++m) {
    const Scorer::Tap own = m == 0 ? tap : nullptr;
    if (members[m].share > 0 || own) add_vote(m, scores(m, engine, series, {}, own), all);
  }
  return all;
}

Matrix Parts::probabilities_of(Matrix all) const {
  if (!votes) {
    apply_softmax(all, stacks ? vote_temperature : members[0].head->temperature);
  } else if (vote_temperature != 1) {
    apply_softmax(all = logarithms_of(std::move(all)), vote_temperature);
  }
  return all;
}

Matrix Parts::probabilities(const Engine& engine, SeriesBatch series,
                            const Scorer::Tap& tap) const {
  require_classes();
  return probabilities_of(all_votes(engine, series, tap));
}

namespace {

template <class Feature>
void transform_into(const AnyModel& model, const Engine& engine, SeriesBatch given,
                    std::span<Feature> features) {
  if (features.size() != given.size() * model.feature_count()) {
    reject("{} series have {} features each, but there is room for {} in all", given.size(),
           model.feature_count(), features.size());
  }
  series::Conformed conformed = conform_untamed(model.internals(), engine, given);
  conformed.tame(engine.run_options(), model.internals().limits_of_features());
  const auto& members = model.internals().members;
  const Stage stage(engine.run_options(), "transform");
  detail::FeatureRows rows{features.data(), model.feature_count()};
  for (std::size_t m = 0; m < members.size() && !given.empty(); ++m) {
    members[m].features.compute(engine, stage.step(m, members.size()), conformed.series(), 0,
                                given.size(), rows);
    rows = rows.from_column(members[m].features.columns());
  }
  const bool narrowed = sizeof(Feature) < sizeof(double) && model.arithmetic() == "float64";
  if (narrowed && !std::ranges::all_of(features, [](Feature x) { return std::isfinite(x); }))
    reject("a distance is too large for float: transform into doubles, or scale the data down");
}

}  // namespace
}  // namespace model

Matrix AnyModel::transform(const Engine& engine, SeriesBatch series) const {
  Matrix features(series.size(), feature_count());
  transform(engine, series, features.values());
  return features;
}

void AnyModel::transform(const Engine& engine, SeriesBatch series,
                         std::span<double> features) const {
  model::transform_into(*this, engine, series, features);
}

void AnyModel::transform(const Engine& engine, SeriesBatch series,
                         std::span<float> features) const {
  model::transform_into(*this, engine, series, features);
}

Matrix AnyModel::decision_function(const Engine& engine, SeriesBatch series) const {
  if (parts_->votes) reject("an ensemble has probabilities, but no scores");
  return parts_->all_votes(engine, parts_->conform(engine, series).series());
}

Matrix AnyModel::predict_proba(const Engine& engine, SeriesBatch series) const {
  return parts_->probabilities(engine, parts_->conform(engine, series).series());
}

std::vector<std::uint32_t> AnyModel::predict_classes(const Engine& engine,
                                                     SeriesBatch series) const {
  parts_->require_classes();
  if (!costs().empty()) return decide(engine, series).classes;
  return model::best_classes(parts_->votes ? predict_proba(engine, series)
                                           : decision_function(engine, series));
}

std::vector<double> AnyModel::predict_targets(const Engine& engine, SeriesBatch series) const {
  if (task() == Task::classify) reject("a classifier predicts classes, not numbers");
  const Matrix scores = decision_function(engine, series);
  return {scores.values().begin(), scores.values().end()};
}

}  // namespace shapejit
