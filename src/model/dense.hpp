#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>

#include "base/round_up.hpp"
#include "shapejit/matrix.hpp"

// A loop that is compiled for each vector width. Only for loops whose sums have a fixed order, so
// that every width gives the same bits. ThreadSanitizer cannot run the resolver.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define SHAPEJIT_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define SHAPEJIT_VECTORIZED
#endif

namespace shapejit::model {

/// A row-major matrix in memory that something else owns.
template <class T>
struct Dense {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = columns;

  T* row(std::size_t i) const { return data + i * stride; }
  T& operator()(std::size_t i, std::size_t j) const { return row(i)[j]; }

  Dense row_range(std::size_t first, std::size_t count) const {
    return {row(first), count, columns, stride};
  }
  Dense column_range(std::size_t first, std::size_t count) const {
    return {data + first, rows, count, stride};
  }
  /// All values of a matrix whose rows follow each other without a gap.
  std::span<T> values() const { return {data, rows * columns}; }

  operator Dense<const T>() const { return {data, rows, columns, stride}; }
};

inline Dense<double> dense(Matrix& matrix) {
  return {matrix.values().data(), matrix.rows(), matrix.columns()};
}
inline Dense<const double> dense(const Matrix& matrix) {
  return {matrix.values().data(), matrix.rows(), matrix.columns()};
}

template <class From, class To>
void copy_values(Dense<From> from, Dense<To> to) {
  for (std::size_t i = 0; i < from.rows; ++i) std::copy_n(from.row(i), from.columns, to.row(i));
}

template <class T>
void set_to_zero(Dense<T> matrix) {
  for (std::size_t i = 0; i < matrix.rows; ++i) std::fill_n(matrix.row(i), matrix.columns, T{0});
}

/// Memory to release with free(). A large piece asks for huge pages, since faulting in small ones
/// would take a quarter as long as computing the features that fill them.
void* allocate_uninitialized(std::size_t bytes);

/// A matrix that owns its values and leaves them uninitialized.
template <class T>
class DenseBuffer : public Dense<T> {
 public:
  DenseBuffer() = default;
  DenseBuffer(std::size_t height, std::size_t width)
      : Dense<T>{static_cast<T*>(allocate_uninitialized(height * width * sizeof(T))), height,
                 width},
        owner_(this->data) {}

 private:
  struct Free {
    void operator()(T* values) const { std::free(values); }
  };
  std::unique_ptr<T, Free> owner_;
};

/// Cuts `total` items into nearly equal pieces of at most `most`.
class Pieces {
 public:
  Pieces(std::size_t total, std::size_t most) : total_(total), count_(divide_up(total, most)) {}

  std::size_t count() const { return count_; }
  std::size_t first(std::size_t piece) const { return total_ * piece / count_; }
  std::size_t size(std::size_t piece) const { return first(piece + 1) - first(piece); }
  std::size_t largest() const { return count_ == 0 ? 0 : divide_up(total_, count_); }

  template <class T>
  Dense<T> rows_of(Dense<T> matrix, std::size_t piece) const {
    return matrix.row_range(first(piece), size(piece));
  }
  template <class T>
  Dense<T> columns_of(Dense<T> matrix, std::size_t piece) const {
    return matrix.column_range(first(piece), size(piece));
  }
  template <class T>
  std::span<T> part_of(std::span<T> items, std::size_t piece) const {
    return items.subspan(first(piece), size(piece));
  }

 private:
  std::size_t total_;
  std::size_t count_;
};

}  // namespace shapejit::model
