#pragma once

#include <cstddef>

// A loop that is compiled for each vector width. Only for loops whose sums have a fixed order, so
// that every width gives the same bits. ThreadSanitizer cannot run the resolver.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define SHAPEJIT_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define SHAPEJIT_VECTORIZED
#endif

namespace shapejit {

/// The rows of a strip are too short for the CPU to learn where the next one lies.
template <class T>
[[gnu::always_inline]] inline void fetch_row(const T* first, std::size_t count) {
  for (std::size_t j = 0; j < count; j += 64 / sizeof(T)) __builtin_prefetch(first + j);
}

}  // namespace shapejit
