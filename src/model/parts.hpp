#pragma once

#include <optional>
#include <string>
#include <vector>

#include "block/feature_set.hpp"
#include "model/costs.hpp"
#include "model/scorer.hpp"
#include "series/conformed.hpp"
#include "series/ranges.hpp"
#include "shapejit/any_model.hpp"

namespace shapejit::model {

using detail::FeatureSet;
struct Recollection;
struct Typicality;

struct Member {
  FeatureSet features;
  std::shared_ptr<const Head> head = {};  ///< A transform has none.
  double weight = 1;                      ///< Of its vote, or of its scores in a stack.
  std::string name = {};                  ///< In a stack.
  // AnyModel works these out.
  double share = 1;
  std::shared_ptr<const Scorer> scorer = {};
};

/// The shapelets of one block, and their place in the model.
struct ShapeletRun {
  const detail::ShapeletBlock& block;
  const views::FittedView& view;
  std::size_t member;
  std::size_t first_shapelet;  ///< Among the model's.
  std::size_t first_column;    ///< Among the member's.
};

/// All that an AnyModel consists of.
struct Parts {
  std::string method;
  std::string options = "{}";
  Schema schema = {};
  std::vector<Member> members = {};
  std::vector<std::string> class_names = {};  ///< With heads and without these, it regresses.
  /// The decision rule. Probabilities are the softmax of the one member's scores; or else the
  /// members vote with theirs, and the votes are raised to the power of the inverse temperature; or
  /// else, in a stack, they are the softmax of the members' mean scores at that temperature.
  bool votes = false;
  double vote_temperature = 1;
  bool takes_any_length = false;  ///< As it did when it was saved.
  TextMap metadata = {};
  std::vector<series::WildLimits> wild_limits = {};  ///< For each channel, or none.
  /// A classifier's scores shrink outside of these. It may have none.
  std::vector<series::ChannelRanges> ranges = {};
  Costs costs = {};
  std::shared_ptr<const Typicality> typicality = {};      ///< Of the first member. May be null.
  std::shared_ptr<const Recollection> recollection = {};  ///< Null unless it can be updated.
  bool stacks = false;
  double held_out_accuracy = 0;  ///< Of a stack.

  /// The narrowest of its blocks'.
  Precision precision() const;
  /// The wild limits of a transform. RDST's has none, so that its features are the published ones.
  std::vector<series::WildLimits> limits_of_features() const;
  std::vector<ShapeletRun> shapelet_runs() const;
  /// The run that has this shapelet.
  ShapeletRun run_of(std::size_t shapelet) const;

  /// The series as the functions below take them. Every call of a model begins with this.
  series::Conformed conform(const Engine& engine, SeriesBatch series) const;
  /// Of one member, with a column for each class or target.
  Matrix scores(std::size_t member, const Engine& engine, SeriesBatch series,
                const Scorer::Visitor& visit = {}, const Scorer::Tap& tap = {}) const;
  /// Adds a member's vote, given its scores.
  void add_vote(std::size_t member, Matrix scores, Matrix& all) const;
  /// The votes of all members, which are the model's scores unless it is an ensemble. `tap` is
  /// shown the first member's features.
  Matrix all_votes(const Engine& engine, SeriesBatch series, const Scorer::Tap& tap = {}) const;
  Matrix probabilities_of(Matrix all) const;
  Matrix probabilities(const Engine& engine, SeriesBatch series, const Scorer::Tap& tap = {}) const;

  /// These throw InputError for a model of another kind.
  void require_head() const;
  void require_classes() const;
};

/// One series' features in each member, and the output that is explained.
struct Scored {
  /// `output` is a class or a target. Unset means the predicted class, or the first target.
  Scored(const AnyModel& model, const Engine& engine, SeriesView series,
         std::optional<std::size_t> output);

  std::vector<std::vector<double>> features;
  std::optional<std::uint32_t> class_index;
  std::size_t row = 0;  ///< Of the heads.
  /// Of that row: the trust in the series, negated for the first of two classes.
  double factor = 1;
  std::vector<double> member_scores;
  double score = 0;
};

}  // namespace shapejit::model
