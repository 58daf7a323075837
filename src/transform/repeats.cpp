#include "transform/repeats.hpp"

#include <bit>

namespace shapejit::detail {
namespace {

constexpr std::uint64_t hash_base = 0x9e3779b97f4a7c15;
constexpr std::uint32_t vacant = ~0U;

/// The share of the points that must equal their predecessors.
constexpr double least_constant_share = 0.25;

/// An open-addressing table of the indices of distinct items.
class IndexTable {
 public:
  IndexTable(std::vector<std::uint32_t>& slots, std::size_t items)
      : size_(std::bit_ceil(4 * items)), shift_(64 - std::countr_zero(size_)) {
    slots.assign(size_, vacant);
    slots_ = slots.data();
  }

  /// The index of the item that `matches` accepts; or else `index`, which is entered.
  template <class Matches>
  std::uint32_t find_or_add(std::uint64_t hash, std::uint32_t index, const Matches& matches) {
    std::size_t slot = (hash ^ (hash >> 32)) * hash_base >> shift_;
    for (; slots_[slot] != vacant; slot = (slot + 1) & (size_ - 1)) {
      if (matches(slots_[slot])) return slots_[slot];
    }
    return slots_[slot] = index;
  }

 private:
  std::uint32_t* slots_;
  std::size_t size_;
  int shift_;
};

}  // namespace

template <class Real>
bool RepeatFinder<Real>::examine(const LoadedSeries<Real>& series) {
  const auto same_point = [&](std::size_t a, std::size_t b) {
    for (std::size_t c = 0; c < series.channels(); ++c) {
      if (series.channel(c)[a] != series.channel(c)[b]) return false;
    }
    return true;
  };
  std::size_t constant = 0;
  const Real* values = series.channel(0);
  for (std::size_t t = 1; t < series.length(); ++t) {
    if (values[t - 1] == values[t]) constant += same_point(t - 1, t);
  }
  if (static_cast<double>(constant) < least_constant_share * static_cast<double>(series.length())) {
    return false;
  }

  symbols_.resize(series.stride());
  IndexTable table(table_, series.stride());
  for (std::uint32_t t = 0; t < series.stride(); ++t) {
    std::uint64_t hash = 0;
    for (std::size_t c = 0; c < series.channels(); ++c) {
      hash = hash * hash_base +
             std::bit_cast<std::uint64_t>(static_cast<double>(series.channel(c)[t]));
    }
    symbols_[t] =
        table.find_or_add(hash, t, [&](std::uint32_t other) { return same_point(t, other); });
  }
  return true;
}

template <class Real>
kernels::Listed RepeatFinder<Real>::distinct_windows(const Group& group, std::size_t first,
                                                     std::size_t count) {
  const std::uint32_t* symbols = symbols_.data() + first;
  const std::size_t step = group.dilation;
  const std::size_t span = group.span();
  std::uint64_t oldest_factor = 1;
  for (std::size_t j = 1; j < group.length; ++j) oldest_factor *= hash_base;

  hashes_.resize(count);
  listed_.resize(count);
  weights_.assign(count + kernels::array_padding, 0);
  IndexTable table(table_, count);
  std::uint32_t distinct = 0;
  for (std::uint32_t p = 0; p < count; ++p) {
    // A window is the one a dilation before it, less its first point and with a new last one.
    std::uint64_t hash = 0;
    if (p >= step) {
      hash = (hashes_[p - step] - symbols[p - step] * oldest_factor) * hash_base +
             symbols[p + span - 1];
    } else {
      for (std::size_t t = 0; t < span; t += step) hash = hash * hash_base + symbols[p + t];
    }
    hashes_[p] = hash;
    listed_[distinct] = p;
    const std::uint32_t index = table.find_or_add(hash, distinct, [&](std::uint32_t other) {
      const std::uint32_t q = listed_[other];
      if (hashes_[q] != hash) return false;
      std::uint32_t difference = 0;
      for (std::size_t t = 0; t < span; t += step) difference |= symbols[p + t] ^ symbols[q + t];
      return difference == 0;
    });
    weights_[index] += kernels::unit_weight;
    distinct += index == distinct;
  }
  return {listed_.data(), weights_.data(), distinct};
}

template class RepeatFinder<float>;
template class RepeatFinder<double>;

}  // namespace shapejit::detail
