#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/summary.hpp"

namespace shapejit::cli {
namespace {

Summary describe_top_shapelets(const AnyModel& model, std::size_t first,
                               std::span<const double> strengths, std::size_t count) {
  Summary top{{{"Shapelet", "Importance", "Length", "Dilation", "Normalized", "Threshold", "Series",
                "Start", "Class", "View"}},
              Json::array()};
  const bool weighs = model.task() != Task::transform;
  std::vector<std::size_t> ranked(strengths.size());
  std::iota(ranked.begin(), ranked.end(), 0U);
  std::ranges::stable_sort(ranked, std::greater(), [&](std::size_t i) { return strengths[i]; });
  ranked.resize(std::min(count, ranked.size()));
  for (const std::size_t index : ranked) {
    const Shapelet shapelet = model.shapelet(first + index);
    const std::string_view view = to_string(model.view_of(first + index));
    Json json({{"index", index},
               {"importance", weighs ? Json(strengths[index]) : Json()},
               {"view", view},
               {"padding", shapelet.padding},
               {"length", shapelet.length()},
               {"dilation", shapelet.dilation},
               {"normalized", shapelet.normalized},
               {"threshold", shapelet.threshold},
               {"channels", shapelet.channels},
               {"values", shapelet.values}});
    auto& cells = top.lines.emplace_back();
    cells = {std::to_string(index),
             weighs ? fmt::format("{:.3g}", strengths[index]) : "-",
             std::to_string(shapelet.length()),
             std::to_string(shapelet.dilation),
             shapelet.normalized ? "yes" : "no",
             fmt::format("{:.4g}", shapelet.threshold)};
    if (const auto& origin = shapelet.origin) {
      json["series"] = origin->series;
      const auto start = static_cast<std::ptrdiff_t>(origin->start - shapelet.padding);
      json["start"] = start;
      cells.insert(cells.end(), {std::to_string(origin->series), std::to_string(start)});
      if (const auto k = origin->class_index.value_or(UINT32_MAX); k < model.class_names().size())
        json["class"] = cells.emplace_back(model.class_names()[k]);
    }
    cells.resize(top.lines[0].size() - 1, "-");
    cells.emplace_back(view);
    top.json.push_back(std::move(json));
  }
  return top;
}

Summary describe_member(const AnyModel& model, const MemberInfo& member, std::size_t first) {
  Summary summary;
  const auto add = [&summary](const char* title, const char* key, double value) {
    summary.lines.push_back({title, fmt::format("{:.4g}", value)});
    summary.json[key] = value;
  };
  if (model.kind() == "ensemble" || model.method() == "stacked") {
    const bool is_view = model.kind() == "ensemble";
    summary.lines.push_back({is_view ? "View" : "Member", member.name});
    summary.json[is_view ? "view" : "name"] = member.name;
    add("Weight", "weight", member.weight);
  }
  std::set<std::size_t> lengths;
  std::set<std::size_t> dilations;
  std::size_t normalized = 0;
  for (std::size_t i = first; i < first + member.shapelets; ++i) {
    const Shapelet shapelet = model.shapelet(i);
    lengths.insert(shapelet.length());
    dilations.insert(shapelet.dilation);
    normalized += shapelet.normalized ? 1 : 0;
  }
  const std::size_t count = member.shapelets;
  const std::size_t min_length = member.min_length;
  if (count == 0) {
    summary.lines.push_back({"Features", std::to_string(member.features)});
  } else {
    summary.lines.push_back(
        {"Shapelets", fmt::format("{}, of which {} are normalized", count, normalized)});
    summary.lines.push_back({"Lengths", range_text(*lengths.begin(), *lengths.rbegin())});
    summary.lines.push_back({"Dilations", range_text(*dilations.begin(), *dilations.rbegin())});
  }
  if (min_length > 1) summary.lines.push_back({"Extends series to", counted(min_length, "point")});
  summary.json.update({{"n_shapelets", count},
                       {"n_normalized", normalized},
                       {"lengths", lengths},
                       {"dilations", dilations},
                       {"min_length", min_length}});
  if (member.trees > 0) {
    summary.lines.push_back({"Trees", std::to_string(member.trees)});
    summary.json["n_trees"] = member.trees;
  }
  if (member.linear != nullptr) add("Ridge alpha", "alpha", member.linear->alpha);
  if (model.task() == Task::classify)
    add("Held-out accuracy", "held_out_accuracy", member.held_out_accuracy);
  return summary;
}

/// The seed, and the options that are not at their default.
std::string describe_options(const Json& given, std::string_view method) {
  const Json defaults = Json::parse(Recipe(method).options());
  std::string text;
  for (const auto& [name, value] : given.items()) {
    if (name != "seed" && value == defaults[name]) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name, value.dump());
  }
  return text;
}

}  // namespace

void inspect_command(CommandLine& line) {
  line.examples = {"shapejit inspect model.sjm", "shapejit inspect model.sjm --top 100 --json"};
  std::string path;
  std::size_t count = 5;
  line.positional("MODEL", "A model file", path);
  line.option("--top", "N", "How many shapelets to list (default: 5)", store_count(count));
  JsonFlag json(line);
  line.parse();

  const AnyModel model = AnyModel::load(path);
  Summary summary;
  summary.add_model(model);
  if (!model.class_names().empty())
    summary.lines.push_back({"Classes", fmt::format("{}", fmt::join(model.class_names(), ", "))});
  if (!model.costs().empty()) {
    const std::string_view metric = model.cost_metric();
    summary.lines.push_back({"Costs", fmt::format("{:.4g}{}{}", fmt::join(model.costs(), ", "),
                                                  metric.empty() ? "" : ", tuned for ", metric)});
    summary.json["costs"] = model.costs();
  }
  if (model.task() == Task::classify && model.method() == "stacked") {
    summary.lines.push_back(
        {"Held-out accuracy", fmt::format("{:.4g}", model.held_out_accuracy())});
    summary.json["held_out_accuracy"] = model.held_out_accuracy();
  }
  if (model.is_updatable()) summary.lines.push_back({"Updatable", "yes"});
  summary.json["updatable"] = model.is_updatable();
  const Schema& schema = model.schema();
  if (schema.longest > 0)
    summary.lines.push_back({"Trained on", fmt::format("series of {} points, {}",
                                                       range_text(schema.shortest, schema.longest),
                                                       counted(schema.channels, "channel"))});
  summary.json.update({{"shortest", schema.shortest}, {"longest", schema.longest}});
  summary.add_reading(schema);
  const Json options = Json::parse(model.options());
  summary.json["options"] = options.empty() ? Json() : options;
  if (!options.empty())
    summary.lines.push_back({"Options", describe_options(options, model.method())});

  std::string text = format_table(summary.lines);
  const std::vector<double> strengths = model.strengths();
  for (std::size_t first = 0; const MemberInfo& member : model.members()) {
    Summary details = describe_member(model, member, first);
    Summary top = describe_top_shapelets(
        model, first, std::span(strengths).subspan(first, member.shapelets), count);
    first += member.shapelets;
    text += "\n" + format_table(details.lines) +
            (top.lines.size() > 1 ? "\n" + format_table(top.lines) : "");
    details.json["top_shapelets"] = std::move(top.json);
    summary.json["parts"].push_back(std::move(details.json));
  }
  json.print(summary.json, text);
}

}  // namespace shapejit::cli
