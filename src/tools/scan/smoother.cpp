#include "scan/smoother.hpp"

#include <algorithm>
#include <utility>

namespace shapejit::scan {
namespace {

void add_to(std::vector<double>& sums, std::span<const double> values) {
  std::ranges::transform(sums, values, sums.begin(), std::plus());
}

}  // namespace

std::size_t Run::best() const {
  return std::ranges::max_element(sums) - sums.begin();
}

void Smoother::add(const read::Claim& claim, std::span<const double> votes,
                   std::span<const double> probabilities, const Duration& duration,
                   const Emit& emit) {
  if (challenger_.windows++ == 0) {
    challenger_.before = claim.before;
    challenger_.first = claim.first;
    challenger_.sums.assign(votes.size(), 0);
    challenger_.chances.assign(votes.size(), 0);
  }
  add_to(challenger_.sums, votes);
  add_to(challenger_.chances, probabilities);
  const std::size_t best = challenger_.best();
  if (current_.windows > 0 && challenger_.sums[class_] >= challenger_.sums[best])
    return absorb_challenger();
  // The end of the last claim is not known yet, so it is taken to be as long as the others.
  const auto windows = static_cast<double>(challenger_.windows);
  const auto step = static_cast<double>(duration.step);
  const double lasted = !duration.is_time ? windows * step
                        : windows > 1
                            ? (claim.first.time - challenger_.first.time) * windows / (windows - 1)
                            : (claim.first.time - claim.before.time) * step;
  if (lasted < duration.least) return;
  if (current_.windows > 0) emit(current_, class_, challenger_.before);
  current_ = std::exchange(challenger_, {});
  class_ = best;
}

void Smoother::close(const read::Moment& last, const Emit& emit) {
  if (current_.windows == 0) {
    current_ = std::exchange(challenger_, {});
    class_ = current_.best();
  }
  if (challenger_.windows > 0) absorb_challenger();
  emit(std::exchange(current_, {}), class_, last);
}

void Smoother::absorb_challenger() {
  add_to(current_.sums, challenger_.sums);
  add_to(current_.chances, challenger_.chances);
  current_.windows += std::exchange(challenger_.windows, 0);
}

}  // namespace shapejit::scan
