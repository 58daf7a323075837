#include "base/memory_budget.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"

namespace shapejit {
namespace {

constexpr std::uint64_t library_bytes = 48 << 20;
/// A thread's windows for the kernels, and its scratch for products.
constexpr std::uint64_t thread_bytes = 3 << 20;

std::uint64_t bytes_of(SeriesBatch series) {
  std::uint64_t bytes = series.size_bytes();
  for (const SeriesView& one : series) {
    bytes += one.channels() * one.length() * (one.is_float32() ? sizeof(float) : sizeof(double));
  }
  return bytes;
}

}  // namespace

MemoryBudget::MemoryBudget(const RunOptions& run, SeriesBatch series)
    : limit_(run.memory_limit),
      ceiling_(run.memory_limit),
      taken_(library_bytes + run.threads * thread_bytes),
      for_threads_((std::max(run.threads, 1U) - 1) * thread_bytes) {
  const std::uint64_t resident = resident_memory();
  if (limit_ != 0) {
    // Series that are mapped from a file are not resident for good, and so are not counted.
    taken_ += std::min(bytes_of(series), resident);
  } else {
    // A tenth is left for what is not counted, such as the kernel's own tables.
    const MemoryRoom room = memory_room();
    limit_ = resident + room.share / 10 * 9;
    ceiling_ = resident + room.most / 10 * 9;
    taken_ += resident;
  }
}

unsigned MemoryBudget::threads_within(std::uint64_t needed) {
  for (; for_threads_ > 0 && bytes() < needed; for_threads_ -= thread_bytes) taken_ -= thread_bytes;
  return 1 + for_threads_ / thread_bytes;
}

std::uint64_t MemoryBudget::limit_for(std::uint64_t needed) const {
  // The margin covers the rounding in a message, and the tenth of a job's limit that is left over.
  const std::uint64_t exact = taken_ + needed;
  return exact + exact / 5;
}

void require_memory(const RunOptions& run, SeriesBatch series, std::uint64_t needed,
                    std::string_view work) {
  if (run.memory_limit != 0 || needed > 8 << 20) MemoryBudget(run, series).require(needed, work);
}

void MemoryBudget::require(std::uint64_t needed, std::string_view work) const {
  if (needed <= bytes()) return;
  if (taken_ > ceiling_ || needed > ceiling_ - taken_) {
    reject("{} needs {} of memory, but the memory limit is {}", work,
           format_byte_size(limit_for(needed)), format_byte_size(ceiling_));
  }
  limit_ = taken_ + needed;
}

}  // namespace shapejit
