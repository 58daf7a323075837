#include "shapejit/any_model.hpp"

#include "c_export/c_export.hpp"
#include "model/fronts.hpp"
#include "model_file/stored_model.hpp"
#include "prune/prune.hpp"
#include "scan/remembered.hpp"
#include "scan/scan.hpp"

namespace shapejit {

using model_file::StoredModel;

AnyModel::AnyModel(StoredModel stored)
    : stored_(std::make_shared<StoredModel>(std::move(stored))) {}

AnyModel::AnyModel(const Model& model) : AnyModel(StoredModel{model::pipeline_of(model)}) {}

AnyModel AnyModel::load(const std::filesystem::path& path) {
  return AnyModel(model_file::load(path));
}

void AnyModel::save(const std::filesystem::path& path) const {
  model_file::save(*stored_, path);
}

std::string_view AnyModel::method() const {
  return name_of(stored_->pipeline.method());
}

std::string_view AnyModel::kind() const {
  return stored_->pipeline.kind();
}

std::size_t AnyModel::channels() const {
  return stored_->pipeline.first().channels();
}

std::span<const std::string> AnyModel::class_names() const {
  return stored_->pipeline.class_names();
}

std::size_t AnyModel::shapelet_count() const {
  return stored_->pipeline.shapelet_count();
}

Shapelet AnyModel::shapelet(std::size_t index) const {
  const auto place = stored_->pipeline.locate(index);
  return place.block.block->shapelet(place.index);
}

View AnyModel::view_of(std::size_t shapelet) const {
  return stored_->pipeline.locate(shapelet).block.view.kind;
}

std::vector<std::string> AnyModel::feature_names() const {
  return stored_->pipeline.feature_names(false);
}

Matrix AnyModel::transform(const Engine& engine, SeriesBatch series) const {
  Matrix features(series.size(), stored_->pipeline.feature_count());
  stored_->pipeline.transform(engine, series, {features.values().data(), features.columns()});
  return features;
}

Matrix AnyModel::decision_function(const Engine& engine, SeriesBatch series) const {
  return stored_->pipeline.scores(engine, series);
}

Matrix AnyModel::predict_proba(const Engine& engine, SeriesBatch series) const {
  return stored_->pipeline.probabilities(engine, series);
}

std::vector<std::uint32_t> AnyModel::predict_classes(const Engine& engine,
                                                     SeriesBatch series) const {
  return stored_->pipeline.classes(engine, series);
}

Matrix AnyModel::importance() const {
  return stored_->pipeline.importance();
}

Explanation AnyModel::explain(const Engine& engine, SeriesView series,
                              std::optional<std::size_t> output) const {
  return stored_->pipeline.explain(engine, series, output);
}

std::vector<Saliency> AnyModel::saliency(const Engine& engine, SeriesBatch series,
                                         std::optional<std::size_t> output) const {
  return stored_->pipeline.saliency(engine, series, output);
}

std::vector<double> AnyModel::channel_importance(const Engine& engine, SeriesBatch series) const {
  return stored_->pipeline.channel_importance(engine, series);
}

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch series,
                         std::span<const std::string> labels, std::size_t count) const {
  const model::Pipeline& full = stored_->pipeline;
  return AnyModel(stored_->with(prune::prune(engine, full, series, prune::answers_for(full, labels),
                                             count, stored_->seed())));
}

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                         std::size_t count) const {
  const model::Answers answers{.targets = {targets.begin(), targets.end()}};
  return AnyModel(stored_->with(
      prune::prune(engine, stored_->pipeline, series, answers, count, stored_->seed())));
}

void AnyModel::export_c(const std::filesystem::path& path, bool with_main) const {
  c_export::save(stored_->pipeline, path, with_main);
}

AnyModel AnyModel::remembering(const Dataset& train) const {
  StoredModel copy = *stored_;
  scan::remember_data(copy, train);
  return AnyModel(std::move(copy));
}

void AnyModel::scan(const Engine& engine, const std::filesystem::path& path,
                    const EventListener& listener, const ScanOptions& options) const {
  scan::scan(engine, *stored_, path, options, listener);
}

void AnyModel::scan(const Engine& engine, SeriesView recording, const EventListener& listener,
                    const ScanOptions& options) const {
  scan::scan(engine, *stored_, recording, options, listener);
}

std::vector<double> AnyModel::distance_profile(const Engine& engine, std::size_t shapelet,
                                               SeriesView series) const {
  return stored_->pipeline.profile(engine, shapelet, series);
}

EngineStatistics AnyModel::warm_up(const Engine& engine, std::span<const std::string> cpus) const {
  return detail::warm_up_kernels(engine, stored_->pipeline.kernel_ids(), cpus);
}

}  // namespace shapejit
