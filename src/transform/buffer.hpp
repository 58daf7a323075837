#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace shapejit::detail {

/// Scratch memory for the kernels: aligned to a cache line, and neither cleared nor copied as it
/// grows.
template <class T>
class Buffer {
 public:
  T* reserve(std::size_t size) {
    if (size > capacity_) {
      capacity_ = 0;
      memory_.reset(static_cast<T*>(::operator new(size * sizeof(T), alignment)));
      capacity_ = size;
    }
    return data();
  }

  T* data() const { return memory_.get(); }

 private:
  static constexpr std::align_val_t alignment{64};
  struct Release {
    void operator()(T* memory) const { ::operator delete(memory, alignment); }
  };

  std::unique_ptr<T, Release> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace shapejit::detail
