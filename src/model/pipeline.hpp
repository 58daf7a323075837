#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/feature_set.hpp"
#include "model/scorer.hpp"
#include "options/recipe.hpp"

namespace shapejit::model {

/// What a model gives.
enum class Task { transform, classify, regress };

struct Head {
  LinearModel linear;
  double temperature = 1;
  double held_out_accuracy = 0;
  std::vector<double> atypicalities = {};  ///< Of training series, ascending. It may be empty.
};

struct Member {
  FeatureSet features;
  std::optional<Head> head;  ///< A transform has none.
  double weight = 1;         ///< Of its vote.
};

/// Where a shapelet of the model is.
struct ShapeletPlace {
  const ViewedBlock& block;
  std::size_t index;
};

/// Any fitted model: feature sets, each with a linear head, and the rule that turns their scores
/// into an answer. It is immutable and cheap to copy. Shapelets and features are numbered through
/// all members.
class Pipeline {
 public:
  /// It classifies if it has heads and class names. Throws InputError if the parts do not fit
  /// together.
  Pipeline(Method method, std::vector<Member> members,
           std::optional<std::vector<std::string>> class_names = {}, double vote_temperature = 1);

  Method method() const { return state_->method; }
  Task task() const { return state_->task; }
  /// "transform", "classifier", "regressor" or "ensemble".
  std::string_view kind() const;
  std::span<const Member> members() const { return state_->members; }
  /// Each member's share of the vote. They are equal if no member has a weight.
  std::span<const double> shares() const { return state_->shares; }
  std::span<const std::string> class_names() const { return state_->class_names; }
  /// The number of scores: one for each class, or for each target.
  std::size_t output_count() const;
  /// An ensemble's votes are raised to the power of its inverse.
  double vote_temperature() const { return state_->vote_temperature; }
  const Scorer& scorer(std::size_t member) const { return state_->scorers.at(member); }
  /// It stands for the model's channels, precision and minimum length.
  const detail::Block& first() const { return members()[0].features.first(); }

  std::size_t shapelet_count() const;
  std::size_t feature_count() const { return shapelet_count() * first().statistics().size(); }
  /// With `by_view`, an ensemble's have the view in front, and each view's shapelets count from 0.
  std::vector<std::string> feature_names(bool by_view) const;
  std::vector<unsigned> kernel_ids() const;
  ShapeletPlace locate(std::size_t shapelet) const;

  /// These throw InputError for a model of another kind.
  void require_head() const;
  void require_classes() const;

  /// Throws InputError for bad series, and warns of short ones. The functions below call it.
  void check(const Engine& engine, SeriesBatch series) const;
  void transform(const Engine& engine, SeriesBatch series, detail::FeatureRows features) const;
  /// Of a model of one member: a column for each class or target.
  Matrix scores(const Engine& engine, SeriesBatch series) const;
  /// With `atypicalities`, it also appends that of each series.
  Matrix probabilities(const Engine& engine, SeriesBatch series,
                       std::vector<double>* atypicalities = nullptr) const;
  std::vector<std::uint32_t> classes(const Engine& engine, SeriesBatch series) const;

  // In explanations.cpp.
  /// `output` is a class or a target. Unset means the predicted class, or the first target.
  Explanation explain(const Engine& engine, SeriesView series,
                      std::optional<std::size_t> output = {}) const;
  std::vector<double> profile(const Engine& engine, std::size_t shapelet, SeriesView series) const;
  /// The series in a shapelet's view, with a row for each channel.
  Matrix seen_by(std::size_t shapelet, SeriesView series) const;
  /// For each class, or the target, the weight of each standardized feature times its member's
  /// share.
  Matrix importance() const;
  /// For each shapelet, how much its presence speaks for the class; or else for any answer, either
  /// way.
  std::vector<double> presence(std::optional<std::size_t> class_index) const;
  /// For each shapelet of a member, the sum of the magnitudes of its weights.
  std::vector<double> strengths(std::size_t member) const;

  // In saliency.cpp.
  std::vector<Saliency> saliency(const Engine& engine, SeriesBatch series,
                                 std::optional<std::size_t> output) const;
  /// Each channel's share of what the scores change by when it is taken from another series.
  std::vector<double> channel_importance(const Engine& engine, SeriesBatch series) const;

 private:
  /// One series' features in each member, and the output that is explained.
  struct Evaluation {
    std::vector<std::vector<double>> features;
    std::optional<std::uint32_t> class_index;
    std::size_t row = 0;  ///< Of the heads.
    double sign = 1;      ///< The first of two classes has their one row negated.
    double score = 0;
  };

  Evaluation evaluate(const Engine& engine, SeriesView series,
                      std::optional<std::size_t> output) const;
  /// Adds a member's vote, given its scores.
  void add_vote(std::size_t member, Matrix scores, Matrix& votes) const;

  struct State {
    Method method;
    Task task;
    std::vector<Member> members;
    std::vector<std::string> class_names;
    std::vector<Scorer> scorers;
    std::vector<double> shares;
    double vote_temperature = 1;
  };

  Matrix scores_of(std::size_t member, const Engine& engine, SeriesBatch series,
                   const Scorer::Visitor& visit = {}) const;

  std::shared_ptr<const State> state_;
};

}  // namespace shapejit::model
