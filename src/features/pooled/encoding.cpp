#include "pooled/parts.hpp"

namespace shapejit::pooled {

void save_parts(ChunkWriter& out, const Parts& parts) {
  out.integer(parts.scales.size());
  for (const auto& [center, unit] : parts.scales) out.numbers(std::array{center, unit});
  out.integer(parts.panels.size());
  for (const Panel& panel : parts.panels) {
    out.integer(panel.length);
    out.integer(panel.dilation);
    out.flag(panel.normalized);
    out.counted_indices(panel.channels);
    out.flag(panel.padded);
    out.number(panel.steps);
    out.counted_levels(panel.levels);
    out.counted_levels(panel.thresholds);
    for (const ShapeletOrigin& origin : panel.origins) detail::save_origin(out, origin);
  }
  out.chunk("THIN", [&] {
    for (const Panel& panel : parts.panels) {
      out.integer(panel.stride);
      out.integer(panel.smoothing);
    }
  });
}

std::shared_ptr<const detail::Block> load_block(ChunkReader& in) {
  Parts parts;
  parts.scales.resize(in.count(16));
  for (ChannelScale& scale : parts.scales) scale = {in.number(), in.number()};
  for (std::size_t left = in.count(64); left > 0; --left) {
    parts.panels.push_back({in.integer(), in.integer(), in.flag(), in.counted_indices(), in.flag(),
                            in.number(), in.counted_levels(), in.counted_levels()});
    Panel& panel = parts.panels.back();
    while (panel.origins.size() < panel.size()) panel.origins.push_back(detail::load_origin(in));
  }
  if (auto thinning = in.take("THIN")) {
    for (Panel& panel : parts.panels) {
      panel.stride = thinning->integer();
      panel.smoothing = thinning->integer();
    }
  }
  in.finish();
  return make_block(std::move(parts));
}

}  // namespace shapejit::pooled
