#include "rdst/repeats.hpp"

#include <bit>
#include <utility>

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

  listed_for_ = {};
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
  // A dilation's raw and normalized groups follow each other, and have the same repeats.
  const std::array wanted{group.length, group.dilation, first, count};
  if (std::exchange(listed_for_, wanted) != wanted) {
    hash_windows(group, first, count);
    list_windows(group, first, count);
  }
  return {listed_.data(), weights_.data(), distinct_};
}

template <class Real>
void RepeatFinder<Real>::hash_windows(const Group& group, std::size_t first, std::size_t count) {
  const std::uint32_t* symbols = symbols_.data() + first;
  const std::size_t step = group.dilation;
  const std::size_t span = group.span();
  std::uint64_t oldest_factor = 1;
  for (std::size_t j = 1; j < group.length; ++j) oldest_factor *= hash_base;
  hashes_.resize(count);
  std::uint64_t* hashes = hashes_.data();
  for (std::size_t p = 0; p < std::min(step, count); ++p) {
    std::uint64_t hash = 0;
    for (std::size_t t = 0; t < span; t += step) hash = hash * hash_base + symbols[p + t];
    hashes[p] = hash;
  }
  // A window is the one a dilation before it, less its first point and with a new last one.
  for (std::size_t p = step; p < count; ++p) {
    hashes[p] =
        (hashes[p - step] - symbols[p - step] * oldest_factor) * hash_base + symbols[p + span - 1];
  }
}

// Whether a window repeats cannot be predicted, so there is no branch on it. A slot remembers only
// its last window, which merely leaves a few repeats unmerged.
template <class Real>
void RepeatFinder<Real>::list_windows(const Group& group, std::size_t first, std::size_t count) {
  const std::size_t slots = std::bit_ceil(4 * count);
  const int shift = 64 - std::countr_zero(slots);
  table_.assign(slots, 0);
  listed_.resize(count + kernels::array_padding);
  weights_.assign(count + kernels::array_padding, 0);
  copies_.resize(count);
  std::uint32_t* const table = table_.data();
  std::uint32_t* const listed = listed_.data();
  std::uint32_t* const weights = weights_.data();
  Copy* const copies = copies_.data();
  const std::uint64_t* const hashes = hashes_.data();
  std::uint32_t distinct = 1;
  listed[0] = 0;
  weights[0] = kernels::unit_weight;
  for (std::uint32_t p = 1; p < count; ++p) {
    std::uint32_t& slot = table[hashes[p] * hash_base >> shift];
    const std::uint32_t known = slot;
    const std::uint32_t original = listed[known];
    const std::uint32_t is_new = hashes[original] != hashes[p];
    const std::uint32_t index = known + ((distinct - known) & -is_new);
    slot = index;
    listed[distinct] = p;
    copies[p - distinct] = {p, original};
    weights[index] += kernels::unit_weight;
    distinct += is_new;
  }

  std::uint32_t difference = 0;
  const std::uint32_t* symbols = symbols_.data() + first;
  for (const Copy& copy : std::span(copies, count - distinct)) {
    for (std::size_t t = 0; t < group.span(); t += group.dilation) {
      difference |= symbols[copy.window + t] ^ symbols[copy.original + t];
    }
  }
  distinct_ = difference == 0 ? distinct : 0;
}

template class RepeatFinder<float>;
template class RepeatFinder<double>;

}  // namespace shapejit::detail
