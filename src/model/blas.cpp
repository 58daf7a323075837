#include "model/blas.hpp"

#include <algorithm>
#include <vector>

// Fortran's interface, which every BLAS has. The last arguments are the lengths of the strings.
extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*, std::size_t, std::size_t);
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*,
            const float*, const int*, const float*, const int*, const float*, float*, const int*,
            std::size_t, std::size_t);
void dsyrk_(const char*, const char*, const int*, const int*, const double*, const double*,
            const int*, const double*, double*, const int*, std::size_t, std::size_t);
void ssyrk_(const char*, const char*, const int*, const int*, const float*, const float*,
            const int*, const float*, float*, const int*, std::size_t, std::size_t);
void dgeqrt_(const int*, const int*, const int*, double*, const int*, double*, const int*, double*,
             int*);
void dpbtrf_(const char*, const int*, const int*, double*, const int*, int*, std::size_t);
void dposv_(const char*, const int*, const int*, double*, const int*, double*, const int*, int*,
            std::size_t);
}

// Fortran reads a row-major matrix as its transpose, so factors and triangles swap sides below.
namespace shapejit::model {
namespace {

/// A size that Fortran takes by reference, valid to the end of the call.
class Size {
 public:
  explicit Size(std::size_t value) : value_(static_cast<int>(value)) {}
  operator const int*() const { return &value_; }

 private:
  int value_;
};

template <class T>
Size stride_of(Dense<T> matrix) {
  return Size(std::max<std::size_t>(matrix.stride, 1));
}

template <class Gemm, class T>
void call_gemm(Gemm gemm, Factor<T> a, Factor<T> b, Dense<T> result, T scale, T keep) {
  // Some versions of OpenBLAS carry a NaN in uninitialized memory through a product with zero.
  if (keep == 0) set_to_zero(result);
  if (result.rows == 0 || result.columns == 0 || (a.columns() == 0 && keep == 1)) return;
  const T factor = keep == 0 ? 1 : keep;
  gemm(b.is_transposed ? "T" : "N", a.is_transposed ? "T" : "N", Size(result.columns),
       Size(result.rows), Size(a.columns()), &scale, b.stored.data, stride_of(b.stored),
       a.stored.data, stride_of(a.stored), &factor, result.data, stride_of(result), 1, 1);
}

template <class Syrk, class T>
void call_syrk(Syrk syrk, Factor<T> a, Dense<T> result, T keep) {
  if (keep == 0) set_to_zero(result);
  const T one = 1;
  syrk("L", a.is_transposed ? "N" : "T", Size(result.rows), Size(a.columns()), &one, a.stored.data,
       stride_of(a.stored), keep == 0 ? &one : &keep, result.data, stride_of(result), 1, 1);
}

}  // namespace

void multiply(Factor<double> a, Factor<double> b, Dense<double> result, double scale, double keep) {
  call_gemm(dgemm_, a, b, result, scale, keep);
}

void multiply(Factor<float> a, Factor<float> b, Dense<float> result, float scale, float keep) {
  call_gemm(sgemm_, a, b, result, scale, keep);
}

void multiply_by_transpose(Factor<double> a, Dense<double> result, double keep) {
  call_syrk(dsyrk_, a, result, keep);
}

void multiply_by_transpose(Factor<float> a, Dense<float> result, float keep) {
  call_syrk(ssyrk_, a, result, keep);
}

void factorize_panel(Dense<double> panel, Dense<double> mixing) {
  std::vector<double> work(mixing.rows * panel.rows);
  int status = 0;
  dgeqrt_(Size(panel.columns), Size(panel.rows), Size(mixing.rows), panel.data, stride_of(panel),
          mixing.data, stride_of(mixing), work.data(), &status);
  for (std::size_t i = 0; i < mixing.rows; ++i) {
    std::fill(mixing.row(i) + i + 1, mixing.row(i) + mixing.columns, 0.0);
  }
}

bool factorize_band(Dense<double> band) {
  int status = 0;
  dpbtrf_("U", Size(band.rows), Size(band.columns - 1), band.data, stride_of(band), &status, 1);
  return status == 0;
}

bool solve_positive_definite(Dense<double> matrix, Dense<double> sides) {
  int status = 0;
  dposv_("L", Size(matrix.rows), Size(sides.rows), matrix.data, stride_of(matrix), sides.data,
         stride_of(sides), &status, 1);
  return status == 0;
}

}  // namespace shapejit::model
