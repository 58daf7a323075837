#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "shapejit/dataset.hpp"
#include "shapejit/decisions.hpp"
#include "shapejit/device.hpp"
#include "shapejit/engine.hpp"
#include "shapejit/explanation.hpp"
#include "shapejit/linear_model.hpp"
#include "shapejit/recipe.hpp"
#include "shapejit/scan.hpp"
#include "shapejit/schema.hpp"
#include "shapejit/shapelet.hpp"
#include "shapejit/view.hpp"

namespace shapejit {

namespace model {
struct Parts;
}

/// Some of a model's features, and the head that scores them. An ensemble and a stack have several.
struct MemberInfo {
  std::size_t shapelets = 0;
  std::size_t features = 0;
  std::size_t min_length = 1;           ///< It extends shorter series by their last value.
  double weight = 1;                    ///< Of its vote or its scores,
  double share = 1;                     ///< and as a share of all.
  const LinearModel* linear = nullptr;  ///< Null for a transform or trees. The model owns it.
  double temperature = 1;
  double held_out_accuracy = 0;
  std::string name = {};  ///< In a stack; and otherwise that of its first view.
  std::size_t trees = 0;
};

/// A fitted model of any method and kind: immutable, cheap to copy and safe to share between
/// threads. Shapelets and features are numbered through all its members. Each call brings its
/// series to the model's schema. What cannot be brought there, and what the model's kind cannot do,
/// throws InputError.
class AnyModel {
 public:
  static AnyModel fit(const Engine& engine, SeriesBatch series, const Answers& answers,
                      const Recipe& recipe = Recipe());
  /// A classifier or a regressor, whichever the data calls for. Errors name the data's file.
  static AnyModel fit(const Engine& engine, const Dataset& train, const FitSettings& settings = {});

  /// Opens the model file of any release. The limit is as in RunOptions.
  static AnyModel load(const std::filesystem::path& path, std::uint64_t memory_limit = 0);
  /// Whether it is a regular file that begins as one does.
  static bool is_model_file(const std::filesystem::path& path);
  /// `notes` stand for metadata that a file of version 1 was kept without.
  static AnyModel deserialize(std::string_view bytes,
                              const std::map<std::string, std::string>& notes = {});
  /// The file appears whole or not at all.
  void save(const std::filesystem::path& path) const;
  /// Hands out the file's bytes, a few at a time.
  void serialize(const std::function<void(std::string_view)>& sink) const;

  /// The name of one of methods().
  std::string_view method() const;
  /// As in Recipe, or "{}" if it was fitted elsewhere.
  std::string_view options() const;
  Task task() const;
  /// "transform", "classifier", "regressor" or "ensemble".
  std::string_view kind() const;
  /// The type of its distances. Unless that is "float64", the features fit a float.
  std::string_view arithmetic() const;
  const Schema& schema() const;
  std::size_t channels() const { return schema().channels; }
  /// Empty unless it classifies.
  std::span<const std::string> class_names() const;
  /// The number of scores: one for each class, or for each target.
  std::size_t output_count() const;
  std::vector<MemberInfo> members() const;
  /// On the training series, each scored by a fit without it, its group and its copies. An ensemble
  /// has none.
  double held_out_accuracy() const;
  std::size_t feature_count() const;
  /// With `by_view`, an ensemble's have the view in front, and each view's shapelets count from 0.
  std::vector<std::string> feature_names(bool by_view = false) const;
  std::vector<unsigned> kernel_ids() const;
  /// Text that is saved with it, such as the Python type of the labels.
  const std::map<std::string, std::string>& metadata() const;

  AnyModel with_metadata(std::map<std::string, std::string> metadata) const;
  /// A fit takes the schema of its series, so these are for series that had none.
  AnyModel remembering(Schema schema) const;
  AnyModel remembering(const Dataset& train) const;
  /// The features of its first member alone.
  AnyModel without_head() const;
  /// Those in front of a ridge that was fitted elsewhere. Without classes, it regresses.
  AnyModel with_head(LinearModel linear, std::vector<std::string> class_names = {}) const;
  /// The options under which a file is read as the training data was.
  ReadOptions reading(ReadOptions given = {}) const;

  Matrix transform(const Engine& engine, SeriesBatch series) const;
  /// Writes a row of feature_count() values for each series to the caller's memory.
  void transform(const Engine& engine, SeriesBatch series, std::span<double> features) const;
  void transform(const Engine& engine, SeriesBatch series, std::span<float> features) const;
  /// A column for each class, or for each target of a regressor. Of two classes, the first has the
  /// negated score of the second. An ensemble has none.
  Matrix decision_function(const Engine& engine, SeriesBatch series) const;
  Matrix predict_proba(const Engine& engine, SeriesBatch series) const;
  /// Indices into class_names(): of the likeliest class, or the one that the costs choose.
  std::vector<std::uint32_t> predict_classes(const Engine& engine, SeriesBatch series) const;
  /// Series after series.
  std::vector<double> predict_targets(const Engine& engine, SeriesBatch series) const;

  /// Each series' typicality: the share of held-out training series that were no nearer to the
  /// training data. Small means strange.
  std::vector<double> score_samples(const Engine& engine, SeriesBatch series) const;
  Decisions decide(const Engine& engine, SeriesBatch series,
                   const DecisionOptions& options = {}) const;
  /// That of what is rejected: "unknown", or "?" if a class has that name.
  std::string_view unknown_label() const;
  /// Of missing each class, or empty. The answer is the class whose cost times probability is
  /// greatest.
  std::span<const double> costs() const;
  /// That they were tuned for, or empty.
  std::string_view cost_metric() const;
  AnyModel with_costs(std::vector<double> costs) const;

  /// Whether it was fitted with `updatable`.
  bool is_updatable() const;
  /// Throws InputError, which says why, unless it was.
  void require_updatable() const;
  /// A model with the same shapelets, which has learned from these series too. Of `answers`, it
  /// reads the labels or targets, the weights, and what is held out together. Labels are matched by
  /// name. New classes change the order of class_names().
  AnyModel update(const Engine& engine, SeriesBatch series, const Answers& answers) const;
  /// Errors name the data's file.
  AnyModel update(const Engine& engine, const Dataset& more) const;

  std::size_t shapelet_count() const;
  Shapelet shapelet(std::size_t index) const;
  View view_of(std::size_t shapelet) const;
  /// How the points and channels of its view lie in a series.
  ViewLayout layout_of(std::size_t shapelet) const;
  /// Those that give a shapelet's features, in their order.
  std::span<const Statistic* const> statistics(std::size_t shapelet) const;
  /// A series of any length as a shapelet sees it, with a row for each channel of its view: in the
  /// model's schema, and extended if it is short.
  Matrix seen_by(const Engine& engine, std::size_t shapelet, SeriesView series) const;
  /// The distance from a shapelet to each window of that.
  std::vector<double> distance_profile(const Engine& engine, std::size_t shapelet,
                                       SeriesView series) const;

  /// A row for each class or target, and a column for each feature: its standardized ridge weight,
  /// times its member's share. The features of trees have 0.
  Matrix importance() const;
  /// For each shapelet, the sum of the magnitudes of its weights.
  std::vector<double> strengths() const;
  /// For each shapelet, how much its presence speaks for the output; or else for any, either way.
  std::vector<double> presence(std::optional<std::size_t> output = {}) const;
  /// `output` is the index of a class or a target. Unset means the predicted class, or the first
  /// target.
  Explanation explain(const Engine& engine, SeriesView series,
                      std::optional<std::size_t> output = {}) const;
  /// Each map has the channels and the points of the series as it was given.
  std::vector<Saliency> saliency(const Engine& engine, SeriesBatch series,
                                 std::optional<std::size_t> output = {}) const;
  /// For each of the model's channels, its share of what moves the scores of these series.
  std::vector<double> channel_importance(const Engine& engine, SeriesBatch series) const;

  /// A model of some of the shapelets, within the budget, which imitates this one on series like
  /// these. Of `answers` it reads the classes, as indices into the model's, or the targets, and
  /// what is held out together.
  AnyModel prune(const Engine& engine, SeriesBatch series, const Answers& answers,
                 const Budget& budget) const;
  AnyModel prune(const Engine& engine, SeriesBatch series, std::span<const std::string> labels,
                 const Budget& budget) const;
  /// To at most `count` shapelets.
  AnyModel prune(const Engine& engine, SeriesBatch series, const Answers& answers,
                 std::size_t count) const;
  AnyModel prune(const Engine& engine, SeriesBatch series, std::span<const std::string> labels,
                 std::size_t count) const;
  AnyModel prune(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                 std::size_t count) const;
  /// Writes it as C99 to a file such as model.c, and its header beside that. It replaces only
  /// files that shapejit exported.
  void export_c(const std::filesystem::path& path, const ExportOptions& options) const;
  void export_c(const std::filesystem::path& path, bool with_main = false) const;
  /// The same source, whose names begin with `name`. It compiles without the header.
  std::string c_source(std::string_view name, const ExportOptions& options) const;
  std::string c_source(std::string_view name, bool with_main = false) const;
  /// What the exported model_push needs at most. Throws InputError if the model has none.
  Footprint footprint(const ExportOptions& options = {}) const;

  /// The events of a recording: a table with a row for each time step, or a series in memory.
  void scan(const Engine& engine, const Source& recording, const EventListener& listener,
            const ScanOptions& options = {}) const;
  void scan(const Engine& engine, SeriesView recording, const EventListener& listener,
            const ScanOptions& options = {}) const;

  /// For the library's own use. Throws InputError if the parts do not fit together.
  explicit AnyModel(model::Parts parts);
  const model::Parts& internals() const { return *parts_; }

 protected:
  void require(std::string_view method, std::string_view kind) const;

 private:
  std::shared_ptr<const model::Parts> parts_;
};

/// An AnyModel whose method and kind are known when compiling. Front names them.
template <class Front>
class TypedModel : public AnyModel {
 public:
  /// Throws InputError for another method or kind.
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): each front inherits it as it is.
  explicit TypedModel(const AnyModel& model) : AnyModel(model) {
    require(Front::method_name, Front::kind_name);
  }
  static Front load(const std::filesystem::path& path) { return Front(AnyModel::load(path)); }

  /// Indices into class_names(), or a regressor's numbers.
  auto predict(const Engine& engine, SeriesBatch series) const {
    if constexpr (Front::kind_name == "regressor") {
      return predict_targets(engine, series);
    } else {
      return predict_classes(engine, series);
    }
  }

 protected:
  static Front fitted(const Engine& engine, SeriesBatch series, const Answers& answers,
                      const Recipe& recipe) {
    return Front(AnyModel::fit(engine, series, answers, recipe));
  }
};

}  // namespace shapejit
