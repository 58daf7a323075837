#pragma once

#include <array>
#include <cmath>

#include "base/random.hpp"
#include "forest/table.hpp"

namespace shapejit::forest {

/// Consecutive rows of a node that have one class and one weight.
struct Run {
  std::uint32_t size;
  float weight;
  bool ends_class;
};

/// What the rows of a node are to be told apart by: their classes, or their targets.
struct NodeAnswers {
  std::vector<Run> runs;
  /// In regression: the rows' weights, and then for each target their weighted distances from its
  /// mean.
  std::vector<float> terms;
};

struct Split {
  /// The greater the better, among the splits of one node. Of classes, 0 leaves no doubt.
  float merit = -INFINITY;
  std::uint32_t lane = 0;
  std::uint8_t threshold = 0;
};

/// The best of a random threshold for each feature of a strip: by entropy, or by squared error. Its
/// merit is −∞ if none of them varies. `room` holds a strip's width for each row.
Split best_split(const std::uint8_t* strip, std::span<const std::uint32_t> rows,
                 const NodeAnswers& answers, Random& random, std::uint8_t* room);

}  // namespace shapejit::forest
