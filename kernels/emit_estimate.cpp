// The routines that estimate distances on a grid. What an estimate means, and how wrong it can be,
// is in grid.hpp.
//
//     estimate(p) = origin + Σ_c (bias_p[c] + Σ_j max(w_p[c][j], s[c][j]))
#include "kernels/screen_lanes.hpp"

namespace shapejit::kernels {
namespace {

/// In a narrow layout. They share the arithmetic of their addresses.
constexpr unsigned vectors_of_windows = 2;

/// Whether a vector of shapelets fits the registers.
bool is_short(const Emitter& e) {
  return !e.signature().multivariate && !e.signature().looped;
}

class Estimator {
 public:
  /// Resident shapelets are loaded here, and others at each call of estimate().
  Estimator(const Emitter& e, const ScreenLanes& lanes, bool normalized, bool resident)
      : e_(e),
        lanes_(lanes),
        normalized_(normalized),
        cells_(e.rows<Cells>(Scalar::i32)),
        biases_(e.array(&Cells::biases, Scalar::i32)),
        stride_(e.integer(&Windows::stride)),
        origin_(lanes.panel_row(origin_row)),
        resident_(resident ? e.remembered(shapelets(0)) : nullptr) {}

  /// One value for each of `windows`, which in a narrow layout is the first of the value's windows.
  std::vector<Variable> estimate(std::span<const Value> windows) const {
    std::vector<Variable> sums;
    sums.reserve(windows.size());
    for (std::size_t k = 0; k < windows.size(); ++k) sums.emplace_back(origin_);
    const auto add_to_each = [&](Array row, const std::function<Value(Value)>& term_of) {
      for (std::size_t k = 0; k < windows.size(); ++k) {
        const Value cells = (row + windows[k]).load(lanes_.windows);
        const Value sum = sums[k] + term_of(lanes_.broadcast(cells));
        sums[k].set(windows.size() > 4 ? fenced(sum) : sum);
      }
    };
    e_.for_each_channel([&](const Channel& channel) {
      if (!normalized_) {
        add_to_each(biases_ + channel.index * stride_, [](Value bias) { return bias; });
      }
      const Emitter::PerTerm shapelet = resident_ ? resident_ : shapelets(channel.rank);
      e_.for_each_term([&](const Term& term) {
        const Value s = shapelet(term);
        add_to_each(cells_.row(channel.index, term.j), [&](Value w) { return max(w, s); });
      });
    });
    return sums;
  }

 private:
  Emitter::PerTerm shapelets(Value rank) const {
    return [this, rank](const Term& term) {
      return lanes_.panel_row(rank * e_.length() + term.j + first_term_row);
    };
  }

  const Emitter& e_;
  const ScreenLanes& lanes_;
  bool normalized_;
  RowsView cells_;
  Array biases_;
  Value stride_;
  Value origin_;
  Emitter::PerTerm resident_;
};

/// Returns the least of each lane.
Value estimate_listed(const Emitter& e, const ScreenLanes& lanes, const Estimator& estimator,
                      unsigned together) {
  const Array listed = e.array(&Listed::windows, Scalar::i32);
  const Value count = e.integer(&Listed::count);
  const Variable least(lanes.highest, lanes.levels);
  const auto estimate = [&](Value i, unsigned size, bool may_end) {
    std::vector<Value> windows;
    windows.reserve(size);
    for (unsigned k = 0; k < size; ++k)
      windows.push_back(
          convert(listed[k > 0 && may_end ? min(i + k, count - 1) : i + k], Scalar::i64));
    const std::vector<Variable> sums = estimator.estimate(windows);
    for (unsigned k = 0; k < size; ++k) {
      lanes.estimates_from(i + k).store(sums[k]);
      least.set(min(least, sums[k]));
    }
  };
  if (together <= 2 || !is_short(e)) {
    ir::loop(count, together, [&](Value i) { estimate(i, together, true); });
    return least;
  }
  // On a short series, filling up the last turn would add a twentieth.
  const Value whole = count / together * together;
  when(0 < whole,
       [&] { ir::loop(whole, together, [&](Value i) { estimate(i, together, false); }); });
  when(whole < count,
       [&] { ir::loop(count - whole, 2, [&](Value i) { estimate(whole + i, 2, true); }); });
  return least;
}

/// Returns the least of each lane.
Value estimate_consecutive(const Emitter& e, const ScreenLanes& lanes, const Estimator& estimator) {
  const Value count = e.integer(&Listed::count);
  const Variable least(lanes.highest, lanes.levels);
  // The least lags a step behind, since the last step may reach past the windows.
  const Variable last(lanes.highest, lanes.levels);
  ir::loop(count, lanes.windows, [&](Value p) {
    least.set(min(least, last));
    last.set(estimator.estimate({&p, 1})[0]);
    lanes.estimates_from(p).store(last);
  });
  const Value final_window = convert((count - 1) & (lanes.windows - 1), lanes.levels.scalar);
  return min(least, select(final_window < lanes.window_indices(), lanes.highest, last));
}

}  // namespace

Value emit_estimate(const Emitter& e, Layout layout, bool normalized) {
  const bool two_vectors = takes_two_vectors(layout, e.vector_bits(), bits_of(e.level()));
  const bool resident = is_short(e) && !two_vectors;
  // Shapelets that do not stay in registers are loaded once for several windows.
  const ScreenLanes lanes(e, layout, vectors_of_windows);
  const unsigned together = resident ? 1 : two_vectors ? 5 : 4;
  const Estimator estimator(e, lanes, normalized, resident);
  lanes.set_least(layout == Layout::narrow ? estimate_consecutive(e, lanes, estimator)
                                           : estimate_listed(e, lanes, estimator, together));
  // Sifting reads whole words of windows, and ignores those that are as far as can be.
  lanes.estimates_from(e.integer(&Listed::count))
      .store(ir::typed(lanes.highest, {e.level(), word_bits}));
  return 0;
}

Value emit_choose(const Emitter& e, bool normalized) {
  const ScreenLanes lanes(e, Layout::narrow, vectors_of_windows);
  const Estimator edges(e, lanes, normalized, is_short(e));
  const Value radii = lanes.broadcast(convert(e.integer(&Chosen::radii), Scalar::i32));
  const Array chosen = e.array(&Chosen::windows, Scalar::i32);
  const Array places = e.array(&Chosen::places, Scalar::i8);
  const Value count = e.integer(&Windows::count);
  const unsigned together = std::min(lanes.windows, 8U);
  const Variable end(0, {});
  ir::loop(count, lanes.windows, [&](Value p) {
    const Value beyond = convert(radii < edges.estimate({&p, 1})[0], e.level());
    const Value exists =
        ir::lane_indices({Scalar::i32, lanes.windows}) < convert(count - p, Scalar::i32);
    const Value bits = mask_of(equal(reinterpret(beyond, Scalar::i32), 0) & exists);
    for (unsigned k = 0; k < lanes.windows; k += together) {
      const Value byte = bits >> k & 255;
      (chosen + end)
          .store(widen_unsigned((places + byte * 8).load(together), Scalar::i32) +
                 convert(p + k, Scalar::i32));
      end.set(end + count_ones(byte));
    }
  });
  return end;
}

}  // namespace shapejit::kernels
