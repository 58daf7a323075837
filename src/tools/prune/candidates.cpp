#include "prune/candidates.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "block/c_code.hpp"

namespace shapejit::prune {
namespace {

using detail::ViewedBlock;

/// Whether a block joins the candidates so far. The first that does
/// sets their kind, and so the pruned model's method.
bool is_candidate(const model::Member& member, const ViewedBlock& one,
                  std::vector<ViewedBlock> taken) {
  const detail::BlockKind& kind = one.block->kind();
  const auto is_same = [&](const ViewedBlock& other) { return other.block == one.block; };
  if (member.head->linear.means.empty() || one.block->shapelets() == nullptr ||
      kind.c_code == nullptr || std::ranges::any_of(taken, is_same) ||
      (!taken.empty() && &taken[0].block->kind() != &kind))
    return false;
  // Only the kind's C knows which views it has. One shapelet of each block is enough to ask it.
  taken.push_back(one);
  for (ViewedBlock& own : taken)
    own.block = own.block->shapelets()->subset(std::array<std::size_t, 1>{0});
  try {
    kind.c_code(taken, 1);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::vector<ViewedBlock> choose_blocks(const model::Parts& full,
                                       std::vector<Candidates::Source>& sources) {
  std::vector<ViewedBlock> taken;
  for (std::size_t m = 0; m < full.members.size(); ++m) {
    for (std::size_t column = 0; const ViewedBlock& one : full.members[m].features.blocks()) {
      const std::size_t columns = one.block->columns();
      if (is_candidate(full.members[m], one, taken)) {
        taken.push_back(one);
        sources.push_back({m, column, columns});
      }
      column += columns;
    }
  }
  if (taken.empty())
    reject("the model cannot be pruned, as it has no shapelets that can be written as C");
  return taken;
}

}  // namespace

Candidates::Candidates(const model::Parts& full) : set(choose_blocks(full, sources)) {}

std::vector<std::uint32_t> Candidates::channels_of(std::size_t shapelet) const {
  std::size_t b = 0;
  for (; shapelet >= set.blocks()[b].block->shapelets()->size(); ++b)
    shapelet -= set.blocks()[b].block->shapelets()->size();
  return set.blocks()[b].block->shapelets()->shapelet(shapelet).channels;
}

}  // namespace shapejit::prune
