#include "model/band_form.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/round_up.hpp"
#include "model/blas.hpp"

namespace shapejit::model {
namespace {

/// The reduction keeps the upper triangle of the matrix up to date, and the whole of each square of
/// this edge along the diagonal.
constexpr std::size_t strip_height = 128;

/// Forward substitution in `count` packs of columns, which stay in registers.
template <class Pack, std::size_t count>
[[gnu::always_inline]] inline void substitute_packs(Dense<const double> band,
                                                    Dense<const double> columns,
                                                    Dense<double> result, std::size_t first) {
  constexpr std::size_t lanes = std::is_same_v<Pack, double> ? 1 : 4;
  const std::size_t width = band.columns - 1;
  for (std::size_t i = 0; i < band.rows; ++i) {
    Pack rest[count];
#pragma GCC unroll 8
    for (std::size_t k = 0; k < count; ++k)
      std::memcpy(&rest[k], &columns(i, first + k * lanes), sizeof(Pack));
    for (std::size_t j = i - std::min(i, width); j < i; ++j) {
      const double entry = band(i, width + j - i);
#pragma GCC unroll 8
      for (std::size_t k = 0; k < count; ++k) {
        Pack known;
        std::memcpy(&known, result.row(j) + first + k * lanes, sizeof(Pack));
        rest[k] -= entry * known;
      }
    }
    const double inverse = 1 / band(i, width);
#pragma GCC unroll 8
    for (std::size_t k = 0; k < count; ++k) {
      const Pack solved = rest[k] * inverse;
      std::memcpy(&result(i, first + k * lanes), &solved, sizeof(Pack));
    }
  }
}

SHAPEJIT_VECTORIZED void substitute(Dense<const double> band, Dense<const double> columns,
                                    Dense<double> result) {
  using Quad = double __attribute__((vector_size(32)));
  std::size_t j = 0;
  for (; j + 32 <= result.columns; j += 32) substitute_packs<Quad, 8>(band, columns, result, j);
  for (; j + 4 <= result.columns; j += 4) substitute_packs<Quad, 1>(band, columns, result, j);
  for (; j < result.columns; ++j) substitute_packs<double, 1>(band, columns, result, j);
}

}  // namespace

void BandFactor::forward(Dense<const double> columns, Dense<double> result) const {
  substitute(dense(band_), columns, result);
}

void BandFactor::backward(Dense<double> columns) const {
  const std::size_t width = band_.columns() - 1;
  for (std::size_t i = band_.rows(); i-- > 0;) {
    for (std::size_t k = 0; k < columns.columns; ++k) columns(i, k) /= band_(i, width);
    for (std::size_t j = i - std::min(i, width); j < i; ++j) {
      const double entry = band_(i, width + j - i);
      for (std::size_t k = 0; k < columns.columns; ++k) columns(j, k) -= entry * columns(i, k);
    }
  }
}

double BandFactor::typical_eigenvalue() const {
  double sum = 0;
  for (std::size_t i = 0; i < band_.rows(); ++i) sum += std::log(band_.row(i).back());
  return std::exp(2 * sum / static_cast<double>(band_.rows()));
}

std::size_t BandForm::bandwidth_for(std::size_t size) {
  // A wide band makes the reduction efficient, a narrow one each shift.
  return std::min<std::size_t>(8 + size / 384 * 8, 32);
}

BandForm::BandForm(const Stage& stage, DenseBuffer<double> matrix)
    : matrix_(std::move(matrix)), band_(matrix_.rows, bandwidth_for(matrix_.rows) + 1) {
  const std::size_t edge = size();
  const std::size_t width = bandwidth_for(edge);
  for (std::size_t i = 0; i < edge; ++i) {
    for (std::size_t j = i - i % strip_height; j < i; ++j) matrix_(i, j) = matrix_(j, i);
  }
  const auto share_done = [&](std::size_t rows) {
    const double left =
        static_cast<double>(edge - std::min(rows, edge)) / static_cast<double>(edge);
    return 1 - left * left * left;
  };

  const DenseBuffer<double> work(4 * width, edge);
  std::size_t first = 0;
  for (; first + width + 1 < edge; first += width) {
    const std::size_t rest = edge - first - width;
    const std::size_t count = std::min(width, rest);
    const Dense<double> panel = matrix_.row_range(first, width).column_range(first + width, rest);
    Reflector reflector{panel.row_range(0, count), Matrix(count, count)};
    factorize_panel(panel, dense(reflector.mixing));
    keep_band_rows(first, width);
    for (std::size_t i = 0; i < count; ++i) {
      std::fill_n(panel.row(i), i, 0.0);
      panel(i, i) = 1;
    }
    update_rest(stage.part(share_done(first), share_done(first + width)), reflector, work);
    reflectors_.push_back(std::move(reflector));
  }
  keep_band_rows(first, edge - first);
  stage.report(1);
}

void BandForm::keep_band_rows(std::size_t first, std::size_t count) {
  const std::size_t width = band_.columns() - 1;
  for (std::size_t i = first; i < first + count; ++i) {
    for (std::size_t j = i; j < std::min(i + width + 1, size()); ++j) {
      band_(j, width + i - j) = matrix_(i, j);
    }
  }
}

// With U = V·T and W = A·U − ½·V·(Uᵀ·A·U), the reflected matrix is A − V·Wᵀ − W·Vᵀ.
void BandForm::update_rest(const Stage& whole, const Reflector& reflector, Dense<double> work) {
  const std::size_t count = reflector.vectors.rows;
  const std::size_t rest = reflector.vectors.columns;
  const std::size_t offset = size() - rest;
  const Dense<double> a = matrix_.row_range(offset, rest).column_range(offset, rest);
  // Vᵀ, Wᵀ and Vᵀ again lie one below the other, so that one product subtracts both terms.
  work = work.column_range(0, rest);
  const Dense<double> w = work.row_range(count, count);
  const Dense<double> u = work.row_range(3 * count, count);
  copy_values(reflector.vectors, work.row_range(0, count));
  copy_values(reflector.vectors, work.row_range(2 * count, count));
  multiply(dense(reflector.mixing), reflector.vectors, u);

  const Stage stage = whole.sized_for(static_cast<double>(count * rest * rest));
  const auto for_each_strip = [&](const Stage& part, const auto& task) {
    const std::size_t skipped = offset % strip_height;
    part.for_each(divide_up(skipped + rest, strip_height), [&](std::size_t strip, unsigned) {
      const std::size_t first = std::max(strip * strip_height, skipped) - skipped;
      task(first, std::min((strip + 1) * strip_height - skipped, rest) - first);
    });
  };
  for_each_strip(stage.part(0, 0.5), [&](std::size_t first, std::size_t height) {
    const std::size_t end = first + height;
    const Dense<double> result = w.column_range(first, height);
    multiply(u.column_range(0, end), a.row_range(0, end).column_range(first, height), result);
    multiply(u.column_range(end, rest - end),
             transposed(a.row_range(first, height).column_range(end, rest - end)), result, 1, 1);
  });
  Matrix inner(count, count);
  multiply(w, transposed(u), dense(inner));
  multiply(dense(inner), reflector.vectors, w, -0.5, 1);
  for_each_strip(stage.part(0.5, 1), [&](std::size_t first, std::size_t height) {
    multiply(transposed(work.row_range(0, 2 * count).column_range(first, height)),
             work.row_range(count, 2 * count).column_range(first, rest - first),
             a.row_range(first, height).column_range(first, rest - first), -1, 1);
  });
}

void BandForm::reflect(const Reflector& reflector, bool back, Dense<double> columns) const {
  const Dense<const double> vectors = reflector.vectors;
  const Dense<double> tail = columns.row_range(size() - vectors.columns, vectors.columns);
  const DenseBuffer<double> along(vectors.rows, columns.columns);
  const DenseBuffer<double> mixed(vectors.rows, columns.columns);
  multiply(vectors, tail, along);
  multiply({dense(reflector.mixing), back}, along, mixed);
  multiply(transposed(vectors), mixed, tail, -1, 1);
}

void BandForm::rotate(Dense<double> columns) const {
  for (const Reflector& reflector : reflectors_) reflect(reflector, false, columns);
}

void BandForm::rotate_back(Dense<double> columns) const {
  for (std::size_t i = reflectors_.size(); i-- > 0;) reflect(reflectors_[i], true, columns);
}

std::optional<BandFactor> BandForm::factorize(double shift) const {
  Matrix shifted = band_;
  for (std::size_t i = 0; i < size(); ++i) shifted.row(i).back() += shift;
  if (!factorize_band(dense(shifted))) return std::nullopt;
  return BandFactor(std::move(shifted));
}

void BandForm::solve(const Stage& stage, const BandFactor& factor, Dense<double> columns) const {
  const Pieces pieces(columns.columns, 32);
  stage.for_each(pieces.count(), [&](std::size_t piece, unsigned) {
    const Dense<double> part = pieces.columns_of(columns, piece);
    rotate(part);
    factor.forward(part, part);
    factor.backward(part);
    rotate_back(part);
  });
}

}  // namespace shapejit::model
