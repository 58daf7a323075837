#include "base/buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace shapejit {

constexpr std::align_val_t cache_line{64};

void ask_for_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(sysconf(_SC_PAGESIZE), 2 << 20, memory, bytes))
    madvise(memory, bytes, MADV_HUGEPAGE);
}

void* allocate_for_kernels(std::size_t bytes) {
  return ::operator new(bytes, cache_line);
}

void free_for_kernels(void* memory) {
  ::operator delete(memory, cache_line);
}

}  // namespace shapejit
