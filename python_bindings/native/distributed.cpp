// A fit on a cluster. Python objects carry the blocks and the passes: see _dask_features.py.
#include "model/distributed.hpp"

#include "arrays.hpp"
#include "options.hpp"
#include "ridge/feature_source.hpp"
#include "ridge/held_blocks.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

using linalg::In;
using linalg::Out;
using ridge::Standardization;
using PackedBlocks = std::vector<InputArray<ridge::Level>>;
/// The centers and the factors.
using Scaling = std::pair<InputArray<double>, InputArray<double>>;

auto as_matrix(const InputArray<float>& array) {
  return linalg::mapped(array.data(), array.shape(0), array.shape(1));
}

py::array copy_to_array(const In<float>& matrix) {
  py::array_t<float> copy({matrix.rows(), matrix.cols()});
  linalg::mapped(copy.mutable_data(), matrix.rows(), matrix.cols()) = matrix;
  return copy;
}

template <class T>
py::array copy_to_array(std::span<const T> values) {
  return py::array_t<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

/// It is called without the GIL, as all of the solver runs. The caller of the fit owns `features`.
class RemoteFeatures : public ridge::FeatureSource {
 public:
  explicit RemoteFeatures(py::handle features) : features_(features) {}

  ridge::ColumnMoments moments() override {
    const py::gil_scoped_acquire held;
    ridge::ColumnMoments all;
    for (const py::handle item : features_.attr("moments")()) {
      const auto part = item.cast<py::tuple>();
      all.merge({part[0].cast<std::size_t>(), copy_of(part[1].cast<InputArray<double>>()),
                 copy_of(part[2].cast<InputArray<double>>())});
    }
    return all;
  }

  void gather(const Stage& stage, const Standardization& standardization,
              std::span<const std::size_t> indices, Out<float> result) override {
    receive(stage, "gather", standardization, result, indices);
  }

  void combine(const Stage& stage, const Standardization& standardization,
               const In<float>& coefficients, Out<float> result) override {
    receive(stage, "combine", standardization, result, coefficients);
  }

  void normal_product(const Stage& stage, const Standardization& standardization,
                      std::span<const double> row_weights, const In<float>& directions,
                      Out<float> result) override {
    receive(stage, "normal_product", standardization, result, row_weights, directions);
  }

 private:
  /// Each method yields the rows of its result, in one piece or several.
  void receive(const Stage& stage, const char* method, const Standardization& standardization,
               Out<float>& result, const auto&... inputs) const {
    const py::gil_scoped_acquire held;
    const py::tuple pair =
        py::make_tuple(to_array(standardization.centers), to_array(standardization.factors));
    linalg::Index filled = 0;
    for (const py::handle item : features_.attr(method)(pair, copy_to_array(inputs)...)) {
      const auto piece = item.cast<InputArray<float>>();
      if (filled + piece.shape(0) > result.rows())
        throw py::value_error("a pass gave too many rows");
      result.middleRows(filled, piece.shape(0)) = as_matrix(piece);
      filled += piece.shape(0);
    }
    if (filled != result.rows()) throw py::value_error("a pass gave too few rows");
    stage.report(1);
  }

  py::handle features_;
};

StoredModel finish_fit(model::DistributedFit& fit, const Run& run, py::handle sample,
                       const py::function& features_of) {
  const auto views = view_all(sample);
  py::object features;
  const auto source_of = [&](const model::Pipeline& draft, std::size_t member, std::size_t width) {
    const py::gil_scoped_acquire held;
    features = features_of(StoredModel{draft}, member, width);
    return std::make_shared<RemoteFeatures>(features);
  };
  return {run([&](const Engine& engine) { return fit.run(engine, views, source_of); }),
          fit.recipe().options};
}

PackedBlocks pack_features(const Run& run, const StoredModel& draft, std::size_t member,
                           py::handle series) {
  const model::FeatureSet& set = draft.pipeline.members()[member].features;
  const auto views = view_all(series);
  PackedBlocks blocks;
  run([&](const Engine& engine) {
    draft.pipeline.check(engine, views);
    ridge::pack_blocks(
        {engine.run_options(), "transform"}, views.size(), set.columns(),
        [&](const Stage& stage, std::size_t first, std::size_t count, double* features) {
          set.compute(engine, stage, views, first, count, {features, set.columns()});
        },
        [&](std::size_t size) {
          const py::gil_scoped_acquire held;
          return blocks.emplace_back(static_cast<py::ssize_t>(size)).mutable_data();
        });
  });
  return blocks;
}

ridge::HeldBlocks held_blocks(const PackedBlocks& blocks, std::size_t columns) {
  std::vector<std::span<const ridge::Level>> spans(blocks.size());
  std::ranges::transform(blocks, spans.begin(), values_of<ridge::Level>);
  return {spans, columns};
}

/// Calls pass(blocks, standardization) without the GIL.
py::array run_pass(const PackedBlocks& blocks, const Scaling& scaling, const auto& pass) {
  const Standardization standardization{copy_of(scaling.first), copy_of(scaling.second)};
  const ridge::HeldBlocks held = held_blocks(blocks, standardization.centers.size());
  return copy_to_array([&] {
    const py::gil_scoped_release released;
    return pass(held, standardization);
  }());
}

}  // namespace

void bind_distributed(py::module_& module) {
  using model::DistributedFit;
  using model::SeriesFacts;
  py::class_<SeriesFacts>(module, "SeriesFacts")
      .def(py::init<std::size_t, std::size_t, std::optional<std::size_t>, bool>())
      .def("are_few", [](const SeriesFacts& facts, std::string_view method, const Run& run) {
        return DistributedFit::is_too_small(facts, parse_method(method), run.memory_limit);
      });
  py::class_<DistributedFit>(module, "DistributedFit")
      .def(py::init([](const SeriesFacts& facts, model::Answers answers, std::string_view method,
                       std::string_view options, const Run& run,
                       const InputArray<std::uint64_t>& keys) {
        return DistributedFit(facts, std::move(answers), recipe_of(method, options),
                              run.memory_limit, values_of(keys));
      }))
      .def("sampled", &DistributedFit::sampled)
      .def("finish", &finish_fit);

  module.def("rows_per_feature_block", &ridge::rows_per_feature_block);
  module.def("pack_features", &pack_features);
  module.def("block_moments", [](const PackedBlocks& blocks, std::size_t columns) {
    auto [rows, means, deviations] = held_blocks(blocks, columns).moments();
    return py::make_tuple(rows, to_array(std::move(means)), to_array(std::move(deviations)));
  });
  module.def("gather_rows", [](const PackedBlocks& blocks, const Scaling& scaling,
                               const InputArray<std::size_t>& rows) {
    return run_pass(blocks, scaling,
                    [&](auto& held, auto& by) { return held.gather(by, values_of(rows)); });
  });
  module.def("combine_rows", [](const PackedBlocks& blocks, const Scaling& scaling,
                                const InputArray<float>& coefficients) {
    return run_pass(blocks, scaling, [&](auto& held, auto& by) {
      return held.combine(by, as_matrix(coefficients));
    });
  });
  module.def("normal_product",
             [](const PackedBlocks& blocks, const Scaling& scaling,
                const InputArray<double>& weights, const InputArray<float>& directions) {
               return run_pass(blocks, scaling, [&](auto& held, auto& by) {
                 return held.normal_product(by, values_of(weights), as_matrix(directions));
               });
             });
}

}  // namespace shapejit::python
