#include "forest/forest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/vectorized.hpp"

namespace shapejit::forest {
namespace {

SHAPEJIT_VECTORIZED void compress(const float* features, const float* centers, const float* widths,
                                  std::size_t count, std::uint8_t* bytes) {
#pragma omp simd
  for (std::size_t j = 0; j < count; ++j) {
    const float offset = features[j] - centers[j];
    const float distance = 1 + std::abs(offset) / widths[j];
    // The bits of a float grow as its logarithm.
    const int octaves = std::bit_cast<int>(distance) - std::bit_cast<int>(1.0F);
    const int level = std::min(
        static_cast<int>(96 - 96 / distance + 0x1p-22F * static_cast<float>(octaves)), 127);
    bytes[j] = static_cast<std::uint8_t>(offset > 0 ? 128 + level : 127 - level);
  }
}

bool is_sound(const Tree& tree, const Forest& forest) {
  const bool regresses = forest.class_weights.empty();
  if (tree.nodes.empty() || tree.values.empty() == regresses) return false;
  const std::size_t answers = regresses ? tree.values.size() / forest.outputs : forest.outputs;
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    const auto [test, next] = tree.nodes[at];
    if (test == Node::leaf
            ? next >= answers
            : test >> 8 >= forest.columns() || next <= at || next >= tree.nodes.size() - 1)
      return false;
  }
  return std::ranges::all_of(tree.values, [](double x) { return std::abs(x) < 1e200; });
}

}  // namespace

void ByteScales::apply(const float* features, std::uint8_t* bytes) const {
  compress(features, centers.data(), widths.data(), centers.size(), bytes);
}

void Forest::write_scores(std::size_t count, std::span<const double> sums, double* scores) const {
  const double total =
      std::inner_product(class_weights.begin(), class_weights.end(), sums.begin(), 0.0);
  const auto root = [&](std::size_t k) { return std::sqrt(sums[k] * class_weights[k] / total); };
  for (std::size_t k = 0; k < score_count(); ++k) {
    const double score = class_weights.empty() ? sums[k] / static_cast<double>(count)
                         : outputs == 2        ? root(1) - root(0)
                                               : 2 * root(k) - 1;
    scores[k] = gains[k] * score + offsets[k];
  }
}

void Forest::predict(const float* features, std::size_t rows, double* scores) const {
  std::vector<std::uint8_t> bytes(rows * columns());
  for (std::size_t i = 0; i < rows; ++i)
    scales.apply(features + i * columns(), &bytes[i * columns()]);
  std::vector<double> sums(rows * outputs);
  // A tree stays in the cache for all rows.
  for (const Tree& tree : trees) {
    for (std::size_t i = 0; i < rows; ++i) {
      tree.add_answer([row = &bytes[i * columns()]](std::uint32_t j) { return row[j]; },
                      {&sums[i * outputs], outputs});
    }
  }
  for (std::size_t i = 0; i < rows; ++i)
    write_scores(trees.size(), {&sums[i * outputs], outputs}, scores + i * score_count());
}

void Forest::renumber(std::span<const std::uint32_t> places) {
  for (std::vector<double>* own : {&class_weights, &gains, &offsets}) {
    const std::vector<double> before = *own;
    for (std::size_t k = 0; before.size() > 1 && k < before.size(); ++k)
      (*own)[places[k]] = before[k];
  }
  if (outputs == 2 && places[0] == 1) offsets[0] = -offsets[0];
  for (Tree& tree : trees) {
    for (Node& node : tree.nodes) {
      if (node.test == Node::leaf) node.next = places[node.next];
    }
  }
}

void Forest::save(ChunkWriter& out) const {
  out.integer(outputs);
  for (const auto* own : {&class_weights, &gains, &offsets}) out.counted_numbers(*own);
  out.integer(columns());
  for (std::size_t j = 0; j < columns(); ++j) {
    out.number(scales.centers[j]);
    out.number(scales.widths[j]);
  }
  out.integer(trees.size());
  for (const Tree& tree : trees) {
    out.text({reinterpret_cast<const char*>(tree.nodes.data()), tree.nodes.size() * sizeof(Node)});
    out.counted_numbers(tree.values);
  }
}

Forest Forest::load(ChunkReader in) {
  Forest forest{.outputs = in.small_integer(),
                .class_weights = in.counted_numbers(),
                .gains = in.counted_numbers(),
                .offsets = in.counted_numbers()};
  const auto is_weight = [](double x) { return x > 1e-100 && x < 1e100; };
  if (forest.outputs == 0 || !std::ranges::all_of(forest.class_weights, is_weight) ||
      (!forest.class_weights.empty() && forest.class_weights.size() != forest.outputs))
    in.damaged("has invalid classes");
  for (const auto* own : {&forest.gains, &forest.offsets}) {
    if (own->size() != forest.score_count() ||
        !std::ranges::all_of(*own, [](double x) { return std::abs(x) < 1e50; }))
      in.damaged("has invalid gains or offsets");
  }
  for (std::size_t left = in.count(2 * sizeof(double)); left > 0; --left) {
    const double center = in.number();
    const double width = in.number();
    if (std::isnan(center + width) || std::abs(center) >= 1e36 || width <= 1e-36 || width >= 1e36)
      in.damaged("has an invalid scale");
    forest.scales.centers.push_back(static_cast<float>(center));
    forest.scales.widths.push_back(static_cast<float>(width));
  }
  for (std::size_t left = in.count(3 * sizeof(Node)); left > 0; --left) {
    const std::string bytes = in.text();
    Tree tree{std::vector<Node>(bytes.size() / sizeof(Node)), in.counted_numbers()};
    if (!tree.nodes.empty())
      std::memcpy(static_cast<void*>(tree.nodes.data()), bytes.data(),
                  tree.nodes.size() * sizeof(Node));
    if (!is_sound(tree, forest)) in.damaged("has an invalid tree");
    forest.trees.push_back(std::move(tree));
  }
  if (forest.trees.empty()) in.damaged("has no trees");
  in.finish();
  return forest;
}

}  // namespace shapejit::forest
