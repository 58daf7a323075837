#include "base/stage.hpp"

#include <cmath>

#include "base/report.hpp"

namespace shapejit {

double Stage::at(double fraction) const {
  return std::lerp(from_, to_, fraction);
}

Stage Stage::part(double from, double to) const {
  Stage stretch = *this;
  stretch.from_ = at(from);
  stretch.to_ = at(to);
  return stretch;
}

Stage Stage::step(std::size_t index, std::size_t count) const {
  const auto steps = static_cast<double>(count);
  return part(static_cast<double>(index) / steps, static_cast<double>(index + 1) / steps);
}

Stage Stage::sized_for(double operations) const {
  constexpr double operations_worth_sharing = 4e6;
  return operations < operations_worth_sharing ? with_at_most(1) : *this;
}

Stage Stage::with_at_most(unsigned threads) const {
  Stage stretch = *this;
  stretch.threads_ = std::min(threads_, threads);
  return stretch;
}

RunOptions Stage::options() const {
  RunOptions run{threads_, run_->memory_limit, run_->scratch_directory};
  // Callbacks may have state, so they are called where they are, not copied.
  if (run_->on_warning) run.on_warning = std::cref(run_->on_warning);
  if (run_->on_progress) {
    run.on_progress = [*this](const Progress& progress) { report(progress.fraction); };
  }
  return run;
}

void Stage::report(double fraction) const {
  report_progress(*run_, name_, at(fraction));
}

void Stage::for_each(std::size_t count, const ParallelTask& task) const {
  parallel_for(options(), name_, count, task);
}

void Stage::side_by_side(std::initializer_list<std::function<void()>> steps) const {
  for_each(steps.size(), [&](std::size_t i, unsigned) { std::data(steps)[i](); });
}

}  // namespace shapejit
