// A fit on a cluster. Python objects carry the parts and the passes: see _dask_features.py.
#include "shapejit/distributed.hpp"

#include "arrays.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

using PackedBlocks = std::vector<InputArray<std::int16_t>>;

AnyModel finish_fit(const DistributedFit& fit, const Run& run, SeriesBatch sample,
                    std::string_view traces, const std::vector<std::size_t>& lengths,
                    const py::function& features_of) {
  // The solver runs without the GIL, so only this function owns a Python object.
  py::object features;
  const auto pass = [&](const std::string& shared, const std::vector<std::string>& own, bool summed,
                        const WorkerParts::Receive& receive) {
    const py::gil_scoped_acquire held;
    const std::vector<py::bytes> messages(own.begin(), own.end());
    for (const py::handle answer : features.attr("run_pass")(py::bytes(shared), messages, summed))
      receive(answer.cast<std::string_view>());
  };
  const auto change = [&](const std::string& shared) {
    const py::gil_scoped_acquire held;
    features.attr("change")(py::bytes(shared));
  };
  const auto parts_of = [&](const AnyModel& draft, std::size_t member, std::size_t width) {
    const py::gil_scoped_acquire held;
    features = features_of(AnyModel(draft), member, width);
    return WorkerParts{features.attr("starts").cast<std::vector<std::size_t>>(), pass, change};
  };
  return run(
      [&](const Engine& engine) { return fit.run(engine, sample, traces, lengths, parts_of); });
}

PackedBlocks pack_features(const Run& run, const AnyModel& draft, std::size_t member,
                           SeriesBatch series) {
  PackedBlocks blocks;
  run([&](const Engine& engine) {
    DistributedFit::pack(engine, draft, member, series, [&](std::size_t size) {
      const py::gil_scoped_acquire held;
      return blocks.emplace_back(static_cast<py::ssize_t>(size)).mutable_data();
    });
  });
  return blocks;
}

py::bytes trace_series(SeriesBatch series, std::size_t points) {
  return [&] {
    const py::gil_scoped_release released;
    return DistributedFit::trace(series, points);
  }();
}

py::array changed_block(const InputArray<std::int16_t>& block, std::string_view shared) {
  py::array_t<std::int16_t> copy(block.size(), block.data());
  const std::span levels(copy.mutable_data(), values_of(block).size());
  {
    const py::gil_scoped_release released;
    DistributedFit::change_block(levels, shared);
  }
  return copy;
}

py::bytes answer_pass(const PackedBlocks& blocks, std::string_view shared, std::string_view own) {
  FeaturePart part(blocks.size());
  std::ranges::transform(blocks, part.begin(), values_of<std::int16_t>);
  return [&] {
    const py::gil_scoped_release released;
    return DistributedFit::answer_pass(part, shared, own);
  }();
}

}  // namespace

void bind_distributed(py::module_& module) {
  py::class_<DistributedFit>(module, "DistributedFit")
      .def(py::init([](Answers answers, const Recipe& recipe, const InputArray<std::uint64_t>& keys,
                       std::size_t bytes_each, const Run& run) {
        return DistributedFit(std::move(answers), recipe, values_of(keys), bytes_each,
                              run.memory_limit);
      }))
      .def("sampled", &DistributedFit::sampled)
      .def("traced_points", &DistributedFit::traced_points)
      .def("finish", &finish_fit);
  module.def("rows_per_feature_block", &DistributedFit::rows_per_block);
  module.def("pack_features", &pack_features);
  module.def("trace_series", &trace_series);
  module.def("changed_block", &changed_block);
  module.def("answer_pass", &answer_pass);
}

}  // namespace shapejit::python
