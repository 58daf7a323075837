#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rdst/costs.hpp"
#include "rdst/features.hpp"
#include "rdst/repeats.hpp"
#include "rdst/tile.hpp"

namespace shapejit::detail {

/// Compares shapelets with one series at a time, by the cheapest kernel that settles the result:
/// the 16-bit screen, else the 32-bit screen, else the direct kernel. One thread uses one matcher.
template <class Real>
class alignas(64) Matcher {
 public:
  Matcher(const TransformPlan& plan, const KernelSet& kernels);
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;

  void load(const SeriesView& series);

  /// Writes the features of the shapelets in consecutive panels to their places in the series' row.
  template <class Feature>
  void match(std::span<const Panel> panels, Feature* row);

  /// The distance from the shapelet in `slot` to each window. Valid until the next call.
  std::span<Real> profile(const Panel& panel, std::size_t slot);

  /// Adds the weight of each shapelet of a run to the windows that are closer than its threshold.
  /// Near the threshold it goes by the screen's estimate.
  void weigh(std::span<const Panel> run, std::span<const double> weights, std::span<float> sums);

  const WorkCounts& work() const { return work_; }

 private:
  /// Consecutive shapelets of a panel.
  struct Lanes {
    const Panel& panel;
    std::size_t first;
    std::size_t count;
    kernels::Layout layout = kernels::Layout::wide;
  };

  /// What a panel's envelope did on the last tiles. The next are likely to be like those.
  struct Choosing {
    std::int32_t growth = 0;  ///< About what its radii had to grow by.
    std::uint8_t pause = 0;   ///< So many more go without it, since it ruled out too little.
  };

  void match_group(std::span<const Panel> panels);
  /// The panels have the same channels.
  void match_run(std::span<const Panel> panels);
  void match_by_reference(std::span<const Panel> panels);
  /// Cuts the shapelets into pieces for a screen, each in the layout that costs least.
  template <class Level, class Action>
  void for_each_piece(const Lanes& lanes, const Action& action);
  /// Estimates a run of one small panel in one pass, where that pays.
  void estimate_few(std::span<const Panel> panels);
  template <class Level>
  void point_at(const Lanes& lanes);
  void approximate(const Lanes& lanes);
  std::size_t cost_without_coarse_screen(std::size_t shapelets) const;
  void settle(const Lanes& lanes, std::size_t fallback_cost);
  /// Without the 16-bit screen.
  void settle_finely(const Lanes& lanes);
  /// False, with nothing updated, where the screen does not apply or does not pay.
  template <class Level>
  bool screen(const Lanes& lanes, std::size_t fallback_cost);
  /// Leaves out the windows that the panel's envelope rules out, and returns the others.
  template <class Level>
  kernels::Listed estimate_what_matters(const Lanes& lanes);
  kernels::Listed choose(const Envelope& envelope, std::int32_t growth);
  template <class Level>
  void estimate(const Lanes& lanes, const kernels::Listed& listed);
  /// Lowers the least estimates to what the earlier tiles have found.
  template <class Level>
  void recall_least(const Lanes& lanes, const kernels::Estimates& estimates);
  /// Whether the run's windows are laid out, which is done here once it pays.
  bool lay_out();
  void refine(const Lanes& lanes, const kernels::Listed& listed);
  void scan(const Lanes& lanes);
  void profile_by_reference(const Panel& panel, std::size_t slot, std::span<Real> distances) const;

  std::size_t enter_tile(const Group& group, std::size_t first);
  void enter_run(const Panel& first);
  kernels::Lanes in_run(const Lanes& lanes) const;
  Costs costs() const {
    return {kernels_.vector_bits(), static_cast<std::size_t>(tile_.windows.count),
            static_cast<std::size_t>(listed_.count)};
  }

  const TransformPlan& plan_;
  const KernelSet& kernels_;
  Tile<Real> tile_;
  const Group* group_ = nullptr;
  /// Set while the tile holds all of this group's windows, so that profiles can share them.
  const Group* whole_group_ = nullptr;
  const Panel* run_ = nullptr;  ///< The first panel of the run.
  /// In this run on this tile: those found so far, and one more for each shapelet.
  std::size_t expected_doubts_ = 0;
  /// After the 16-bit screen has failed, how many more shapelets go without it on this tile.
  std::size_t coarse_pause_ = 0;
  std::vector<Choosing> choosing_;  ///< For each panel.
  std::optional<bool> repetitive_;
  RepeatFinder<Real> repeats_;

  std::size_t first_slot_ = 0;            ///< Of the results.
  std::span<const std::byte> unfetched_;  ///< Where the group's features probably go.
  AlignedVector<Real> least_;
  AlignedVector<std::uint32_t> position_;
  AlignedVector<std::uint32_t> count_;
  AlignedVector<std::uint32_t> every_window_;
  AlignedVector<std::uint32_t> unit_weights_;
  Buffer<Real> distances_;
  Buffer<Real> laid_out_buffer_;
  Buffer<std::byte> estimate_buffer_;
  Buffer<std::int16_t> few_buffer_;
  Buffer<std::uint32_t> few_pairs_;
  Buffer<std::uint64_t> words_;
  Buffer<std::uint32_t> chosen_;
  Buffer<std::uint16_t> firsts_;

  kernels::Listed listed_;
  kernels::Shapelets shapelets_;
  kernels::PanelRows panel_;
  kernels::Estimates estimates_;
  kernels::FewEstimates few_;  ///< Null unless they are those of this run.
  kernels::Doubts doubts_;
  kernels::LaidOut laid_out_;
  kernels::Results results_;
  WorkCounts work_;
};

template <class Real>
template <class Level, class Action>
void Matcher<Real>::for_each_piece(const Lanes& lanes, const Action& action) {
  for (std::size_t done = 0; done < lanes.count;) {
    const std::size_t rest = lanes.count - done;
    const kernels::Layout layout = lanes.panel.is_narrow()
                                       ? kernels::Layout::narrow
                                       : costs().template best_layout<Level>(rest);
    const std::size_t count = std::min(rest, costs().template width<Level>(layout));
    action(Lanes{lanes.panel, lanes.first + done, count, layout});
    done += count;
  }
}

template <class Real>
template <class Level>
void Matcher<Real>::point_at(const Lanes& lanes) {
  panel_.levels = plan_.screen<Level>().panels.data() + lanes.panel.first_level + lanes.first;
  panel_.stride = static_cast<std::int64_t>(lanes.panel.width());
}

template <class Real>
template <class Level>
void Matcher<Real>::estimate(const Lanes& lanes, const kernels::Listed& listed) {
  point_at<Level>(lanes);
  kernels_.get(*group_, screen_family<Level>)(
      group_->normalized ? kernels::routines::estimate_normalized : kernels::routines::estimate_raw,
      lanes.layout, tile_.terms, tile_.windows, tile_.cells, listed, panel_, estimates_);
  work_.by_layout.at(static_cast<std::size_t>(lanes.layout)) += listed.count * lanes.count;
}

/// A matcher for each worker of a parallel loop, made when the worker first needs it.
template <class Real>
class Matchers {
 public:
  Matchers(const Engine& engine, const TransformPlan& plan)
      : plan_(plan), kernels_(engine, plan), matchers_(engine.run_options().threads) {}

  Matcher<Real>& operator[](unsigned worker) {
    if (!matchers_[worker]) matchers_[worker] = std::make_unique<Matcher<Real>>(plan_, kernels_);
    return *matchers_[worker];
  }

  WorkCounts work() const {
    WorkCounts total;
    for (const auto& matcher : matchers_) total += matcher ? matcher->work() : WorkCounts();
    return total;
  }

 private:
  const TransformPlan& plan_;
  KernelSet kernels_;
  std::vector<std::unique_ptr<Matcher<Real>>> matchers_;
};

}  // namespace shapejit::detail
