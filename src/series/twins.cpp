#include "series/twins.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "series/evidence.hpp"
#include "series/near_copies.hpp"
#include "series/shared_runs.hpp"
#include "series/tracks.hpp"

namespace shapejit::series {
namespace {

std::vector<Symbols> symbols_of(std::span<const Trace> traces, const Rows& series,
                                Symbols Trace::* kind) {
  std::vector<Symbols> all(series.size());
  std::ranges::transform(series, all.begin(), [&](std::size_t i) { return traces[i].*kind; });
  return all;
}

/// Series that are very alike and make up much of a class are what the class looks like.
void join_small_clusters(Tracks& clusters, const Rows& distinct,
                         std::span<const std::uint32_t> classes, Tracks& tracks) {
  Rows sizes(classes.size());
  Rows in_class(class_sizes(classes).size());
  for (const std::size_t i : distinct) {
    ++sizes[clusters.find(i).first];
    ++in_class[classes[i]];
  }
  const std::size_t parts = in_class.size() > 1 ? 3 : 8;
  for (const std::size_t i : distinct) {
    const std::size_t root = clusters.find(i).first;
    const std::size_t all = in_class[classes[root]];
    if (sizes[root] * parts <= all || (sizes[root] <= 3 && sizes[root] < all)) tracks.join(root, i);
  }
}

}  // namespace

Places find_twins(const Stage& stage, std::span<const Trace> traces,
                  std::span<const std::uint32_t> classes) {
  Rows order(traces.size());
  std::iota(order.begin(), order.end(), 0U);
  const auto digest_of = [&](std::size_t i) { return traces[i].digest; };
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return std::pair(digest_of(i), classes[i]); });
  Rows distinct;
  std::ranges::unique_copy(order, std::back_inserter(distinct), {}, digest_of);

  const std::vector<Symbols> steps = symbols_of(traces, distinct, &Trace::steps);
  const std::vector<Symbols> shapes = symbols_of(traces, distinct, &Trace::shapes);
  const Evidence of_steps(steps);
  const Evidence of_shapes(shapes);
  // A series so plain that chance would repeat it, such as a flat one, comes again in new data too.
  const std::uint64_t needed = logarithm_of(distinct.size()) + 3 * Evidence::per_bit;
  Tracks tracks(traces.size());
  for (std::size_t at = 1; at < order.size(); ++at) {
    if (digest_of(order[at - 1]) == digest_of(order[at]) &&
        !of_steps.enough_of(traces[order[at]].steps, needed).empty())
      tracks.join(order[at - 1], order[at]);
  }
  join_shared_runs(steps, distinct, of_steps, tracks);
  stage.report(0.25);
  join_shared_runs(shapes, distinct, of_shapes, tracks);

  Rows telling;
  std::ranges::copy_if(distinct, std::back_inserter(telling), [&](std::size_t i) {
    return !of_shapes.enough_of(traces[i].shapes, needed).empty() ||
           !of_steps.enough_of(traces[i].steps, 4 * needed).empty();
  });
  Tracks clusters(traces.size());
  join_near_copies(stage.part(0.5, 1), traces, telling, clusters);
  join_small_clusters(clusters, distinct, classes, tracks);

  Rows numbers(traces.size(), SIZE_MAX);
  std::vector<std::ptrdiff_t> earliest(traces.size());
  for (std::size_t next = 0; const std::size_t i : order) {
    const auto [root, offset] = tracks.find(i);
    if (numbers[root] == SIZE_MAX) numbers[root] = next++;
    earliest[root] = std::min(earliest[root], offset);
  }
  std::vector<Place> places(traces.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto [root, offset] = tracks.find(i);
    places[i] = {numbers[root], static_cast<std::size_t>(offset - earliest[root]),
                 traces[i].length};
  }
  return Places(std::move(places));
}

}  // namespace shapejit::series
