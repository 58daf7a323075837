#include <numeric>

#include "base/fail.hpp"
#include "base/median_length.hpp"
#include "base/round_up.hpp"
#include "model/feature_sample.hpp"
#include "model/learning.hpp"
#include "model/parts.hpp"
#include "model/probabilities.hpp"
#include "prune/selection.hpp"
#include "prune/variations.hpp"

namespace shapejit {
namespace prune {
namespace {

using linalg::Mat;

constexpr std::size_t rows_at_once = 32;
constexpr std::size_t small_prototypes = 64;

/// What the full model makes of some of the given series, and then of variations.
class Lessons {
 public:
  Lessons(const Engine& engine, const model::Parts& full, SeriesBatch series, std::uint64_t seed)
      : engine_(engine), full_(full), series_(series), seed_(seed), given_(series.size()) {
    const LinearModel& linear = full.members[0].head->linear;
    std::iota(given_.begin(), given_.end(), 0U);
    Random(seed).sample_to_front(std::span(given_), std::min<std::size_t>(given_.size(), 1200));
    given_.resize(std::min<std::size_t>(given_.size(), 1200));
    // Variations of long series are costly, so fewer must do.
    const std::size_t variations =
        std::clamp<std::size_t>(1'500'000 / median_length(series),
                                std::min<std::size_t>(2 * given_.size() + 80, 1200), 1200);
    const std::size_t rows = given_.size() + std::min(1800 - given_.size(), variations);
    const model::FeatureSet& set = full.members[0].features;
    const std::size_t columns = set.columns();
    const Pieces blocks(rows, rows_at_once);
    const SeriesView longest = std::ranges::max(series, {}, &SeriesView::length);
    require_memory(engine.run_options(), series,
                   2 * set.bytes() + rows * (columns + 2 * rows) * sizeof(float) +
                       (blocks.largest() * (columns + 2 * longest.channels() * longest.length()) +
                        3 * linear.weights.values().size()) *
                           sizeof(double),
                   "pruning");
    std::vector<double> factors(columns);
    const model::Scorer& scorer = *full.members[0].scorer;
    for (std::size_t i = 0; i < linear.weights.values().size(); ++i) {
      const std::size_t j = i % columns;
      if (linear.weights.values()[i] != 0)
        factors[j] = 1 / (linear.scales[j] * scorer.factors()[j]);
    }
    features_ = linalg::large_matrix<float>(rows, columns);
    scores_ = Matrix(rows, linear.weights.rows());
    for (std::size_t b = 0, row = 0; b < blocks.count(); ++b) {
      std::vector<std::vector<double>> values;
      const Matrix scores = scorer.score(
          engine, Stage(engine.run_options(), "transform").step(b, blocks.count()), set,
          series_of(blocks.first(b), blocks.size(b), values), [&](std::span<const double> own) {
            const std::vector<double> inputs = scorer.inputs(own);
            float* __restrict to = &features_(row++, 0);
            for (std::size_t j = 0; j < columns; ++j)
              to[j] = static_cast<float>(std::min(std::max(inputs[j] * factors[j], -1e3), 1e3));
          });
      std::ranges::copy(scores.values(), &scores_(blocks.first(b), 0));
    }
  }

  /// `truth` has a row for each of all given series.
  model::Member teach(const Matrix& truth, std::span<const std::uint32_t> classes,
                      std::size_t count) && {
    const RunOptions& run = engine_.run_options();
    ridge::RidgeProblem problem{scores_, std::vector<double>(scores_.rows(), 1)};
    problem.doubts_targets = full_.class_names.empty();
    for (std::size_t i = 0; i < given_.size(); ++i)
      std::ranges::copy(truth.row(given_[i]), problem.targets.row(i).begin());
    const std::size_t width = full_.run_of(0).block.statistics().size();
    const std::vector<double> means = ridge::target_means(problem.targets, problem.row_weights);
    const Mat<double> centered = linalg::mapped(problem.targets).rowwise() -
                                 linalg::mapped(means.data(), 1, std::ssize(means)).row(0);
    const std::vector<std::size_t> kept = select_groups(
        {run, "pruning"}, features_, width,
        (centered.transpose() / ridge::target_unit(problem.targets, means)).cast<float>(), count);

    model::FeatureSet set = full_.members[0].features.subset(kept);
    const std::size_t columns = set.columns();
    problem.noise_levels = set.noise_levels(run, given_series());
    Mat<double> features(scores_.rows(), columns);
    const Pieces blocks(scores_.rows(), rows_at_once);
    for (std::size_t b = 0; b < blocks.count(); ++b) {
      std::vector<std::vector<double>> values;
      set.compute(engine_, Stage(run, "pruning").part(1, 1),
                  series_of(blocks.first(b), blocks.size(b), values), 0, blocks.size(b),
                  {&features(blocks.first(b), 0), columns});
    }
    features_ = {};
    ridge::RidgeFit fit =
        ridge::fit_ridge(run, {run, {}}, columns, problem,
                         {[&](const Stage&, std::span<const std::size_t> rows, double* values) {
                           for (const std::size_t row : rows)
                             values = std::copy_n(&features(row, 0), columns, values);
                         }});
    model::Head head;
    if (!full_.class_names.empty()) head = calibrated(fit, classes);
    head.linear = std::move(fit.linear);
    head.deviations = std::move(fit.deviations);
    return {std::move(set), std::make_shared<model::Head>(std::move(head))};
  }

 private:
  std::vector<SeriesView> given_series() const {
    std::vector<SeriesView> views;
    views.reserve(given_.size());
    for (const std::size_t i : given_) views.push_back(series_[i]);
    return views;
  }

  /// Those of some rows. The variations among them are views of `values`.
  std::vector<SeriesView> series_of(std::size_t first, std::size_t count,
                                    std::vector<std::vector<double>>& values) const {
    values.resize(count);
    std::vector<SeriesView> views;
    for (std::size_t row = first; row < first + count; ++row)
      views.push_back(row < given_.size()
                          ? series_[given_[row]]
                          : draw_variation(series_, Random(seed_, {row}), values[views.size()]));
    return views;
  }

  /// The full model knows the training series by heart, and has passed that on. So the small one is
  /// calibrated on the variations, whose classes are drawn as the full one believes them to be.
  model::Head calibrated(const ridge::RidgeFit& fit, std::span<const std::uint32_t> classes) const {
    const model::Head& full = *full_.members[0].head;
    Matrix beliefs = model::class_scores(scores_);
    model::apply_softmax(beliefs, full.temperature);
    const Matrix scores = model::class_scores(fit.held_out_scores);
    const std::vector<std::uint32_t> predicted = model::best_classes(scores);
    Random random(seed_, {0, 0});
    std::vector<std::uint32_t> truth;
    std::vector<double> weights;
    double right = 0;
    double given = 0;
    for (const std::size_t row : fit.held_out_rows) {
      std::uint32_t k = 0;
      for (double rest = random.uniform();
           k + 1 < beliefs.columns() && (rest -= beliefs(row, k)) >= 0;)
        ++k;
      if (row < given_.size()) {
        ++given;
        right += predicted[truth.size()] == classes[given_[row]] ? 1 : 0;
      }
      truth.push_back(k);
      weights.push_back(row < given_.size() ? 0 : 1);
    }
    return {.temperature = model::fit_temperature(scores, truth, weights, 1),
            .held_out_accuracy = std::min(right / std::max(given, 1.0), full.held_out_accuracy)};
  }

  const Engine& engine_;
  const model::Parts& full_;
  SeriesBatch series_;
  std::uint64_t seed_;
  std::vector<std::size_t> given_;  ///< The series of the first rows.
  Mat<float> features_;             ///< Standardized and bounded as in the full model.
  Matrix scores_;
};

}  // namespace

}  // namespace prune

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch given, const Answers& answers,
                         std::size_t count) const {
  parts_->require_head();
  if (parts_->votes)
    reject("an ensemble cannot be pruned; prune a model of the method pooled or rdst");
  for (const auto& [view, block] : parts_->members[0].features.blocks()) {
    if (block->shapelets() == nullptr ||
        block->shapelets()->statistics().size() != statistics(0).size())
      reject("the model cannot be pruned, as it has {} features beside others", block->kind().name);
  }
  if (count == 0) reject("a pruned model must keep at least 1 shapelet");
  const series::Conformed conformed = parts_->conform(engine, given);
  const bool classifies = task() == Task::classify;
  const std::size_t each = classifies ? 1 : output_count();
  if (const std::size_t size = classifies ? answers.labels.classes.size() : answers.targets.size();
      size != each * given.size())
    reject("there are {} {} for {} series", size, classifies ? "labels" : "targets", given.size());
  const Matrix truth =
      (classifies ? model::classification_problem({parts_->class_names, answers.labels.classes}, {})
                  : model::regression_problem(answers.targets, each))
          .targets;
  if (count >= shapelet_count()) return *this;
  model::Parts small = *parts_;
  small.members = {
      prune::Lessons(engine, *parts_, conformed.series(), Recipe(method(), options()).seed())
          .teach(truth, answers.labels.classes, count)};
  small.typicality = model::learn_typicality(engine, small.members[0].features, conformed.series(),
                                             answers, prune::small_prototypes);
  small.recollection = nullptr;
  return AnyModel(std::move(small));
}

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch series,
                         std::span<const std::string> labels, std::size_t count) const {
  parts_->require_classes();
  Answers answers;
  for (const std::size_t k : classes_among(class_names(), labels)) {
    const std::size_t i = answers.labels.classes.size();
    if (k == class_names().size())
      reject("{} has the label '{}', which is no class of the model", place_of(i), labels[i]);
    answers.labels.classes.push_back(k);
  }
  return prune(engine, series, answers, count);
}

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                         std::size_t count) const {
  return prune(engine, series, {.targets = {targets.begin(), targets.end()}}, count);
}

}  // namespace shapejit
