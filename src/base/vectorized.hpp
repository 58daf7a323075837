#pragma once

// A loop that is compiled for each vector width. Only for loops whose sums have a fixed order, so
// that every width gives the same bits. ThreadSanitizer cannot run the resolver.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define SHAPEJIT_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define SHAPEJIT_VECTORIZED
#endif
