// The tables of the pooled features' C.
#include "block/c_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numbers>

#include "base/fail.hpp"
#include "pooled/c_text.hpp"
#include "pooled/parts.hpp"

namespace shapejit::pooled {
namespace {

using detail::CSource;
using Blocks = std::span<const detail::ViewedBlock>;

/// Shapelets name a channel by its place among those that are `read`.
void add_shapelet_tables(Blocks blocks, const std::vector<std::size_t>& read, CSource& out) {
  std::map<std::string_view, std::vector<std::size_t>> counts;
  std::vector<std::int16_t> normalized_levels;
  std::vector<std::int16_t> raw_levels;
  std::vector<std::int16_t> thresholds;
  std::vector<double> grids;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    counts["views"].push_back(static_cast<std::size_t>(blocks[b].view.kind));
    for (const Panel& panel : parts_of(*blocks[b].block).panels) {
      std::ranges::copy(panel.levels,
                        std::back_inserter(panel.normalized ? normalized_levels : raw_levels));
      for (const std::int16_t threshold : panel.thresholds) {
        thresholds.push_back(threshold);
        grids.push_back(panel.steps);
        counts["blocks"].push_back(b);
        counts["lengths"].push_back(panel.length);
        counts["strides"].push_back(panel.stride);
        counts["gaps"].push_back(panel.dilation / panel.stride);
        counts["widths"].push_back(panel.smoothing);
        counts["are_padded"].push_back(panel.padded ? 1 : 0);
        counts["are_normalized"].push_back(panel.normalized ? 1 : 0);
        counts["channel_counts"].push_back(panel.channels.size());
        for (const std::size_t channel : panel.channels)
          counts["channels"].push_back(std::ranges::lower_bound(read, channel) - read.begin());
      }
    }
  }
  out.define("SHAPELETS", thresholds.size());
  out.define("READ", read.size());
  out.counts("read_channels", read);
  for (const auto& [name, values] : counts) out.counts(name, values);
  out.numbers("grids", grids, true);
  out.levels("thresholds", thresholds, 16);
  out.levels("normalized_levels", normalized_levels, 8);
  out.levels("raw_levels", raw_levels, 16);
}

}  // namespace

detail::CCode c_code(Blocks blocks, std::size_t window) {
  detail::CCode code;
  std::set<std::size_t> normalized_lengths;
  std::size_t greatest_reach = 0;
  bool has_hilbert = false;
  for (const auto& [view, block] : blocks) {
    if (view.kind != View::raw && view.kind != View::difference && view.kind != View::hilbert)
      reject("the model cannot be exported: the C code lacks its {} view", to_string(view.kind));
    has_hilbert = has_hilbert || view.kind == View::hilbert;
    for (const Panel& panel : parts_of(*block).panels) {
      code.channels.insert(panel.channels.begin(), panel.channels.end());
      if (panel.normalized) normalized_lengths.insert(panel.length);
      const std::size_t windows = panel.window_count(view.length_of(window));
      const std::size_t reach = (panel.span() - 1) / panel.stride;
      greatest_reach = std::max(greatest_reach, reach);
      code.stream_work = std::max(code.stream_work, window + windows + reach);
      code.stream_tallies = std::max(code.stream_tallies, windows);
    }
  }
  if (has_hilbert)
    code.stream_work = std::max(code.stream_work, std::bit_ceil(window + window / 8 + 4));
  // A channel and its thinned copy, or else its Fourier transform.
  code.work = fmt::format("(2 * (length) + (length) / 4 + {})", greatest_reach + 8);

  const std::size_t longest = normalized_lengths.empty() ? 1 : *normalized_lengths.rbegin();
  code.stack = 8 * longest;
  std::string each_length;
  std::size_t unrolled_bytes = 0;
  for (const std::size_t length : normalized_lengths) {
    each_length += fmt::format(" DO({})", length);
    unrolled_bytes += 160 + 72 * length;
  }
  code.shared.code("\n");
  code.shared.define("LONGEST", longest);
  code.shared.define("EACH_LENGTH(DO)", each_length);
  code.shared.define("DIFFERENCE", static_cast<std::size_t>(View::difference));
  if (has_hilbert) code.shared.define("HILBERT", static_cast<std::size_t>(View::hilbert));
  const std::vector<std::size_t> read(code.channels.begin(), code.channels.end());
  add_shapelet_tables(blocks, read, code.shared);

  std::vector<double> scales;
  for (const detail::ViewedBlock& one : blocks) {
    for (const std::size_t channel : read) {
      const auto [center, unit] = parts_of(*one.block).scales[channel];
      scales.insert(scales.end(), {center, 1 / unit});
    }
  }
  for (CSource* out : {&code.doubles, &code.floats}) {
    out->numbers("scales`", scales);
    if (has_hilbert) {
      out->define("PI`", out->number(std::numbers::pi));
      out->code(hilbert_c, 1400);
    }
    out->code(views_c, 1000);
    out->code(distances_c, 1400 + unrolled_bytes);
  }
  return code;
}

}  // namespace shapejit::pooled
