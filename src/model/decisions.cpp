#include "model/decisions.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "model/probabilities.hpp"
#include "model/typicality.hpp"

namespace shapejit {
namespace model {

std::span<const double> held_out_distances(const Parts& parts, const Diagnostic& wanted) {
  if (parts.typicality) return parts.typicality->held_out;
  const auto& head = parts.members[0].head;
  if (!head || head->atypicalities.empty()) {
    reject("{} needs to know the training series, and this model does not; {}", wanted,
           head ? "fit it again" : "it is only a transform");
  }
  return head->atypicalities;
}

Rejection::Rejection(const Parts& parts, std::optional<double> share) : parts_(parts) {
  if (!share) {
    if (parts.typicality) limit_ = std::min(parts.typicality->far_limit(), 0x1p31);
    return;
  }
  if (std::isnan(*share) || *share < 0 || *share >= 1)
    reject("{} must be a share from 0 to below 1, not {}", option_named("reject"), *share);
  if (*share > 0)
    limit_ = limit_for_share(held_out_distances(parts, option_named("reject")), *share);
}

Scorer::Tap Rejection::measure(SeriesBatch series, std::vector<double>& distances,
                               bool exact) const {
  distances.assign(series.size(), 0);
  if (!exact && std::isinf(limit_)) return {};
  return [&parts = parts_, series, &distances, near = exact ? 0 : limit_](std::size_t i,
                                                                          Scorer::Row row) {
    const auto distance_of = [&](const auto* features) {
      return parts.typicality ? parts.typicality->distance(series[i], features, near)
                              : atypicality(parts.members[0].head->linear, features);
    };
    distances[i] = std::visit(distance_of, row);
  };
}

}  // namespace model

std::vector<double> AnyModel::score_samples(const Engine& engine, SeriesBatch given) const {
  const auto held_out = model::held_out_distances(*parts_, compose("score_samples"));
  const series::Conformed conformed = parts_->conform(engine, given);
  std::vector<double> all;
  parts_->scores(0, engine, conformed.series(), {},
                 model::Rejection(*parts_, 0).measure(conformed.series(), all, true));
  for (double& own : all) own = model::share_beyond(held_out, own);
  return all;
}

Decisions AnyModel::decide(const Engine& engine, SeriesBatch given,
                           const DecisionOptions& options) const {
  parts_->require_classes();
  const model::Rejection rejection(*parts_, options.reject);
  std::span<const double> held_out;
  if (options.with_typicalities)
    held_out = model::held_out_distances(*parts_, option_named("typicality"));
  const series::Conformed conformed = parts_->conform(engine, given);
  std::vector<double> distances;
  Decisions all;
  all.probabilities = parts_->probabilities(
      engine, conformed.series(),
      rejection.measure(conformed.series(), distances, options.with_typicalities));
  all.classes = model::best_classes(parts_->costs.weighed(all.probabilities));
  for (std::size_t i = 0; i < distances.size(); ++i) {
    if (distances[i] > rejection.limit()) all.classes[i] = class_names().size();
    if (options.with_typicalities)
      all.typicalities.push_back(model::share_beyond(held_out, distances[i]));
  }
  return all;
}

std::string_view AnyModel::unknown_label() const {
  return std::ranges::count(class_names(), "unknown") > 0 ? "?" : "unknown";
}

std::span<const double> AnyModel::costs() const {
  return parts_->costs.values;
}

std::string_view AnyModel::cost_metric() const {
  return parts_->costs.metric;
}

AnyModel AnyModel::with_costs(std::vector<double> costs) const {
  parts_->require_classes();
  model::Parts copy = *parts_;
  copy.costs = {std::move(costs)};
  return AnyModel(std::move(copy));
}

}  // namespace shapejit
