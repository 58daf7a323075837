// Shapelets that come from outside a fit: their checks, and their form in a model file.
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/fail.hpp"
#include "rdst/plan.hpp"
#include "rdst/rdst_block.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::detail {
namespace {

void check_shapelet(const TransformParts& parts, std::size_t index) {
  const Shapelet& shapelet = parts.shapelets[index];
  const auto require = [index](bool condition, const char* fault) {
    if (!condition) reject("shapelet {} {}", index, fault);
  };
  require(!shapelet.channels.empty(), "has no channels");
  require(std::ranges::adjacent_find(shapelet.channels, std::greater_equal()) ==
              shapelet.channels.end(),
          "has channels that are not in ascending order");
  require(shapelet.channels.back() < parts.flat_limits.size(),
          "has a channel that the series lack");
  require(shapelet.values.size() % shapelet.channels.size() == 0,
          "does not have the same number of values on each channel");
  if (shapelet.length() < 2 || shapelet.length() > limits::max_shapelet_length) {
    reject("shapelet {} has the length {}, not one from 2 to {}", index, shapelet.length(),
           limits::max_shapelet_length);
  }
  require(shapelet.dilation > 0, "has the dilation 0");
  require(shapelet.dilation < parts.min_length && shapelet.span() <= parts.min_length,
          "spans more points than min_length");
  // Rounding to float32 may carry a value just past the limit on input.
  const double greatest = parts.precision == Precision::float64 ? limits::max_value_float64
                                                                : 2 * limits::max_value_float32;
  require(std::ranges::all_of(shapelet.values, [&](double x) { return std::abs(x) <= greatest; }),
          "has a value that is not finite, or too large");
  require(std::abs(shapelet.threshold) <= 1e12 * greatest,
          "has a threshold that is not finite, or too large");
  require(parts.precision != Precision::int16 || !shapelet.normalized || is_z_normalized(shapelet),
          "is flagged as normalized but is not, which precision int16 cannot take");
}

void check_parts(const TransformParts& parts) {
  if (parts.shapelets.empty() || parts.shapelets.size() > limits::max_shapelets) {
    reject("a transform has from 1 to {} shapelets, not {}", limits::max_shapelets,
           parts.shapelets.size());
  }
  if (parts.flat_limits.empty() || parts.flat_limits.size() > limits::max_channels) {
    reject("a transform has a flat limit for each of 1 to {} channels, not {}",
           limits::max_channels, parts.flat_limits.size());
  }
  for (const double limit : parts.flat_limits) {
    if (!std::isfinite(limit) || limit < 0) reject("a flat limit cannot be {}", limit);
  }
  if (parts.min_length > limits::max_series_length) {
    reject("min_length must be at most {}, not {}", limits::max_series_length, parts.min_length);
  }
  if (parts.precision == Precision::automatic)
    reject("a fitted transform's precision cannot be auto");
  for (std::size_t i = 0; i < parts.shapelets.size(); ++i) check_shapelet(parts, i);
}

}  // namespace

std::shared_ptr<const Block> rdst_block(TransformParts parts) {
  check_parts(parts);
  return rdst_block(std::make_shared<TransformPlan>(std::move(parts)));
}

void save_parts(ChunkWriter& out, const TransformParts& parts) {
  out.counted_numbers(parts.flat_limits);
  out.integer(parts.min_length);
  out.integer(static_cast<std::uint64_t>(parts.precision));
  out.flag(parts.phase_invariance);
  out.flag(parts.normalize_output);
  out.integer(parts.shapelets.size());
  for (const Shapelet& shapelet : parts.shapelets) {
    out.counted_indices(shapelet.channels);
    out.counted_numbers(shapelet.values);
    out.integer(shapelet.dilation);
    out.number(shapelet.threshold);
    out.flag(shapelet.normalized);
    out.flag(shapelet.origin.has_value());
    if (shapelet.origin) save_origin(out, *shapelet.origin);
  }
  if (parts.grid_scales.empty()) return;
  out.chunk("GRID", [&] {
    out.integer(parts.grid_scales.size());
    for (const auto& [length, scale] : parts.grid_scales) {
      out.integer(length);
      out.number(scale);
    }
  });
}

std::shared_ptr<const Block> load_rdst(ChunkReader& in) {
  TransformParts parts{.flat_limits = in.counted_numbers(),
                       .min_length = in.integer(),
                       .precision = static_cast<Precision>(in.choice(4, "precision")),
                       .phase_invariance = in.flag(),
                       .normalize_output = in.flag()};
  constexpr std::size_t least_shapelet_bytes = 34;
  const std::size_t count = in.count(least_shapelet_bytes);
  if (count > limits::max_shapelets) in.damaged("has more shapelets than the limit");
  parts.shapelets.resize(count);
  for (Shapelet& shapelet : parts.shapelets) {
    shapelet.channels = in.counted_indices();
    shapelet.values = in.counted_numbers();
    shapelet.dilation = in.integer();
    shapelet.threshold = in.number();
    shapelet.normalized = in.flag();
    if (in.flag()) shapelet.origin = load_origin(in);
  }
  auto grids = in.take("GRID");
  for (std::size_t left = grids ? grids->count(16) : 0; left > 0; --left) {
    const std::size_t length = grids->integer();
    parts.grid_scales[length] = grids->number();
  }
  in.finish();
  return rdst_block(std::move(parts));
}

}  // namespace shapejit::detail
