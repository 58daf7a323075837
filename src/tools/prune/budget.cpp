#include "prune/budget.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "model/feature_sample.hpp"

namespace shapejit::prune {
namespace {

constexpr std::size_t most_prototypes = 64;
/// Where only bytes limit them. More would take long to choose, and add little.
constexpr std::size_t most_shapelets = 1000;

/// As large as any that is learned of these features.
model::Typicality largest_typicality(const model::FeatureSet& set, std::size_t prototypes) {
  const std::size_t width = std::min(set.columns(), model::most_sampled_columns);
  model::Typicality typicality{.columns = std::vector<std::uint32_t>(width),
                               .centers = std::vector<double>(width),
                               .factors = std::vector<double>(width),
                               .prototypes = std::vector<std::uint8_t>(width * prototypes),
                               .classes = std::vector<std::uint32_t>(prototypes),
                               .held_out = {1},
                               .bounds = {}};
  std::iota(typicality.columns.begin(), typicality.columns.end(), set.columns() - width);
  std::set<std::uint32_t> read;
  for (const auto& [view, block] : set.blocks()) {
    const auto own = block->channels_read();
    read.insert(own.begin(), own.end());
    for (std::uint32_t c = 0; own.empty() && c < block->channels(); ++c) read.insert(c);
  }
  for (const std::uint32_t channel : read) typicality.bounds.push_back({channel});
  return typicality;
}

}  // namespace

bool fits(const Footprint& footprint, const Budget& budget) {
  return footprint.flash <= budget.flash.value_or(UINT64_MAX) &&
         footprint.ram <= budget.ram.value_or(UINT64_MAX);
}

model::Parts parts_with(const model::Parts& full, model::Member member) {
  model::Parts small = full;
  if (const std::string_view kind = member.features.blocks()[0].block->kind().name;
      kind != full.method) {
    small.method = kind;
    small.options = Recipe(kind).with_seed(Recipe(full.method, full.options).seed()).options();
  }
  small.members = {std::move(member)};
  small.votes = small.stacks = false;
  small.held_out_accuracy = 0;
  small.vote_temperature = 1;
  small.typicality = nullptr;
  small.recollection = nullptr;
  return small;
}

Planner::Planner(const model::Parts& full, const Candidates& candidates, const Budget& budget)
    : full_(full),
      candidates_(candidates),
      budget_(budget),
      // All of them would take more flash than the shapelets and their weights.
      prototypes_(budget.flash
                      ? std::clamp<std::size_t>(4 * full.class_names.size(), 16, most_prototypes)
                      : most_prototypes) {
  if (!budget.shapelets && !budget.flash && !budget.ram)
    reject("pruning needs a number of shapelets, {} or {}", option_named("flash"),
           option_named("ram"));
  if (budget.shapelets == 0) reject("a pruned model must keep at least 1 shapelet");
  if (!budget.flash && !budget.ram) return;
  std::pair<std::size_t, std::size_t> least{SIZE_MAX, 0};
  for (std::size_t i = 0; i < candidates.set.shapelet_count() && least.first > 1; ++i)
    least = std::min(least, {candidates.channels_of(i).size(), i});
  const std::size_t narrowest = least.second;
  if (!fits(footprint_of({narrowest}), budget)) refuse(narrowest);
}

void Planner::refuse(std::size_t shapelet) const {
  const Footprint least = footprint_of({shapelet});
  const bool lacks_ram = least.ram > budget_.ram.value_or(UINT64_MAX);
  reject("{} is {} bytes, but even a model of one shapelet needs {}{}",
         option_named(lacks_ram ? "ram" : "flash"),
         (lacks_ram ? budget_.ram : budget_.flash).value_or(0), lacks_ram ? least.ram : least.flash,
         lacks_ram ? "; a shorter window needs less" : "");
}

Footprint Planner::footprint_of(std::vector<std::size_t> kept) const {
  std::ranges::sort(kept);
  const model::FeatureSet set = candidates_.set.subset(kept);
  const std::size_t rows = full_.members[candidates_.sources[0].member].head->linear.weights.rows();
  const model::Head head{.linear = {.weights = Matrix(rows, set.columns()),
                                    .intercepts = std::vector<double>(rows),
                                    .means = std::vector<double>(set.columns()),
                                    .scales = std::vector<double>(set.columns(), 1),
                                    .bound = 1}};
  model::Parts blank = parts_with(full_, {set, std::make_shared<model::Head>(head)});
  blank.typicality = std::make_shared<model::Typicality>(largest_typicality(set, prototypes_));
  return AnyModel(std::move(blank)).footprint();
}

std::size_t Planner::fitting(std::span<const std::size_t> order, const Budget& budget) const {
  if (!budget.flash && !budget.ram) return order.size();
  std::size_t fit = 0;
  for (std::size_t unfit = order.size() + 1; unfit - fit > 1;) {
    const auto tried = order.first(std::midpoint(fit, unfit));
    (fits(footprint_of({tried.begin(), tried.end()}), budget) ? fit : unfit) = tried.size();
  }
  return fit;
}

bool Planner::bar_channels(std::span<const std::size_t> order, std::vector<bool>& barred) const {
  std::map<std::uint32_t, double> uses;
  for (double rank = 1; const std::size_t shapelet : order) {
    const std::vector<std::uint32_t> own = candidates_.channels_of(shapelet);
    for (const std::uint32_t channel : own)
      uses[channel] += 1 / (rank * static_cast<double>(own.size()));
    ++rank;
  }
  if (uses.size() < 2) return false;
  // Part of the RAM is not the channels', so this many may still be too many, but never too few.
  const std::uint64_t ram = footprint_of({order.begin(), order.end()}).ram;
  const std::size_t kept = std::clamp<std::size_t>(
      uses.size() * std::min(budget_.ram.value_or(ram), ram) / ram, 1, uses.size() - 1);
  while (uses.size() > kept)
    uses.erase(std::ranges::min_element(uses, {}, [](const auto& use) { return use.second; }));
  std::vector<bool> more(barred.size());
  for (std::size_t i = 0; i < more.size(); ++i) {
    more[i] = !std::ranges::all_of(candidates_.channels_of(i),
                                   [&](std::uint32_t channel) { return uses.contains(channel); });
  }
  if (std::count(more.begin(), more.end(), false) == 0) return false;
  barred = std::move(more);
  return true;
}

std::vector<std::size_t> Planner::choose(const Ranker& rank) const {
  const std::size_t rows = full_.class_names.size() > 2 ? full_.class_names.size() : 1;
  // A feature has at least a float for its mean, its factor and each weight.
  const std::size_t most = std::min<std::uint64_t>(
      budget_.shapelets.value_or(most_shapelets),
      divide_up(budget_.flash.value_or(UINT32_MAX), 4 * candidates_.width() * (rows + 2)));
  std::vector<bool> barred(candidates_.set.shapelet_count());
  for (;;) {
    const std::size_t allowed = std::count(barred.begin(), barred.end(), false);
    std::vector<std::size_t> order = rank(std::min(most, allowed), barred);
    const std::size_t wanted = fitting(order, {.flash = budget_.flash});
    const std::size_t count = fitting(order, budget_);
    // RAM goes to the channels' windows, so fewer channels save much more than fewer shapelets.
    if (2 * count < wanted && bar_channels(std::span(order).first(wanted), barred)) continue;
    if (count == 0) refuse(order[0]);
    order.resize(count);
    std::ranges::sort(order);
    return order;
  }
}

}  // namespace shapejit::prune
