// What a model consists of.
#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "forest/forest.hpp"
#include "model/parts.hpp"
#include "model/recollection.hpp"
#include "model/typicality.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

using model::Member;
using model::Parts;

void check_schema(const Schema& schema) {
  if (!schema.channel_names.empty() && schema.channel_names.size() != schema.channels)
    reject("there are {} names for {} channels", schema.channel_names.size(), schema.channels);
  if (!std::isfinite(schema.time_step) || schema.time_step < 0)
    reject("the time step cannot be {}", schema.time_step);
  if (schema.shortest > schema.longest || schema.longest > limits::max_series_length)
    reject("the lengths cannot be from {} to {}", schema.shortest, schema.longest);
}

void check_member(const Member& member, const Parts& parts) {
  for (const auto& [view, block] : member.features.blocks()) {
    if (block->channels() != parts.schema.channels * view.bands())
      reject("the model has features of {} channels, but series of {}",
             block->channels() / view.bands(), parts.schema.channels);
  }
  if (std::isnan(member.weight) || member.weight < 0 || member.weight > 1e100)
    reject("a member of the ensemble has the weight {}; it must be from 0 to 1e100", member.weight);
  if (!member.head != !parts.members[0].head) reject("a member of the ensemble has no head");
  if (!member.head) return;
  const model::Head& head = *member.head;
  if (head.forest &&
      (member.features.shapelet_count() > 0 || !parts.stacks || &member == parts.members.data() ||
       head.forest->class_weights.size() != parts.class_names.size()))
    reject("the trees do not fit the model's classes and members");
  if (!std::ranges::is_sorted(head.atypicalities) ||
      !std::ranges::all_of(head.atypicalities, [](double x) { return x >= 0; }))
    reject("the atypicalities of the training series must be ascending numbers from 0 on");
  if (!head.deviations.empty() &&
      (head.deviations.size() != member.features.columns() ||
       !std::ranges::all_of(head.deviations, [](double x) { return x >= 0 && x < 1e9; })))
    reject("the deviations of the bounded features must be one number from 0 on for each");
  if (!std::isfinite(head.temperature) || head.temperature <= 0)
    reject("the temperature is {}; it must be positive and finite", head.temperature);
  if (std::isnan(head.held_out_accuracy) || head.held_out_accuracy < 0 ||
      head.held_out_accuracy > 1)
    reject("the held-out accuracy is {}; it must be from 0 to 1", head.held_out_accuracy);
}

void check_limits(const Parts& parts) {
  const std::size_t count = parts.wild_limits.size();
  if (count != 0 && count != parts.schema.channels)
    reject("there are {} limits of wild values for {} channels", count, parts.schema.channels);
  for (const auto& [jump, step] : parts.wild_limits) {
    if (!std::isfinite(jump + step) || jump < 0 || step < 0)
      reject("the limits of wild values cannot be {} and {}", jump, step);
  }
  for (const series::ChannelRanges& own : parts.ranges) {
    for (const auto& [low, high, unit] : {own.level, own.spread}) {
      if (own.channel >= parts.schema.channels || !std::isfinite(low + high + unit) || unit <= 0)
        reject("the range of channel {} cannot be from {} to {} in units of {}", own.channel, low,
               high, unit);
    }
  }
}

/// A channel that no feature reads may hold anything.
void drop_unread_ranges(Parts& parts) {
  std::vector<bool> is_read(parts.schema.channels);
  for (const Member& member : parts.members) {
    for (const auto& [view, block] : member.features.blocks()) {
      if (block->channels_read().empty()) return;
      for (const std::uint32_t channel : view.sources_of(block->channels_read()))
        is_read[channel] = true;
    }
  }
  std::erase_if(parts.ranges,
                [&](const series::ChannelRanges& own) { return !is_read[own.channel]; });
}

}  // namespace

AnyModel::AnyModel(Parts parts) {
  check_schema(parts.schema);
  if (!std::isfinite(parts.vote_temperature) || parts.vote_temperature <= 0)
    reject("the ensemble's temperature is {}; it must be positive and finite",
           parts.vote_temperature);
  if (parts.members.empty() || (!parts.votes && !parts.stacks && parts.members.size() > 1))
    reject("the model cannot have {} members", parts.members.size());
  if (std::isnan(parts.held_out_accuracy) || parts.held_out_accuracy < 0 ||
      parts.held_out_accuracy > 1)
    reject("the held-out accuracy is {}; it must be from 0 to 1", parts.held_out_accuracy);
  const auto head = parts.members[0].head;
  if (!head) parts.class_names.clear();
  const std::size_t classes = parts.class_names.size();
  if (head && classes < 2 && (classes == 1 || parts.votes))
    reject("a classifier needs at least 2 classes, but has {}", classes);
  const std::size_t rows = classes > 2 ? classes
                           : classes == 0 && head
                               ? std::max<std::size_t>(head->linear.weights.rows(), 1)
                               : 1;
  double total = 0;
  for (Member& member : parts.members) {
    check_member(member, parts);
    total += member.weight;
    if (member.head && !member.scorer)
      member.scorer = std::make_shared<model::Scorer>(member.head, rows, member.features.columns());
  }
  for (Member& member : parts.members)
    member.share =
        total > 0 ? member.weight / total : 1 / static_cast<double>(parts.members.size());
  check_limits(parts);
  parts.costs.check(parts.class_names);
  if (parts.typicality)
    parts.typicality->check(parts.members[0].features.columns(), parts.schema.channels, classes);
  if (parts.recollection && parts.stacks) reject("a stack cannot be updated");
  if (parts.recollection) parts.recollection->check(parts);
  if (classes == 0) parts.ranges.clear();
  drop_unread_ranges(parts);
  parts_ = std::make_shared<Parts>(std::move(parts));
}

void AnyModel::require(std::string_view method, std::string_view kind) const {
  if (method != this->method() || kind != this->kind())
    reject("the model is a {} of the method {}, not a {} of the method {}", this->kind(),
           this->method(), kind, method);
}

std::string_view AnyModel::method() const {
  return parts_->method;
}

std::string_view AnyModel::options() const {
  return parts_->options;
}

Task AnyModel::task() const {
  if (!parts_->members[0].head) return Task::transform;
  return class_names().empty() ? Task::regress : Task::classify;
}

std::string_view AnyModel::kind() const {
  if (parts_->votes) return "ensemble";
  return std::array{"transform", "classifier", "regressor"}.at(static_cast<std::size_t>(task()));
}

std::string_view AnyModel::arithmetic() const {
  for (const Member& member : parts_->members) {
    if (!member.features.fits_floats()) return "float64";
  }
  return parts_->members[0].features.blocks()[0].block->arithmetic();
}

const Schema& AnyModel::schema() const {
  return parts_->schema;
}

std::span<const std::string> AnyModel::class_names() const {
  return parts_->class_names;
}

const TextMap& AnyModel::metadata() const {
  return parts_->metadata;
}

std::size_t AnyModel::output_count() const {
  parts_->require_head();
  return class_names().empty() ? parts_->members[0].head->linear.weights.rows()
                               : class_names().size();
}

std::vector<MemberInfo> AnyModel::members() const {
  std::vector<MemberInfo> all;
  for (const auto& [features, head, weight, name, share, scorer] : parts_->members) {
    const auto& [view, block] = features.blocks()[0];
    const bool has_trees = head && head->forest;
    all.push_back({features.shapelet_count(), features.columns(), block->min_length(), weight,
                   share, head && !has_trees ? &head->linear : nullptr,
                   head ? head->temperature : 1, head ? head->held_out_accuracy : 0,
                   name.empty() ? std::string(to_string(view.kind)) : name,
                   has_trees ? head->forest->trees.size() : 0});
  }
  return all;
}

double AnyModel::held_out_accuracy() const {
  parts_->require_classes();
  if (parts_->votes) reject("an ensemble has a held-out accuracy only for each of its members");
  return parts_->stacks ? parts_->held_out_accuracy : parts_->members[0].head->held_out_accuracy;
}

std::size_t AnyModel::feature_count() const {
  std::size_t count = 0;
  for (const Member& member : parts_->members) count += member.features.columns();
  return count;
}

std::size_t AnyModel::shapelet_count() const {
  std::size_t count = 0;
  for (const Member& member : parts_->members) count += member.features.shapelet_count();
  return count;
}

std::vector<std::string> AnyModel::feature_names(bool by_view) const {
  by_view = by_view && parts_->votes;
  std::vector<std::string> names;
  for (std::size_t before = 0; const Member& member : parts_->members) {
    const std::string_view prefix =
        by_view ? to_string(member.features.blocks()[0].view.kind) : member.name;
    for (const std::string& name : member.features.column_names(by_view ? 0 : before))
      names.push_back(prefix.empty() ? name : fmt::format("{}_{}", prefix, name));
    before += member.features.shapelet_count();
  }
  return names;
}

std::vector<unsigned> AnyModel::kernel_ids() const {
  std::vector<unsigned> ids;
  for (const Member& member : parts_->members) {
    for (const auto& [view, block] : member.features.blocks())
      std::ranges::copy(block->kernel_ids(), std::back_inserter(ids));
  }
  return ids;
}

AnyModel AnyModel::with_metadata(TextMap metadata) const {
  Parts copy = *parts_;
  copy.metadata = std::move(metadata);
  return AnyModel(std::move(copy));
}

AnyModel AnyModel::remembering(Schema schema) const {
  Parts copy = *parts_;
  copy.schema = std::move(schema);
  return AnyModel(std::move(copy));
}

AnyModel AnyModel::remembering(const Dataset& train) const {
  const std::vector<SeriesView> series = train.series();
  return remembering(series::with_lengths(series::schema_of(series), series));
}

AnyModel AnyModel::without_head() const {
  return AnyModel({.method = parts_->stacks ? "pooled" : parts_->method,
                   .options = parts_->options,
                   .schema = schema(),
                   .members = {{parts_->members[0].features}},
                   .takes_any_length = parts_->takes_any_length,
                   .wild_limits = parts_->limits_of_features()});
}

AnyModel AnyModel::with_head(LinearModel linear, std::vector<std::string> class_names) const {
  Parts copy = without_head().internals();
  copy.members[0].head = std::make_shared<model::Head>(model::Head{std::move(linear)});
  copy.class_names = std::move(class_names);
  return AnyModel(std::move(copy));
}

ReadOptions AnyModel::reading(ReadOptions given) const {
  given.to_predict = {parts_->class_names, schema()};
  return given;
}

}  // namespace shapejit
