// The key of a place in a series is a hash of the shortest run from there that chance cannot
// explain. The keys of the series' beginnings go into a table, and all others are looked up in it.
#include "series/shared_runs.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <vector>

namespace shapejit::series {
namespace {

/// A beginning that so many different series have is a habit of the data, and no overlap.
constexpr std::size_t most_sharing = 3;
/// For each series. It bounds the time.
constexpr int most_failed_matches = 8;

class Keys {
 public:
  Keys(const Evidence& evidence, std::uint64_t needed) : evidence_(evidence), needed_(needed) {}

  /// Calls visit(place, key) from the first place on, while that returns true and there are keys.
  template <class Visit>
  void for_each(Symbols symbols, const Visit& visit) {
    constexpr std::uint64_t base = 0x9e3779b97f4a7c15;
    const std::size_t size = symbols.size();
    while (powers_.size() <= size) powers_.push_back(powers_.back() * base);
    prefixes_.resize(size + 1);
    sums_.resize(size + 3);
    std::uint64_t hash = 0;
    std::uint64_t sum = 0;
    for (std::size_t t = 0; t < size; ++t) {
      prefixes_[t + 1] = hash = (hash + symbols[t] + 1) * base;
      sums_[t] = sum += t > 0 ? evidence_.at(symbols, t) : 0;
    }
    std::fill_n(&sums_[size], 3, UINT64_MAX);
    for (std::size_t first = 0, last = 0; first < size; ++first) {
      const std::uint64_t wanted = sums_[first] + needed_;
      // Mostly it moves on by less than two, and a branch on that could not be foreseen.
      last += (sums_[last] < wanted ? 1 : 0) + (sums_[last + 1] < wanted ? 1 : 0);
      while (sums_[last] < wanted) ++last;
      if (last == size ||
          !visit(first, prefixes_[last + 1] - prefixes_[first] * powers_[last + 1 - first]))
        return;
    }
  }

  /// Whether the two agree for as long as both go on. Rounding may have changed a few symbols.
  bool agree(Symbols a, Symbols b) const {
    std::uint64_t same = 0;
    std::uint64_t different = 0;
    for (std::size_t t = 1; t < std::min(a.size(), b.size()); ++t) {
      const auto [less, more] = std::minmax({evidence_.at(a, t), evidence_.at(b, t)});
      a[t] == b[t] ? same += less : different += more;
    }
    return same >= 16 * different && same >= needed_;
  }

 private:
  const Evidence& evidence_;
  std::uint64_t needed_;
  std::vector<std::uint64_t> powers_{1};
  std::vector<std::uint64_t> prefixes_;  ///< The hash of all symbols before each.
  std::vector<std::uint64_t> sums_;      ///< The evidence up to each.
};

struct Beginning {
  std::size_t longest;  ///< Of the series that have it.
  std::size_t disagreeing = 0;
};

}  // namespace

void join_shared_runs(std::span<const Symbols> symbols, std::span<const std::size_t> series,
                      const Evidence& evidence, Tracks& tracks) {
  std::uint64_t places = 0;
  for (const Symbols one : symbols) places += one.size();
  // Chance then joins a pair in few data sets, which does no harm.
  const std::uint64_t needed =
      logarithm_of(places) + logarithm_of(symbols.size()) + 3 * Evidence::per_bit;
  Keys keys(evidence, needed);

  std::vector<std::size_t> order(symbols.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return symbols[i].size(); });
  std::unordered_map<std::uint64_t, Beginning> beginnings;
  // Most places are turned away by this, which stays in the cache.
  const int shift = 64 - std::bit_width(symbols.size()) - 5;
  std::vector<bool> may_begin(1ULL << (64 - shift));
  for (const std::size_t i : order) {
    keys.for_each(evidence.enough_of(symbols[i], needed), [&](std::size_t, std::uint64_t key) {
      Beginning& known = beginnings.try_emplace(key, Beginning{i}).first->second;
      may_begin[key >> shift] = true;
      if (known.longest == i) return false;
      if (!keys.agree(symbols[i], symbols[known.longest])) {
        ++known.disagreeing;
      } else if (symbols[i].size() < symbols[known.longest].size()) {
        tracks.join(series[known.longest], series[i]);
      }
      return false;
    });
  }

  for (const std::size_t i : order) {
    int failed = 0;
    keys.for_each(symbols[i], [&](std::size_t place, std::uint64_t key) {
      const auto found = may_begin[key >> shift] ? beginnings.find(key) : beginnings.end();
      if (found == beginnings.end() || found->second.disagreeing >= most_sharing) return true;
      const std::size_t other = found->second.longest;
      if (place == 0 || tracks.are_joined(series[i], series[other])) return true;
      if (!keys.agree(symbols[i].subspan(place), symbols[other]))
        return ++failed < most_failed_matches;
      tracks.join(series[i], series[other], static_cast<std::ptrdiff_t>(place));
      return true;
    });
  }
}

}  // namespace shapejit::series
