#pragma once

#include "base/buffer.hpp"
#include "forest/fit_forest.hpp"

namespace shapejit::forest {

inline constexpr std::size_t strip_width = 32;

/// The training features as bytes. The columns are shuffled once and cut into strips, so that a
/// random strip is 32 random features, which a split tries in the lanes of one vector.
class Table {
 public:
  /// `rows` are in random order.
  Table(const Stage& stage, std::span<const std::size_t> rows, std::size_t columns,
        const ForestProblem& problem, const Writer& write);
  static std::uint64_t bytes_for(std::size_t rows, std::size_t columns);

  const ByteScales& scales() const { return scales_; }
  std::size_t strips() const { return columns_.size() / strip_width; }
  /// The strips of facts follow these.
  std::size_t plain_strips() const { return plain_strips_; }
  /// Row after row.
  const std::uint8_t* strip(std::size_t index) const {
    return bytes_.data() + index * rows_ * strip_width;
  }
  /// A place counts the lanes through all strips.
  std::uint8_t at(std::size_t row, std::size_t place) const {
    return strip(place / strip_width)[row * strip_width + place % strip_width];
  }
  std::uint32_t column_at(std::size_t place) const { return columns_[place]; }

 private:
  std::size_t rows_;
  std::size_t plain_strips_;
  std::vector<std::uint32_t> columns_;
  ByteScales scales_;
  Buffer<std::uint8_t> bytes_;
};

}  // namespace shapejit::forest
