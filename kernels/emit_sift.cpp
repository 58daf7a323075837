// The routines that draw results and doubts from a screen's estimates.
#include <bit>
#include <cmath>

#include "kernels/screen_lanes.hpp"

namespace shapejit::kernels {
namespace {

/// The words of a bit matrix of windows and shapelets that are not zero, each beside its first
/// window.
class DoubtWords {
 public:
  explicit DoubtWords(const Emitter& e)
      : words_(e.array(&Doubts::words, Scalar::i64)), end_(0, {}), set_bits_(0, {}) {}

  void add(Value bits, Value first_window) const {
    (words_ + end_).store(bits);
    (words_ + end_ + 1).store(first_window);
    end_.set(end_ + (convert(~equal(bits, 0), Scalar::i64) & 2));
    set_bits_.set(set_bits_ + count_ones(bits));
  }

  Value set_bits() const { return set_bits_; }

  /// Appends a doubt for each of the first `count` bits. It takes no branch but the loop's own,
  /// since where the bits lie cannot be predicted.
  void write_doubts(const Emitter& e, Value count, unsigned shapelets) const {
    const Array doubts = e.array(&Doubts::list, Scalar::i32) + e.integer(&Doubts::count);
    const Value first_shapelet = e.integer(&Lanes::first);
    const Variable word(0, {});
    const Variable bits(words_[0]);
    ir::loop(count, 1, [&](Value i) {
      const Value bit = lowest_set_bit(bits);
      const Value window = words_[word + 1] + (bit >> std::countr_zero(shapelets));
      const Value shapelet = first_shapelet + (bit & (shapelets - 1));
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

// From low to high, a lane's estimates are: perhaps the nearest, surely close, perhaps close, and
// surely far. The first and the third are in doubt.
Value emit_sift(const Emitter& e, Layout layout, bool weighted) {
  const ScreenLanes lanes(e, layout);
  const unsigned windows_in_word = word_bits / lanes.shapelets;
  const Array weights = e.array(&Listed::weights, Scalar::i32);

  const Value margin = convert(e.integer(&PanelRows::margin), e.level());
  const Value near_end = lanes.active_only(lanes.least() + margin);
  const Value far_start = max(lanes.active_only(lanes.panel_row(far_row)), near_end);
  const Value close_end = max(lanes.active_only(lanes.panel_row(close_row)), near_end);
  // Moving near_end to the lowest level wraps what lies below it, so one comparison tests both
  // ends.
  const Value shift = lanes.lowest - near_end;
  const Value shifted_close_end = close_end + shift;

  const Variable close(0, lanes.levels);
  const DoubtWords doubts(e);
  ir::loop(e.integer(&Listed::count), windows_in_word, [&](Value i) {
    std::vector<Value> in_doubt;
    for (unsigned k = 0; k < windows_in_word; k += lanes.windows) {
      const Value estimate = lanes.estimates_from(i + k).load(lanes.levels.lanes);
      const Value sure = estimate + shift < shifted_close_end;
      const Value mask = convert(sure, e.level());
      close.set(weighted ? close + (mask & lanes.broadcast(weights[i + k])) : close - mask);
      in_doubt.push_back(convert(estimate < far_start, e.level()) & ~mask);
    }
    doubts.add(reinterpret(ir::concatenate(in_doubt) < 0, Scalar::i64), i);
  });

  const Value too_many = e.integer(&Doubts::budget) < doubts.set_bits();
  const Value close_windows = fold(close, ir::operator+, lanes.shapelets) & weight_mask;
  ResultsView(e).count(e.integer(&Lanes::first), select(too_many, 0, close_windows));
  doubts.write_doubts(e, select(too_many, 0, doubts.set_bits()), lanes.shapelets);
  return select(too_many, -1, doubts.set_bits());
}

Value emit_tally(const Emitter& e, Layout layout) {
  const ScreenLanes lanes(e, layout);
  const Value count = e.integer(&Listed::count);
  const Value least = lanes.least();
  const Value close_end = lanes.active_only(lanes.panel_row(close_row));

  // Windows count down from the end, so that the first of the nearest has the greatest number.
  const Variable to_end(convert(count, e.level()) - lanes.window_indices());
  const Variable nearest(0, lanes.levels);
  const Variable close(0, lanes.levels);
  ir::loop(count, 2 * lanes.windows, [&](Value i) {
    for (unsigned k = 0; k < 2; ++k) {
      const Value estimate = lanes.estimates_from(i + k * lanes.windows).load(lanes.levels.lanes);
      nearest.set(max(nearest, to_end & convert(equal(estimate, least), e.level())));
      close.set(close - convert(estimate < close_end, e.level()));
      to_end.set(to_end - lanes.windows);
    }
  });

  const Value units = convert(fold(least, ir::min, lanes.shapelets), Scalar::i32) - lanes.lowest;
  const Value active = lane_indices(units.type()) < convert(e.integer(&Lanes::count), Scalar::i32);
  const Value distance = convert(units, e.real()) * e.real(&PanelRows::unit);
  const ResultsView results(e);
  const Value first = e.integer(&Lanes::first);
  results.offer(first, select(active, distance, INFINITY),
                convert(count, e.level()) - fold(nearest, ir::max, lanes.shapelets));
  results.count(first, fold(close, ir::operator+, lanes.shapelets));
  return 0;
}

}  // namespace shapejit::kernels
