#include "io/model_encoding.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::io {
namespace {

// A value is stored as its index here, so these lists only ever grow at the end.
constexpr std::array stored_precisions{Precision::automatic, Precision::float64, Precision::float32,
                                       Precision::int16};
constexpr std::array stored_views{View::raw, View::difference, View::periodogram};

template <class T, std::size_t size>
void encode_choice(ChunkWriter& out, const std::array<T, size>& choices, T value) {
  out.integer(std::ranges::find(choices, value) - choices.begin());
}

template <class T, std::size_t size>
T decode_choice(ChunkReader& in, const std::array<T, size>& choices, std::string_view what) {
  const std::uint64_t index = in.integer();
  if (index >= size) {
    reject("the model needs a newer shapejit: this one does not know its {} {}", what, index);
  }
  return choices[index];
}

template <class T>
void encode_optional(ChunkWriter& out, const std::optional<T>& value) {
  out.flag(value.has_value());
  if (value) out.integer(*value);
}

void encode(ChunkWriter& out, const Shapelet& shapelet) {
  out.integer(shapelet.channels.size());
  for (const std::uint32_t channel : shapelet.channels) out.integer(channel);
  out.counted_numbers(shapelet.values);
  out.integer(shapelet.dilation);
  out.number(shapelet.threshold);
  out.flag(shapelet.normalized);
  out.flag(shapelet.origin.has_value());
  if (!shapelet.origin) return;
  out.integer(shapelet.origin->series);
  out.integer(shapelet.origin->start);
  encode_optional(out, shapelet.origin->class_index);
}

Shapelet decode_shapelet(ChunkReader& in) {
  Shapelet shapelet;
  shapelet.channels.resize(in.count(8));
  for (std::uint32_t& channel : shapelet.channels) channel = in.small_integer();
  shapelet.values = in.counted_numbers();
  shapelet.dilation = in.integer();
  shapelet.threshold = in.number();
  shapelet.normalized = in.flag();
  if (in.flag()) {
    ShapeletOrigin origin{in.integer(), in.integer()};
    if (in.flag()) origin.class_index = in.small_integer();
    shapelet.origin = origin;
  }
  return shapelet;
}

void encode(ChunkWriter& out, const ShapeletTransform& transform) {
  const TransformParts& parts = transform.parts();
  out.chunk("TRFM", [&] {
    out.counted_numbers(parts.flat_limits);
    out.integer(parts.min_length);
    encode_choice(out, stored_precisions, parts.precision);
    out.flag(parts.phase_invariance);
    out.flag(parts.normalize_output);
    out.integer(parts.shapelets.size());
    for (const Shapelet& shapelet : parts.shapelets) encode(out, shapelet);
  });
}

ShapeletTransform decode_transform(ChunkReader in) {
  TransformParts parts;
  parts.flat_limits = in.counted_numbers();
  parts.min_length = in.integer();
  parts.precision = decode_choice(in, stored_precisions, "precision");
  parts.phase_invariance = in.flag();
  parts.normalize_output = in.flag();
  constexpr std::size_t least_shapelet_bytes = 34;
  const std::size_t count = in.count(least_shapelet_bytes);
  if (count > limits::max_shapelets) in.damaged("has more shapelets than the limit");
  parts.shapelets.reserve(count);
  for (std::size_t i = 0; i < count; ++i) parts.shapelets.push_back(decode_shapelet(in));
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

void encode(ChunkWriter& out, const Classifier& classifier) {
  const ClassifierParts& parts = classifier.parts();
  out.chunk("CLSF", [&] {
    out.integer(parts.class_names.size());
    for (const std::string& name : parts.class_names) out.text(name);
    out.number(parts.temperature);
    out.number(parts.held_out_accuracy);
    encode(out, parts.transform);
    encode(out, parts.linear);
  });
}

Classifier decode_classifier(ChunkReader in) {
  std::vector<std::string> names(in.count(8));
  for (std::string& name : names) name = in.text();
  const double temperature = in.number();
  const double accuracy = in.number();
  ChunkReader transform = in.require("TRFM");
  ChunkReader linear = in.require("LINR");
  in.finish();
  return Classifier({decode_transform(std::move(transform)), decode_linear(std::move(linear)),
                     std::move(names), temperature, accuracy});
}

void encode(ChunkWriter& out, const Regressor& regressor) {
  out.chunk("REGR", [&] {
    encode(out, regressor.parts().transform);
    encode(out, regressor.parts().linear);
  });
}

Regressor decode_regressor(ChunkReader in) {
  ChunkReader transform = in.require("TRFM");
  ChunkReader linear = in.require("LINR");
  in.finish();
  return Regressor({decode_transform(std::move(transform)), decode_linear(std::move(linear))});
}

void encode(ChunkWriter& out, const EnsembleClassifier& ensemble) {
  out.chunk("ENSM", [&] {
    for (const EnsembleMember& member : ensemble.members()) {
      out.chunk("MEMB", [&] {
        encode_choice(out, stored_views, member.view);
        out.number(member.weight);
        out.integer(member.periodogram.segment_length);
        out.number(member.periodogram.unit);
        encode(out, member.classifier);
      });
    }
  });
}

EnsembleClassifier decode_ensemble(ChunkReader in) {
  std::vector<EnsembleMember> members;
  while (auto member = in.take("MEMB")) {
    const View view = decode_choice(*member, stored_views, "view");
    const double weight = member->number();
    const PeriodogramScale scale{member->integer(), member->number()};
    members.push_back({view, decode_classifier(member->require("CLSF")), weight, scale});
    member->finish();
  }
  in.finish();
  return EnsembleClassifier(std::move(members));
}

void encode(ChunkWriter& out, const TransformOptions& options) {
  out.chunk("opts", [&] {
    out.integer(options.max_shapelets);
    out.counted_numbers(options.shapelet_lengths);
    out.flag(options.shapelet_lengths_bounds.has_value());
    if (options.shapelet_lengths_bounds) out.numbers(*options.shapelet_lengths_bounds);
    out.number(options.lengths_bounds_reduction);
    out.number(options.proba_normalization);
    out.numbers(options.threshold_percentiles);
    out.number(options.alpha_similarity);
    out.flag(options.use_prime_dilations);
    out.flag(options.phase_invariance);
    encode_optional(out, options.max_channels);
    out.number(options.n_samples);
    encode_optional(out, options.min_length);
    out.flag(options.normalize_output);
    encode_choice(out, stored_precisions, options.precision);
    out.integer(options.seed);
  });
}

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
  options.precision = decode_choice(in, stored_precisions, "precision");
  options.seed = in.integer();
  in.finish();
  return options;
}

Model decode_kind(ChunkReader& in) {
  if (auto chunk = in.take("CLSF")) return decode_classifier(std::move(*chunk));
  if (auto chunk = in.take("REGR")) return decode_regressor(std::move(*chunk));
  if (auto chunk = in.take("ENSM")) return decode_ensemble(std::move(*chunk));
  if (auto chunk = in.take("TRFM")) return decode_transform(std::move(*chunk));
  in.finish();
  in.damaged("holds no model");
}

}  // namespace

void encode_model(ChunkWriter& out, const SavedModel& saved) {
  std::visit([&](const auto& model) { encode(out, model); }, saved.model);
  if (saved.options) encode(out, *saved.options);
  if (saved.metadata.empty()) return;
  out.chunk("meta", [&] {
    out.integer(saved.metadata.size());
    for (const auto& [key, value] : saved.metadata) {
      out.text(key);
      out.text(value);
    }
  });
}

SavedModel decode_model(ChunkReader in) {
  SavedModel saved{decode_kind(in)};
  if (auto options = in.take("opts")) saved.options = decode_options(std::move(*options));
  if (auto metadata = in.take("meta")) {
    for (std::size_t left = metadata->count(16); left > 0; --left) {
      std::string key = metadata->text();
      saved.metadata[std::move(key)] = metadata->text();
    }
    metadata->finish();
  }
  in.finish();
  return saved;
}

}  // namespace shapejit::io
