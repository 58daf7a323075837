#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace shapejit::detail {

/// Aligns to a cache line, so that whole vectors never straddle two.
template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{64};

  static T* allocate(std::size_t size) {
    return static_cast<T*>(::operator new(size * sizeof(T), alignment));
  }
  static void deallocate(T* memory, std::size_t /*size*/) { ::operator delete(memory, alignment); }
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
    void operator()(T* memory) const { LineAllocator<T>::deallocate(memory, 0); }
  };

  std::unique_ptr<T, Release> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace shapejit::detail
