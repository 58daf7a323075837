#include "model_file/encoding.hpp"

#include <array>

#include "base/memory_budget.hpp"
#include "forest/forest.hpp"
#include "model_file/service_chunks.hpp"
#include "registry/registry.hpp"

namespace shapejit::model_file {
namespace {

void encode_head(ChunkWriter& out, const model::Head& head) {
  out.number(head.temperature);
  out.number(head.held_out_accuracy);
  out.counted_numbers(head.atypicalities);
  if (head.forest) {
    out.chunk("TREE", [&] { head.forest->save(out); });
    return;
  }
  out.chunk("LINR", [&] {
    out.number(head.linear.alpha);
    out.counted_numbers(head.linear.intercepts);
    out.counted_numbers(head.linear.means);
    out.counted_numbers(head.linear.scales);
    out.counted_numbers(head.rounded ? std::span<const double>() : head.linear.weights.values());
  });
  if (head.rounded) {
    out.chunk("RNDW", [&] {
      out.counted_numbers(head.rounded->steps());
      out.counted_levels(head.rounded->levels());
    });
  }
  if (head.linear.bound == 0) return;
  out.chunk("BOND", [&] {
    out.number(head.linear.bound);
    out.counted_numbers(head.deviations);
  });
}

std::shared_ptr<model::Head> decode_head(ChunkReader in, std::uint64_t memory_limit) {
  auto head = std::make_shared<model::Head>();
  head->temperature = in.number();
  head->held_out_accuracy = in.number();
  head->atypicalities = in.counted_numbers();
  if (auto trees = in.take("TREE")) {
    head->forest = std::make_shared<forest::Forest>(forest::Forest::load(std::move(*trees)));
    in.finish();
    return head;
  }
  auto rounded = in.take("RNDW");
  LinearModel& linear = head->linear = decode_linear(in.require("LINR"), !rounded);
  if (rounded) {
    std::vector<double> steps = rounded->counted_numbers();
    head->rounded = std::make_shared<model::RoundedWeights>(
        linear.intercepts.size(), linear.means.size(), std::move(steps), rounded->counted_levels());
    rounded->finish();
    // They are held twice in 16 bits, and once as doubles.
    require_memory({.threads = 1, .memory_limit = memory_limit}, {},
                   6 * head->rounded->levels().size_bytes(), "loading the model");
    linear.weights = head->rounded->expanded();
  }
  if (auto bound = in.take("BOND")) {
    linear.bound = bound->number();
    head->deviations = bound->counted_numbers();
    bound->finish();
  }
  in.finish();
  return head;
}

void encode_limits(ChunkWriter& out, const model::Parts& parts) {
  out.integer(parts.wild_limits.size());
  for (const auto& [jump, step] : parts.wild_limits) out.numbers(std::array{jump, step});
  out.integer(parts.ranges.size());
  for (const auto& [channel, level, spread] : parts.ranges) {
    out.integer(channel);
    for (const auto& [low, high, unit] : {level, spread}) out.numbers(std::array{low, high, unit});
  }
}

void decode_limits(ChunkReader in, model::Parts& parts) {
  parts.wild_limits.resize(in.count(2 * sizeof(double)));
  for (series::WildLimits& own : parts.wild_limits) own = {in.number(), in.number()};
  parts.ranges.resize(in.count(7 * sizeof(double)));
  for (series::ChannelRanges& own : parts.ranges) {
    own.channel = in.small_integer();
    for (series::Range* range : {&own.level, &own.spread})
      *range = {in.number(), in.number(), in.number()};
  }
  in.finish();
}

void encode_member(ChunkWriter& out, const model::Member& member) {
  out.number(member.weight);
  for (const detail::ViewedBlock& one : member.features.blocks()) {
    out.chunk("BLCK", [&] {
      out.integer(static_cast<std::uint64_t>(one.view.kind));
      out.integer(one.view.periodogram.segment_length);
      out.number(one.view.periodogram.unit);
      out.text(one.block->kind().name);
      one.block->save(out);
    });
  }
  if (!member.name.empty()) out.chunk("NAME", [&] { out.text(member.name); });
  if (member.head) out.chunk("HEAD", [&] { encode_head(out, *member.head); });
}

model::Member decode_member(ChunkReader in, std::uint64_t memory_limit) {
  const double weight = in.number();
  std::vector<detail::ViewedBlock> blocks;
  while (auto block = in.take("BLCK"))
    blocks.push_back({decode_view(*block), registry::kind_named(block->text()).load(*block)});
  auto name = in.take("NAME");
  auto head = in.take("HEAD");
  in.finish();
  return {detail::FeatureSet(std::move(blocks)),
          head ? decode_head(std::move(*head), memory_limit) : nullptr, weight,
          name ? name->text() : ""};
}

}  // namespace

views::FittedView decode_view(ChunkReader& in) {
  return {static_cast<View>(in.choice(views::view_count, "view")), {in.integer(), in.number()}};
}

LinearModel decode_linear(ChunkReader in, bool has_weights) {
  LinearModel linear;
  linear.alpha = in.number();
  linear.intercepts = in.counted_numbers();
  linear.means = in.counted_numbers();
  linear.scales = in.counted_numbers();
  const std::size_t rows = has_weights ? linear.intercepts.size() : 0;
  std::size_t expected = 0;
  if (__builtin_mul_overflow(rows, linear.means.size(), &expected) ||
      in.count(sizeof(double)) != expected) {
    in.damaged("has the wrong number of weights");
  }
  linear.weights = Matrix(rows, linear.means.size());
  in.numbers(linear.weights.values());
  in.finish();
  return linear;
}

void encode_model(ChunkWriter& out, const model::Parts& parts) {
  out.text(parts.method);
  out.text(parts.options);
  out.texts(parts.class_names);
  out.flag(parts.votes);
  out.number(parts.vote_temperature);
  out.text_map(parts.metadata);
  out.chunk("SCHM", [&] {
    out.integer(parts.schema.channels);
    out.texts(parts.schema.channel_names);
    out.texts(parts.schema.point_names);
    out.number(parts.schema.time_step);
    out.integer(parts.schema.shortest);
    out.integer(parts.schema.longest);
    out.text_map(parts.schema.reading);
    out.flag(parts.takes_any_length);
  });
  if (!parts.wild_limits.empty() || !parts.ranges.empty())
    out.chunk("LIMS", [&] { encode_limits(out, parts); });
  if (parts.stacks) out.chunk("STCK", [&] { out.number(parts.held_out_accuracy); });
  encode_service(out, parts);
  for (const model::Member& member : parts.members)
    out.chunk("MEMB", [&] { encode_member(out, member); });
}

model::Parts decode_model(ChunkReader in, std::uint64_t memory_limit) {
  model::Parts parts{.method = in.text(),
                     .options = in.text(),
                     .class_names = in.texts(),
                     .votes = in.flag(),
                     .vote_temperature = in.number(),
                     .metadata = in.text_map()};
  const Json options = Json::parse(parts.options, nullptr, false);
  if (!options.is_object()) in.damaged("has options that are no JSON object");
  if (std::ranges::count(methods(), parts.method, &MethodInfo::name) == 0)
    reject("the model needs a newer shapejit: this one does not know its method '{}'",
           parts.method);
  const detail::Method& method = registry::method_named(parts.method);
  if (parts.votes != method.votes) in.damaged("has another decision rule than its method");
  if (!options.empty()) parts.options = method.completed(options).dump();
  ChunkReader schema = in.require("SCHM");
  parts.schema = {schema.integer(), schema.texts(),   schema.texts(),   schema.number(),
                  schema.integer(), schema.integer(), schema.text_map()};
  parts.takes_any_length = schema.flag();
  schema.finish();
  if (auto limits = in.take("LIMS")) decode_limits(std::move(*limits), parts);
  parts.stacks = method.stacks;
  if (parts.stacks) parts.held_out_accuracy = in.require("STCK").number();
  decode_service(in, parts);
  while (auto member = in.take("MEMB"))
    parts.members.push_back(decode_member(std::move(*member), memory_limit));
  in.finish();
  return parts;
}

}  // namespace shapejit::model_file
