#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace shapejit {

/// For all memory that a kernel touches. It is aligned to a cache line, so that whole vectors never
/// straddle two. The kernels' tests replace these two functions, to put guard pages around it.
void* allocate_for_kernels(std::size_t bytes);
void free_for_kernels(void* memory);

/// For large memory that is not touched yet. Faulting in small pages would take a quarter as long
/// as computing the features that fill them.
void ask_for_huge_pages(void* memory, std::size_t bytes);

template <class T>
struct LineAllocator {
  using value_type = T;

  static T* allocate(std::size_t size) {
    return static_cast<T*>(allocate_for_kernels(size * sizeof(T)));
  }
  static void deallocate(T* memory, std::size_t /*size*/) { free_for_kernels(memory); }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, LineAllocator<T>>;

/// Scratch memory for the kernels: aligned to a cache line, and neither cleared nor copied as it
/// grows.
template <class T>
class Buffer {
 public:
  T* reserve(std::size_t size) {
    if (size > capacity_) {
      capacity_ = 0;
      memory_.reset(LineAllocator<T>::allocate(size));
      capacity_ = size;
    }
    return data();
  }

  T* data() const { return memory_.get(); }

 private:
  struct Release {
    void operator()(T* memory) const { free_for_kernels(memory); }
  };

  std::unique_ptr<T, Release> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace shapejit
