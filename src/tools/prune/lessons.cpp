#include "prune/lessons.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/median_length.hpp"
#include "base/round_up.hpp"
#include "model/probabilities.hpp"
#include "prune/selection.hpp"
#include "prune/steadying.hpp"

namespace shapejit::prune {
namespace {

constexpr std::size_t rows_at_once = 32;
constexpr std::size_t most_given = 1500;
constexpr std::size_t most_variations = 1200;

bool is_bold(std::size_t row) {
  return row % 4 != 0;
}

/// The scores of a model with several members, as a ridge has them: one column for two classes.
/// Those of a classifier are the logarithms of its probabilities, less their mean.
Matrix joint_scores(const model::Parts& full, const Engine& engine, SeriesBatch series,
                    Matrix& probabilities) {
  if (full.class_names.empty()) return AnyModel(full).decision_function(engine, series);
  probabilities = full.probabilities(engine, series);
  const Matrix logarithms = model::logarithms_of(probabilities);
  const std::size_t classes = logarithms.columns();
  Matrix scores(series.size(), classes == 2 ? 1 : classes);
  for (std::size_t i = 0; i < series.size(); ++i) {
    const auto row = logarithms.row(i);
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(classes);
    std::ranges::transform(row.last(scores.columns()), scores.row(i).begin(),
                           [=](double own) { return own - mean; });
  }
  return scores;
}

}  // namespace

Lessons::Lessons(const Engine& engine, const model::Parts& full, const Candidates& candidates,
                 SeriesBatch series, const Matrix& truth)
    : engine_(engine),
      full_(full),
      candidates_(candidates),
      series_(series),
      seed_(Recipe(full.method, full.options).seed()),
      variations_(series),
      given_(series.size()) {
  // The small model shrinks its own scores outside of these.
  full_.ranges.clear();
  std::iota(given_.begin(), given_.end(), 0U);
  Random(seed_).sample_to_front(std::span(given_), std::min(given_.size(), most_given));
  given_.resize(std::min(given_.size(), most_given));
  // Variations of long series are costly, so fewer must do.
  const std::size_t rows =
      given_.size() + std::clamp(1'300'000 / median_length(series),
                                 std::min(given_.size() + 80, most_variations), most_variations);
  const std::size_t columns = candidates.set.columns();
  const Pieces blocks(rows, rows_at_once);
  const SeriesView longest = std::ranges::max(series, {}, &SeriesView::length);
  require_memory(engine.run_options(), series,
                 2 * candidates.set.bytes() + rows * (columns + 2 * rows) * sizeof(float) +
                     (blocks.largest() * (columns + 2 * longest.channels() * longest.length()) +
                      3 * truth.columns() * columns) *
                         sizeof(double),
                 "pruning");
  features_ = linalg::large_matrix<float>(rows, columns);
  beliefs_ = Matrix(rows, full.class_names.size());
  targets_ = Matrix(rows, truth.columns());
  for (std::size_t b = 0; b < blocks.count(); ++b) {
    std::vector<std::vector<double>> values;
    study(Stage(engine.run_options(), "transform").step(b, blocks.count()), blocks.first(b),
          series_of(blocks.first(b), blocks.size(b), values));
  }
  if (full.members.size() > 1 && !full.class_names.empty()) match_scores_to(truth);
  for (std::size_t i = 0; i < given_.size(); ++i)
    std::ranges::copy(truth.row(given_[i]), targets_.row(i).begin());
}

void Lessons::study(const Stage& stage, std::size_t first, SeriesBatch series) {
  const bool is_joint = full_.members.size() > 1;
  Matrix scores;
  Matrix probabilities;
  for (std::size_t m = 0, done = 0; m < full_.members.size(); ++m) {
    // Where each of the member's candidate columns is, and what standardizes its input. One without
    // a weight is constant.
    std::vector<std::pair<std::size_t, double>> picks;
    const model::Member& member = full_.members[m];
    for (const auto& [owner, start, columns] : candidates_.sources) {
      const LinearModel& linear = member.head->linear;
      for (std::size_t j = start; owner == m && j < start + columns; ++j) {
        std::size_t k = 0;
        while (k < linear.weights.rows() && linear.weights(k, j) == 0) ++k;
        picks.emplace_back(j, k < linear.weights.rows()
                                  ? 1 / (linear.scales[j] * member.scorer->factors()[j])
                                  : 0);
      }
    }
    if (picks.empty()) continue;
    auto row = static_cast<linalg::Index>(first);
    scores = member.scorer->score(
        engine_, stage.part(0, is_joint ? 0 : 1), member.features, series,
        [&](std::span<const double> own) {
          const std::vector<double> inputs = member.scorer->inputs(own);
          float* to = &features_(row++, static_cast<linalg::Index>(done));
          for (const auto& [j, factor] : picks)
            *to++ = static_cast<float>(std::min(std::max(inputs[j] * factor, -1e3), 1e3));
        });
    done += picks.size();
  }
  if (is_joint) {
    scores = joint_scores(full_, engine_.with(stage.options()), series, probabilities);
  } else if (!full_.class_names.empty()) {
    probabilities = model::class_scores(scores);
    model::apply_softmax(probabilities, full_.members[0].head->temperature);
  }
  std::ranges::copy(scores.values(), &targets_(first, 0));
  if (!full_.class_names.empty()) std::ranges::copy(probabilities.values(), &beliefs_(first, 0));
}

/// Logarithms have a scale of their own, and the given series' targets are 1 and −1.
void Lessons::match_scores_to(const Matrix& truth) {
  const auto classes = static_cast<double>(full_.class_names.size());
  const double level = 2 / classes - 1;
  double product = 0;
  double square = 0;
  for (std::size_t i = 0; i < given_.size(); ++i) {
    for (std::size_t k = 0; k < truth.columns(); ++k) {
      product += targets_(i, k) * (truth(given_[i], k) - level);
      square += targets_(i, k) * targets_(i, k);
    }
  }
  const double slope = product > 0 ? product / square : 1;
  for (double& target : targets_.values()) target = level + slope * target;
}

std::vector<std::size_t> Lessons::rank(std::size_t count, const std::vector<bool>& barred) const {
  const std::vector<double> means =
      ridge::target_means(targets_, std::vector<double>(targets_.rows(), 1));
  const linalg::Mat<double> centered = linalg::mapped(targets_).rowwise() -
                                       linalg::mapped(means.data(), 1, std::ssize(means)).row(0);
  // It is as if each feature had noise of its own, as it has on series from elsewhere. So a
  // shapelet that backs up the others counts for more than one that cancels their errors on these
  // very series. The more classes there are, and the fewer shapelets, the fewer can be spared for
  // that.
  const float plenty = std::min(static_cast<float>(count) / 100, 1.0F);
  const auto classes = static_cast<float>(full_.class_names.size());
  const float penalty = classes > 0 ? 0.6F * std::min(7 / classes, 1.0F) * plenty * plenty : 0.02F;
  return select_groups({engine_.run_options(), "pruning"}, features_, barred,
                       (centered.transpose() / ridge::target_unit(targets_, means)).cast<float>(),
                       count, penalty);
}

model::Member Lessons::teach(std::span<const std::size_t> kept,
                             std::span<const std::uint32_t> classes) && {
  const RunOptions& run = engine_.run_options();
  features_ = {};
  model::FeatureSet set = candidates_.set.subset(kept);
  const std::size_t columns = set.columns();
  ridge::RidgeProblem problem{targets_, std::vector<double>(targets_.rows(), 1)};
  problem.doubts_targets = full_.class_names.empty();
  if (full_.class_names.empty()) problem.bound = ridge::bound_for_numbers;
  std::vector<std::vector<double>> values;
  problem.noise_levels = set.noise_levels(run, series_of(0, given_.size(), values));
  Matrix features(targets_.rows(), columns);
  const Pieces blocks(targets_.rows(), rows_at_once);
  for (std::size_t b = 0; b < blocks.count(); ++b) {
    set.compute(engine_, Stage(run, "pruning").part(1, 1),
                series_of(blocks.first(b), blocks.size(b), values), 0, blocks.size(b),
                {&features(blocks.first(b), 0), columns});
  }
  ridge::RidgeFit fit =
      ridge::fit_ridge(run, {run, {}}, columns, problem,
                       {[&](const Stage&, std::span<const std::size_t> rows, double* to) {
                         for (const std::size_t row : rows)
                           to = std::copy_n(&features(row, 0), columns, to);
                       }});
  model::Head head;
  if (!full_.class_names.empty()) {
    std::vector<std::uint32_t> known;
    known.reserve(given_.size());
    for (const std::size_t i : given_) known.push_back(classes[i]);
    steady(Stage(run, "pruning").part(1, 1), features, targets_, known, fit);
    head = calibrated(fit, known);
  }
  head.linear = std::move(fit.linear);
  head.deviations = std::move(fit.deviations);
  return {std::move(set), std::make_shared<model::Head>(std::move(head))};
}

std::vector<SeriesView> Lessons::series_of(std::size_t first, std::size_t count,
                                           std::vector<std::vector<double>>& values) const {
  values.resize(count);
  std::vector<SeriesView> views;
  for (std::size_t row = first; row < first + count; ++row)
    views.push_back(row < given_.size() ? series_[given_[row]]
                                        : variations_.draw(Random(seed_, {row}), is_bold(row),
                                                           values[views.size()]));
  return views;
}

/// The full model knows the training series by heart, and has passed that on. So the small one is
/// calibrated on the mild variations, whose classes are drawn as the full one believes them to be.
model::Head Lessons::calibrated(const ridge::RidgeFit& fit,
                                std::span<const std::uint32_t> classes) const {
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
         k + 1 < beliefs_.columns() && (rest -= beliefs_(row, k)) >= 0;)
      ++k;
    if (row < given_.size()) {
      ++given;
      right += predicted[truth.size()] == classes[row] ? 1 : 0;
    }
    truth.push_back(k);
    weights.push_back(row < given_.size() || is_bold(row) ? 0 : 1);
  }
  const model::Head& full = *full_.members[candidates_.sources[0].member].head;
  return {.temperature = model::fit_temperature(scores, truth, weights, 1),
          .held_out_accuracy = std::min(right / std::max(given, 1.0), full.held_out_accuracy)};
}

}  // namespace shapejit::prune
