#include "model_file/pooled_encoding.hpp"

#include "pooled/parts.hpp"

namespace shapejit::model_file {
namespace {

void encode_panel(ChunkWriter& out, const pooled::Panel& panel) {
  out.integer(panel.length);
  out.integer(panel.dilation);
  out.flag(panel.normalized);
  out.integer(panel.channels.size());
  for (const std::uint32_t channel : panel.channels) out.integer(channel);
  out.flag(panel.padded);

  out.number(panel.steps);
  out.counted_levels(panel.levels);
  out.counted_levels(panel.thresholds);
  for (const ShapeletOrigin& origin : panel.origins) encode_origin(out, origin);
}

pooled::Panel decode_panel(ChunkReader& in) {
  pooled::Panel panel{in.integer(), in.integer(), in.flag()};
  panel.channels.resize(in.count(8));
  for (std::uint32_t& channel : panel.channels) channel = in.small_integer();
  panel.padded = in.flag();

  panel.steps = in.number();
  panel.levels = in.counted_levels();
  panel.thresholds = in.counted_levels();
  while (panel.origins.size() < panel.size()) panel.origins.push_back(decode_origin(in));
  return panel;
}

}  // namespace

void encode_origin(ChunkWriter& out, const ShapeletOrigin& origin) {
  out.integer(origin.series);
  out.integer(origin.start);
  out.flag(origin.class_index.has_value());
  if (origin.class_index) out.integer(*origin.class_index);
}

ShapeletOrigin decode_origin(ChunkReader& in) {
  ShapeletOrigin origin{in.integer(), in.integer()};
  if (in.flag()) origin.class_index = in.small_integer();
  return origin;
}

void encode_pooled(ChunkWriter& out, const model::FeatureSet& features) {
  out.chunk("POOL", [&] {
    for (const model::ViewedBlock& one : features.blocks()) {
      const pooled::Parts& parts = pooled::parts_of(*one.block);
      out.chunk("BLCK", [&] {
        out.integer(static_cast<std::uint64_t>(one.view.kind));
        out.integer(one.view.periodogram.segment_length);
        out.number(one.view.periodogram.unit);
        out.integer(parts.scales.size());
        for (const auto& [center, unit] : parts.scales) out.numbers(std::array{center, unit});
        out.integer(parts.panels.size());
        for (const pooled::Panel& panel : parts.panels) encode_panel(out, panel);
      });
    }
  });
}

model::FeatureSet decode_pooled(ChunkReader in) {
  std::vector<model::ViewedBlock> blocks;
  while (auto block = in.take("BLCK")) {
    const views::FittedView view{static_cast<View>(block->choice(views::view_count, "view")),
                                 {block->integer(), block->number()}};
    pooled::Parts parts;
    parts.scales.resize(block->count(16));
    for (pooled::ChannelScale& scale : parts.scales) scale = {block->number(), block->number()};
    for (std::size_t left = block->count(64); left > 0; --left)
      parts.panels.push_back(decode_panel(*block));
    block->finish();
    blocks.push_back({view, pooled::make_block(std::move(parts))});
  }
  in.finish();
  return model::FeatureSet(std::move(blocks));
}

}  // namespace shapejit::model_file
