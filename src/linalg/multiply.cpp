#include "linalg/multiply.hpp"

#include <algorithm>

#include "kernels/target.hpp"
#include "linalg/loops.hpp"

namespace shapejit::linalg {
namespace {

template <class T>
void run_product(void (*loop)(const Product<T>&), const Factor<T>& a, const Factor<T>& b,
                 Out<T>& result, T scale, T keep, bool upper_only) {
  if (a.cols() == 0) keep == 0 ? result.setZero() : result *= keep;
  if (a.cols() == 0 || result.size() == 0) return;
  Mat<T> scratch(std::min(a.cols(), block_depth), std::min(result.cols(), block_width) + 64);
  loop({{a.data(), a.rowStride(), a.colStride()},
        {b.data(), b.rowStride(), b.colStride()},
        result.data(),
        result.rowStride(),
        result.rows(),
        result.cols(),
        a.cols(),
        scale,
        keep,
        upper_only,
        scratch.data()});
}

}  // namespace

const Loops& chosen_loops() {
#ifdef __x86_64__
  static const unsigned bits = kernels::target_to_run("").vector_bits;
  if (bits == 512) return __builtin_cpu_supports("avx512vnni") ? vnni_loops : avx512_loops;
  if (bits == 256) return avx2_loops;
#endif
  return baseline_loops;
}

void multiply(const Factor<double>& a, const Factor<double>& b, Out<double> result, double scale,
              double keep) {
  run_product(chosen_loops().multiply64, a, b, result, scale, keep, false);
}

void multiply(const Factor<float>& a, const Factor<float>& b, Out<float> result, float scale,
              float keep) {
  run_product(chosen_loops().multiply32, a, b, result, scale, keep, false);
}

void multiply_upper(const Factor<double>& a, const Factor<double>& b, Out<double> result,
                    double scale, double keep) {
  run_product(chosen_loops().multiply64, a, b, result, scale, keep, true);
}

void multiply_upper(const Factor<float>& a, const Factor<float>& b, Out<float> result, float scale,
                    float keep) {
  run_product(chosen_loops().multiply32, a, b, result, scale, keep, true);
}

}  // namespace shapejit::linalg
