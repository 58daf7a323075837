// A pass over all features is too slow for each step. So a round of steps begins with one, which
// nominates a group from each stretch of them, and the steps choose among the nominees.
#include "prune/selection.hpp"

#include <algorithm>
#include <array>

#include "base/round_up.hpp"
#include "linalg/multiply.hpp"
#include "linalg/products.hpp"

namespace shapejit::prune {
namespace {

using namespace linalg;

constexpr std::size_t most_nominees = 384;
constexpr std::size_t rounds = 20;

/// The penalty is the error in one more row for each column that is taken, where only that column
/// is not zero. Vectors have the features' rows first, and then those.
class Selector {
 public:
  Selector(const Mat<float>& features, const std::vector<bool>& barred, const Mat<float>& targets,
           std::size_t count, float penalty)
      : features_(features),
        targets_(targets),
        width_(features.cols() / std::ssize(barred)),
        rows_(features.rows()),
        most_rank_(std::min(rows_ / 2, static_cast<Index>(count) * width_) + 2 * width_),
        own_square_(penalty * static_cast<float>(rows_)),
        is_taken_(barred),
        basis_(Mat<float>::Zero(most_rank_, rows_ + most_rank_)),
        squares_(Eigen::RowVectorXf::Zero(features.cols())) {
    Eigen::RowVectorXf sums = squares_;
    for (const auto row : features.rowwise()) {
      sums += row;
      squares_ += row.cwiseAbs2();
    }
    squares_ = (squares_ - sums.cwiseAbs2() / rows_).array().max(0) + own_square_;
    restart();
  }

  void take_some(const Stage& stage, std::size_t count) {
    nominate(stage);
    for (std::size_t i = 0; i < std::min(count, nominees_.size()) && rank_ <= rows_ / 2; ++i)
      take_best();
    // The rows can tell no more directions apart, so further groups start from the targets again.
    if (rank_ > rows_ / 2) restart();
  }

  std::vector<std::size_t> taken;

 private:
  void restart() {
    rank_ = 1;
    basis_.row(0).head(rows_).setConstant(1 / std::sqrt(static_cast<float>(rows_)));
    residuals_.setZero(targets_.rows(), basis_.cols());
    residuals_.leftCols(rows_) = targets_.colwise() - targets_.rowwise().mean();
  }

  void nominate(const Stage& stage) {
    Mat<float> products(residuals_.rows(), features_.cols());
    tiled_multiply(stage.part(0, 0.5), residuals_.leftCols(rows_), features_, products);
    const Eigen::RowVectorXf gains = products.colwise().squaredNorm().cwiseQuotient(squares_);
    const Pieces stretches(is_taken_.size(), divide_up(is_taken_.size(), most_nominees));
    nominees_.clear();
    for (std::size_t s = 0; s < stretches.count(); ++s) {
      std::pair<float, Index> best{-1, 0};
      for (std::size_t i = stretches.first(s); i < stretches.first(s + 1); ++i) {
        if (!is_taken_[i]) best = std::max(best, {gains.segment(i * width_, width_).sum(), i});
      }
      if (best.first >= 0) nominees_.push_back(best.second);
    }
    const Index columns = std::ssize(nominees_) * width_;
    columns_.resize(rows_, columns);
    for (Index row = 0; row < rows_; ++row) {
      for (Index j = 0; j < columns; ++j)
        columns_(row, j) = features_(row, nominees_[j / width_] * width_ + j % width_);
    }
    products_.resize(residuals_.rows(), columns);
    multiply(residuals_.leftCols(rows_), columns_, products_);
    grams_.setZero(width_, columns);
    add_to_grams(columns_, 1);
    Mat<float> along(rank_, columns);
    tiled_multiply(stage.part(0.5, 1), basis_.topLeftCorner(rank_, rows_), columns_, along);
    add_to_grams(along, -1);
  }

  /// Row d of `grams_` has the inner product of each column with the one d further on.
  void add_to_grams(const Mat<float>& vectors, float sign) {
    for (const auto row : vectors.rowwise()) {
      for (Index d = 0, count = row.size(); d < width_; ++d, --count)
        grams_.row(d).head(count) += sign * row.head(count).cwiseProduct(row.tail(count));
    }
  }

  /// By eliminating one of the nominee's columns after another.
  float gain_of(Index nominee, Mat<float>& sides) const {
    const Index first = nominee * width_;
    std::array<std::array<float, 3>, 3> gram{};
    for (Index a = 0; a < width_; ++a) {
      for (Index b = a; b < width_; ++b) gram.at(a).at(b) = grams_(b - a, first + a);
    }
    sides = products_.middleCols(first, width_);
    float gain = 0;
    for (Index a = 0; a < width_; ++a) {
      const float pivot = std::max(gram[a][a], 0.0F) + own_square_;
      gain += sides.col(a).squaredNorm() / pivot;
      for (Index b = a + 1; b < width_; ++b) {
        sides.col(b) -= gram[a][b] / pivot * sides.col(a);
        for (Index c = b; c < width_; ++c) gram[b][c] -= gram[a][b] * gram[a][c] / pivot;
      }
    }
    return gain;
  }

  void take_best() {
    std::pair<float, Index> best{-1, 0};
    Mat<float> sides;
    for (Index i = 0; i < std::ssize(nominees_); ++i) {
      if (!is_taken_[nominees_[i]]) best = std::max(best, {std::max(0.0F, gain_of(i, sides)), i});
    }
    taken.push_back(nominees_[best.second]);
    is_taken_[taken.back()] = true;
    const Index before = rank_;
    for (Index a = 0; a < width_; ++a) {
      Eigen::RowVectorXf direction = Eigen::RowVectorXf::Zero(basis_.cols());
      direction.head(rows_) = columns_.col(best.second * width_ + a).transpose();
      direction[rows_ + rank_] = std::sqrt(own_square_);
      for (const auto known : basis_.topRows(rank_).rowwise())
        direction -= known.dot(direction) * known;
      basis_.row(rank_++) = direction.normalized();
    }
    const auto added = basis_.middleRows(before, rank_ - before);
    Mat<float> along(added.rows(), columns_.cols());
    Mat<float> explained(residuals_.rows(), added.rows());
    multiply(added.leftCols(rows_), columns_, along);
    multiply(residuals_, added.transpose(), explained);
    multiply(explained, added, residuals_, -1, 1);
    multiply(explained, along, products_, -1, 1);
    add_to_grams(along, -1);
  }

  const Mat<float>& features_;
  const Mat<float>& targets_;
  Index width_;
  Index rows_;
  Index most_rank_;
  float own_square_;            ///< Of a column in its own row.
  std::vector<bool> is_taken_;  ///< Or barred.
  Mat<float> basis_;  ///< Orthonormal rows, which span a constant and the columns that are taken.
  Index rank_ = 0;
  Eigen::RowVectorXf squares_;
  Mat<float> residuals_;

  std::vector<Index> nominees_;
  Mat<float> columns_;
  // Of what the basis leaves of those columns.
  Mat<float> products_;  ///< With the residuals.
  Mat<float> grams_;
};

}  // namespace

std::vector<std::size_t> select_groups(const Stage& stage, const Mat<float>& features,
                                       const std::vector<bool>& barred, const Mat<float>& targets,
                                       std::size_t count, float penalty) {
  Selector selector(features, barred, targets, count, penalty);
  std::vector<std::size_t>& taken = selector.taken;
  while (taken.size() < count) {
    const std::size_t steps = std::min(divide_up(count, rounds), count - taken.size());
    selector.take_some(stage.step(taken.size(), count), steps);
  }
  return taken;
}

}  // namespace shapejit::prune
