#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace shapejit::series {

/// Sets of series that are joined two at a time, each at some distance in time from the other.
class Tracks {
 public:
  explicit Tracks(std::size_t count) : parents_(count), offsets_(count) {
    std::iota(parents_.begin(), parents_.end(), 0U);
  }

  /// The series that stands for its set, and how much later than that it starts.
  std::pair<std::size_t, std::ptrdiff_t> find(std::size_t i) {
    std::ptrdiff_t offset = 0;
    for (; parents_[i] != i; i = parents_[i]) {
      offsets_[i] += offsets_[parents_[i]];
      parents_[i] = parents_[parents_[i]];
      offset += offsets_[i];
    }
    return {i, offset};
  }

  bool are_joined(std::size_t a, std::size_t b) { return find(a).first == find(b).first; }

  /// `b` starts so much later than `a`. If they are joined already, nothing changes.
  void join(std::size_t a, std::size_t b, std::ptrdiff_t later = 0) {
    const auto [root_a, offset_a] = find(a);
    const auto [root_b, offset_b] = find(b);
    if (root_a == root_b) return;
    parents_[root_b] = root_a;
    offsets_[root_b] = offset_a + later - offset_b;
  }

 private:
  std::vector<std::size_t> parents_;
  std::vector<std::ptrdiff_t> offsets_;
};

}  // namespace shapejit::series
