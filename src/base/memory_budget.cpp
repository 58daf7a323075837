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
    : limit_(run.memory_limit), taken_(library_bytes + run.threads * thread_bytes) {
  const std::uint64_t resident = resident_memory();
  if (limit_ != 0) {
    // Series that are mapped from a file are not resident for good, and so are not counted.
    taken_ += std::min(bytes_of(series), resident);
  } else {
    // A tenth is left to others, such as the processes that share the job's limit.
    limit_ = resident + unused_memory() / 10 * 9;
    taken_ += resident;
  }
}

std::uint64_t MemoryBudget::limit_for(std::uint64_t needed) const {
  // The margin covers the rounding in a message, and the tenth of a job's limit that is left over.
  const std::uint64_t exact = taken_ + needed;
  return exact + exact / 5;
}

void MemoryBudget::require(std::uint64_t needed, std::string_view work) const {
  if (needed <= bytes()) return;
  reject("{} needs {} of memory, but the memory limit is {}", work,
         format_byte_size(limit_for(needed)), format_byte_size(limit_));
}

}  // namespace shapejit
