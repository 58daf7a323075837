#pragma once

#include "model/parts.hpp"

namespace shapejit::prune {

/// The shapelets that a pruned model may have. All have the same statistics.
struct Candidates {
  /// Throws InputError if the model has none.
  explicit Candidates(const model::Parts& full);

  /// Where a block's columns are among those of the full model's members.
  struct Source {
    std::size_t member;
    std::size_t first_column;
    std::size_t columns;
  };

  std::size_t width() const { return set.columns() / set.shapelet_count(); }
  std::vector<std::uint32_t> channels_of(std::size_t shapelet) const;

  std::vector<Source> sources;  ///< One for each block.
  model::FeatureSet set;
};

}  // namespace shapejit::prune
