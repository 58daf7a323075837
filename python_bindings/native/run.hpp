#pragma once

#include <chrono>
#include <cstdint>

#include "arrays.hpp"
#include "shapejit/engine.hpp"

namespace shapejit::python {

/// What one call may use, and the Python functions that it reports to.
struct Run {
  unsigned threads = 1;
  std::uint64_t memory_limit = 0;
  py::object on_warning;
  py::object on_progress;  ///< Or None.

  /// Returns work(engine), which runs without the GIL and is cancelled by Ctrl-C.
  template <class Work>
  auto operator()(const Work& work) const {
    Clock::time_point last_check = Clock::now();
    const Engine engine = make_engine(last_check);
    const py::gil_scoped_release released;
    return work(engine);
  }

 private:
  using Clock = std::chrono::steady_clock;
  Engine make_engine(Clock::time_point& last_check) const;
};

/// A method of an engine, as a function of a Run that gives its result as an array.
template <class Result, class... Args>
auto giving_array(Result (AnyModel::*method)(const Engine&, Args...) const) {
  return [method](const AnyModel& model, const Run& run, Args... args) {
    return to_array(run([&](const Engine& engine) { return (model.*method)(engine, args...); }));
  };
}

/// Of the one engine that all calls share.
EngineStatistics process_statistics();

}  // namespace shapejit::python
