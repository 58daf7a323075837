#pragma once

#include "base/random.hpp"
#include "forest/table.hpp"

namespace shapejit::forest {

/// What is to be learned of each row of a table.
struct Lessons {
  std::vector<std::uint32_t> classes;  ///< Empty in regression.
  Matrix targets;
  std::vector<float> weights;  ///< Positive, and at most 1.
};

/// Splits until the rows of each leaf agree, or cannot be told apart. The rows are in the order of
/// their classes, and the nodes test places of the table.
Tree grow_tree(const Table& table, const Lessons& lessons, std::vector<std::uint32_t> rows,
               Random random);

}  // namespace shapejit::forest
