#include "model/dense.hpp"

#include <sys/mman.h>

#include <new>

namespace shapejit::model {

void* allocate_uninitialized(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  constexpr std::size_t cache_line = 64;
  const bool large = bytes >= huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : cache_line, std::max(bytes, cache_line)) != 0) {
    throw std::bad_alloc();
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

}  // namespace shapejit::model
