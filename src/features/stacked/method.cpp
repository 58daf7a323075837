#include "stacked/method.hpp"

#include <algorithm>

#include "base/median_length.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "convolutions/convolution_block.hpp"
#include "pooled/method.hpp"
#include "quantiles/quantile_block.hpp"
#include "shapejit/limits.hpp"
#include "views/spectra.hpp"

namespace shapejit {
namespace stacked {
namespace {

using detail::Candidate;
using detail::FeatureSet;
using detail::ViewedBlock;
using Channels = std::vector<std::uint32_t>;

bool varies_in_time(SeriesBatch series, std::size_t channel) {
  return std::ranges::any_of(series, [=](const SeriesView& one) {
    return one.visit(channel, [](auto values) {
      return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
    });
  });
}

/// At most 64, evenly spaced.
std::vector<SeriesView> some_of(SeriesBatch series) {
  std::vector<SeriesView> some;
  for (std::size_t i = 0; i < series.size(); i += series.size() / 64 + 1) some.push_back(series[i]);
  return some;
}

/// Whether the series are long, and one of these channels crosses its mean so often that a frame
/// has several periods.
bool oscillates(SeriesBatch series, const Channels& channels) {
  if (median_length(series) < 512 ||
      series[0].channels() > limits::max_channels / views::band_count)
    return false;
  const std::vector<SeriesView> some = some_of(series);
  const std::size_t frame = views::choose_scale(View::spectrogram, some).segment_length;
  return std::ranges::any_of(channels, [&](std::uint32_t channel) {
    std::size_t crossings = 0;
    std::size_t points = 0;
    for (const SeriesView& one : some) {
      std::vector<double> values(one.length());
      views::write_centered(one, channel, 1, values);
      for (std::size_t t = 1; t < values.size(); ++t)
        crossings += (values[t] > 0) != (values[t - 1] > 0) ? 1 : 0;
      points += values.size();
    }
    return crossings * frame >= 4 * points;
  });
}

class Sampler {
 public:
  Sampler(const Engine& engine, SeriesBatch series, std::span<const std::uint32_t> classes,
          const PooledOptions& options)
      : engine_(engine), series_(series), classes_(classes), options_(options) {
    for (std::uint32_t c = 0; c < series[0].channels(); ++c)
      (varies_in_time(series, c) ? signals_ : facts_).push_back(c);
  }

  std::vector<Candidate> all() {
    using pooled::Share;
    if (!signals_.empty()) add_shapelets("shapelets", 2, pooled::usual_shares, 1);
    add_quantiles();
    if (signals_.empty()) return std::move(members_);
    add_convolutions();
    add_shapelets(
        "steps", 0.4,
        std::array{Share{View::difference, {11, false, 1}}, Share{View::difference, {5, true, 1}},
                   Share{View::second_difference, {11, false, 1}},
                   Share{View::second_difference, {11, true, 1}}},
        4);
    if (oscillates(series_, signals_)) {
      add_shapelets("spectrogram", 0.4,
                    std::array{Share{View::spectrogram, {11, false, 1}},
                               Share{View::spectrogram, {11, true, 1}},
                               Share{View::spectrogram, {5, false, 1}}},
                    2);
    }
    return std::move(members_);
  }

 private:
  std::uint64_t next_seed() const {
    return members_.empty() ? options_.seed : Random(options_.seed, {members_.size(), 1}).bits();
  }

  /// It has one in `part` of the shapelets of the first member, which is the pooled model.
  void add_shapelets(std::string_view name, double prior, std::span<const pooled::Share> shares,
                     std::size_t part) {
    members_.push_back(
        {pooled::sample_shares(detail::engine_for(engine_, name), series_, classes_, shares,
                               std::max<std::size_t>(options_.max_shapelets / part, 1), next_seed(),
                               signals_),
         std::string(name), prior});
  }

  /// They have as many features as the first member.
  void add_convolutions() {
    auto parts =
        convolutions::sample(detail::engine_for(engine_, "convolutions").run_options(), series_,
                             signals_, divide_up(options_.max_shapelets, 96), next_seed());
    members_.push_back(
        {FeatureSet({{{}, convolutions::make_block(std::move(parts))}}), "convolutions", 0.7});
  }

  /// Two members share them. The facts come last, as the trees need them.
  void add_quantiles() {
    std::vector<ViewedBlock> blocks;
    if (!signals_.empty()) {
      const auto spectrum = views::FittedView::fit(View::spectrum, series_);
      const views::ViewedSeries seen(Stage(engine_.run_options(), "sampling").part(1, 1), spectrum,
                                     some_of(series_), signals_);
      blocks = {{{}, quantiles::of_intervals(series_, signals_, true, 18'000)},
                {spectrum, quantiles::of_intervals(seen.series(), signals_, false, 6'000)}};
    }
    if (!facts_.empty()) blocks.push_back({{}, quantiles::of_facts(series_, facts_)});
    const FeatureSet features(std::move(blocks));
    members_.push_back({features, "quantiles", 0.3});
    members_.push_back({features, "trees", 0.6, detail::Learner::forest});
  }

  const Engine& engine_;
  SeriesBatch series_;
  std::span<const std::uint32_t> classes_;
  PooledOptions options_;
  Channels signals_;
  Channels facts_;  ///< Constant within each series.
  std::vector<Candidate> members_;
};

std::vector<Candidate> sample_members(const Engine& engine, SeriesBatch series,
                                      std::span<const std::uint32_t> classes, const Json& given) {
  return Sampler(engine, series, classes, pooled::options_from(given)).all();
}

}  // namespace

const detail::Method& method() {
  static const detail::Method method = [] {
    detail::Method own = pooled::method();
    own.info.name = "stacked";
    own.info.summary = "the most accurate";
    own.sample = sample_members;
    own.stacks = true;
    return own;
  }();
  return method;
}

}  // namespace stacked
}  // namespace shapejit
