// The steps of a fit that give a model its costs and its typicality.
#include "base/fail.hpp"
#include "model/fit_steps.hpp"

namespace shapejit::model {

void FitSteps::check_service(const Answers& answers) {
  Costs{answers.costs, answers.cost_metric}.check(
      answers.task == Task::classify ? answers.labels.names : std::span<const std::string>());
  if (!answers.costs.empty() && !answers.cost_metric.empty())
    reject("{} are either given or tuned for a metric, not both", option_named("costs"));
  if (answers.updatable && answers.task == Task::transform)
    reject("{} needs the built-in ridge, which a transform lacks", option_named("updatable"));
}

std::shared_ptr<const Typicality> FitSteps::in_given_order(
    std::optional<Typicality> typicality) const {
  if (!typicality) return nullptr;
  for (std::uint32_t& k : typicality->classes) k = order_.empty() ? k : order_[k];
  return std::make_shared<Typicality>(std::move(*typicality));
}

AnyModel FitSteps::with_costs(const AnyModel& model, std::span<const ridge::RidgeFit> fits) {
  if (answers_.task == Task::classify && (answers_.updatable || !answers_.cost_metric.empty())) {
    held_out_ = HeldOutScores::of(fits, classes(), answers_.sample_weights);
    if (!order_.empty()) held_out_.renumber(order_, order_.size());
  }
  if (answers_.cost_metric.empty())
    return answers_.costs.empty() ? model : model.with_costs(answers_.costs);
  Parts parts = model.internals();
  parts.costs = held_out_.tuned_costs(parts, answers_.cost_metric);
  return AnyModel(std::move(parts));
}

}  // namespace shapejit::model
