// What the methods differ in: the views and the shapelets of their members.
#include <algorithm>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "base/report.hpp"
#include "model/fit.hpp"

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

}  // namespace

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
