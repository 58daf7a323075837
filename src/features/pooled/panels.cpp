#include "pooled/panels.hpp"

#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "jit/kernel_store.hpp"
#include "kernels/pool_reference.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::pooled {
namespace {

using kernels::pool_width;

/// What is wrong with it, if anything.
const char* flaw_of(const Panel& panel, std::size_t channels) {
  if (panel.length < 2 || panel.length > kernels::max_unrolled_length) return "length";
  if (panel.dilation < 1 || panel.dilation > limits::max_series_length / (panel.length - 1))
    return "dilation";
  if (panel.stride < 1 || panel.dilation % panel.stride != 0) return "stride";
  if (panel.smoothing < 1 || panel.smoothing > panel.dilation) return "smoothing";
  if (panel.channels.empty() || panel.channels.size() > max_panel_channels ||
      std::ranges::max(panel.channels) >= channels)
    return "channels";

  if (std::isnan(panel.steps) || panel.steps < 1 ||
      panel.steps > (panel.normalized ? panel.finest_steps() : INT16_MAX))
    return "grid";
  if (panel.size() < 1 || panel.size() > pool_width || panel.origins.size() != panel.size() ||
      panel.levels.size() != panel.size() * panel.terms())
    return "size";
  int reach = 0;
  for (const int level : panel.levels) reach = std::max(reach, std::abs(level));
  if (reach > panel.level_limit()) return "values";
  const auto [least, greatest] = std::ranges::minmax(panel.thresholds);
  return least < 0 || (panel.normalized && greatest > UINT8_MAX) ? "thresholds" : nullptr;
}

template <class Level>
void pack_rows(const Panel& panel, int zero, Level* rows) {
  const std::size_t terms = panel.terms();
  for (std::size_t lane = 0; lane < panel.size(); ++lane) {
    const std::int16_t* own = &panel.levels[lane * terms];
    int origin = 0;
    for (std::size_t j = 0; j < terms; j += panel.length) {
      const int sum =
          std::accumulate(own + j, own + j + panel.length, zero * static_cast<int>(panel.length));
      origin -= panel.normalized ? sum : sum >> 1;
    }
    for (std::size_t j = 0; j < terms; ++j)
      rows[(kernels::pool_term_row + j) * pool_width + lane] = static_cast<Level>(own[j] + zero);
    rows[kernels::pool_origin_row * pool_width + lane] = static_cast<Level>(origin);
    rows[kernels::pool_threshold_row * pool_width + lane] =
        static_cast<Level>(panel.thresholds[lane]);
  }
}

}  // namespace

void check_parts(const Parts& parts) {
  if (parts.panels.empty()) reject("the model has a block without shapelets");
  for (const auto& [center, unit] : parts.scales) {
    if (!std::isfinite(center) || !std::isnormal(unit) || unit < 0)
      reject("the model has a channel whose center or unit is invalid");
  }
  for (const Panel& panel : parts.panels) {
    if (const char* flaw = flaw_of(panel, parts.scales.size()))
      reject("the model has shapelets with invalid {}", flaw);
  }
}

kernels::Signature signature_of(const Panel& panel) {
  return kernels::Signature::of(panel.normalized ? kernels::Family::pool8 : kernels::Family::pool16,
                                true, panel.length, panel.channels.size() > 1);
}

std::vector<const kernels::Kernel*> kernels_for(const Engine& engine,
                                                std::span<const Panel> panels) {
  std::vector<kernels::Signature> signatures(panels.size());
  std::ranges::transform(panels, signatures.begin(), signature_of);
  auto loaded = jit::KernelStore::of(engine).load(signatures, engine.run_options());
  while (loaded.size() < panels.size())
    loaded.push_back(&kernels::reference::pool_kernel(signatures[loaded.size()].family));
  return loaded;
}

PackedPanel::PackedPanel(const Panel& panel)
    : bytes_((kernels::pool_term_row + panel.terms()) * pool_width / (panel.normalized ? 2 : 1)) {
  panel.normalized
      ? pack_rows(panel, kernels::byte_zero, reinterpret_cast<std::uint8_t*>(bytes_.data()))
      : pack_rows(panel, 0, bytes_.data());
}

}  // namespace shapejit::pooled
