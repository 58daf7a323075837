#include "shapejit/pooled.hpp"

#include "base/fail.hpp"
#include "model/fit.hpp"
#include "model_file/stored_model.hpp"

namespace shapejit {
namespace {

AnyModel fit_pooled(const Engine& engine, SeriesBatch series, const model::Answers& answers,
                    const PooledOptions& given) {
  const TransformOptions options{
      .max_shapelets = given.max_shapelets, .seed = given.seed, .solver = given.solver};
  return AnyModel(model_file::StoredModel{
      model::fit(engine, series, answers, {Method::pooled, options}), options});
}

AnyModel load_pooled(const std::filesystem::path& path, std::string_view kind) {
  AnyModel model = AnyModel::load(path);
  if (model.method() == name_of(Method::pooled) && model.kind() == kind) return model;
  reject("{} holds a {} of the method {}, not a pooled {}", path.string(), model.kind(),
         model.method(), kind);
}

}  // namespace

PooledShapeletTransform PooledShapeletTransform::fit(const Engine& engine, SeriesBatch series,
                                                     std::span<const std::uint32_t> classes,
                                                     const PooledOptions& options) {
  return PooledShapeletTransform(fit_pooled(
      engine, series, {.labels = {.classes = {classes.begin(), classes.end()}}}, options));
}

PooledShapeletClassifier PooledShapeletClassifier::fit(const Engine& engine, SeriesBatch series,
                                                       const Labels& labels,
                                                       const PooledOptions& options,
                                                       std::span<const double> class_weights) {
  return PooledShapeletClassifier(fit_pooled(
      engine, series, {model::Task::classify, labels, {class_weights.begin(), class_weights.end()}},
      options));
}

PooledShapeletRegressor PooledShapeletRegressor::fit(const Engine& engine, SeriesBatch series,
                                                     std::span<const double> targets,
                                                     const PooledOptions& options) {
  return PooledShapeletRegressor(fit_pooled(
      engine, series, {.task = model::Task::regress, .targets = {targets.begin(), targets.end()}},
      options));
}

PooledShapeletTransform PooledShapeletTransform::load(const std::filesystem::path& path) {
  return PooledShapeletTransform(load_pooled(path, "transform"));
}

PooledShapeletClassifier PooledShapeletClassifier::load(const std::filesystem::path& path) {
  return PooledShapeletClassifier(load_pooled(path, "classifier"));
}

PooledShapeletRegressor PooledShapeletRegressor::load(const std::filesystem::path& path) {
  return PooledShapeletRegressor(load_pooled(path, "regressor"));
}

std::vector<double> PooledShapeletRegressor::predict(const Engine& engine,
                                                     SeriesBatch series) const {
  const Matrix scores = decision_function(engine, series);
  return {scores.values().begin(), scores.values().end()};
}

EngineStatistics warm_up_pooled(const Engine& engine, std::span<const std::string> cpus) {
  return detail::warm_up_kernels(engine, model::kernel_ids_of({Method::pooled}), cpus);
}

}  // namespace shapejit
