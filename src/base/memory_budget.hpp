#pragma once

#include <cstdint>
#include <string_view>

#include "shapejit/run_options.hpp"
#include "shapejit/series.hpp"

namespace shapejit {

/// The memory that a call may allocate: its limit, less what its series and the library take.
/// By default it plans with its share of the job's memory. That is a guess, so what it cannot do
/// without is refused only if the whole job has no room for it.
class MemoryBudget {
 public:
  MemoryBudget(const RunOptions& run, SeriesBatch series);

  std::uint64_t bytes() const { return limit_ > taken_ ? limit_ - taken_ : 0; }
  /// What bytes() is on one thread.
  std::uint64_t bytes_alone() const {
    return limit_ + for_threads_ > taken_ ? limit_ + for_threads_ - taken_ : 0;
  }
  /// Gives up threads until bytes() is `needed`, and returns how many are left.
  unsigned threads_within(std::uint64_t needed);
  std::uint64_t limit() const { return limit_; }
  void set_aside(std::uint64_t bytes) { taken_ += bytes; }

  /// The limit under which bytes() would be `needed`.
  std::uint64_t limit_for(std::uint64_t needed) const;
  /// Makes bytes() at least `needed`, or throws InputError with the limit that `work` needs.
  void require(std::uint64_t needed, std::string_view work) const;

 private:
  mutable std::uint64_t limit_;  ///< require() may raise it up to the ceiling.
  std::uint64_t ceiling_;
  std::uint64_t taken_;
  std::uint64_t for_threads_;  ///< Beyond the first.
};

/// As MemoryBudget::require. Without a limit, it does not ask the system about a small amount.
void require_memory(const RunOptions& run, SeriesBatch series, std::uint64_t needed,
                    std::string_view work);

}  // namespace shapejit
