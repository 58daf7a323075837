#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "shapejit/model_file.hpp"
#include "shapejit/scan.hpp"

namespace shapejit {

namespace model_file {
struct StoredModel;
}

/// A fitted model of any method and kind: immutable, cheap to copy and safe to share between
/// threads. Shapelets and features are numbered through all its views. What its kind cannot do
/// throws InputError.
class AnyModel {
 public:
  AnyModel(const Model& model);
  /// Opens any model file.
  static AnyModel load(const std::filesystem::path& path);
  /// The file appears whole or not at all.
  void save(const std::filesystem::path& path) const;

  /// "rdst", "ensemble" or "pooled".
  std::string_view method() const;
  /// "transform", "classifier", "regressor" or "ensemble".
  std::string_view kind() const;
  std::size_t channels() const;
  /// Empty unless it classifies.
  std::span<const std::string> class_names() const;
  std::size_t shapelet_count() const;
  Shapelet shapelet(std::size_t index) const;
  View view_of(std::size_t shapelet) const;
  std::vector<std::string> feature_names() const;

  Matrix transform(const Engine& engine, SeriesBatch series) const;
  /// A column for each class, or for each target of a regressor. An ensemble has none.
  Matrix decision_function(const Engine& engine, SeriesBatch series) const;
  Matrix predict_proba(const Engine& engine, SeriesBatch series) const;
  /// Indices into class_names().
  std::vector<std::uint32_t> predict_classes(const Engine& engine, SeriesBatch series) const;

  /// A row for each class or target, and a column for each feature: its standardized ridge weight.
  Matrix importance() const;
  /// `output` is the index of a class or a target. Unset means the predicted class, or the first
  /// target.
  Explanation explain(const Engine& engine, SeriesView series,
                      std::optional<std::size_t> output = {}) const;
  std::vector<Saliency> saliency(const Engine& engine, SeriesBatch series,
                                 std::optional<std::size_t> output = {}) const;
  /// Each channel's share of what moves the scores of these series.
  std::vector<double> channel_importance(const Engine& engine, SeriesBatch series) const;
  /// The distance from a shapelet to each window.
  std::vector<double> distance_profile(const Engine& engine, std::size_t shapelet,
                                       SeriesView series) const;
  /// A model of at most `count` of the shapelets, which imitates this one on series like these.
  AnyModel prune(const Engine& engine, SeriesBatch series, std::span<const std::string> labels,
                 std::size_t count) const;
  AnyModel prune(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                 std::size_t count) const;
  /// Writes it as C99 to a file such as model.c, and its header beside that.
  void export_c(const std::filesystem::path& path, bool with_main = false) const;

  /// The same model, which knows the window, the layout and the channels of its training data.
  AnyModel remembering(const Dataset& train) const;
  /// The events of a recording: a table with a row for each time step, or a series in memory.
  void scan(const Engine& engine, const std::filesystem::path& path, const EventListener& listener,
            const ScanOptions& options = {}) const;
  void scan(const Engine& engine, SeriesView recording, const EventListener& listener,
            const ScanOptions& options = {}) const;

  /// Compiles its kernels, as shapejit::warm_up does.
  EngineStatistics warm_up(const Engine& engine, std::span<const std::string> cpus = {}) const;

  /// For the library's own use.
  explicit AnyModel(model_file::StoredModel stored);

 private:
  std::shared_ptr<const model_file::StoredModel> stored_;
};

}  // namespace shapejit
