// What the methods differ in: the views and the shapelets of their members.
#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/random.hpp"
#include "base/report.hpp"
#include "base/round_up.hpp"
#include "model/fit.hpp"
#include "pooled/parts.hpp"
#include "rdst/features.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::model {
namespace {

/// The options of the raw member, cut to a view whose series are shorter.
TransformOptions options_for_view(TransformOptions options, const detail::Block& raw,
                                  const views::FittedView& view) {
  const std::size_t length = std::max<std::size_t>(view.length_of(raw.min_length()), 2);
  const auto cut = [&](double& points) { points = std::min(points, static_cast<double>(length)); };
  std::ranges::for_each(options.shapelet_lengths, cut);
  if (options.shapelet_lengths_bounds) std::ranges::for_each(*options.shapelet_lengths_bounds, cut);
  options.min_length = length;
  options.precision = raw.precision();
  options.seed = Random(options.seed, {static_cast<std::uint64_t>(view.kind)}).bits();
  return options;
}

/// `raw` has checked the series, and has said all that sampling has to say of them.
FeatureSet sample_in_view(const Engine& engine, View kind, const detail::Block& raw,
                          SeriesBatch series, std::span<const std::uint32_t> classes,
                          const TransformOptions& given) {
  RunOptions run = engine.run_options();
  run.on_warning = [&](const Warning& warning) {
    if (warning.kind != Warning::Kind::data)
      warn(engine.run_options(), warning.kind, warning.diagnostic);
  };
  const auto view = views::FittedView::fit(kind, series);
  const views::ViewedSeries seen({run, "view"}, view, series);
  check_view(kind, seen.series(), raw.precision());
  const TransformOptions options = options_for_view(given, raw, view);
  return FeatureSet({{view, detail::rdst_block(ShapeletTransform::fit(
                                engine.with(run), seen.series(), classes, options))}});
}

struct PooledShare {
  View view;
  pooled::Kind kind;  ///< Its count of shapelets is a share.
};

constexpr std::array<PooledShare, 6> pooled_shares{{{View::raw, {11, false, 1}},
                                                    {View::raw, {11, true, 1}},
                                                    {View::raw, {5, false, 1}},
                                                    {View::difference, {11, false, 1}},
                                                    {View::difference, {11, true, 1}},
                                                    {View::hilbert, {11, false, 1}}}};

FeatureSet sample_pooled(const Engine& engine, SeriesBatch series,
                         std::span<const std::uint32_t> classes, const TransformOptions& options) {
  options.validate();
  if (series.empty()) reject("there are no training series");
  if (series[0].channels() == 0 || series[0].channels() > limits::max_channels)
    reject("{} has {} channels; it must have from 1 to {}", place_of(0), series[0].channels(),
           limits::max_channels);
  check_values(series, series[0].channels(), Precision::float64);
  require_memory(engine.run_options(), series,
                 256 * options.max_shapelets + 24 * series.size() * series[0].channels(),
                 fmt::format("sampling {} shapelets", options.max_shapelets));
  std::size_t total = 0;
  for (const PooledShare& share : pooled_shares) total += share.kind.shapelets;
  // A small model has panels that are not full, rather than too few dilations.
  const std::size_t panel_size = std::min<std::size_t>(divide_up(options.max_shapelets, 32), 64);
  const std::size_t panels = divide_up(options.max_shapelets, panel_size);
  std::map<View, std::vector<pooled::Kind>> kinds;
  for (std::size_t before = 0, taken = 0; const auto& [view, kind] : pooled_shares) {
    before += kind.shapelets;
    const std::size_t end =
        std::min(divide_up(panels * before, total) * panel_size, options.max_shapelets);
    if (end > taken) kinds[view].emplace_back(kind).shapelets = end - std::exchange(taken, end);
  }
  const Stage stage(engine.run_options(), "sampling");
  std::vector<ViewedBlock> blocks;
  for (const auto& [view, own] : kinds) {
    const Stage step = stage.step(blocks.size(), kinds.size());
    const auto fitted = views::FittedView::fit(view, series);
    const views::ViewedSeries seen(step.part(0, 0), fitted, series);
    check_view(view, seen.series(), Precision::float64);
    const std::uint64_t seed = Random(options.seed, {static_cast<std::uint64_t>(view)}).bits();
    blocks.push_back(
        {fitted, pooled::make_block(pooled::sample(engine.with(step.options()), seen.series(),
                                                   classes, own, panel_size, seed))});
  }
  return FeatureSet(std::move(blocks));
}

}  // namespace

std::vector<unsigned> kernel_ids_of(const Recipe& recipe) {
  if (recipe.method != Method::pooled) return detail::rdst_kernel_ids(recipe.options);
  std::vector<unsigned> ids;
  for (const PooledShare& share : pooled_shares)
    std::ranges::copy(pooled::kernel_ids_for(share.kind.length), std::back_inserter(ids));
  return ids;
}

Engine engine_for_member(const Engine& engine, Method method, View view) {
  const RunOptions& outer = engine.run_options();
  if (method != Method::ensemble || !outer.on_progress) return engine;
  RunOptions run = outer;
  run.on_progress = [&outer, view](const Progress& progress) {
    report_progress(outer, fmt::format("{} ({})", progress.stage, to_string(view)),
                    progress.fraction);
  };
  return engine.with(std::move(run));
}

std::vector<FeatureSet> sample_features(const Engine& engine, SeriesBatch series,
                                        std::span<const std::uint32_t> classes,
                                        const Recipe& recipe) {
  if (recipe.method == Method::pooled)
    return {sample_pooled(engine, series, classes, recipe.options)};
  const auto engine_for = [&](View view) { return engine_for_member(engine, recipe.method, view); };
  const auto raw = detail::rdst_block(
      ShapeletTransform::fit(engine_for(View::raw), series, classes, recipe.options));
  std::vector sets{FeatureSet({{{}, raw}})};
  if (recipe.method != Method::ensemble) return sets;
  for (const View view : {View::difference, View::periodogram}) {
    sets.push_back(sample_in_view(engine_for(view), view, *raw, series, classes, recipe.options));
  }
  return sets;
}

}  // namespace shapejit::model
