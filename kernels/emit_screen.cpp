// The routines that estimate distances on a grid, with one shapelet in each lane. What an estimate
// means, and how wrong it can be, is in grid.hpp.
#include <bit>
#include <cmath>

#include "kernels/emitter.hpp"

namespace shapejit::kernels {
namespace {

constexpr unsigned word_bits = 64;

double lowest_level(const Emitter& e) {
  return -std::ldexp(1.0, static_cast<int>(bits_of(e.level())) - 1);
}

double highest_level(const Emitter& e) {
  return -lowest_level(e) - 1;
}

/// A vector of levels, all those of one cell.
Value broadcast_cell(const Emitter& e, Value cell) {
  return reinterpret(typed(cell, e.vector_of(Scalar::i32)), e.level());
}

class PanelView {
 public:
  explicit PanelView(const Emitter& e)
      : rows_(ARRAY_ARGUMENT(panel, e.level())), lanes_(e.vector_of(e.level()).lanes) {}

  Value operator[](Value row) const { return (rows_ + row * panel_width).load(lanes_); }

 private:
  Array rows_;
  unsigned lanes_;
};

class Estimates {
 public:
  explicit Estimates(const Emitter& e)
      : least_(ARRAY_ARGUMENT(estimates, e.level())), lanes_(e.vector_of(e.level()).lanes) {}

  Array least() const { return least_; }
  Array of(Value listed_window) const { return least_ + (listed_window + 1) * lanes_; }

 private:
  Array least_;
  unsigned lanes_;
};

Value active_lanes(const Emitter& e) {
  return lane_indices(e.vector_of(e.level())) < convert(INTEGER_ARGUMENT(active_lanes), e.level());
}

/// The words of a bit matrix of windows and lanes that are not zero, each beside its first window.
class DoubtWords {
 public:
  DoubtWords() : words_(ARRAY_ARGUMENT(words, Scalar::i64)), end_(0, {}), set_bits_(0, {}) {}

  void add(Value bits, Value first_window) const {
    (words_ + end_).store(bits);
    (words_ + end_ + 1).store(first_window);
    end_.set(end_ + (convert(~equal(bits, 0), Scalar::i64) & 2));
    set_bits_.set(set_bits_ + count_ones(bits));
  }

  Value set_bits() const { return set_bits_; }

  /// Appends a doubt for each of the first `count` bits. It takes no branch but the loop's own,
  /// since where the bits lie cannot be predicted.
  void write_doubts(Value count, unsigned lanes) const {
    const Array doubts = ARRAY_ARGUMENT(doubts, Scalar::i32) + INTEGER_ARGUMENT(doubt_count);
    const Value first_shapelet = INTEGER_ARGUMENT(first_shapelet);
    const Variable word(0, {});
    const Variable bits(words_[0]);
    ir::loop(count, 1, [&](Value i) {
      const Value bit = lowest_set_bit(bits);
      const Value window = words_[word + 1] + (bit >> std::countr_zero(lanes));
      const Value shapelet = first_shapelet + (bit & (lanes - 1));
      (doubts + i).store(convert(shapelet << doubt_window_bits | window, Scalar::i32));
      const Value rest = bits & (bits - 1);
      bits.set(select(equal(rest, 0), words_[word + 2], rest));
      word.set(select(equal(rest, 0), word + 2, word));
    });
  }

 private:
  Array words_;
  Variable end_;
  Variable set_bits_;
};

}  // namespace

// estimate(p) = origin + Σ_c (bias_p[c] + Σ_j max(w_p[c][j], s[c][j]))
Value emit_estimate(const Emitter& e, bool normalized) {
  const ir::Type levels = e.vector_of(e.level());
  const RowsView cells = ROWS_ARGUMENT(cells, Scalar::i32);
  const Array biases = ARRAY_ARGUMENT(biases, Scalar::i32);
  const Value stride = INTEGER_ARGUMENT(tile_stride);
  const Array listed = ARRAY_ARGUMENT(listed, Scalar::i32);
  const Value count = INTEGER_ARGUMENT(listed_count);
  const PanelView panel(e);
  const Estimates estimates(e);

  // Short univariate shapelets stay in registers. Others are loaded once for several windows.
  const bool resident = !e.signature().multivariate && !e.signature().looped;
  const unsigned together = resident ? 1 : 4;
  const auto shapelets = [&](Value rank) {
    return e.remembered(
        [&, rank](const Term& term) { return panel[rank * e.length() + term.j + first_term_row]; });
  };
  const Emitter::PerTerm in_registers = resident ? shapelets(0) : nullptr;
  const Value origin = panel[origin_row];

  const Variable least(highest_level(e), levels);
  ir::loop(count, together, [&](Value i) {
    std::vector<Value> windows;
    std::vector<Variable> sums;
    for (unsigned k = 0; k < together; ++k) {
      windows.push_back(convert(listed[k == 0 ? i : min(i + k, count - 1)], Scalar::i64));
      sums.emplace_back(origin);
    }
    const auto add_to_each = [&](Array row, const std::function<Value(Value)>& term_of) {
      for (unsigned k = 0; k < together; ++k) {
        sums[k].set(sums[k] + term_of(broadcast_cell(e, row[windows[k]])));
      }
    };
    e.for_each_channel([&](const Channel& channel) {
      if (!normalized)
        add_to_each(biases + channel.index * stride, [](Value bias) { return bias; });
      const Emitter::PerTerm shapelet = resident ? in_registers : shapelets(channel.rank);
      e.for_each_term([&](const Term& term) {
        const Value s = shapelet(term);
        add_to_each(cells.row(channel.index, term.j), [&](Value w) { return max(w, s); });
      });
    });
    for (unsigned k = 0; k < together; ++k) {
      estimates.of(i + k).store(sums[k]);
      least.set(min(least, sums[k]));
    }
  });
  estimates.least().store(least);

  // Sifting reads whole words of windows, and ignores those that are as far as can be.
  for (unsigned k = 0; k + 1 < word_bits / levels.lanes; ++k) {
    estimates.of(count + k).store(typed(highest_level(e), levels));
  }
  return 0;
}

// From low to high, a lane's estimates are: perhaps the nearest, surely close, perhaps close, and
// surely far. The first and the third are in doubt.
Value emit_sift(const Emitter& e, bool weighted) {
  const ir::Type levels = e.vector_of(e.level());
  const unsigned windows_in_word = word_bits / levels.lanes;
  const PanelView panel(e);
  const Estimates estimates(e);
  const Array weights = ARRAY_ARGUMENT(weights, Scalar::i32);

  const Value margin = convert(INTEGER_ARGUMENT(margin), e.level());
  const Value near_end =
      select(active_lanes(e), estimates.least().load(levels.lanes) + margin, lowest_level(e));
  const Value far_start = max(panel[far_row], near_end);
  // Moving near_end to the lowest level wraps what lies below it, so one comparison tests both
  // ends.
  const Value shift = lowest_level(e) - near_end;
  const Value shifted_close_end = max(panel[close_row], near_end) + shift;

  const Variable close(0, levels);
  const DoubtWords doubts;
  ir::loop(INTEGER_ARGUMENT(listed_count), windows_in_word, [&](Value i) {
    std::vector<Value> in_doubt;
    for (unsigned k = 0; k < windows_in_word; ++k) {
      const Value estimate = estimates.of(i + k).load(levels.lanes);
      const Value sure = estimate + shift < shifted_close_end;
      const Value mask = convert(sure, e.level());
      close.set(weighted ? close + (mask & broadcast_cell(e, weights[i + k])) : close - mask);
      in_doubt.push_back(convert(estimate < far_start, e.level()) & ~mask);
    }
    doubts.add(reinterpret(ir::concatenate(in_doubt) < 0, Scalar::i64), i);
  });

  const Value too_many = INTEGER_ARGUMENT(budget) < doubts.set_bits();
  Results(e).count(INTEGER_ARGUMENT(first_shapelet), select(too_many, 0, close & weight_mask));
  doubts.write_doubts(select(too_many, 0, doubts.set_bits()), levels.lanes);
  return select(too_many, -1, doubts.set_bits());
}

Value emit_tally(const Emitter& e) {
  const ir::Type levels = e.vector_of(e.level());
  const Estimates estimates(e);
  const Value count = INTEGER_ARGUMENT(listed_count);
  const Value least = estimates.least().load(levels.lanes);
  const Value close_end = PanelView(e)[close_row];

  // Windows count down from the end, so that the first of the nearest has the greatest number.
  const Variable to_end(convert(count, e.level()), levels);
  const Variable nearest(0, levels);
  const Variable close(0, levels);
  ir::loop(count, 2, [&](Value i) {
    for (unsigned k = 0; k < 2; ++k) {
      const Value estimate = estimates.of(i + k).load(levels.lanes);
      nearest.set(max(nearest, to_end & convert(equal(estimate, least), e.level())));
      close.set(close - convert(estimate < close_end, e.level()));
      to_end.set(to_end - 1);
    }
  });

  const Value units = convert(convert(least, Scalar::i32) - lowest_level(e), e.real());
  const Value distance = select(active_lanes(e), units * REAL_ARGUMENT(scale, e.real()), INFINITY);
  const Results results(e);
  const Value first = INTEGER_ARGUMENT(first_shapelet);
  results.offer(first, distance, convert(count, e.level()) - nearest);
  results.count(first, close);
  return 0;
}

}  // namespace shapejit::kernels
