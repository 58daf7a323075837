#pragma once

#include <algorithm>
#include <cmath>

#include "base/memory_budget.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::read {

/// Keeps what is read within the memory limit.
class Room {
 public:
  explicit Room(const ReadOptions& options)
      : run_{.threads = 1, .memory_limit = options.memory_limit} {}

  /// Throws InputError unless so many bytes, in all, fit.
  void require(std::uint64_t bytes, std::string_view work = "reading the data up to here") {
    if (run_.memory_limit == 0 && bytes < 8 << 20) return;
    if (!budget_) budget_.emplace(run_, SeriesBatch());
    budget_->require(bytes, work);
  }

  /// Makes room for more values, while `beside` other bytes are held. A vector that grows is held
  /// twice for a moment; so it grows early to what the share `done` of the file lets expect, which
  /// costs nothing until it is filled.
  void extend(std::vector<double>& values, std::size_t more, std::uint64_t beside,
              std::optional<double> done = {}) {
    const std::size_t size = values.size() + more;
    const bool moves = size > values.capacity();
    require(beside + sizeof(double) * std::max(size, moves ? 2 * values.size() : 0));
    if (!moves) return;
    if (!budget_ && done > 0 && static_cast<double>(size) > *done * (1 << 20))
      budget_.emplace(run_, SeriesBatch());
    const double growth = budget_ && done > 0 ? 1.5 / std::min(*done, 0.75) : 2;
    const double most = budget_ ? static_cast<double>(budget_->bytes()) / sizeof(double) : INFINITY;
    const double wanted = growth * static_cast<double>(size);
    // From half of the room on, it could not move again.
    values.reserve(std::max(size, static_cast<std::size_t>(wanted < most / 2 ? wanted : most)));
  }

 private:
  RunOptions run_;
  std::optional<MemoryBudget> budget_;
};

}  // namespace shapejit::read
