#include "block/feature_set.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "series/values.hpp"

namespace shapejit::detail {

void check_view(View view, SeriesBatch seen, Precision precision,
                std::span<const std::uint32_t> only) {
  try {
    if (view != View::raw && !seen.empty()) check_values(seen, seen[0].channels(), precision, only);
  } catch (const InputError& error) {
    reject("in the {} view: {}", to_string(view), error.diagnostic());
  }
}

FeatureSet::FeatureSet(std::vector<ViewedBlock> blocks) : blocks_(std::move(blocks)) {
  if (blocks_.empty()) reject("the model has no features");
  for (const auto& [view, block] : blocks_) {
    view.check();
    columns_ += block->columns();
    if (const ShapeletBlock* own = block->shapelets()) shapelet_count_ += own->size();
  }
}

std::uint64_t FeatureSet::bytes() const {
  std::uint64_t total = 0;
  for (const ViewedBlock& one : blocks_) total += one.block->bytes();
  return total;
}

bool FeatureSet::fits_floats() const {
  return std::ranges::none_of(
      blocks_, [](const ViewedBlock& one) { return one.block->arithmetic() == "float64"; });
}

std::vector<std::string> FeatureSet::column_names(std::size_t shapelets_before) const {
  std::vector<std::string> names;
  for (const auto& [view, block] : blocks_) {
    const std::size_t first = names.size();
    block->name_columns(shapelets_before, names);
    if (const ShapeletBlock* own = block->shapelets()) {
      shapelets_before += own->size();
    } else if (view.kind != View::raw) {
      for (std::string& name : std::span(names).subspan(first))
        name = fmt::format("{}_{}", to_string(view.kind), name);
    }
  }
  return names;
}

template <class Visit>
void FeatureSet::for_each_block(const Stage& stage, SeriesBatch series, const Visit& visit) const {
  for (std::size_t i = 0, column = 0; i < blocks_.size(); column += blocks_[i++].block->columns()) {
    const auto& [view, block] = blocks_[i];
    const Stage step = stage.step(i, blocks_.size());
    const views::ViewedSeries seen(step.part(0, 0), view, series, block->channels_read());
    check_view(view.kind, seen.series(), block->precision(), block->channels_read());
    visit(blocks_[i], column, seen.series(), step);
  }
}

void FeatureSet::compute(const Engine& engine, const Stage& stage, SeriesBatch series,
                         std::size_t first, std::size_t count, FeatureRows features) const {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  compute(engine, stage, series, rows, features);
}

void FeatureSet::compute(const Engine& engine, const Stage& stage, SeriesBatch series,
                         std::span<const std::size_t> rows, FeatureRows features) const {
  std::vector<SeriesView> some;
  some.reserve(rows.size());
  for (const std::size_t row : rows) some.push_back(series[row]);
  const auto one_block = [&](const ViewedBlock& one, std::size_t column, SeriesBatch seen,
                             const Stage& step) {
    one.block->compute(engine.with(step.options()), seen, features.from_column(column));
  };
  renumbering_series([=](std::size_t i) { return rows[i]; },
                     [&] { for_each_block(stage, some, one_block); });
}

std::vector<Contribution> FeatureSet::matches(const Engine& engine, SeriesView series) const {
  std::vector<Contribution> all;
  for_each_block({engine.run_options(), "explain"}, {&series, 1},
                 [&](const ViewedBlock& one, std::size_t, SeriesBatch seen, const Stage& step) {
                   if (const ShapeletBlock* own = one.block->shapelets())
                     std::ranges::copy(own->matches(engine.with(step.options()), seen[0]),
                                       std::back_inserter(all));
                 });
  return all;
}

std::vector<double> FeatureSet::noise_levels(const RunOptions& run, SeriesBatch series) const {
  std::vector<double> all(columns_);
  if (std::ranges::none_of(blocks_, [](const ViewedBlock& one) { return one.block->has_noise(); }))
    return all;
  for_each_block({run, "view"}, series,
                 [&](const ViewedBlock& one, std::size_t column, SeriesBatch seen, const Stage&) {
                   std::ranges::copy(one.block->noise_levels(seen), all.data() + column);
                 });
  return all;
}

void FeatureSet::locate(const Engine& engine, SeriesView series, std::span<const double> features,
                        std::span<const double> amounts, Matrix& points) const {
  for_each_block({engine.run_options(), "explain"}, {&series, 1},
                 [&](const ViewedBlock& one, std::size_t column, SeriesBatch seen, const Stage&) {
                   EvidenceMap map(seen[0]);
                   one.block->locate(engine, features.subspan(column), amounts.subspan(column),
                                     map);
                   one.view.trace_back(map.amounts(), points);
                 });
}

FeatureSet FeatureSet::subset(std::span<const std::size_t> indices) const {
  std::vector<ViewedBlock> kept;
  for (std::size_t first = 0; const auto& [view, block] : blocks_) {
    const ShapeletBlock* all = block->shapelets();
    if (all == nullptr) continue;
    std::vector<std::size_t> own;
    for (const std::size_t i : indices) {
      if (i >= first && i < first + all->size()) own.push_back(i - first);
    }
    if (!own.empty()) kept.push_back({view, all->subset(own)});
    first += all->size();
  }
  return FeatureSet(std::move(kept));
}

FeatureSet FeatureSet::with_origins(const OriginChange& change) const {
  std::vector<ViewedBlock> changed = blocks_;
  for (ViewedBlock& one : changed) {
    if (const ShapeletBlock* own = one.block->shapelets()) one.block = own->with_origins(change);
  }
  return FeatureSet(std::move(changed));
}

}  // namespace shapejit::detail
