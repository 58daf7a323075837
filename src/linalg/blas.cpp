#include "linalg/blas.hpp"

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
namespace shapejit::linalg {
namespace {

/// A size that Fortran takes by reference, valid to the end of the call.
class Size {
 public:
  explicit Size(Index value) : value_(static_cast<int>(value)) {}
  operator const int*() const { return &value_; }

 private:
  int value_;
};

bool is_transposed(const auto& matrix) {
  return matrix.colStride() != 1;
}

Size stride_of(const auto& matrix) {
  return Size(is_transposed(matrix) ? matrix.colStride()
                                    : std::max<Index>({matrix.rowStride(), matrix.cols(), 1}));
}

template <class Gemm, class T>
void call_gemm(Gemm gemm, const Factor<T>& a, const Factor<T>& b, Out<T>& result, T scale, T keep) {
  // Some versions of OpenBLAS carry a NaN in uninitialized memory through a product with zero.
  if (keep == 0) result.setZero();
  if (result.size() == 0 || (a.cols() == 0 && keep == 1)) return;
  const T factor = keep == 0 ? 1 : keep;
  gemm(is_transposed(b) ? "T" : "N", is_transposed(a) ? "T" : "N", Size(result.cols()),
       Size(result.rows()), Size(a.cols()), &scale, b.data(), stride_of(b), a.data(), stride_of(a),
       &factor, result.data(), stride_of(result), 1, 1);
}

template <class Syrk, class T>
void call_syrk(Syrk syrk, const Factor<T>& a, Out<T>& result, T keep) {
  if (keep == 0) result.setZero();
  const T one = 1;
  syrk("L", is_transposed(a) ? "N" : "T", Size(result.rows()), Size(a.cols()), &one, a.data(),
       stride_of(a), keep == 0 ? &one : &keep, result.data(), stride_of(result), 1, 1);
}

}  // namespace

void multiply(const Factor<double>& a, const Factor<double>& b, Out<double> result, double scale,
              double keep) {
  call_gemm(dgemm_, a, b, result, scale, keep);
}

void multiply(const Factor<float>& a, const Factor<float>& b, Out<float> result, float scale,
              float keep) {
  call_gemm(sgemm_, a, b, result, scale, keep);
}

void multiply_by_transpose(const Factor<double>& a, Out<double> result, double keep) {
  call_syrk(dsyrk_, a, result, keep);
}

void multiply_by_transpose(const Factor<float>& a, Out<float> result, float keep) {
  call_syrk(ssyrk_, a, result, keep);
}

void factorize_panel(Out<double> panel, Out<double> mixing) {
  std::vector<double> work(mixing.rows() * panel.rows());
  int status = 0;
  dgeqrt_(Size(panel.cols()), Size(panel.rows()), Size(mixing.rows()), panel.data(),
          stride_of(panel), mixing.data(), stride_of(mixing), work.data(), &status);
  mixing.triangularView<Eigen::StrictlyUpper>().setZero();
}

bool factorize_band(Out<double> band) {
  int status = 0;
  dpbtrf_("U", Size(band.rows()), Size(band.cols() - 1), band.data(), stride_of(band), &status, 1);
  return status == 0;
}

bool solve_positive_definite(Out<double> matrix, Out<double> sides) {
  int status = 0;
  dposv_("L", Size(matrix.rows()), Size(sides.rows()), matrix.data(), stride_of(matrix),
         sides.data(), stride_of(sides), &status, 1);
  return status == 0;
}

}  // namespace shapejit::linalg
