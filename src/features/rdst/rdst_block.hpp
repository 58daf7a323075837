#pragma once

#include "block/shapelet_block.hpp"
#include "shapejit/transform.hpp"

namespace shapejit::detail {

struct TransformPlan;

extern const BlockKind rdst_kind;

std::shared_ptr<const Block> rdst_block(std::shared_ptr<const TransformPlan> plan);
/// Throws InputError if the parts do not fit together.
std::shared_ptr<const Block> rdst_block(TransformParts parts);
/// Of a block that rdst_block() made.
const TransformPlan& plan_of(const Block& block);
const TransformParts& parts_of(const Block& block);

void save_parts(ChunkWriter& out, const TransformParts& parts);
std::shared_ptr<const Block> load_rdst(ChunkReader& in);
CCode rdst_c_code(std::span<const ViewedBlock> blocks, std::size_t window);

}  // namespace shapejit::detail
