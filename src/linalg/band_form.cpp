#include "linalg/band_form.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/round_up.hpp"
#include "base/vectorized.hpp"
#include "linalg/factorizations.hpp"
#include "linalg/multiply.hpp"

namespace shapejit::linalg {
namespace {

/// The reduction keeps the upper triangle of the matrix up to date, and the whole of each square of
/// this edge along the diagonal.
constexpr Index strip_height = 128;

/// Forward substitution in `count` packs of columns, which stay in registers.
template <class Pack, Index count>
[[gnu::always_inline]] inline void substitute_packs(const In<double>& band,
                                                    const In<double>& columns, Out<double>& result,
                                                    Index first) {
  constexpr Index lanes = std::is_same_v<Pack, double> ? 1 : 4;
  const Index width = band.cols() - 1;
  for (Index i = 0; i < band.rows(); ++i) {
    Pack rest[count];
#pragma GCC unroll 8
    for (Index k = 0; k < count; ++k)
      std::memcpy(&rest[k], columns.row(i).data() + first + k * lanes, sizeof(Pack));
    for (Index j = i - std::min(i, width); j < i; ++j) {
      const double entry = band(i, width + j - i);
#pragma GCC unroll 8
      for (Index k = 0; k < count; ++k) {
        Pack known;
        std::memcpy(&known, result.row(j).data() + first + k * lanes, sizeof(Pack));
        rest[k] -= entry * known;
      }
    }
    const double inverse = 1 / band(i, width);
#pragma GCC unroll 8
    for (Index k = 0; k < count; ++k) {
      const Pack solved = rest[k] * inverse;
      std::memcpy(&result(i, first + k * lanes), &solved, sizeof(Pack));
    }
  }
}

SHAPEJIT_VECTORIZED void substitute(const In<double>& band, const In<double>& columns,
                                    Out<double> result) {
  using Quad = double __attribute__((vector_size(32)));
  Index j = 0;
  for (; j + 32 <= result.cols(); j += 32) substitute_packs<Quad, 8>(band, columns, result, j);
  for (; j + 4 <= result.cols(); j += 4) substitute_packs<Quad, 1>(band, columns, result, j);
  for (; j < result.cols(); ++j) substitute_packs<double, 1>(band, columns, result, j);
}

}  // namespace

void BandFactor::forward(const In<double>& columns, Out<double> result) const {
  substitute(band_, columns, result);
}

void BandFactor::backward(Out<double> columns) const {
  const Index width = band_.cols() - 1;
  for (Index i = band_.rows(); i-- > 0;) {
    columns.row(i) /= band_(i, width);
    for (Index j = i - std::min(i, width); j < i; ++j) {
      columns.row(j) -= band_(i, width + j - i) * columns.row(i);
    }
  }
}

double BandFactor::typical_eigenvalue() const {
  double sum = 0;
  for (Index i = 0; i < band_.rows(); ++i) sum += std::log(band_(i, band_.cols() - 1));
  return std::exp(2 * sum / static_cast<double>(band_.rows()));
}

Index BandForm::bandwidth_for(Index size) {
  // A wide band makes the reduction efficient, a narrow one each shift.
  return std::min<Index>(8 + size / 384 * 8, 32);
}

BandForm::BandForm(const Stage& stage, Mat<double> matrix)
    : matrix_(std::move(matrix)),
      band_(Mat<double>::Zero(matrix_.rows(), bandwidth_for(matrix_.rows()) + 1)) {
  const Index edge = size();
  const Index width = bandwidth_for(edge);
  for (Index i = 0; i < edge; ++i) {
    for (Index j = i - i % strip_height; j < i; ++j) matrix_(i, j) = matrix_(j, i);
  }
  const auto share_done = [&](Index rows) {
    const double left =
        static_cast<double>(edge - std::min(rows, edge)) / static_cast<double>(edge);
    return 1 - left * left * left;
  };

  Mat<double> work(4 * width, edge);
  Index first = 0;
  for (; first + width + 1 < edge; first += width) {
    const Index rest = edge - first - width;
    const Index count = std::min(width, rest);
    Out<double> panel = matrix_.middleRows(first, width).middleCols(first + width, rest);
    Reflector reflector{panel.topRows(count), Mat<double>(count, count)};
    factorize_panel(panel, reflector.mixing);
    keep_band_rows(first, width);
    panel.topLeftCorner(count, count).triangularView<Eigen::StrictlyLower>().setZero();
    panel.diagonal().setOnes();
    update_rest(stage.part(share_done(first), share_done(first + width)), reflector,
                work.leftCols(rest));
    reflectors_.push_back(std::move(reflector));
  }
  keep_band_rows(first, edge - first);
  stage.report(1);
}

void BandForm::keep_band_rows(Index first, Index count) {
  const Index width = band_.cols() - 1;
  for (Index i = first; i < first + count; ++i) {
    for (Index j = i; j < std::min(i + width + 1, size()); ++j) {
      band_(j, width + i - j) = matrix_(i, j);
    }
  }
}

// With U = V·T and W = A·U − ½·V·(Uᵀ·A·U), the reflected matrix is A − V·Wᵀ − W·Vᵀ.
void BandForm::update_rest(const Stage& whole, const Reflector& reflector, Out<double> work) {
  const Index count = reflector.vectors.rows();
  const Index rest = reflector.vectors.cols();
  const Index offset = size() - rest;
  Out<double> a = matrix_.middleRows(offset, rest).middleCols(offset, rest);
  // Vᵀ, Wᵀ and Vᵀ again lie one below the other, so that one product subtracts both terms.
  Out<double> w = work.middleRows(count, count);
  Out<double> u = work.middleRows(3 * count, count);
  work.topRows(count) = reflector.vectors;
  work.middleRows(2 * count, count) = reflector.vectors;
  multiply(reflector.mixing, reflector.vectors, u);

  const Stage stage = whole.sized_for(static_cast<double>(count * rest * rest));
  const auto for_each_strip = [&](const Stage& part, const auto& task) {
    const Index skipped = offset % strip_height;
    part.for_each(divide_up(skipped + rest, strip_height), [&](Index strip, unsigned) {
      const Index first = std::max(strip * strip_height, skipped) - skipped;
      task(first, std::min((strip + 1) * strip_height - skipped, rest) - first);
    });
  };
  for_each_strip(stage.part(0, 0.5), [&](Index first, Index height) {
    const Index end = first + height;
    Out<double> result = w.middleCols(first, height);
    multiply(u.leftCols(end), a.topRows(end).middleCols(first, height), result);
    multiply(u.middleCols(end, rest - end),
             a.middleRows(first, height).middleCols(end, rest - end).transpose(), result, 1, 1);
  });
  Mat<double> inner(count, count);
  multiply(w, u.transpose(), inner);
  multiply(inner, reflector.vectors, w, -0.5, 1);
  for_each_strip(stage.part(0.5, 1), [&](Index first, Index height) {
    multiply(work.topRows(2 * count).middleCols(first, height).transpose(),
             work.middleRows(count, 2 * count).middleCols(first, rest - first),
             a.middleRows(first, height).middleCols(first, rest - first), -1, 1);
  });
}

void BandForm::reflect(const Reflector& reflector, bool back, Out<double> columns) const {
  const In<double>& vectors = reflector.vectors;
  Out<double> tail = columns.middleRows(size() - vectors.cols(), vectors.cols());
  Mat<double> along(vectors.rows(), columns.cols());
  Mat<double> mixed(vectors.rows(), columns.cols());
  multiply(vectors, tail, along);
  multiply(back ? Factor<double>(reflector.mixing.transpose()) : Factor<double>(reflector.mixing),
           along, mixed);
  multiply(vectors.transpose(), mixed, tail, -1, 1);
}

void BandForm::rotate(Out<double> columns) const {
  for (const Reflector& reflector : reflectors_) reflect(reflector, false, columns);
}

void BandForm::rotate_back(Out<double> columns) const {
  for (Index i = reflectors_.size(); i-- > 0;) reflect(reflectors_[i], true, columns);
}

std::optional<BandFactor> BandForm::factorize(double shift) const {
  Mat<double> shifted = band_;
  shifted.rightCols(1).array() += shift;
  if (!factorize_band(shifted)) return std::nullopt;
  return BandFactor(std::move(shifted));
}

void BandForm::solve(const Stage& stage, const BandFactor& factor, Out<double> columns) const {
  const Pieces pieces(columns.cols(), 32);
  stage.for_each(pieces.count(), [&](Index piece, unsigned) {
    Out<double> part = pieces.columns_of(columns, piece);
    rotate(part);
    factor.forward(part, part);
    factor.backward(part);
    rotate_back(part);
  });
}

}  // namespace shapejit::linalg
