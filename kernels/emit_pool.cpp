// The pooled model's distances, with a shapelet in each lane: see pool_reference.cpp.
#include "kernels/emitter.hpp"

namespace shapejit::kernels {
namespace {

/// Some vectors of a panel's shapelets, from the lane `first` on, against all windows.
class PoolSweep {
 public:
  PoolSweep(const Emitter& e, Value first)
      : e_(e),
        type_(e.vector_of(e.level())),
        vectors_(vectors_of(e)),
        panel_(e.array(&PoolRows::levels, e.level()) + first),
        cells_(e.rows<Cells>(Scalar::i32)) {}

  /// Two vectors share the loads of the windows.
  static unsigned vectors_of(const Emitter& e) {
    return std::min<unsigned>(2, pool_width / e.vector_of(e.level()).lanes);
  }

  Value row(Value index, unsigned vector) const {
    return (panel_ + index * pool_width + vector * type_.lanes).load(type_.lanes);
  }

  /// Calls visit(window, vector, distances), for several windows in each turn of the loop.
  void run(const std::function<void(Value, unsigned, Value)>& visit) {
    const bool has_32_registers = e_.vector_bits() == 512;
    if (has_32_registers && !e_.signature().multivariate) {
      for (unsigned v = 0; v < vectors_; ++v)
        held_.push_back(
            e_.remembered([&](const Term& term) { return row(term.j + pool_term_row, v); }));
    }
    constexpr unsigned together = 4;
    const Value count = e_.integer(&Windows::count);
    const Value whole = count / together * together;
    when(0 < whole,
         [&] { ir::loop(whole, together, [&](Value p) { measure(p, together, visit); }); });
    when(whole < count,
         [&] { ir::loop(count - whole, 1, [&](Value p) { measure(whole + p, 1, visit); }); });
  }

 private:
  void measure(Value first, unsigned windows,
               const std::function<void(Value, unsigned, Value)>& visit) const {
    const bool bytes = e_.level() == Scalar::i8;
    std::vector<Variable> sums;
    sums.reserve(windows * vectors_);
    for (unsigned i = 0; i < windows * vectors_; ++i)
      sums.emplace_back(row(pool_origin_row, i % vectors_));
    const auto add_to_all = [&](const Array& cells, const auto& term) {
      for (unsigned w = 0; w < windows; ++w) {
        const Value cell =
            reinterpret(typed(cells[first + w], e_.vector_of(Scalar::i32)), e_.level());
        for (unsigned v = 0; v < vectors_; ++v)
          sums[w * vectors_ + v].set(sums[w * vectors_ + v] + term(cell, v));
      }
    };
    e_.for_each_channel([&](const Channel& channel) {
      if (!bytes) {
        add_to_all(
            e_.array(&Cells::biases, Scalar::i32) + channel.rank * e_.integer(&Windows::stride),
            [](Value cell, unsigned) { return cell; });
      }
      e_.for_each_term([&](const Term& term) {
        std::vector<Value> own;
        own.reserve(vectors_);
        for (unsigned v = 0; v < vectors_; ++v)
          own.push_back(held_.empty() ? row(channel.rank * e_.length() + term.j + pool_term_row, v)
                                      : held_[v](term));
        add_to_all(cells_.row(channel.index, term.j), [&](Value cell, unsigned v) {
          return bytes ? max_unsigned(cell, own[v]) : max(cell, own[v]);
        });
      });
    });
    for (unsigned i = 0; i < sums.size(); ++i) visit(first + i / vectors_, i % vectors_, sums[i]);
  }

  const Emitter& e_;
  ir::Type type_;
  unsigned vectors_;
  Array panel_;
  RowsView cells_;
  std::vector<Emitter::PerTerm> held_;
};

/// Of one vector of shapelets, from the lane `first` on.
void store_pooled(const Emitter& e, Value first, Value least, Value shortfall) {
  const unsigned lanes = least.type().lanes;
  const auto as = [](Scalar real, Value levels) {
    return convert(widen_unsigned(levels, Scalar::i32), real);
  };
  const Value size = e.real(&Pooled::level_size, Scalar::f32);
  when(0 < size, [&] {
    // Both are whole numbers below 2^24, so this rounds as the reference's doubles do.
    const Value mean =
        as(Scalar::f32, shortfall) / convert(e.integer(&Windows::count), Scalar::f32);
    (e.array(&Pooled::features, Scalar::f32) + 2 * first)
        .store(shuffle(as(Scalar::f32, least) * size, mean * size, 2 * lanes,
                       [=](unsigned i) { return i / 2 + i % 2 * lanes; }));
  });
  when(equal(size, 0), [&] {
    const Array sums = e.array(&Pooled::shortfall, Scalar::f64) + first;
    const Array all_least = e.array(&Pooled::least, Scalar::f32) + first;
    sums.store(sums.load(lanes) + as(Scalar::f64, shortfall));
    all_least.store(min(all_least.load(lanes), as(Scalar::f32, least)));
  });
}

}  // namespace

Value emit_pool(const Emitter& e) {
  const ir::Type levels = e.vector_of(e.level());
  const unsigned bits = bits_of(e.level());
  const Scalar wide = bits == 8 ? Scalar::i16 : Scalar::i32;
  const auto lower = [&](Value a, Value b) { return bits == 8 ? min_unsigned(a, b) : min(a, b); };
  const unsigned vectors = PoolSweep::vectors_of(e);
  ir::loop(pool_width, vectors * levels.lanes, [&](Value first) {
    PoolSweep sweep(e, first);
    // Neighbouring lanes are added as one wide number. The upper ones are also added alone, which
    // tells the two apart afterwards.
    std::vector<Variable> least, pairs, uppers;  // NOLINT(readability-isolate-declaration)
    for (unsigned v = 0; v < vectors; ++v) {
      least.emplace_back(bits == 8 ? -1 : INT16_MAX, levels);
      pairs.emplace_back(0, e.vector_of(wide));
      uppers.emplace_back(0, e.vector_of(wide));
    }
    sweep.run([&](Value, unsigned v, Value distance) {
      least[v].set(lower(least[v], distance));
      const Value capped = reinterpret(lower(distance, sweep.row(pool_threshold_row, v)), wide);
      pairs[v].set(pairs[v] + capped);
      uppers[v].set(uppers[v] + shift_right_unsigned(capped, bits));
    });
    const Value count = convert(e.integer(&Windows::count), wide);
    for (unsigned v = 0; v < vectors; ++v) {
      const Value capped = shuffle(pairs[v] - (Value(uppers[v]) << bits), uppers[v], levels.lanes,
                                   [&](unsigned i) { return i / 2 + i % 2 * levels.lanes / 2; });
      const Value shortfall =
          widen_unsigned(sweep.row(pool_threshold_row, v), wide) * count - capped;
      store_pooled(e, first + v * levels.lanes, least[v], shortfall);
    }
  });
  return 0;
}

Value emit_trace(const Emitter& e) {
  const unsigned lanes = e.vector_of(e.level()).lanes;
  const Array distances = e.array<Distances>(Scalar::i16);
  ir::loop(pool_width, PoolSweep::vectors_of(e) * lanes, [&](Value first) {
    PoolSweep(e, first).run([&](Value window, unsigned v, Value distance) {
      (distances + window * pool_width + first + v * lanes)
          .store(widen_unsigned(distance, Scalar::i16));
    });
  });
  return 0;
}

}  // namespace shapejit::kernels
