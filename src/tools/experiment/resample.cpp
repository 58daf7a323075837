#include "experiment/resample.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>
#include <utility>

#include "base/text.hpp"

namespace shapejit::experiment {
namespace {

/// NumPy's RandomState.shuffle.
void shuffle_as_numpy(std::vector<std::size_t>& items, std::mt19937& generator) {
  for (std::size_t count = items.size(); count > 1; --count) {
    const std::size_t mask = std::bit_ceil(count) - 1;
    std::size_t other = generator() & mask;
    while (other >= count) other = generator() & mask;
    std::swap(items[count - 1], items[other]);
  }
}

}  // namespace

Labels labels_in_text_order(std::span<const std::string> labels) {
  Labels result = Labels::from_text(labels);
  std::vector<std::uint32_t> order(result.names.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {},
                    [&](std::uint32_t k) { return std::pair(lowered(result.names[k]), k); });

  std::vector<std::string> names;
  std::vector<std::uint32_t> ranks(order.size());
  for (const std::uint32_t k : order) {
    ranks[k] = static_cast<std::uint32_t>(names.size());
    names.push_back(std::move(result.names[k]));
  }
  result.names = std::move(names);
  for (std::uint32_t& k : result.classes) k = ranks[k];
  return result;
}

Split resample(std::span<const std::uint32_t> classes, std::size_t train_count, std::uint32_t id) {
  Split split;
  std::vector<std::vector<std::size_t>> groups(1);
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const std::size_t group = id == 0 ? 0 : classes[i];
    groups.resize(std::max(groups.size(), group + 1));
    groups[group].push_back(i);
  }
  std::mt19937 generator(id);
  for (std::vector<std::size_t>& members : groups) {
    const auto trained = std::ranges::lower_bound(members, train_count) - members.begin();
    if (id != 0) shuffle_as_numpy(members, generator);
    split.train.insert(split.train.end(), members.begin(), members.begin() + trained);
    split.test.insert(split.test.end(), members.begin() + trained, members.end());
  }
  return split;
}

}  // namespace shapejit::experiment
