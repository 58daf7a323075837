#include "shapejit/ensemble.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "base/report.hpp"
#include "model/classifier_state.hpp"
#include "model/learning.hpp"
#include "model/probabilities.hpp"
#include "model/views.hpp"
#include "transform/features.hpp"

namespace shapejit {
namespace {

/// Names the view in an error that is about its values rather than the caller's.
template <class Work>
auto in_view(View view, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (view == View::raw) throw;
    reject("in the ensemble's {} view: {}", to_string(view), error.what());
  }
}

/// Reports a member's stages under names of their own. Only the raw member warns of the data, since
/// the others would repeat it.
Engine member_engine(const Engine& engine, View view) {
  const RunOptions& outer = engine.run_options();
  RunOptions run = outer;
  if (outer.on_progress) {
    run.on_progress = [&outer, view](const Progress& progress) {
      report_progress(outer, fmt::format("{} ({})", progress.stage, to_string(view)),
                      progress.fraction);
    };
  }
  run.on_warning = [&outer, view](const Warning& warning) {
    if (view != View::raw && warning.kind == Warning::Kind::data) return;
    warn(outer, warning.kind, warning.message);
  };
  return engine.with(std::move(run));
}

/// The options of the raw member, cut to a view whose series are shorter.
TransformOptions options_for_view(TransformOptions options, const TransformParts& raw, View view,
                                  const PeriodogramScale& scale) {
  const std::size_t length =
      std::max<std::size_t>(model::view_length(view, scale, raw.min_length), 2);
  const auto cut = [&](double& points) { points = std::min(points, static_cast<double>(length)); };
  std::ranges::for_each(options.shapelet_lengths, cut);
  if (options.shapelet_lengths_bounds) std::ranges::for_each(*options.shapelet_lengths_bounds, cut);
  options.min_length = length;
  options.precision = raw.precision;
  options.seed = Random(options.seed, {static_cast<std::uint64_t>(view)}).bits();
  return options;
}

void check_member(const EnsembleMember& member, const Classifier& first) {
  if (member.view != View::raw && member.view != View::difference &&
      member.view != View::periodogram) {
    reject("a member of the ensemble has an unknown view");
  }
  if (!std::ranges::equal(member.classifier.class_names(), first.class_names())) {
    reject("the members of the ensemble have different classes");
  }
  if (member.classifier.transform().channels() != first.transform().channels()) {
    reject("the members of the ensemble have different numbers of channels");
  }
  if (std::isnan(member.weight) || member.weight < 0 || member.weight > 1e100) {
    reject("a member of the ensemble has the weight {}; it must be from 0 to 1e100", member.weight);
  }
  if (member.view != View::periodogram) return;
  const auto [segment, unit] = member.periodogram;
  if (segment < 2 || segment > model::max_segment_length) {
    reject("the periodogram's segments have {} points; they must have from 2 to {}", segment,
           model::max_segment_length);
  }
  if (!std::isfinite(unit) || unit <= 0) {
    reject("the periodogram's unit is {}; it must be positive and finite", unit);
  }
}

/// Each member's share of the vote. They are equal if no member has a weight.
std::vector<double> vote_shares(std::span<const EnsembleMember> members) {
  double total = 0;
  for (const EnsembleMember& member : members) total += member.weight;
  std::vector<double> shares;
  for (const EnsembleMember& member : members) {
    shares.push_back(total > 0 ? member.weight / total : 1 / static_cast<double>(members.size()));
  }
  return shares;
}

}  // namespace

std::string_view to_string(View view) {
  if (view == View::raw) return "raw";
  return view == View::difference ? "difference" : "periodogram";
}

EnsembleClassifier EnsembleClassifier::fit(const Engine& engine, SeriesBatch series,
                                           const Labels& labels, const ClassifierOptions& options) {
  // Each member leaves room for the others, and for the series beside their view. So the first
  // needs as much as any, and a refusal comes at the start.
  model::HeldBeside beside{.models = 2};
  for (const SeriesView& one : series)
    beside.bytes += one.channels() * one.length() * sizeof(double);
  std::vector<EnsembleMember> members;
  for (const View view : {View::raw, View::difference, View::periodogram}) {
    // The raw member comes first, and so checks the series before they are viewed.
    PeriodogramScale scale;
    if (view == View::periodogram) scale = model::choose_periodogram_scale(series);
    ClassifierOptions own = options;
    if (view != View::raw) {
      own.transform = options_for_view(options.transform, members[0].classifier.transform().parts(),
                                       view, scale);
    }
    const Engine labelled = member_engine(engine, view);
    const model::ViewedSeries viewed({labelled.run_options(), "view"}, view, scale, series);
    Classifier classifier = in_view(view, [&] {
      return detail::ClassifierState::fit(labelled, viewed.series(), labels, own, beside);
    });
    members.push_back(model::make_member(view, scale, std::move(classifier)));
  }
  return EnsembleClassifier(std::move(members));
}

EnsembleClassifier::EnsembleClassifier(std::vector<EnsembleMember> members)
    : members_(std::move(members)) {
  if (members_.empty()) reject("the ensemble has no members");
  for (const EnsembleMember& member : members_) check_member(member, members_[0].classifier);
}

std::vector<std::uint32_t> EnsembleClassifier::predict(const Engine& engine,
                                                       SeriesBatch series) const {
  return model::best_classes(predict_proba(engine, series));
}

Matrix EnsembleClassifier::predict_proba(const Engine& engine, SeriesBatch series) const {
  check_input(engine, members_[0].classifier.transform(), series);
  const std::vector<double> shares = vote_shares(members_);
  const model::Stage stage(engine.run_options(), model::predict_stage);
  Matrix votes(series.size(), class_names().size());
  for (std::size_t m = 0; m < members_.size(); ++m) {
    const EnsembleMember& member = members_[m];
    const ShapeletTransform& transform = member.classifier.transform();
    const model::Stage step = stage.step(m, members_.size());
    const model::ViewedSeries viewed(step.part(0, 0.02), member.view, member.periodogram, series);
    in_view(member.view, [&] {
      check_values(viewed.series(), transform.channels(), transform.parts().precision);
    });
    Matrix scores = detail::ClassifierState::of(member.classifier)
                        .scores(engine, step.part(0.02, 1), viewed.series());
    model::apply_softmax(scores, 1);
    for (std::size_t i = 0; i < votes.values().size(); ++i) {
      votes.values()[i] += shares[m] * scores.values()[i];
    }
  }
  return votes;
}

Explanation EnsembleClassifier::explain(const Engine& engine, SeriesView series) const {
  Explanation whole{.class_index = predict(engine, {&series, 1})[0]};
  const std::vector<double> shares = vote_shares(members_);
  for (std::size_t m = 0; m < members_.size(); ++m) {
    const Matrix seen = view_of(m, series);
    const Explanation part =
        detail::ClassifierState::of(members_[m].classifier)
            .explain(engine, {seen.values().data(), seen.rows(), seen.columns()},
                     *whole.class_index);
    whole.score += shares[m] * part.score;
    whole.baseline += shares[m] * part.baseline;
    for (Contribution contribution : part.contributions) {
      contribution.view = m;
      contribution.score *= shares[m];
      whole.contributions.push_back(contribution);
    }
  }
  model::sort_strongest_first(whole.contributions);
  return whole;
}

Matrix EnsembleClassifier::view_of(std::size_t member, SeriesView series) const {
  if (member >= members_.size()) {
    reject("there is no member {}: the ensemble has {}", member, members_.size());
  }
  check_values({&series, 1}, members_[0].classifier.transform().channels(), Precision::float64);
  const RunOptions alone{.threads = 1};
  const model::ViewedSeries viewed({alone, "view"}, members_[member].view,
                                   members_[member].periodogram, {&series, 1});
  const SeriesView& seen = viewed.series()[0];
  Matrix result(seen.channels(), seen.length());
  for (std::size_t channel = 0; channel < seen.channels(); ++channel) {
    seen.visit(channel,
               [&](auto values) { std::ranges::copy(values, result.row(channel).begin()); });
  }
  return result;
}

}  // namespace shapejit
