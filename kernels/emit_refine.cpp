// The routines that compute the exact distances which a screen left in doubt, with four terms of
// one window in a vector.
#include "kernels/emitter.hpp"

namespace shapejit::kernels {
namespace {

/// Gives a channel's values in fours, from a first term and their number. The other lanes are 0.
using Quads = std::function<Value(const Term&, unsigned)>;

Value first_lanes(Value quad, unsigned count) {
  return select(ir::lane_indices({Scalar::i32, partial_sums}) < count, quad, 0);
}

/// A window as it lies in the series.
Quads gathered(Array x, Value term_stride) {
  return [=](const Term& term, unsigned count) {
    std::vector<Value> values(partial_sums, 0);
    for (unsigned k = 0; k < count; ++k) values[k] = x[(term.j + k) * term_stride];
    return ir::concatenate(values);
  };
}

Quads normalized(const Emitter& e, const Quads& x, Value first, Value flat_limit) {
  const auto average = [&](const Quads& values) {
    const Variable partial(-0.0, {e.real(), partial_sums});
    e.for_each_quad([&](const Term& term, unsigned count) {
      partial.set(partial + first_lanes(values(term, count), count));
    });
    return fold(partial, ir::operator+) * (1 / convert(e.length(), e.real()));
  };
  const Quads rise = [=](const Term& term, unsigned count) { return x(term, count) - first; };
  const Value mean = average(rise);
  const Quads centered = [=](const Term& term, unsigned count) { return rise(term, count) - mean; };
  const Value deviation = sqrt(average([&](const Term& term, unsigned count) {
    const Value values = centered(term, count);
    return values * values;
  }));
  const Value inverse = select(flat_limit < deviation, 1 / deviation, 0);
  return [=](const Term& term, unsigned count) {
    return first_lanes(centered(term, count) * inverse, count);
  };
}

/// A channel of one of the shapelets, or of the windows that are packed like them.
Array packed(const Emitter& e, Array all, Value index, const Channel& channel) {
  return all + (index * e.channel_count() + channel.rank) * e.padded_length();
}

Value refine(const Emitter& e, const std::function<Quads(Value, const Channel&)>& window_at) {
  const Value first = e.integer(&Lanes::first);
  const Array shapelets = packed(e, e.array(&Shapelets::values, e.real()), first, {0, 0});
  const Array thresholds = e.array(&Shapelets::thresholds, e.real()) + first;
  const Array listed = e.array(&Listed::windows, Scalar::i32);
  const Array weights = e.array(&Listed::weights, Scalar::i32);
  const Array words = e.array(&Doubts::words, Scalar::i64);
  const Value lane_bits = e.integer(&Doubts::lane_bits);
  const Value lane_mask = (1 << lane_bits) - 1;
  const ResultsView results(e, first);

  // No branch but the loop's own, since where the bits lie cannot be predicted.
  const Variable word(0, {});
  const Variable bits(words[0]);
  ir::loop(e.integer(&Doubts::count), 1, [&](Value) {
    const Value swapped = words[word + 1] & Doubts::swapped;
    const Value place = lowest_set_bit(bits);
    const Value bit =
        words[word + 1] - swapped + place + (place & swapped) - (place >> 1 & swapped);
    const Value rest = bits & (bits - 1);
    bits.set(select(equal(rest, 0), words[word + 2], rest));
    word.set(select(equal(rest, 0), word + 2, word));

    const Value lane = bit & lane_mask;
    const Value index = bit >> lane_bits;
    const Value window = widen_unsigned(listed[index], Scalar::i64);
    const Variable partial(-0.0, {e.real(), partial_sums});
    e.for_each_channel([&](const Channel& channel) {
      const Quads w = window_at(window, channel);
      const Array s = packed(e, shapelets, lane, channel);
      e.for_each_quad([&](const Term& term, unsigned count) {
        partial.set(partial + abs(w(term, count) - (s + term.j).load(partial_sums)));
      });
    });
    const Value distance = fold(partial, ir::operator+);
    results.offer(lane, distance, window);
    const Value weight = widen_unsigned(convert(weights[index], Scalar::i16), Scalar::i32);
    results.count(lane, select(distance < thresholds[lane], weight, 0));
  });
  return 0;
}

}  // namespace

Value emit_refine(const Emitter& e, bool normalize) {
  const RowsView series = e.rows<Series>(e.real());
  const Array flat_limits = e.array(&FlatLimits::first, e.real());
  return refine(e, [&](Value window, const Channel& channel) {
    const Array x = series.row(channel.index, 0) + window;
    const Quads raw = gathered(x, series.term_stride);
    return normalize ? normalized(e, raw, x[0], flat_limits[channel.index]) : raw;
  });
}

Value emit_refine_laid_out(const Emitter& e) {
  const Array laid_out = e.array<LaidOut>(e.real());
  return refine(e, [&](Value window, const Channel& channel) {
    const Array w = packed(e, laid_out, window, channel);
    return [w](const Term& term, unsigned) { return (w + term.j).load(partial_sums); };
  });
}

Value emit_refine_firsts(const Emitter& e) {
  constexpr unsigned together = 4;
  const Value first = e.integer(&Lanes::first);
  const Array laid_out = e.array<LaidOut>(e.real());
  const Array shapelets = packed(e, e.array(&Shapelets::values, e.real()), first, {0, 0});
  const Array thresholds = e.array(&Shapelets::thresholds, e.real()) + first;
  const Array listed = e.array(&Listed::windows, Scalar::i32);
  const Array firsts = e.array(&Doubts::firsts, Scalar::i16);
  const Array least = e.array(&Results::least, e.real()) + first;
  const Array position = e.array(&Results::position, Scalar::i32) + first;
  const ResultsView results(e, first);
  ir::loop(e.integer(&Doubts::first_count), together, [&](Value lane) {
    std::vector<Value> windows;
    std::vector<Variable> partial;
    for (unsigned k = 0; k < together; ++k) {
      const Value window = listed[widen_unsigned((firsts + lane)[k], Scalar::i64)];
      (position + lane + k).store(window);
      windows.push_back(widen_unsigned(window, Scalar::i64));
      partial.emplace_back(-0.0, ir::Type{e.real(), partial_sums});
    }
    e.for_each_channel([&](const Channel& channel) {
      e.for_each_quad([&](const Term& term, unsigned) {
        for (unsigned k = 0; k < together; ++k) {
          const Array w = packed(e, laid_out, windows[k], channel) + term.j;
          const Array s = packed(e, packed(e, shapelets, lane, {0, 0}), k, channel) + term.j;
          partial[k].set(partial[k] + abs(w.load(partial_sums) - s.load(partial_sums)));
        }
      });
    });
    // The reference's last three additions, for all four at once.
    const auto add = [](Value a, Value b, std::array<unsigned, 4> left, unsigned gap) {
      return shuffle(a, b, 4, [&](unsigned i) { return left.at(i); }) +
             shuffle(a, b, 4, [&](unsigned i) { return left.at(i) + gap; });
    };
    const Value distances = add(add(partial[0], partial[2], {0, 1, 4, 5}, 2),
                                add(partial[1], partial[3], {0, 1, 4, 5}, 2), {0, 4, 2, 6}, 1);
    (least + lane).store(distances);
    results.count(lane, 0 - convert(distances < (thresholds + lane).load(together), Scalar::i32));
  });
  return 0;
}

}  // namespace shapejit::kernels
