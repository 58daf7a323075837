#include "pooled/method.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/memory_budget.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "pooled/centered_channel.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace pooled {
namespace {

const OptionTable<PooledOptions>& option_table() {
  static const OptionTable<PooledOptions> table{{"max_shapelets", &PooledOptions::max_shapelets,
                                                 "N", 1, limits::max_shapelets,
                                                 "The most shapelets to sample."}};
  return table;
}

Json completed(const Json& given) {
  return option_table().to_json(option_table().from_json(given));
}

std::vector<detail::Candidate> sample_blocks(const Engine& engine, SeriesBatch series,
                                             std::span<const std::uint32_t> classes,
                                             const Json& given) {
  const PooledOptions options = options_from(given);
  return {
      {sample_shares(engine, series, classes, usual_shares, options.max_shapelets, options.seed)}};
}

std::vector<unsigned> kernel_ids_of_fit(const Json& /*options*/) {
  std::vector<unsigned> ids;
  for (const Share& share : usual_shares)
    std::ranges::copy(kernel_ids_for(share.kind.length), std::back_inserter(ids));
  return ids;
}

}  // namespace

detail::FeatureSet sample_shares(const Engine& engine, SeriesBatch series,
                                 std::span<const std::uint32_t> classes,
                                 std::span<const Share> shares, std::size_t count,
                                 std::uint64_t seed, std::span<const std::uint32_t> only) {
  // Shapelets and their thresholds come from centered copies of some channels.
  const std::size_t channels = series[0].channels();
  const std::size_t copies =
      std::min(series.size() * channels, count * std::min<std::size_t>(channels, 2));
  std::uint64_t points = 0;
  for (const SeriesView& one : series) points += one.length();
  require_memory(engine.run_options(), series,
                 256 * count + 24 * series.size() * channels +
                     copies * (128 + points / series.size() * CenteredChannel::bytes_per_point),
                 fmt::format("sampling {} shapelets", count));
  std::size_t total = 0;
  for (const Share& share : shares) total += share.kind.shapelets;
  // A small model has panels that are not full, rather than too few dilations.
  const std::size_t panel_size = std::min<std::size_t>(divide_up(count, 32), 64);
  const std::size_t panels = divide_up(count, panel_size);
  std::map<View, std::vector<Kind>> kinds;
  for (std::size_t before = 0, taken = 0; const auto& [view, kind] : shares) {
    before += kind.shapelets;
    const std::size_t end = std::min(divide_up(panels * before, total) * panel_size, count);
    if (end > taken) kinds[view].emplace_back(kind).shapelets = end - std::exchange(taken, end);
  }
  const Stage stage(engine.run_options(), "sampling");
  std::vector<detail::ViewedBlock> blocks;
  std::vector<Parts> parts;
  for (const auto& [view, own] : kinds) {
    const Stage step = stage.step(blocks.size(), kinds.size());
    const auto fitted = views::FittedView::fit(view, series);
    const std::vector<std::uint32_t> used = fitted.channels_of(only);
    const views::ViewedSeries seen(step.part(0, 0), fitted, series, used);
    detail::check_view(view, seen.series(), Precision::float64, used);
    blocks.push_back({fitted, nullptr});
    parts.push_back(sample(engine.with(step.options()), seen.series(), classes, own, panel_size,
                           Random(seed, {static_cast<std::uint64_t>(view)}).bits(), used));
  }
  stage.part(1, 1).for_each(blocks.size(), [&](std::size_t i, unsigned) {
    blocks[i].block = make_block(std::move(parts[i]));
  });
  return detail::FeatureSet(std::move(blocks));
}

PooledOptions options_from(const Json& given) {
  return option_table().from_json(given);
}

const detail::Method& method() {
  static const detail::Method method{.info = {"pooled", "the fastest", option_table().described()},
                                     .completed = completed,
                                     .sample = sample_blocks,
                                     .kernel_ids = kernel_ids_of_fit,
                                     .tames = true,
                                     .rounds = true};
  return method;
}

}  // namespace pooled

Recipe::Recipe(const PooledOptions& options, std::string_view method)
    : Recipe(method, pooled::option_table().to_json(options).dump()) {}

}  // namespace shapejit
