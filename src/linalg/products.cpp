#include "linalg/products.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/round_up.hpp"
#include "linalg/loops.hpp"

namespace shapejit::linalg {
namespace {

constexpr std::size_t gram_tile_edge = 512;
/// Keeps a task to about 50 ms, so that a cancellation is noticed soon.
constexpr std::size_t gram_tile_depth = 4096;

/// A Gram matrix of few tiles is summed in several slabs of columns, to give more threads a task.
std::size_t slab_count(std::size_t edge) {
  constexpr std::size_t wanted_tasks = 8;
  const std::size_t tiles = std::max<std::size_t>(divide_up(edge, gram_tile_edge), 1);
  return divide_up(wanted_tasks, tiles * (tiles + 1) / 2);
}

/// The tiles of the upper triangle. Those on the diagonal are half the work, so they come last.
std::vector<std::pair<std::size_t, std::size_t>> upper_tiles(std::size_t count) {
  std::vector<std::pair<std::size_t, std::size_t>> tiles;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = i + 1; j < count; ++j) tiles.emplace_back(i, j);
  }
  for (std::size_t i = 0; i < count; ++i) tiles.emplace_back(i, i);
  return tiles;
}

template <class T>
void sum_slabs(const Stage& stage, const std::vector<Mat<T>>& slabs, Mat<double>& sum) {
  const Pieces rows(sum.rows(), 64);
  stage.for_each(rows.count(), [&](std::size_t piece, unsigned) {
    for (std::size_t i = rows.first(piece); i < rows.first(piece + 1); ++i) {
      const auto upper = [&](auto& matrix) { return matrix.row(i).tail(sum.cols() - i); };
      upper(sum) = upper(slabs[0]).template cast<double>();
      for (std::size_t k = 1; k < slabs.size(); ++k)
        upper(sum) += upper(slabs[k]).template cast<double>();
    }
  });
}

template <class T>
Mat<double> gram_in_tiles(const Stage& whole, const Factor<T>& a) {
  const std::size_t edge = a.rows();
  const auto area = static_cast<double>(edge * edge);
  const Stage stage = whole.sized_for(area * static_cast<double>(a.cols()));
  const Pieces bands(edge, gram_tile_edge);
  const auto tiles = upper_tiles(bands.count());
  const Pieces depths(a.cols(), gram_tile_depth);
  std::vector<Mat<T>> slabs(std::min(slab_count(edge), depths.count()));
  for (auto& slab : slabs) slab = large_matrix<T>(edge, edge);

  const std::size_t rounds = divide_up(depths.count(), slabs.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::size_t active = std::min(slabs.size(), depths.count() - round * slabs.size());
    stage.step(round, rounds).for_each(tiles.size() * active, [&](std::size_t task, unsigned) {
      const auto [i, j] = tiles[task / active];
      const std::size_t depth = round * slabs.size() + task % active;
      const Factor<T> part = a.middleCols(depths.first(depth), depths.size(depth));
      const auto band = [&](std::size_t k) {
        return part.middleRows(bands.first(k), bands.size(k));
      };
      Out<T> tile = bands.columns_of(bands.rows_of(slabs[task % active], i), j);
      const T keep = round == 0 ? 0 : 1;
      if (i == j) {
        multiply_upper(band(i), band(i).transpose(), tile, 1, keep);
      } else {
        multiply(band(i), band(j).transpose(), tile, 1, keep);
      }
    });
  }

  const Stage summing = stage.part(1, 1).sized_for(8 * area);
  if constexpr (std::is_same_v<T, double>) {
    if (slabs.size() > 1) sum_slabs(summing, slabs, slabs[0]);
    return std::move(slabs[0]);
  } else {
    Mat<double> sum(edge, edge);
    sum_slabs(summing, slabs, sum);
    return sum;
  }
}

template <class T>
void multiply_in_tiles(const Stage& stage, const Factor<T>& a, const Factor<T>& b, Out<T>& result,
                       T scale, T keep) {
  // A product with few rows or columns is bound by reading its factors, not by arithmetic.
  const auto width = [](std::size_t size) { return static_cast<double>(size + 8); };
  const double operations = 2 * width(result.rows()) * width(result.cols()) * width(a.cols());
  const bool deep = static_cast<std::size_t>(a.cols()) > gram_tile_depth;
  const Pieces rows(result.rows(), deep ? 128 : 512);
  const Pieces columns(result.cols(), deep ? 128 : result.rows() <= most_thin_rows ? 512 : 1024);
  const ParallelTask task = [&](std::size_t tile, unsigned) {
    const std::size_t i = tile / columns.count();
    const std::size_t j = tile % columns.count();
    multiply(a.middleRows(rows.first(i), rows.size(i)),
             b.middleCols(columns.first(j), columns.size(j)),
             columns.columns_of(rows.rows_of(result, i), j), scale, keep);
  };
  stage.sized_for(operations).for_each(rows.count() * columns.count(), task);
}

}  // namespace

void tiled_multiply(const Stage& stage, const Factor<double>& a, const Factor<double>& b,
                    Out<double> result, double scale, double keep) {
  multiply_in_tiles(stage, a, b, result, scale, keep);
}

void tiled_multiply(const Stage& stage, const Factor<float>& a, const Factor<float>& b,
                    Out<float> result, float scale, float keep) {
  multiply_in_tiles(stage, a, b, result, scale, keep);
}

Mat<double> gram_matrix(const Stage& stage, const Factor<double>& a) {
  return gram_in_tiles(stage, a);
}

Mat<double> gram_matrix(const Stage& stage, const Factor<float>& a) {
  return gram_in_tiles(stage, a);
}

std::uint64_t gram_matrix_bytes(std::size_t edge) {
  return (slab_count(edge) * sizeof(double) + sizeof(float)) * edge * edge;
}

}  // namespace shapejit::linalg
