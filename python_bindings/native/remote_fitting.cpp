// Finishes a draft, which is a model from a sample of the series, with the iterative solver over
// the features of all. Python objects stand for those features: see shapejit/_dask_features.py.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "members.hpp"
#include "model/iterative_ridge.hpp"
#include "model/learning.hpp"
#include "model/memory_budget.hpp"
#include "model/views.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

using model::Dense;
using model::Stage;
using model::Standardization;

template <class T>
py::array copy_to_array(std::span<const T> values) {
  return to_array(std::vector<T>(values.begin(), values.end()));
}

py::array copy_to_array(Dense<const float> matrix) {
  py::array_t<float> copy({matrix.rows, matrix.columns});
  model::copy_values(matrix, Dense<float>{copy.mutable_data(), matrix.rows, matrix.columns});
  return copy;
}

/// It is called without the GIL, as all of the solver runs.
class RemoteFeatures : public model::FeatureSource {
 public:
  explicit RemoteFeatures(py::handle features) : features_(features) {}

  model::ColumnMoments moments() override {
    const py::gil_scoped_acquire held;
    model::ColumnMoments all;
    for (const py::handle item : features_.attr("moments")()) {
      const auto part = item.cast<py::tuple>();
      all.merge({part[0].cast<std::size_t>(), copy_of(part[1].cast<InputArray<double>>()),
                 copy_of(part[2].cast<InputArray<double>>())});
    }
    return all;
  }

  void gather(const Stage& stage, const Standardization& standardization,
              std::span<const std::size_t> indices, Dense<float> result) override {
    const py::gil_scoped_acquire held;
    receive(stage, "gather", standardization, result, copy_to_array(indices));
  }

  void combine(const Stage& stage, const Standardization& standardization,
               Dense<const float> coefficients, Dense<float> result) override {
    const py::gil_scoped_acquire held;
    receive(stage, "combine", standardization, result, copy_to_array(coefficients));
  }

  void normal_product(const Stage& stage, const Standardization& standardization,
                      std::span<const double> row_weights, Dense<const float> directions,
                      Dense<float> result) override {
    const py::gil_scoped_acquire held;
    receive(stage, "normal_product", standardization, result, copy_to_array(row_weights),
            copy_to_array(directions));
  }

 private:
  /// Each method yields the rows of its result, in one piece or several.
  template <class... Arrays>
  void receive(const Stage& stage, const char* method, const Standardization& standardization,
               Dense<float> result, const Arrays&... arrays) const {
    const py::tuple pair =
        py::make_tuple(to_array(standardization.centers), to_array(standardization.factors));
    std::size_t filled = 0;
    for (const py::handle item : features_.attr(method)(pair, arrays...)) {
      const auto piece = item.cast<InputArray<float>>();
      const std::size_t rows = values_of(piece).size() / result.columns;
      if (filled + rows > result.rows) throw py::value_error("a pass gave too many rows");
      model::copy_values(Dense<const float>{piece.data(), rows, result.columns},
                         result.row_range(filled, rows));
      filled += rows;
    }
    if (filled != result.rows) throw py::value_error("a pass gave too few rows");
    stage.report(1);
  }

  py::handle features_;
};

/// A draft, with its sample and the place of each of those series among all.
class Draft {
 public:
  Draft(SavedModel saved, py::object sample, const InputArray<std::size_t>& places)
      : saved_(std::move(saved)), sample_(std::move(sample)), places_(copy_of(places)) {}

  SavedModel as_transform() const { return {placed_transform(0), saved_.options}; }

  SavedModel as_regressor(const Run& run, const py::function& features_of,
                          const InputArray<double>& targets) const {
    model::RidgeProblem problem = model::regression_problem(values_of(targets));
    return {Regressor({placed_transform(0), solve(run, features_of, 0, problem).linear}),
            saved_.options};
  }

  /// An ensemble, if the draft is one.
  SavedModel as_classifier(const Run& run, const py::function& features_of,
                           const InputArray<std::uint32_t>& classes, std::vector<std::string> names,
                           const std::vector<double>& weights) const {
    const Labels labels{std::move(names), copy_of(classes)};
    model::RidgeProblem problem = model::classification_problem(labels, weights);
    const auto fit_member = [&](std::size_t member) {
      return model::make_classifier(placed_transform(member), labels, problem,
                                    solve(run, features_of, member, problem));
    };
    if (!std::holds_alternative<EnsembleClassifier>(saved_.model)) {
      return {fit_member(0), saved_.options};
    }
    std::vector<EnsembleMember> members;
    for (std::size_t member = 0; member < member_count(saved_); ++member) {
      const auto [view, scale] = view_of(saved_, member);
      members.push_back(model::make_member(view, scale, fit_member(member)));
    }
    return {EnsembleClassifier(std::move(members)), saved_.options};
  }

 private:
  ShapeletTransform placed_transform(std::size_t member) const {
    TransformParts parts = transform_of(saved_, member).parts();
    for (Shapelet& shapelet : parts.shapelets) {
      if (shapelet.origin) shapelet.origin->series = places_.at(shapelet.origin->series);
    }
    return ShapeletTransform(std::move(parts));
  }

  model::RidgeFit solve(const Run& run, const py::function& features_of, std::size_t member,
                        model::RidgeProblem& problem) const {
    const ShapeletTransform& transform = transform_of(saved_, member);
    const std::size_t rows = problem.targets.rows();
    const std::size_t columns = transform.feature_count();
    const std::size_t targets = problem.targets.columns();
    const auto sample = view_all(sample_);
    const model::SolverSizes sizes = run([&](const Engine& engine) {
      const auto [view, scale] = view_of(saved_, member);
      const model::ViewedSeries viewed({engine.run_options(), "view"}, view, scale, sample);
      problem.noise_levels = model::noise_levels(transform, viewed.series());
      const model::MemoryBudget budget(engine.run_options(), sample);
      const auto best = model::SolverSizes::within(budget.bytes(), rows, columns, targets);
      budget.require(best.bytes(rows, columns, targets), "the solver, on the client,");
      return best;
    });
    const py::object features = features_of(member, sizes.product_width());
    RemoteFeatures source(features);
    return run([&](const Engine& engine) {
      return model::fit_iterative_ridge({engine.run_options(), "ridge"}, source, problem, sizes);
    });
  }

  SavedModel saved_;
  py::object sample_;
  std::vector<std::size_t> places_;
};

}  // namespace

void bind_remote_fitting(py::module_& module) {
  py::class_<Draft>(module, "Draft")
      .def(py::init<SavedModel, py::object, const InputArray<std::size_t>&>())
      .def("as_transform", &Draft::as_transform)
      .def("as_regressor", &Draft::as_regressor)
      .def("as_classifier", &Draft::as_classifier);
}

}  // namespace shapejit::python
