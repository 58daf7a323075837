// The routines that draw results and doubts from a screen's estimates.
#include <bit>
#include <cmath>

#include "kernels/screen_lanes.hpp"

namespace shapejit::kernels {

namespace {

/// How sifting holds its conditions. AVX-512 has registers for them. Elsewhere they are lanes of
/// ones, and those of two vectors are packed into the bytes of one.
struct Conditions {
  Conditions(const Emitter& e, Layout layout, bool weighted)
      : has_masks(e.vector_bits() == 512),
        in_bytes(!weighted && takes_two_vectors(layout, e.vector_bits(), bits_of(e.level()))),
        are_reordered(in_bytes && e.vector_bits() == 256),
        counter(in_bytes ? Scalar::i8 : e.level()) {}

  Value of(Value comparison) const {
    return has_masks ? comparison : reordered(convert(comparison, counter));
  }

  /// To or from the order that AVX2's packing leaves: the middle quarters change places.
  Value reordered(Value lanes) const {
    if (!are_reordered) return lanes;
    return shuffle(lanes, lanes, 32,
                   [](unsigned i) { return (i & 7) | (i & 8) * 2 | (i & 16) / 2; });
  }

  bool has_masks;
  bool in_bytes;
  bool are_reordered;
  Scalar counter;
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

  const Conditions conditions(e, layout, weighted);
  const Value words =
      (e.integer(&Listed::count) + (windows_in_word - 1)) >> std::countr_zero(windows_in_word);
  const Array kept = e.array(&Doubts::words, Scalar::i64);
  const Variable end(0, {});
  const Variable doubts(0, {});
  const bool finds_firsts = layout == Layout::wide && e.level() == Scalar::i16 && !weighted;
  const Variable awaited(conditions.of(lane_indices(lanes.levels) <
                                       convert(e.integer(&Doubts::first_count), e.level())));
  const Variable close(0, lanes.levels);
  const Variable firsts(0, lanes.levels);
  // A stretch is as long as its counters allow.
  const unsigned stretch = conditions.in_bytes ? UINT8_MAX / windows_in_word : max_tile_windows;
  ir::loop(words, stretch, [&](Value first_word) {
    const Value own_words = min(words - first_word, stretch);
    // Counting down from all saves AVX-512 a comparison.
    const bool counts_down = conditions.has_masks && !weighted;
    const Value steps = own_words * (windows_in_word / lanes.windows);
    const ir::Type counters{conditions.counter, lanes.levels.lanes};
    const Variable own_close(counts_down ? convert(steps, e.level()) : 0, counters);
    const Variable waited(0, counters);
    ir::loop(own_words, 1, [&](Value word) {
      const Value i = (first_word + word) * windows_in_word;
      std::vector<Value> in_doubt;
      for (unsigned k = 0; k < windows_in_word; k += lanes.windows) {
        const Value estimate = lanes.estimates_from(i + k).load(lanes.levels.lanes);
        const Value sure = conditions.of(estimate + shift < shifted_close_end);
        if (weighted)
          own_close.set(own_close + (convert(sure, e.level()) & lanes.broadcast(weights[i + k])));
        else
          own_close.set(counts_down ? select(~sure, own_close - 1, own_close) : own_close - sure);
        const Value doubt = conditions.of(estimate < far_start) & ~sure;
        in_doubt.push_back(finds_firsts ? doubt & ~awaited : doubt);
        if (!finds_firsts) continue;
        waited.set(conditions.has_masks ? select(awaited, waited + 1, waited) : waited - awaited);
        awaited.set(awaited & ~doubt);
      }
      const Value all = ir::concatenate(in_doubt);
      const Value bits = mask_of(conditions.has_masks ? all : all < 0);
      // The next word takes the place of one without doubts, which no branch could foresee.
      (kept + end).store(bits);
      (kept + end + 1)
          .store(i * lanes.shapelets + (conditions.are_reordered ? Doubts::swapped : 0));
      end.set(select(equal(bits, 0), end, end + 2));
      doubts.set(doubts + count_ones(bits));
    });
    close.set(close + widen_unsigned(conditions.reordered(own_close), e.level()));
    firsts.set(firsts + widen_unsigned(conditions.reordered(waited), e.level()));
  });

  if (finds_firsts) e.array(&Doubts::firsts, Scalar::i16).store(firsts - 1);
  const Value too_many = e.integer(&Doubts::budget) < doubts;
  const Value close_windows = fold(close, ir::operator+, lanes.shapelets) & weight_mask;
  ResultsView(e).count(e.integer(&Lanes::first), select(too_many, 0, close_windows));
  return select(too_many, -1, doubts);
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
