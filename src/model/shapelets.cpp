// A model's shapelets, one by one.
#include <algorithm>

#include "base/fail.hpp"
#include "model/parts.hpp"

namespace shapejit {

using model::ShapeletRun;

std::vector<ShapeletRun> model::Parts::shapelet_runs() const {
  std::vector<ShapeletRun> runs;
  for (std::size_t m = 0, before = 0; m < members.size(); ++m) {
    for (std::size_t column = 0; const auto& [view, block] : members[m].features.blocks()) {
      if (const detail::ShapeletBlock* own = block->shapelets()) {
        runs.push_back({*own, view, m, before, column});
        before += own->size();
      }
      column += block->columns();
    }
  }
  return runs;
}

ShapeletRun model::Parts::run_of(std::size_t shapelet) const {
  std::size_t count = 0;
  for (const ShapeletRun& run : shapelet_runs()) {
    count += run.block.size();
    if (shapelet < count) return run;
  }
  reject("there is no shapelet {}: the model has {}", shapelet, count);
}

Shapelet AnyModel::shapelet(std::size_t index) const {
  const ShapeletRun run = parts_->run_of(index);
  return run.block.shapelet(index - run.first_shapelet);
}

View AnyModel::view_of(std::size_t shapelet) const {
  return parts_->run_of(shapelet).view.kind;
}

ViewLayout AnyModel::layout_of(std::size_t shapelet) const {
  return parts_->run_of(shapelet).view.layout();
}

std::span<const Statistic* const> AnyModel::statistics(std::size_t shapelet) const {
  return parts_->run_of(shapelet).block.statistics();
}

Matrix AnyModel::seen_by(const Engine& engine, std::size_t shapelet, SeriesView series) const {
  const ShapeletRun run = parts_->run_of(shapelet);
  series::Conformed own(engine.run_options(), schema(), parts_->precision(), {&series, 1});
  own.tame(engine.run_options(), parts_->wild_limits);
  const views::ViewedSeries viewed({engine.run_options(), "view"}, run.view, own.series());
  detail::check_view(run.view.kind, viewed.series(), run.block.precision());
  const SeriesView& seen = viewed.series()[0];
  Matrix result(seen.channels(), std::max(seen.length(), run.block.min_length()));
  for (std::size_t c = 0; c < result.rows(); ++c) {
    for (std::size_t t = 0; t < result.columns(); ++t)
      result(c, t) = seen(c, std::min(t, seen.length() - 1));
  }
  return result;
}

std::vector<double> AnyModel::distance_profile(const Engine& engine, std::size_t shapelet,
                                               SeriesView series) const {
  const ShapeletRun run = parts_->run_of(shapelet);
  const Matrix seen = seen_by(engine, shapelet, series);
  return run.block.profile(engine, shapelet - run.first_shapelet,
                           {seen.values().data(), seen.rows(), seen.columns()});
}

}  // namespace shapejit
