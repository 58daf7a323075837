// The kernels and their cache.
#include <string>
#include <vector>

#include "arrays.hpp"
#include "run.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/warmup.hpp"

namespace shapejit::python {
namespace {

using Cpus = std::vector<std::string>;

py::tuple to_counts(const EngineStatistics& statistics) {
  return py::make_tuple(statistics.kernels_compiled, statistics.kernels_loaded,
                        statistics.cache_faults);
}

py::dict describe_cache() {
  using namespace py::literals;
  const CacheInfo info = [] {
    const py::gil_scoped_release released;
    return cache_info();
  }();
  return py::dict(
      "enabled"_a = info.enabled,
      "directory"_a = info.directory.empty() ? py::none() : py::cast(info.directory),
      "problem"_a = info.problem.empty() ? py::none() : py::object(to_text(info.problem)),
      "read_only"_a = info.read_only, "entries"_a = info.entries, "bytes"_a = info.bytes,
      "max_bytes"_a = info.max_bytes, "warnings"_a = to_texts(info.warnings));
}

}  // namespace

void bind_runtime(py::module_& module) {
  module.def("version", &version);
  module.def("set_cache_enabled", &set_cache_enabled);
  module.def("cache_info", &describe_cache);
  module.def("statistics", [] { return to_counts(process_statistics()); });
  module.def("warm_up", [](const Run& run, const std::vector<unsigned>& ids, const Cpus& cpus) {
    return to_counts(run([&](const Engine& engine) { return warm_up_kernels(engine, ids, cpus); }));
  });
}

}  // namespace shapejit::python
