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

/// Takes strips so narrow that the small factor, or the result, stays in the nearest caches.
template <class Stored>
void run_thin(void (*loop)(const ThinProduct<Stored>&), bool projects, const In<float>& a,
              const Stored* b, Index stride, Out<float>& result) {
  const Index rows = projects ? result.cols() : a.cols();
  const Index columns = projects ? a.cols() : result.cols();
  const Index width = a.rows() <= 3 ? 2048 : 1024;
  for (Index first = 0; first < columns && a.rows() > 0; first += width) {
    loop({a.data() + (projects ? first : 0), a.rowStride(), a.rows(), b + first, stride, rows,
          std::min(width, columns - first), result.data() + (projects ? 0 : first),
          result.rowStride()});
  }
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
  const bool projects = b.rowStride() == 1 && b.rows() > block_width;
  const bool combines = b.colStride() == 1 && b.cols() > block_width;
  if (a.rows() > most_thin_rows || projects == combines) {
    run_product(chosen_loops().multiply32, a, b, result, scale, keep, false);
    return;
  }
  Mat<float> scaled;
  if (scale != 1 || a.colStride() != 1) scaled = scale * a;
  using Rows = Eigen::Map<const Mat<float>, 0, Eigen::OuterStride<>>;
  const In<float> few =
      scaled.size() > 0 ? In<float>(scaled) : Rows(a.data(), a.rows(), a.cols(), a.rowStride());
  if (keep != 1) keep == 0 ? result.setZero() : result *= keep;
  run_thin(projects ? chosen_loops().project32 : chosen_loops().combine32, projects, few, b.data(),
           projects ? b.colStride() : b.rowStride(), result);
}

void add_combinations(const In<float>& a, const In<std::int16_t>& b, Out<float> result) {
  run_thin(chosen_loops().combine16, false, a, b.data(), b.rowStride(), result);
}

void add_projections(const In<float>& a, const In<std::int16_t>& b, Out<float> result) {
  run_thin(chosen_loops().project16, true, a, b.data(), b.rowStride(), result);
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
