#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/chunks.hpp"

// Extremely randomized trees (Geurts, Ernst and Wehenkel, 2006), on features in bytes.
namespace shapejit::forest {

inline constexpr std::size_t max_columns = (1 << 24) - 1;

/// Brings features to bytes. The scale is finest near the center, and logarithmic far from it, so a
/// wild value costs the others no resolution.
struct ByteScales {
  std::vector<float> centers;
  std::vector<float> widths;  ///< 100 of the levels are within this of the center.

  void apply(const float* features, std::uint8_t* bytes) const;
};

struct Node {
  static constexpr std::uint32_t leaf = UINT32_MAX;

  /// A column times 256, plus the greatest byte that goes left. Or else `leaf`.
  std::uint32_t test = leaf;
  /// The left child, which the right one follows. In a leaf: its class, or its row of values.
  std::uint32_t next = 0;
};

struct Tree {
  std::vector<Node> nodes;
  std::vector<double> values;  ///< In regression: a row for each leaf, with one for each target.

  /// Adds its answer to `outputs`: a vote for a class, or its values.
  void add_answer(const auto& byte_at, std::span<double> outputs) const {
    Node node = nodes[0];
    while (node.test != Node::leaf)
      node = nodes[node.next + (byte_at(node.test >> 8) > (node.test & 255) ? 1 : 0)];
    if (values.empty()) outputs[node.next] += 1;
    for (std::size_t k = 0; !values.empty() && k < outputs.size(); ++k)
      outputs[k] += values[node.next * outputs.size() + k];
  }
};

struct Forest {
  ByteScales scales;
  std::vector<Tree> trees;
  std::size_t outputs = 0;  ///< Classes, or targets.
  /// What a vote for each class counts. Empty in regression.
  std::vector<double> class_weights;
  /// Each score is multiplied by its gain, and then its offset is added.
  std::vector<double> gains = std::vector<double>(score_count(), 1);
  std::vector<double> offsets = std::vector<double>(score_count());

  std::size_t columns() const { return scales.centers.size(); }
  /// As in a ridge, two classes have one score: that of the second.
  std::size_t score_count() const { return class_weights.size() == 2 ? 1 : outputs; }
  /// From the sum of so many trees' answers: their mean, or for each class the root of its share
  /// of the votes, from −1 to 1. The root tells a few votes from none.
  void write_scores(std::size_t count, std::span<const double> sums, double* scores) const;
  /// Writes a row of scores for each row of features.
  void predict(const float* features, std::size_t rows, double* scores) const;
  /// Class k becomes places[k].
  void renumber(std::span<const std::uint32_t> places);

  void save(ChunkWriter& out) const;
  /// Throws InputError unless every path ends in a leaf, and all numbers are in range.
  static Forest load(ChunkReader in);
};

}  // namespace shapejit::forest
