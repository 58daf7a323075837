#include "model_file/model_encoding.hpp"

#include <utility>

#include "base/fail.hpp"
#include "model_file/pooled_encoding.hpp"
#include "options/options.hpp"
#include "pooled/parts.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::model_file {
namespace {

using model::Member;
using model::Pipeline;
using Names = std::vector<std::string>;

constexpr std::size_t precision_count = 4;

void encode(ChunkWriter& out, const Shapelet& shapelet) {
  out.integer(shapelet.channels.size());
  for (const std::uint32_t channel : shapelet.channels) out.integer(channel);
  out.counted_numbers(shapelet.values);
  out.integer(shapelet.dilation);
  out.number(shapelet.threshold);
  out.flag(shapelet.normalized);
  out.flag(shapelet.origin.has_value());
  if (shapelet.origin) encode_origin(out, *shapelet.origin);
}

Shapelet decode_shapelet(ChunkReader& in) {
  Shapelet shapelet;
  shapelet.channels.resize(in.count(8));
  for (std::uint32_t& channel : shapelet.channels) channel = in.small_integer();
  shapelet.values = in.counted_numbers();
  shapelet.dilation = in.integer();
  shapelet.threshold = in.number();
  shapelet.normalized = in.flag();
  if (in.flag()) shapelet.origin = decode_origin(in);
  return shapelet;
}

void encode(ChunkWriter& out, const ShapeletTransform& transform) {
  const TransformParts& parts = transform.parts();
  out.chunk("TRFM", [&] {
    out.counted_numbers(parts.flat_limits);
    out.integer(parts.min_length);
    out.integer(static_cast<std::uint64_t>(parts.precision));
    out.flag(parts.phase_invariance);
    out.flag(parts.normalize_output);
    out.integer(parts.shapelets.size());
    for (const Shapelet& shapelet : parts.shapelets) encode(out, shapelet);
    if (parts.precision != Precision::int16) return;
    // Readers without this chunk have the same grids. One that differs from theirs needs a capital.
    const bool is_usual = detail::has_usual_grids(transform);
    out.chunk(is_usual ? "grid" : "GRID", [&] {
      out.integer(parts.grid_scales.size());
      for (const auto& [length, scale] : parts.grid_scales) {
        out.integer(length);
        out.number(scale);
      }
    });
  });
}

ShapeletTransform decode_transform(ChunkReader in) {
  TransformParts parts;
  parts.flat_limits = in.counted_numbers();
  parts.min_length = in.integer();
  parts.precision = static_cast<Precision>(in.choice(precision_count, "precision"));
  parts.phase_invariance = in.flag();
  parts.normalize_output = in.flag();
  constexpr std::size_t least_shapelet_bytes = 34;
  const std::size_t count = in.count(least_shapelet_bytes);
  if (count > limits::max_shapelets) in.damaged("has more shapelets than the limit");
  parts.shapelets.reserve(count);
  for (std::size_t i = 0; i < count; ++i) parts.shapelets.push_back(decode_shapelet(in));
  for (const char* tag : {"grid", "GRID"}) {
    auto grids = in.take(tag);
    for (std::size_t left = grids ? grids->count(16) : 0; left > 0; --left) {
      const std::size_t length = grids->integer();
      parts.grid_scales[length] = grids->number();
    }
  }
  in.finish();
  return ShapeletTransform(std::move(parts));
}

void encode(ChunkWriter& out, const LinearModel& linear) {
  out.chunk("LINR", [&] {
    out.number(linear.alpha);
    out.counted_numbers(linear.intercepts);
    out.counted_numbers(linear.means);
    out.counted_numbers(linear.scales);
    out.counted_numbers(linear.weights.values());
  });
}

LinearModel decode_linear(ChunkReader in) {
  LinearModel linear;
  linear.alpha = in.number();
  linear.intercepts = in.counted_numbers();
  linear.means = in.counted_numbers();
  linear.scales = in.counted_numbers();
  std::size_t expected = 0;
  if (__builtin_mul_overflow(linear.intercepts.size(), linear.means.size(), &expected) ||
      in.count(sizeof(double)) != expected) {
    in.damaged("has the wrong number of weights");
  }
  linear.weights = Matrix(linear.intercepts.size(), linear.means.size());
  in.numbers(linear.weights.values());
  in.finish();
  return linear;
}

/// From the chunk in `in` that has them, if there is one.
std::optional<model::FeatureSet> take_features(ChunkReader& in,
                                               const views::FittedView& view = {}) {
  if (auto pool = in.take("POOL")) return decode_pooled(std::move(*pool));
  auto transform = in.take("TRFM");
  if (!transform) return std::nullopt;
  return model::FeatureSet({{view, detail::rdst_block(decode_transform(std::move(*transform)))}});
}

/// A transform, regressor or classifier, whichever the member is.
void encode(ChunkWriter& out, const Member& member, std::span<const std::string> names) {
  const auto write_features = [&] {
    pooled::is_pooled(member.features.first()) ? encode_pooled(out, member.features)
                                               : encode(out, transform_of(member.features.first()));
  };
  if (!member.head) return write_features();
  out.chunk(names.empty() ? "REGR" : "CLSF", [&] {
    if (!names.empty()) {
      out.integer(names.size());
      for (const std::string& name : names) out.text(name);
      out.number(member.head->temperature);
      out.number(member.head->held_out_accuracy);
    }
    write_features();
    encode(out, member.head->linear);
    if (!member.head->atypicalities.empty())
      out.chunk("typi", [&] { out.counted_numbers(member.head->atypicalities); });
  });
}

/// A classifier, whose classes go to `names`; or a regressor, if that is null.
Member decode_member(ChunkReader in, Names* names, const views::FittedView& view = {}) {
  model::Head head;
  if (names != nullptr) {
    names->resize(in.count(8));
    for (std::string& name : *names) name = in.text();
    head.temperature = in.number();
    head.held_out_accuracy = in.number();
  }
  auto features = take_features(in, view);
  ChunkReader linear = in.require("LINR");
  if (auto typical = in.take("typi")) head.atypicalities = typical->counted_numbers();
  in.finish();
  if (!features) in.damaged("lacks the TRFM chunk");
  head.linear = decode_linear(std::move(linear));
  return {std::move(*features), std::move(head)};
}

void encode(ChunkWriter& out, const Pipeline& pipeline) {
  if (pipeline.method() != Method::ensemble)
    return encode(out, pipeline.members()[0], pipeline.class_names());
  out.chunk("ENSM", [&] {
    for (const Member& member : pipeline.members()) {
      const views::FittedView& view = member.features.blocks()[0].view;
      out.chunk("MEMB", [&] {
        out.integer(static_cast<std::uint64_t>(view.kind));
        out.number(member.weight);
        out.integer(view.periodogram.segment_length);
        out.number(view.periodogram.unit);
        encode(out, member, pipeline.class_names());
      });
    }
    if (pipeline.vote_temperature() != 1)
      out.chunk("TEMP", [&] { out.number(pipeline.vote_temperature()); });
  });
}

Pipeline decode_ensemble(ChunkReader in) {
  std::vector<Member> members;
  Names names;
  while (auto member = in.take("MEMB")) {
    const auto kind = static_cast<View>(member->choice(views::view_count, "view"));
    const double weight = member->number();
    const views::FittedView view{kind, {member->integer(), member->number()}};
    const Names before = names;
    // The draft of a distributed fit has no heads yet.
    auto draft = take_features(*member, view);
    members.push_back(draft ? Member{std::move(*draft)}
                            : decode_member(member->require("CLSF"), &names, view));
    members.back().weight = weight;
    if (pooled::is_pooled(members.back().features.first())) in.damaged("has a pooled member");
    if (members.size() > 1 && names != before) in.damaged("has members with different classes");
    member->finish();
  }
  auto temperature = in.take("TEMP");
  in.finish();
  return {Method::ensemble, std::move(members), std::move(names),
          temperature ? temperature->number() : 1};
}

/// The first release stored the options by position.
TransformOptions decode_options(ChunkReader in) {
  TransformOptions options;
  options.max_shapelets = in.integer();
  options.shapelet_lengths = in.counted_numbers();
  if (in.flag()) in.numbers(options.shapelet_lengths_bounds.emplace());
  options.lengths_bounds_reduction = in.number();
  options.proba_normalization = in.number();
  in.numbers(options.threshold_percentiles);
  options.alpha_similarity = in.number();
  options.use_prime_dilations = in.flag();
  options.phase_invariance = in.flag();
  if (in.flag()) options.max_channels = in.integer();
  options.n_samples = in.number();
  if (in.flag()) options.min_length = in.integer();
  options.normalize_output = in.flag();
  options.precision = static_cast<Precision>(in.choice(precision_count, "precision"));
  options.seed = in.integer();
  in.finish();
  // Through the text in which they will be saved again, which has no NaN.
  return options_from(Json::parse(to_json(options).dump()));
}

Pipeline decode_kind(ChunkReader& in) {
  if (auto chunk = in.take("ENSM")) return decode_ensemble(std::move(*chunk));
  std::vector<Member> members;
  std::optional<Names> names;
  if (auto classifier = in.take("CLSF")) {
    members.push_back(decode_member(std::move(*classifier), &names.emplace()));
  } else if (auto regressor = in.take("REGR")) {
    members.push_back(decode_member(std::move(*regressor), nullptr));
  } else if (auto features = take_features(in)) {
    members.push_back({std::move(*features)});
  }
  if (!members.empty()) {
    const Method method =
        pooled::is_pooled(members[0].features.first()) ? Method::pooled : Method::rdst;
    return {method, std::move(members), std::move(names)};
  }
  in.finish();
  in.damaged("holds no model");
}

}  // namespace

void encode_model(ChunkWriter& out, const StoredModel& stored) {
  const Pipeline& whole = stored.pipeline;
  // Inside a chunk that it knows, the first release would take what is new for damage.
  const bool is_new = whole.method() == Method::pooled ||
                      (whole.task() == model::Task::regress && whole.output_count() > 1);
  is_new ? out.chunk("MODL", [&] { encode(out, whole); }) : encode(out, whole);
  if (stored.options)
    out.chunk("optn",
              [&] { out.text(to_json(Recipe{stored.pipeline.method(), *stored.options}).dump()); });
  if (stored.metadata.empty()) return;
  out.chunk("meta", [&] {
    out.integer(stored.metadata.size());
    for (const auto& [key, value] : stored.metadata) {
      out.text(key);
      out.text(value);
    }
  });
}

StoredModel decode_model(ChunkReader in) {
  auto wrapper = in.take("MODL");
  StoredModel stored{decode_kind(wrapper ? *wrapper : in)};
  if (wrapper) wrapper->finish();
  if (auto options = in.take("opts")) stored.options = decode_options(std::move(*options));
  if (auto options = in.take("optn")) {
    const Json named = Json::parse(options->text(), nullptr, false);
    if (!named.is_object()) options->damaged("is no JSON object");
    stored.options = options_from(named);
  }
  if (auto metadata = in.take("meta")) {
    for (std::size_t left = metadata->count(16); left > 0; --left) {
      std::string key = metadata->text();
      stored.metadata[std::move(key)] = metadata->text();
    }
    metadata->finish();
  }
  in.finish();
  return stored;
}

}  // namespace shapejit::model_file
