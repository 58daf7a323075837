#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shapejit/matrix.hpp"

namespace shapejit::model {

/// Weights in 16 bits, a quarter of the size and several times as fast. Their products with inputs
/// in 16 bits are summed exactly, so every CPU gets the same bits.
class RoundedWeights {
 public:
  /// So many weights of an output share a step.
  static constexpr std::size_t run = 512;
  /// An input is a multiple of the inverse of this, from −2 to 2.
  static constexpr float input_steps = 4096;

  explicit RoundedWeights(const Matrix& weights);
  /// Throws InputError unless the other constructor could have given them.
  RoundedWeights(std::size_t outputs, std::size_t columns, std::vector<double> steps,
                 std::vector<std::int16_t> levels);

  /// Both go run by run, and in each output by output. The last run is filled up with zeros.
  std::span<const double> steps() const { return steps_; }
  std::span<const std::int16_t> levels() const { return levels_; }
  Matrix expanded() const;

  /// Adds to each output's score what a whole run of inputs gives, from the column `first` on.
  void add_scores(std::size_t first, const std::int16_t* inputs, double* scores) const;

 private:
  std::size_t outputs_;
  std::size_t columns_;
  std::vector<double> steps_;
  std::vector<std::int16_t> levels_;
};

}  // namespace shapejit::model
