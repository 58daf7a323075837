#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/models.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"

namespace shapejit::cli {
namespace {

struct InspectArguments {
  std::string model;
  std::uint64_t top = 5;
  bool json = false;
};

/// A whole model, or one member of an ensemble.
struct InspectedPart {
  const ShapeletTransform* transform = nullptr;
  const LinearModel* linear = nullptr;
  const ClassifierParts* classifier = nullptr;
  const EnsembleMember* member = nullptr;
};

std::vector<InspectedPart> parts_of(const Model& model) {
  const auto of_classifier = [](const Classifier& classifier, const EnsembleMember* member) {
    return InspectedPart{&classifier.transform(), &classifier.parts().linear, &classifier.parts(),
                         member};
  };
  if (const auto* transform = std::get_if<ShapeletTransform>(&model)) return {{transform}};
  if (const auto* single = std::get_if<Classifier>(&model))
    return {of_classifier(*single, nullptr)};
  if (const auto* regressor = std::get_if<Regressor>(&model)) {
    return {{&regressor->transform(), &regressor->parts().linear}};
  }
  std::vector<InspectedPart> parts;
  for (const EnsembleMember& member : std::get<EnsembleClassifier>(model).members()) {
    parts.push_back(of_classifier(member.classifier, &member));
  }
  return parts;
}

/// The shapelets' indices with their importance, the greatest first.
std::vector<std::pair<std::size_t, double>> rank_shapelets(const InspectedPart& part) {
  std::vector<std::pair<std::size_t, double>> ranked;
  for (std::size_t i = 0; i < part.transform->shapelets().size(); ++i) ranked.emplace_back(i, 0);
  for (std::size_t k = 0; part.linear != nullptr && k < part.linear->weights.rows(); ++k) {
    const auto weights = part.linear->weights.row(k);
    for (std::size_t j = 0; j < weights.size(); ++j) {
      ranked[j / ShapeletTransform::features_per_shapelet].second += std::abs(weights[j]);
    }
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  return ranked;
}

Summary describe_top_shapelets(const InspectedPart& part, std::size_t count) {
  Summary top{{{"Shapelet", "Importance", "Length", "Dilation", "Normalized", "Threshold", "Series",
                "Start", "Class"}},
              Json::array()};
  auto ranked = rank_shapelets(part);
  ranked.resize(std::min(count, ranked.size()));
  for (const auto& [index, importance] : ranked) {
    const Shapelet& shapelet = part.transform->shapelets()[index];
    Json json = Json::object({{"index", index},
                              {"importance", part.linear != nullptr ? Json(importance) : Json()},
                              {"length", shapelet.length()},
                              {"dilation", shapelet.dilation},
                              {"normalized", shapelet.normalized},
                              {"threshold", shapelet.threshold},
                              {"channels", Json::array_of(shapelet.channels)},
                              {"values", Json::array_of(shapelet.values)}});
    auto& cells = top.lines.emplace_back();
    cells = {std::to_string(index),
             part.linear != nullptr ? fmt::format("{:.3g}", importance) : "-",
             std::to_string(shapelet.length()),
             std::to_string(shapelet.dilation),
             shapelet.normalized ? "yes" : "no",
             fmt::format("{:.4g}", shapelet.threshold)};
    if (const auto& origin = shapelet.origin) {
      json.set("series", origin->series);
      json.set("start", origin->start);
      cells.insert(cells.end(), {std::to_string(origin->series), std::to_string(origin->start)});
      const std::size_t k = origin->class_index.value_or(UINT32_MAX);
      if (part.classifier != nullptr && k < part.classifier->class_names.size()) {
        json.set("class", part.classifier->class_names[k]);
        cells.push_back(part.classifier->class_names[k]);
      }
    }
    cells.resize(top.lines.front().size(), "-");
    top.json.push(std::move(json));
  }
  return top;
}

Summary describe_part(const InspectedPart& part) {
  Summary summary;
  const auto add = [&summary](const char* title, const char* key, auto value) {
    summary.lines.push_back({title, fmt::format("{:.4g}", value)});
    summary.json.set(key, value);
  };
  if (part.member != nullptr) {
    summary.lines.push_back({"View", std::string(to_string(part.member->view))});
    summary.json.set("view", to_string(part.member->view));
    add("Weight", "weight", part.member->weight);
  }
  std::set<std::size_t> lengths;
  std::set<std::size_t> dilations;
  const auto shapelets = part.transform->shapelets();
  for (const Shapelet& shapelet : shapelets) {
    lengths.insert(shapelet.length());
    dilations.insert(shapelet.dilation);
  }
  const auto normalized = std::ranges::count_if(shapelets, &Shapelet::normalized);
  const std::size_t min_length = part.transform->parts().min_length;
  summary.lines.push_back(
      {"Shapelets", fmt::format("{}, of which {} are normalized", shapelets.size(), normalized)});
  if (!shapelets.empty()) {
    summary.lines.push_back({"Lengths", range_text(*lengths.begin(), *lengths.rbegin())});
    summary.lines.push_back({"Dilations", range_text(*dilations.begin(), *dilations.rbegin())});
  }
  summary.lines.push_back({"Extends series to", counted(min_length, "point")});
  summary.json.set("n_shapelets", shapelets.size());
  summary.json.set("n_normalized", normalized);
  summary.json.set("lengths", Json::array_of(lengths));
  summary.json.set("dilations", Json::array_of(dilations));
  summary.json.set("min_length", min_length);
  if (part.linear != nullptr) add("Ridge alpha", "alpha", part.linear->alpha);
  if (part.classifier != nullptr) {
    add("Held-out accuracy", "held_out_accuracy", part.classifier->held_out_accuracy);
  }
  return summary;
}

/// The seed, and the options that are not at their default.
std::string describe_options(const TransformOptions& options) {
  const Json given = to_json(options);
  const Json defaults = to_json(TransformOptions());
  const auto& members = std::get<Json::Object>(given.value());
  std::string text;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto& [name, value] = members[i];
    const Json& usual = std::get<Json::Object>(defaults.value())[i].second;
    if (name != "seed" && value.dump_compact() == usual.dump_compact()) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name, value.dump_compact());
  }
  return text;
}

int run_inspect(const InspectArguments& arguments) {
  const SavedModel saved = load_model(arguments.model);
  Summary summary;
  summary.add_model(saved.model);
  std::string classes;
  for (const std::string& name : class_names_of(saved.model)) {
    classes += (classes.empty() ? "" : ", ") + name;
  }
  if (!classes.empty()) summary.lines.push_back({"Classes", classes});
  summary.lines.push_back({"Channels", std::to_string(transforms_of(saved.model)[0].channels())});
  if (saved.options) summary.lines.push_back({"Options", describe_options(*saved.options)});
  summary.json.set("options", saved.options ? to_json(*saved.options) : Json());

  std::string text = summary.text(false);
  Json parts = Json::array();
  for (const InspectedPart& part : parts_of(saved.model)) {
    Summary details = describe_part(part);
    Summary top = describe_top_shapelets(part, arguments.top);
    text += "\n" + details.text(false) + (arguments.top > 0 ? "\n" + top.text(false) : "");
    details.json.set("top_shapelets", std::move(top.json));
    parts.push(std::move(details.json));
  }
  summary.json.set("parts", std::move(parts));
  print(arguments.json ? summary.json.dump() : text);
  return exit_success;
}

}  // namespace

Command inspect_command() {
  const auto arguments = std::make_shared<InspectArguments>();
  Command command{
      .name = "inspect",
      .summary = "Describe a model and its most important shapelets",
      .examples = {"shapejit inspect model.sjm", "shapejit inspect model.sjm --top 100 --json"},
      .run = [arguments] { return run_inspect(*arguments); }};
  command.positional("MODEL", "A model file", arguments->model);
  command.option("--top", "N", "How many shapelets to list (default: 5)", store(arguments->top));
  add_json_flag(command, arguments->json);
  return command;
}

}  // namespace shapejit::cli
