#pragma once

#include "read/cutter.hpp"

namespace shapejit::scan {

/// Windows in a row, with the sums of their votes, which decide, and of their probabilities. The
/// two differ only where classes have costs.
struct Run {
  read::Moment before;
  read::Moment first;
  std::vector<double> sums;
  std::vector<double> chances;
  std::size_t windows = 0;

  std::size_t best() const;
};

/// Turns the windows of one recording into events. Another class takes over once it has led the
/// current one, in sum, for the least duration; its event then starts where that lead began.
class Smoother {
 public:
  /// Takes an event's windows, its class and its last row.
  using Emit = std::function<void(const Run&, std::size_t, const read::Moment&)>;

  struct Duration {
    double least = 0;
    bool is_time = false;  ///< Otherwise it is rows.
    std::size_t step = 1;  ///< The rows of a window's claim.
  };

  void add(const read::Claim& claim, std::span<const double> votes,
           std::span<const double> probabilities, const Duration& duration, const Emit& emit);
  /// At a gap or the end.
  void close(const read::Moment& last, const Emit& emit);

 private:
  void absorb_challenger();

  Run current_;
  std::size_t class_ = 0;
  Run challenger_;
};

}  // namespace shapejit::scan
