// OpenBLAS picks its kernels by the CPU's model number, and gives a model newer than itself kernels
// without AVX, which are several times slower. It first asks for
// OPENBLAS_CORETYPE, so the linker sends this library's calls of getenv here (--wrap), where that
// question is answered from the CPU's features. The process's environment is not touched.

#include <cstring>

namespace shapejit::linalg {
namespace {

const char* openblas_kernels_for_this_cpu() {
#if defined(__x86_64__)
  __builtin_cpu_init();  // OpenBLAS asks while the library is being loaded.
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    return "SkylakeX";
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return "Haswell";
#endif
  return nullptr;
}

}  // namespace

extern "C" const char* __real_getenv(const char* name);

extern "C" const char* __wrap_getenv(const char* name) {
  const char* value = __real_getenv(name);
  if (value != nullptr || std::strcmp(name, "OPENBLAS_CORETYPE") != 0) return value;
  return openblas_kernels_for_this_cpu();
}

}  // namespace shapejit::linalg
