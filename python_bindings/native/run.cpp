#include "run.hpp"

#include <omp.h>

#include <utility>

#include "arrays.hpp"
#include "shapejit/text.hpp"

namespace shapejit::python {
namespace {

/// Taking the GIL can mean waiting for another thread, so short calls never do.
constexpr std::chrono::milliseconds signal_interval(40);

const char* name_of(Warning::Kind kind) {
  if (kind == Warning::Kind::cache) return "cache";
  return kind == Warning::Kind::data ? "data" : "system";
}

/// Made at the first call, under the GIL. It is never destroyed, because daemon threads may still
/// be running its kernels when the interpreter exits.
const Engine* process_engine = nullptr;

}  // namespace

Engine Run::make_engine(Clock::time_point& last_check) const {
  RunOptions run{.threads = threads, .memory_limit = memory_limit};
  // The library copies these functions without the GIL, so they must not own Python objects.
  run.on_warning = [this](const Warning& warning) {
    const py::gil_scoped_acquire held;
    on_warning(name_of(warning.kind), to_text(warning.message));
  };
  run.on_progress = [this, &last_check,
                     verbose = !on_progress.is_none()](const Progress& progress) {
    if (!verbose && Clock::now() - last_check < signal_interval) return;
    const py::gil_scoped_acquire held;
    last_check = Clock::now();
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (verbose) on_progress(progress.stage, progress.fraction);
  };
  if (process_engine == nullptr) process_engine = new Engine({}, {.threads = 1});
  return process_engine->with(std::move(run));
}

EngineStatistics process_statistics() {
  return process_engine != nullptr ? process_engine->statistics() : EngineStatistics{};
}

void bind_run(py::module_& module) {
  py::class_<Run>(module, "Run").def(py::init<unsigned, std::uint64_t, py::object, py::object>());
  module.def("available_threads", &available_threads);
  module.def("openmp_threads", &omp_get_max_threads);
  module.def("parse_byte_size", &parse_byte_size);
}

}  // namespace shapejit::python
