#include "model/feature_set.hpp"

#include "base/fail.hpp"
#include "rdst/features.hpp"

namespace shapejit::model {

void check_view(View view, SeriesBatch seen, Precision precision,
                std::span<const std::uint32_t> only) {
  try {
    if (view != View::raw && !seen.empty()) check_values(seen, seen[0].channels(), precision, only);
  } catch (const InputError& error) {
    reject("in the {} view: {}", to_string(view), error.diagnostic());
  }
}

FeatureSet::FeatureSet(std::vector<ViewedBlock> blocks) : blocks_(std::move(blocks)) {
  if (blocks_.empty()) reject("the model has no shapelets");
  for (const auto& [view, block] : blocks_) {
    view.check();
    if (block->channels() != first().channels())
      reject("the model's blocks have different numbers of channels");
    shapelet_count_ += block->size();
  }
}

void FeatureSet::name_columns(std::string_view prefix, std::size_t first,
                              std::vector<std::string>& names) const {
  for (std::size_t i = first; i < first + shapelet_count_; ++i) {
    for (const auto* statistic : statistics())
      names.push_back(fmt::format("{}shapelet{}_{}", prefix, i, statistic->name));
  }
}

std::uint64_t FeatureSet::bytes() const {
  std::uint64_t total = 0;
  for (const ViewedBlock& one : blocks_) total += one.block->bytes();
  return total;
}

template <class Visit>
void FeatureSet::for_each_block(const Stage& stage, SeriesBatch series, const Visit& visit) const {
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    const auto& [view, block] = blocks_[i];
    const Stage step = stage.step(i, blocks_.size());
    const views::ViewedSeries seen(step.part(0, 0), view, series, block->channels_read());
    check_view(view.kind, seen.series(), block->precision(), block->channels_read());
    visit(*block, seen.series(), step);
  }
}

void FeatureSet::compute(const Engine& engine, const Stage& stage, SeriesBatch series,
                         std::size_t first, std::size_t count, detail::FeatureRows features) const {
  const auto one_block = [&](const detail::Block& block, SeriesBatch seen, const Stage& step) {
    block.compute(engine.with(step.options()), seen, features);
    features = features.from_column(block.size() * statistics().size());
  };
  renumbering_series([=](std::size_t i) { return first + i; },
                     [&] { for_each_block(stage, series.subspan(first, count), one_block); });
}

std::vector<Contribution> FeatureSet::matches(const Engine& engine, SeriesView series) const {
  std::vector<Contribution> all;
  for_each_block({engine.run_options(), "explain"}, {&series, 1},
                 [&](const detail::Block& block, SeriesBatch seen, const Stage& step) {
                   std::ranges::copy(block.matches(engine.with(step.options()), seen[0]),
                                     std::back_inserter(all));
                 });
  return all;
}

std::vector<double> FeatureSet::noise_levels(const RunOptions& run, SeriesBatch series) const {
  std::vector<double> all;
  for_each_block({run, "view"}, series,
                 [&](const detail::Block& block, SeriesBatch seen, const Stage&) {
                   std::ranges::copy(block.noise_levels(seen), std::back_inserter(all));
                 });
  return all;
}

void FeatureSet::locate(const Engine& engine, SeriesView series, std::span<const double> features,
                        std::span<const double> amounts, Matrix& points) const {
  auto one = blocks_.begin();
  std::size_t column = 0;
  for_each_block({engine.run_options(), "explain"}, {&series, 1},
                 [&](const detail::Block& block, SeriesBatch seen, const Stage&) {
                   detail::EvidenceMap map(seen[0]);
                   block.locate(engine, features.subspan(column), amounts.subspan(column), map);
                   (one++)->view.trace_back(map.amounts(), points);
                   column += block.size() * statistics().size();
                 });
}

FeatureSet FeatureSet::subset(std::span<const std::size_t> indices) const {
  std::vector<ViewedBlock> kept;
  for (std::size_t first = 0; const auto& [view, block] : blocks_) {
    std::vector<std::size_t> own;
    for (const std::size_t i : indices) {
      if (i >= first && i < first + block->size()) own.push_back(i - first);
    }
    if (!own.empty()) kept.push_back({view, block->subset(own)});
    first += block->size();
  }
  return FeatureSet(std::move(kept));
}

FeatureSet FeatureSet::with_origins(const detail::OriginChange& change) const {
  std::vector<ViewedBlock> changed = blocks_;
  for (ViewedBlock& one : changed) one.block = one.block->with_origins(change);
  return FeatureSet(std::move(changed));
}

}  // namespace shapejit::model
