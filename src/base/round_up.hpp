#pragma once

#include <cstddef>
#include <span>

namespace shapejit {

constexpr std::size_t divide_up(std::size_t total, std::size_t divisor) {
  return (total + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
  return divide_up(size, multiple) * multiple;
}

/// Cuts `total` items into nearly equal pieces of at most `most`.
class Pieces {
 public:
  Pieces(std::size_t total, std::size_t most) : total_(total), count_(divide_up(total, most)) {}

  std::size_t count() const { return count_; }
  std::size_t first(std::size_t piece) const { return total_ * piece / count_; }
  std::size_t size(std::size_t piece) const { return first(piece + 1) - first(piece); }
  std::size_t largest() const { return count_ == 0 ? 0 : divide_up(total_, count_); }

  auto rows_of(auto&& matrix, std::size_t piece) const {
    return matrix.middleRows(first(piece), size(piece));
  }
  auto columns_of(auto&& matrix, std::size_t piece) const {
    return matrix.middleCols(first(piece), size(piece));
  }
  template <class T>
  std::span<T> part_of(std::span<T> items, std::size_t piece) const {
    return items.subspan(first(piece), size(piece));
  }

 private:
  std::size_t total_;
  std::size_t count_;
};

}  // namespace shapejit
