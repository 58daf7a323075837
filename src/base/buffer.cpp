#include "base/buffer.hpp"

#include <new>

namespace shapejit {

constexpr std::align_val_t cache_line{64};

void* allocate_for_kernels(std::size_t bytes) {
  return ::operator new(bytes, cache_line);
}

void free_for_kernels(void* memory) {
  ::operator delete(memory, cache_line);
}

}  // namespace shapejit
