// Random trees halve the series by their sketches, and only those in one leaf are compared.
#include "series/near_copies.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "base/vectorized.hpp"

namespace shapejit::series {
namespace {

constexpr std::size_t most_in_leaf = 192;
constexpr std::size_t tree_count = 3;
/// Rounding alone puts sketches this far apart, squared.
constexpr std::int64_t least_radius = 64;

struct Entry {
  Sketch sketch;
  std::size_t series;
};

[[gnu::always_inline]] inline std::int32_t squared_distance(const Sketch& a, const Sketch& b) {
  std::int32_t sum = 0;
  for (std::size_t j = 0; j < a.size(); ++j) {
    const auto difference = static_cast<std::int16_t>(a[j] - b[j]);
    sum += difference * difference;
  }
  return sum;
}

SHAPEJIT_VECTORIZED std::vector<std::int32_t> all_distances(std::span<const Entry> leaf) {
  const std::size_t count = leaf.size();
  std::vector<std::int32_t> distances(count * count);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b)
      distances[a * count + b] = distances[b * count + a] =
          squared_distance(leaf[a].sketch, leaf[b].sketch);
  }
  return distances;
}

SHAPEJIT_VECTORIZED std::int32_t nearest_in(std::span<const std::int32_t> distances,
                                            std::size_t own) {
  std::int32_t nearest = INT32_MAX;
  for (const auto part : {distances.first(own), distances.subspan(own + 1)}) {
    for (const std::int32_t distance : part) nearest = std::min(nearest, distance);
  }
  return nearest;
}

/// The series within some squared distance of one, itself included.
struct Ball {
  std::size_t count = 0;
  std::int32_t radius = 0;
};

SHAPEJIT_VECTORIZED Ball ball_within(std::span<const std::int32_t> distances, std::int64_t limit) {
  const auto most = static_cast<std::int32_t>(std::min<std::int64_t>(limit, INT32_MAX));
  std::int32_t count = 0;
  std::int32_t radius = 0;
  for (const std::int32_t distance : distances) {
    const std::int32_t inside = distance <= most ? -1 : 0;
    count -= inside;
    radius = std::max(radius, distance & inside);
  }
  return {static_cast<std::size_t>(count), radius};
}

/// The smallest ball with a wide gap around it, or none. Chance can leave a few series at half the
/// distance of the rest, which costs little. More might be a kind of their own, so they must be at
/// a quarter.
Ball cluster_of(std::span<const std::int32_t> distances, std::int32_t nearest) {
  for (Ball ball = ball_within(distances, nearest); 2 * ball.count <= distances.size();) {
    const Ball wider = ball_within(
        distances, std::max<std::int64_t>(ball.radius, least_radius) * (ball.count <= 4 ? 4 : 16));
    if (wider.count == ball.count) return ball;
    ball = wider;
  }
  return {};
}

struct Pair {
  std::size_t one;
  std::size_t other;
  std::int64_t radius;
};

/// Where a series is in no cluster, its entry of `crowded_at` is lowered to its nearest distance.
std::vector<Pair> pairs_in_leaf(std::span<const Entry> leaf, std::span<std::int32_t> crowded_at) {
  const std::size_t count = leaf.size();
  const std::vector<std::int32_t> distances = all_distances(leaf);
  std::vector<Ball> balls(count);
  std::vector<Pair> pairs;
  for (std::size_t a = 0; a < count; ++a) {
    const std::span own = std::span(distances).subspan(a * count, count);
    const std::int32_t nearest = nearest_in(own, a);
    balls[a] = cluster_of(own, nearest);
    if (balls[a].count == 0)
      crowded_at[leaf[a].series] = std::min(crowded_at[leaf[a].series], nearest);
    for (std::size_t b = 0; balls[a].count > 0 && b < a; ++b) {
      if (balls[b].count != balls[a].count || own[b] > std::min(balls[a].radius, balls[b].radius))
        continue;
      pairs.push_back({leaf[b].series, leaf[a].series, balls[a].radius});
      break;
    }
  }
  return pairs;
}

/// By which of two series each is nearer to. The order that results is the same with any standard
/// library.
SHAPEJIT_VECTORIZED void halve(std::span<Entry> entries, Random& random) {
  random.sample_to_front(entries, 2);
  std::vector<std::int64_t> sides(entries.size());
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const Sketch& own = entries[at].sketch;
    const std::int64_t side =
        squared_distance(own, entries[0].sketch) - squared_distance(own, entries[1].sketch);
    sides[at] = side * (1LL << 32) + static_cast<std::int64_t>(at);
  }
  std::vector<std::int64_t> ranked = sides;
  const auto middle = ranked.begin() + std::ssize(ranked) / 2;
  std::ranges::nth_element(ranked, middle);
  for (std::size_t low = 0, high = entries.size() / 2; low < entries.size() / 2; ++low) {
    if (sides[low] < *middle) continue;
    while (sides[high] >= *middle) ++high;
    std::swap(entries[low], entries[high++]);
  }
}

}  // namespace

void join_near_copies(const Stage& stage, std::span<const Trace> traces,
                      std::span<const std::size_t> series, Tracks& clusters) {
  const std::size_t trees = series.size() <= most_in_leaf ? 1 : tree_count;
  std::vector<Entry> entries(series.size());
  std::ranges::transform(series, entries.begin(),
                         [&](std::size_t i) { return Entry{traces[i].sketch, i}; });
  Random random(0);
  std::vector<std::int32_t> crowded_at(traces.size(), INT32_MAX);
  std::vector<Pair> all;
  for (std::size_t tree = 0; tree < trees; ++tree) {
    std::vector<std::span<Entry>> leaves{entries};
    for (std::size_t at = 0; at < leaves.size(); ++at) {
      while (leaves[at].size() > most_in_leaf) {
        const std::span<Entry> node = leaves[at];
        halve(node, random);
        leaves[at] = node.first(node.size() / 2);
        leaves.push_back(node.subspan(node.size() / 2));
      }
    }
    std::vector<std::vector<Pair>> pairs(leaves.size());
    stage.step(tree, trees)
        .sized_for(2e4 * static_cast<double>(series.size()))
        .for_each(leaves.size(), [&](std::size_t at, unsigned) {
          pairs[at] = pairs_in_leaf(leaves[at], crowded_at);
        });
    for (const std::vector<Pair>& own : pairs) all.insert(all.end(), own.begin(), own.end());
  }
  // A leaf that has only a few of a crowd takes them for a cluster.
  for (const auto& [one, other, radius] : all) {
    if (std::min(crowded_at[one], crowded_at[other]) > 4 * radius) clusters.join(one, other);
  }
}

}  // namespace shapejit::series
