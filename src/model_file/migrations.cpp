#include "model_file/migrations.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model_file/encoding.hpp"
#include "registry/registry.hpp"

namespace shapejit::migrations {
namespace {

using model::Parts;

/// Appends a member without a head, if `in` has a transform.
bool take_transform(ChunkReader& in, Parts& parts, const views::FittedView& view = {}) {
  std::vector<detail::ViewedBlock> blocks;
  if (auto pool = in.take("POOL")) {
    if (parts.votes) in.damaged("has a pooled member");
    parts.method = "pooled";
    while (auto block = pool->take("BLCK"))
      blocks.push_back(
          {model_file::decode_view(*block), registry::kind_named("pooled").load(*block)});
    pool->finish();
  } else if (auto transform = in.take("TRFM")) {
    blocks.push_back({view, registry::kind_named("rdst").load(*transform)});
  } else {
    return false;
  }
  parts.members.push_back({detail::FeatureSet(std::move(blocks))});
  return true;
}

void take_predictor(ChunkReader in, bool classifies, Parts& parts,
                    const views::FittedView& view = {}) {
  model::Head head;
  if (classifies) {
    const auto before = std::exchange(parts.class_names, in.texts());
    if (parts.class_names.empty()) in.damaged("has no classes");
    if (!before.empty() && before != parts.class_names)
      in.damaged("has other classes than the last");
    head.temperature = in.number();
    head.held_out_accuracy = in.number();
  }
  const bool has_transform = take_transform(in, parts, view);
  ChunkReader linear = in.require("LINR");
  if (auto typical = in.take("typi")) head.atypicalities = typical->counted_numbers();
  in.finish();
  if (!has_transform) in.damaged("lacks the TRFM chunk");
  head.linear = model_file::decode_linear(std::move(linear));
  parts.members.back().head = std::make_shared<model::Head>(std::move(head));
}

void take_ensemble(ChunkReader in, Parts& parts) {
  parts.method = "ensemble";
  parts.votes = true;
  while (auto member = in.take("MEMB")) {
    const auto kind = static_cast<View>(member->choice(views::view_count, "view"));
    const double weight = member->number();
    const views::FittedView view{kind, {member->integer(), member->number()}};
    take_predictor(member->require("CLSF"), true, parts, view);
    parts.members.back().weight = weight;
    member->finish();
  }
  if (auto temperature = in.take("TEMP")) parts.vote_temperature = temperature->number();
  in.finish();
}

Json positional_options(ChunkReader in) {
  const auto pair = [&] { return Json(std::array{in.number(), in.number()}); };
  const auto optional_count = [&] { return in.flag() ? Json(in.integer()) : Json(); };
  Json all;
  all["max_shapelets"] = in.integer();
  all["shapelet_lengths"] = stored(in.counted_numbers());
  all["shapelet_lengths_bounds"] = in.flag() ? pair() : Json();
  all["lengths_bounds_reduction"] = in.number();
  all["proba_normalization"] = in.number();
  all["threshold_percentiles"] = pair();
  all["alpha_similarity"] = in.number();
  all["use_prime_dilations"] = in.flag();
  all["phase_invariance"] = in.flag();
  all["max_channels"] = optional_count();
  all["n_samples"] = in.number();
  all["min_length"] = optional_count();
  all["normalize_output"] = in.flag();
  all["precision"] = stored(static_cast<Precision>(in.choice(4, "precision")));
  all["seed"] = in.integer();
  in.finish();
  return all;
}

/// What a model knew of its data was a part of its metadata.
void take_schema(Parts& parts) {
  constexpr std::string_view reading = "reading.";
  const detail::Block& first = *parts.members[0].features.blocks()[0].block;
  Schema& schema = parts.schema;
  schema.channels = first.channels();
  // Without the length, that of the shortest training series is the best guess.
  if (first.min_length() > 1) schema.shortest = first.min_length();
  std::erase_if(parts.metadata, [&](const auto& note) {
    const auto& [key, value] = note;
    if (key == "series_length") {
      schema.shortest = parse_unsigned(value).value_or(0);
    } else if (key.starts_with("reading.channel")) {
      schema.channel_names.push_back(value);
    } else if (key == "label_column" || key.starts_with(reading)) {
      schema.reading[key == "label_column" ? key : key.substr(reading.size())] = value;
    } else {
      return false;
    }
    return true;
  });
  schema.longest = schema.shortest;
  if (schema.channel_names.size() != schema.channels) schema.channel_names.clear();
}

}  // namespace

Parts model_of_version_1(ChunkReader in, TextMap notes) {
  Parts parts{.method = "rdst", .takes_any_length = true};
  auto wrapper = in.take("MODL");
  ChunkReader& body = wrapper ? *wrapper : in;
  if (auto ensemble = body.take("ENSM")) {
    take_ensemble(std::move(*ensemble), parts);
  } else if (auto classifier = body.take("CLSF")) {
    take_predictor(std::move(*classifier), true, parts);
  } else if (auto regressor = body.take("REGR")) {
    take_predictor(std::move(*regressor), false, parts);
  } else {
    take_transform(body, parts);
  }
  Json options = Json::object();
  if (auto chunk = in.take("opts")) options = positional_options(std::move(*chunk));
  if (auto chunk = in.take("optn")) options = Json::parse(chunk->text(), nullptr, false);
  if (options.contains("solver") && options["solver"] == "by-size") options["solver"] = "auto";
  if (auto metadata = in.take("meta")) notes.merge(metadata->text_map());
  body.finish();
  in.finish();
  if (parts.members.empty()) in.damaged("holds no model");
  if (!options.is_object()) in.damaged("has options that are no JSON object");
  if (!options.empty())
    parts.options =
        registry::method_named(parts.method).completed(Json::parse(options.dump())).dump();
  parts.metadata = std::move(notes);
  take_schema(parts);
  return parts;
}

std::string options_of_unnamed_release(std::string line) {
  for (const auto& [then, now] :
       {std::pair<std::string_view, std::string_view>{"ensemble=false", "method=rdst"},
        {"ensemble=true", "method=ensemble"},
        {"precision=float64", "precision=auto"}}) {
    if (const std::size_t at = line.find(then); at != std::string::npos)
      line.replace(at, then.size(), now);
  }
  return line;
}

}  // namespace shapejit::migrations
