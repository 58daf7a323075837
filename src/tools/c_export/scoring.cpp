#include "c_export/scoring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "c_export/runtime.hpp"
#include "model/typicality.hpp"

namespace shapejit::c_export {
namespace {

using detail::CSource;

template <class Items>
std::vector<std::size_t> channels_in(const Items& items) {
  std::vector<std::size_t> channels;
  channels.reserve(items.size());
  for (const auto& item : items) channels.push_back(item.channel);
  return channels;
}

void add_head_tables(const model::Member& member, CSource& out) {
  const LinearModel& linear = member.head->linear;
  std::vector<double> slopes;
  for (std::size_t j = 0; j < linear.means.size(); ++j) {
    for (std::size_t k = 0; k < linear.weights.rows(); ++k)
      slopes.push_back(member.scorer->slopes(k)[j]);
  }
  out.define("TEMPERATURE`", out.number(member.head->temperature));
  if (linear.bound > 0) {
    out.define("BOUND`", out.number(linear.bound));
    out.numbers("factors`", member.scorer->factors());
  }
  out.numbers("intercepts`", linear.intercepts);
  out.numbers("means`", linear.means);
  out.numbers("slopes`", slopes);
}

void add_rejection_tables(const model::Typicality& typicality, double limit, CSource& out) {
  // Distances are whole.
  out.define("LIMIT`",
             fmt::format("INT32_C({:.0f})", std::floor(std::min<double>(limit, INT32_MAX))));
  out.numbers("byte_centers`", typicality.centers);
  out.numbers("byte_factors`", typicality.factors);
  std::vector<double> bounds;
  for (const model::ChannelBounds& own : typicality.bounds) {
    bounds.insert(bounds.end(),
                  {own.least_level, own.greatest_level, own.least_spread, own.greatest_spread});
  }
  if (!bounds.empty()) out.numbers("bounds`", bounds);
}

void add_taming(std::span<const series::WildLimits> all, CSource& out) {
  if (all.empty()) return out.code(untamed_code);
  std::vector<double> limits;
  for (const auto& [jump, step] : all) limits.insert(limits.end(), {jump, step});
  out.numbers("wild_limits`", limits);
  out.code(taming_code, 900);
}

void add_trust(std::span<const series::ChannelRanges> all, CSource& out) {
  std::vector<double> ranges;
  for (const series::ChannelRanges& own : all) {
    for (const auto& [low, high, unit] : {own.level, own.spread})
      ranges.insert(ranges.end(), {low, high, unit});
  }
  out.numbers("ranges`", ranges);
  out.code(trust_code, 300);
}

}  // namespace

void add_shared_tables(const model::Parts& parts, bool rejects, CSource& out) {
  const model::Head& head = *parts.members[0].head;
  out.code(prelude);
  out.code("\n");
  out.define("ROWS", head.linear.weights.rows());
  if (head.rounded) out.define("INPUT_STEPS", std::lround(model::RoundedWeights::input_steps));
  if (!parts.costs.values.empty()) out.define("COSTS", 1);
  if (!parts.wild_limits.empty()) out.define("TAMES", 1);
  if (!parts.ranges.empty()) {
    out.define("RANGES", parts.ranges.size());
    out.counts("ranged_channels", channels_in(parts.ranges));
  }
  if (!rejects) return;
  const model::Typicality& own = *parts.typicality;
  out.define("COMPARED", own.columns.size());
  out.define("PROTOTYPES", own.classes.size());
  out.define("BOUNDED", own.bounds.size());
  out.counts("compared_columns", std::vector<std::size_t>(own.columns.begin(), own.columns.end()));
  out.counts("prototypes", std::vector<std::size_t>(own.prototypes.begin(), own.prototypes.end()));
  if (!own.bounds.empty()) out.counts("bounded_channels", channels_in(own.bounds));
}

void add_scoring(const model::Parts& parts, const CSource& features, double limit, CSource& out) {
  const bool rejects = !std::isinf(limit);
  out.code("\n");
  add_head_tables(parts.members[0], out);
  if (rejects) add_rejection_tables(*parts.typicality, limit, out);
  out.code(head_code, 700);
  add_taming(parts.wild_limits, out);
  if (!parts.ranges.empty() || (rejects && !parts.typicality->bounds.empty()))
    out.code(measuring_code, 200);
  if (!parts.ranges.empty()) add_trust(parts.ranges, out);
  if (rejects) out.code(rejection_code, 300);
  out.append(features);
  out.code(scoring_code, 200);
}

}  // namespace shapejit::c_export
