// The routines that prepare a tile of windows, with one window in each lane.
#include <optional>

#include "kernels/few_estimator.hpp"

namespace shapejit::kernels {
namespace {

/// Cells from the low bits of each lane of `wide`.
Value to_cells(const Emitter& e, Value wide) {
  const unsigned lanes = wide.type().lanes;
  const unsigned stride = bits_of(wide.type().scalar) / 32;
  const Value words = reinterpret(wide, Scalar::i32);
  const Value low_words = shuffle(words, words, lanes, [=](unsigned i) { return i * stride; });
  if (e.level() == Scalar::i32) return low_words;
  const unsigned copies = 32 / bits_of(e.level());
  const Value levels = reinterpret(low_words, e.level());
  return reinterpret(
      shuffle(levels, levels, copies * lanes, [=](unsigned i) { return i / copies * copies; }),
      Scalar::i32);
}

/// Adding 1.5 · 2^(mantissa bits) leaves the rounded value in the low bits.
double rounder(Scalar real) {
  return real == Scalar::f32 ? 0x1.8p23 : 0x1.8p52;
}

/// The nearest levels.
Value round_to_cells(const Emitter& e, Value x) {
  const int zero = e.level() == Scalar::i8 ? byte_zero : 0;
  return to_cells(e, x + (rounder(x.type().scalar) + zero));
}

/// One channel of the windows from `p` on.
Emitter::PerTerm load_windows(const RowsView& rows, Value channel, Value p, unsigned lanes) {
  return [=](const Term& term) { return (rows.row(channel, term.j) + p).load(lanes); };
}

Value average(const Emitter& e, ir::Type reals, const Emitter::PerTerm& value) {
  const OrderedSum sum(reals);
  e.for_each_term([&](const Term& term) { sum.add(term, value(term)); });
  return sum.total() * (1 / convert(e.length(), reals.scalar));
}

/// The normalized values times `scale`, with the reference's bits.
Emitter::PerTerm normalized(const Emitter& e, const Emitter::PerTerm& x, Value flat_limit,
                            std::optional<Value> scale = {}) {
  const Value first = x({0, 0});
  const auto rise = e.remembered([=](const Term& term) { return x(term) - first; });
  const Value mean = average(e, first.type(), rise);
  const auto centered = e.remembered([=](const Term& term) { return rise(term) - mean; });
  const Value deviation = sqrt(
      average(e, first.type(), [&](const Term& term) { return centered(term) * centered(term); }));
  const Value inverse = select(flat_limit < deviation, 1 / deviation, 0);
  const Value factor = scale ? inverse * *scale : inverse;
  return [=](const Term& term) { return centered(term) * factor; };
}

/// Writes a cell's worth of windows. With doubles those are two vectors, which hide each other's
/// long chains of dependent steps.
class Normalizer {
 public:
  /// If it is `passing`, each vector of windows takes the place of the one before.
  explicit Normalizer(const Emitter& e, bool passing = false)
      : lanes(e.vector_of(Scalar::i32).lanes),
        e_(e),
        passing_(passing),
        on_grid_(e.signature().family != Family::direct),
        series_(e.rows<Series>(e.real())),
        result_(e.array(&Normalized::first, on_grid_ ? Scalar::i32 : e.real())),
        stride_(e.integer(&Windows::stride)),
        flat_limit_(e.real(&Normalized::flat_limit)),
        scale_(on_grid_ ? std::optional(e.real(&Normalized::scale)) : std::nullopt) {}

  unsigned lanes;

  void write(Value p, const Emitter::PerTerm& value) const {
    e_.for_each_term([&](const Term& term) { place(p, term).store(value(term)); });
  }

  Emitter::PerTerm written(Value p) const {
    return [this, p](const Term& term) { return place(p, term).load(lanes); };
  }

  void write_exactly(Value p) const {
    const auto z = normalized(e_, load_windows(series_, 0, p, lanes), flat_limit_, scale_);
    write(p, [&](const Term& term) { return on_grid_ ? round_to_cells(e_, z(term)) : z(term); });
  }

 private:
  Array place(Value p, const Term& term) const {
    return passing_ ? result_ + term.j * lanes : result_ + p + term.j * stride_;
  }

  const Emitter& e_;
  bool passing_;
  bool on_grid_;
  RowsView series_;
  Array result_;
  Value stride_;
  Value flat_limit_;
  std::optional<Value> scale_;
};

Value multiply_add(const Emitter& e, Value a, Value b, Value c) {
  return e.vector_bits() > 128 ? ir::multiply_add(a, b, c) : a * b + c;
}

/// Fills Moments: for each vector of windows, their means and then their factors. A factor is
/// negative where floats are not close enough.
void measure_roughly(const Emitter& e) {
  const ir::Type floats = e.vector_of(Scalar::f32);
  const RowsView rough = e.rows<Rough>(Scalar::f32);
  const Array moments = e.array<Moments>(Scalar::f32);
  const Value least_deviation = e.real(&Rough::least_deviation, Scalar::f32);
  const Value per_mean = 1 / e.real(&Rough::greatest_mean, Scalar::f32);
  const Value scale = e.real(&Normalized::scale, Scalar::f32);
  const Value share = 1 / convert(e.length(), Scalar::f32);
  // The factors lag a step behind. The whole chain would be too long for the CPU to overlap.
  const Variable last(0, {});
  const Variable mean(0, floats);
  const Variable squares(1, floats);
  const auto finish_last = [&] {
    const Value deviation = sqrt(squares * share);
    const Value unfit = deviation < max(least_deviation, abs(mean) * per_mean);
    (moments + 2 * last).store(mean);
    (moments + 2 * last + floats.lanes).store(select(unfit, -1, scale / deviation));
  };
  ir::loop(e.integer(&Windows::count), floats.lanes, [&](Value p) {
    const auto x = e.remembered(load_windows(rough, 0, p, floats.lanes));
    finish_last();
    last.set(p);
    mean.set(average(e, floats, x));
    std::vector<Variable> sums;
    sums.reserve(4);
    for (unsigned k = 0; k < 4; ++k) sums.emplace_back(0, floats);
    e.for_each_term([&](const Term& term) {
      const Variable& sum = sums[term.unrolled % 4];
      const Value centered = x(term) - mean;
      sum.set(multiply_add(e, centered, centered, sum));
    });
    squares.set((sums[0] + sums[1]) + (sums[2] + sums[3]));
  });
  finish_last();
}

/// Gives the cells of each vector of windows to `roughly`, or else its place to `exactly`. Those
/// have a loop of their own, which leaves the registers to the first.
void for_each_rough_vector(const Emitter& e,
                           const std::function<void(Value, const Emitter::PerTerm&)>& roughly,
                           const std::function<void(Value)>& exactly) {
  measure_roughly(e);
  const unsigned lanes = e.vector_of(Scalar::f32).lanes;
  const RowsView rough = e.rows<Rough>(Scalar::f32);
  const Array moments = e.array<Moments>(Scalar::f32);
  const Value count = e.integer(&Windows::count);
  const auto factor_at = [&](Value p) { return (moments + 2 * p + lanes).load(lanes); };
  const Variable any_unfit(0, {});
  ir::loop(count, lanes, [&](Value p) {
    const Value factor = factor_at(p);
    const Value unfit = mask_of(factor < 0);
    any_unfit.set(any_unfit | unfit);
    ir::when(equal(unfit, 0), [&] {
      const Value mean = (moments + 2 * p).load(lanes);
      const auto x = load_windows(rough, 0, p, lanes);
      roughly(p, e.remembered([&](const Term& term) {
        return to_cells(e, multiply_add(e, x(term) - mean, factor, rounder(Scalar::f32)));
      }));
    });
  });
  ir::when(0 < any_unfit, [&] {
    ir::loop(count, lanes,
             [&](Value p) { ir::when(0 < mask_of(factor_at(p) < 0), [&] { exactly(p); }); });
  });
}

Value biases_of(const Emitter& e, const Emitter::PerTerm& cells) {
  const Variable sum(0, e.vector_of(Scalar::i32));
  e.for_each_term(
      [&](const Term& term) { sum.set(sum + (cells(term) >> (32 - bits_of(e.level())))); });
  return to_cells(e, 0 - (sum >> 1));
}

/// Takes `run` lanes from each in turn.
Value interleave(Value a, Value b, unsigned run) {
  const unsigned lanes = a.type().lanes;
  return shuffle(a, b, 2 * lanes,
                 [=](unsigned i) { return i / run % 2 * lanes + i / (2 * run) * run + i % run; });
}

}  // namespace

Value emit_normalize(const Emitter& e) {
  const Normalizer normalizer(e);
  ir::loop(e.integer(&Windows::count), normalizer.lanes,
           [&](Value p) { normalizer.write_exactly(p); });
  return 0;
}

Value emit_normalize_roughly(const Emitter& e) {
  const Normalizer normalizer(e);
  for_each_rough_vector(e, std::bind_front(&Normalizer::write, &normalizer),
                        std::bind_front(&Normalizer::write_exactly, &normalizer));
  return 0;
}

Value emit_estimate_few_normalized(const Emitter& e) {
  const Normalizer normalizer(e, true);
  const FewEstimator estimator(e);
  for_each_rough_vector(
      e,
      [&](Value p, const Emitter::PerTerm& cells) {
        // Only terms that are written out can stay in registers.
        if (e.signature().looped) normalizer.write(p, cells);
        estimator.add(p, e.signature().looped ? normalizer.written(p) : cells, 0);
      },
      [&](Value p) {
        normalizer.write_exactly(p);
        estimator.add(p, normalizer.written(p), 0);
      });
  estimator.finish();
  return 0;
}

Value emit_estimate_few_raw(const Emitter& e) {
  const unsigned lanes = e.vector_of(Scalar::i32).lanes;
  const RowsView rows = e.rows<Cells>(Scalar::i32);
  const FewEstimator estimator(e);
  ir::loop(e.integer(&Windows::count), lanes, [&](Value p) {
    const auto cells = e.remembered(load_windows(rows, 0, p, lanes));
    estimator.add(p, cells, biases_of(e, cells));
  });
  estimator.finish();
  return 0;
}

Value emit_lay_out(const Emitter& e, bool normalize) {
  const ir::Type reals = e.vector_of(e.real());
  const RowsView series = e.rows<Series>(e.real());
  const Array flat_limits = e.array(&FlatLimits::first, e.real());
  const Array laid_out = e.array<LaidOut>(e.real());
  const Value reals_each = e.channel_count() * e.padded_length();
  ir::loop(e.integer(&Windows::count), reals.lanes, [&](Value p) {
    e.for_each_channel([&](const Channel& channel) {
      const auto x = load_windows(series, channel.index, p, reals.lanes);
      const auto w = normalize ? normalized(e, x, flat_limits[channel.index]) : x;
      const Array first = laid_out + p * reals_each + channel.rank * e.padded_length();
      e.for_each_quad([&](const Term& term, unsigned count) {
        std::vector<Value> rows(partial_sums, ir::typed(0, reals));
        for (unsigned k = 0; k < count; ++k) rows[k] = w({term.j + k, term.unrolled + k});
        const Value quads =
            interleave(interleave(rows[0], rows[1], 1), interleave(rows[2], rows[3], 1), 2);
        for (unsigned k = 0; k < reals.lanes; ++k) {
          (first + k * reals_each + term.j)
              .store(shuffle(quads, quads, partial_sums,
                             [=](unsigned i) { return k * partial_sums + i; }));
        }
      });
    });
  });
  return 0;
}

Value emit_sum_windows(const Emitter& e) {
  const ir::Type sums = e.vector_of(Scalar::i32);
  const RowsView cells = e.rows<Cells>(Scalar::i32);
  const Array biases = e.array<Biases>(Scalar::i32);
  ir::loop(e.integer(&Windows::count), sums.lanes, [&](Value p) {
    (biases + p).store(biases_of(e, load_windows(cells, 0, p, sums.lanes)));
  });
  return 0;
}

}  // namespace shapejit::kernels
