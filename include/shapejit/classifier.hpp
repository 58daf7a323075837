#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "shapejit/explanation.hpp"
#include "shapejit/labels.hpp"
#include "shapejit/linear_model.hpp"
#include "shapejit/transform.hpp"

namespace shapejit {

struct ClassifierOptions {
  TransformOptions transform;
  /// One for each class, as scikit-learn's class_weight. Empty means equal weights.
  std::vector<double> class_weights;
};

/// Everything that a fitted classifier consists of.
struct ClassifierParts {
  ShapeletTransform transform;
  LinearModel linear;
  std::vector<std::string> class_names;
  double temperature = 1;        ///< Probabilities are the softmax of the scores divided by this.
  double held_out_accuracy = 0;  ///< On training series that were left out of the ridge fit.
  /// How unlike the others some training series are, ascending. A scan needs them to reject.
  std::vector<double> atypicalities = {};
};

/// The transform in front of a ridge classifier: immutable, and safe to share between threads.
class Classifier {
 public:
  static Classifier fit(const Engine& engine, SeriesBatch series, const Labels& labels,
                        const ClassifierOptions& options = {});

  /// Throws InputError if the parts do not fit together.
  explicit Classifier(ClassifierParts parts);

  const ClassifierParts& parts() const { return *parts_; }
  const ShapeletTransform& transform() const { return parts().transform; }
  std::span<const std::string> class_names() const { return parts().class_names; }

  /// Indices into class_names().
  std::vector<std::uint32_t> predict(const Engine& engine, SeriesBatch series) const;
  /// One column for each class. Of two classes, the first has the negated score of the second.
  Matrix decision_function(const Engine& engine, SeriesBatch series) const;
  Matrix predict_proba(const Engine& engine, SeriesBatch series) const;

  /// A row for each class and a column for each feature: its standardized ridge weight.
  Matrix importance() const;
  Explanation explain(const Engine& engine, SeriesView series) const;

 private:
  std::shared_ptr<const ClassifierParts> parts_;
  std::shared_ptr<const detail::Front> front_;
};

}  // namespace shapejit
