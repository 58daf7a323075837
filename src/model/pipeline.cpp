#include "model/pipeline.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "model/probabilities.hpp"
#include "model/typicality.hpp"
#include "rdst/features.hpp"

namespace shapejit::model {
namespace {

void check_member(const Member& member, const Member& first) {
  if (member.features.first().channels() != first.features.first().channels()) {
    reject("the members of the ensemble have different numbers of channels");
  }
  if (std::isnan(member.weight) || member.weight < 0 || member.weight > 1e100) {
    reject("a member of the ensemble has the weight {}; it must be from 0 to 1e100", member.weight);
  }
  if (member.head.has_value() != first.head.has_value())
    reject("a member of the ensemble has no head");
  if (!member.head) return;
  const auto& [linear, temperature, accuracy, atypicalities] = *member.head;
  if (!std::ranges::is_sorted(atypicalities) ||
      !std::ranges::all_of(atypicalities, [](double x) { return x >= 0; }))
    reject("the atypicalities of the training series must be ascending numbers from 0 on");
  if (!std::isfinite(temperature) || temperature <= 0)
    reject("the temperature is {}; it must be positive and finite", temperature);
  if (std::isnan(accuracy) || accuracy < 0 || accuracy > 1)
    reject("the held-out accuracy is {}; it must be from 0 to 1", accuracy);
}

}  // namespace

Pipeline::Pipeline(Method method, std::vector<Member> members,
                   std::optional<std::vector<std::string>> class_names, double vote_temperature) {
  if (!std::isfinite(vote_temperature) || vote_temperature <= 0)
    reject("the ensemble's temperature is {}; it must be positive and finite", vote_temperature);
  if (members.empty()) reject("the ensemble has no members");
  const Task task = !members[0].head ? Task::transform
                    : class_names    ? Task::classify
                                     : Task::regress;
  State state{method, task, std::move(members)};
  if (task == Task::classify) state.class_names = std::move(*class_names);
  const std::size_t classes = state.class_names.size();
  if (task == Task::classify && classes < 2)
    reject("a classifier needs at least 2 classes, but has {}", classes);
  state.vote_temperature = vote_temperature;
  const std::size_t outputs =
      task == Task::regress ? std::max<std::size_t>(state.members[0].head->linear.weights.rows(), 1)
      : classes > 2         ? classes
                            : 1;
  double total = 0;
  for (const Member& member : state.members) {
    check_member(member, state.members[0]);
    total += member.weight;
    if (member.head)
      state.scorers.emplace_back(member.head->linear, outputs, member.features.columns());
  }
  for (const Member& member : state.members) {
    state.shares.push_back(total > 0 ? member.weight / total
                                     : 1 / static_cast<double>(state.members.size()));
  }
  state_ = std::make_shared<State>(std::move(state));
}

std::string_view Pipeline::kind() const {
  if (method() == Method::ensemble) return "ensemble";
  return std::array{"transform", "classifier", "regressor"}.at(static_cast<std::size_t>(task()));
}

std::size_t Pipeline::output_count() const {
  require_head();
  return task() == Task::classify ? class_names().size() : members()[0].head->linear.weights.rows();
}

std::size_t Pipeline::shapelet_count() const {
  std::size_t count = 0;
  for (const Member& member : members()) count += member.features.shapelet_count();
  return count;
}

std::vector<std::string> Pipeline::feature_names(bool by_view) const {
  by_view = by_view && method() == Method::ensemble;
  std::vector<std::string> names;
  for (const Member& member : members()) {
    const std::string view = fmt::format("{}_", to_string(member.features.blocks()[0].view.kind));
    member.features.name_columns(by_view ? view : "",
                                 by_view ? 0 : names.size() / first().statistics().size(), names);
  }
  return names;
}

std::vector<unsigned> Pipeline::kernel_ids() const {
  std::vector<unsigned> ids;
  for (const Member& member : members()) {
    for (const ViewedBlock& one : member.features.blocks())
      std::ranges::copy(one.block->kernel_ids(), std::back_inserter(ids));
  }
  return ids;
}

ShapeletPlace Pipeline::locate(std::size_t shapelet) const {
  std::size_t index = shapelet;
  for (const Member& member : members()) {
    for (const ViewedBlock& one : member.features.blocks()) {
      if (index < one.block->size()) return {one, index};
      index -= one.block->size();
    }
  }
  reject("there is no shapelet {}: the model has {}", shapelet, shapelet_count());
}

void Pipeline::require_head() const {
  if (task() == Task::transform) reject("a transform predicts nothing, and has no weights");
}

void Pipeline::require_classes() const {
  if (task() != Task::classify) reject("a {} has no classes", kind());
}

void Pipeline::check(const Engine& engine, SeriesBatch series) const {
  check_values(series, first().channels(), first().precision());
  warn_of_short_series(engine, series, first().min_length());
}

void Pipeline::transform(const Engine& engine, SeriesBatch series,
                         detail::FeatureRows features) const {
  check(engine, series);
  const Stage stage(engine.run_options(), "transform");
  for (std::size_t m = 0; m < members().size(); ++m) {
    members()[m].features.compute(engine, stage.step(m, members().size()), series, 0, series.size(),
                                  features);
    features = features.from_column(members()[m].features.columns());
  }
}

Matrix Pipeline::scores_of(std::size_t member, const Engine& engine, SeriesBatch series,
                           const Scorer::Visitor& visit) const {
  require_head();
  const Stage stage = Stage(engine.run_options(), "predict").step(member, members().size());
  Matrix outputs =
      state_->scorers[member].score(engine, stage, members()[member].features, series, visit);
  return task() == Task::classify ? class_scores(std::move(outputs)) : std::move(outputs);
}

Matrix Pipeline::scores(const Engine& engine, SeriesBatch series) const {
  if (members().size() > 1) reject("an ensemble has probabilities, but no scores");
  check(engine, series);
  return scores_of(0, engine, series);
}

void Pipeline::add_vote(std::size_t member, Matrix scores, Matrix& votes) const {
  apply_softmax(scores, method() == Method::ensemble ? 1 : members()[member].head->temperature);
  for (std::size_t i = 0; i < votes.values().size(); ++i)
    votes.values()[i] += shares()[member] * scores.values()[i];
}

Matrix Pipeline::probabilities(const Engine& engine, SeriesBatch series,
                               std::vector<double>* atypicalities) const {
  require_classes();
  check(engine, series);
  Matrix votes(series.size(), class_names().size());
  Scorer::Visitor measure;
  if (atypicalities != nullptr)
    measure = [&](std::span<const double> features) {
      atypicalities->push_back(atypicality(members()[0].head->linear, features));
    };
  for (std::size_t m = 0; m < members().size(); ++m)
    add_vote(m, scores_of(m, engine, series, m == 0 ? measure : nullptr), votes);
  if (vote_temperature() != 1)
    apply_softmax(votes = logarithms_of(std::move(votes)), vote_temperature());
  return votes;
}

std::vector<std::uint32_t> Pipeline::classes(const Engine& engine, SeriesBatch series) const {
  require_classes();
  return best_classes(method() == Method::ensemble ? probabilities(engine, series)
                                                   : scores(engine, series));
}

}  // namespace shapejit::model
