// Makes panels of similar shapelets, and draws an envelope around each. Neither changes a result.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/round_up.hpp"
#include "kernels/grid.hpp"
#include "rdst/plan.hpp"

namespace shapejit::detail {
namespace {

using kernels::panel_width;

/// In fewer panels, or with more terms, the shapelets of a panel differ too much.
constexpr std::size_t least_panels = 3;
constexpr std::size_t most_terms = 64;

/// The panels of each run that gets envelopes.
std::vector<std::span<Panel>> large_runs(TransformPlan& plan) {
  std::vector<std::span<Panel>> runs;
  for (std::span<Panel> rest = plan.panels; !rest.empty();) {
    const std::span<Panel> run = take_run(rest);
    if (run.size() >= least_panels && run[0].channels.size() == 1 &&
        run[0].reals_each <= most_terms &&
        (plan.parts.precision != Precision::int16 || !plan.groups[run[0].group].normalized)) {
      runs.push_back(run);
    }
  }
  return runs;
}

/// Halves a run along its main axis, again and again. A shapelet's threshold is one more of its
/// coordinates, since a panel looks as far as the greatest.
class Splitter {
 public:
  Splitter(const TransformPlan& plan, std::span<const std::uint32_t> shapelets)
      : size_(plan.parts.shapelets[shapelets[0]].values.size() + 1) {
    for (const std::uint32_t index : shapelets) {
      const Shapelet& shapelet = plan.parts.shapelets[index];
      items_.push_back({0, index, points_.size()});
      points_.insert(points_.end(), shapelet.values.begin(), shapelet.values.end());
      points_.push_back(shapelet.threshold / 2);
    }
  }

  void write_order(std::span<std::uint32_t> shapelets) {
    split(items_);
    std::ranges::transform(items_, shapelets.begin(), &Item::shapelet);
  }

 private:
  struct Item {
    double place;  ///< Along the axis.
    std::uint32_t shapelet;
    std::size_t point;
    auto operator<=>(const Item&) const = default;
  };
  using Point = std::array<double, most_terms + 1>;

  void split(std::span<Item> items) {
    if (items.size() <= panel_width) return;
    const Point axis = main_axis(items);
    for (Item& item : items) {
      item.place = std::inner_product(&axis[0], &axis[size_], &points_[item.point], 0.0);
      if (std::isnan(item.place)) item.place = 0;
    }
    const std::size_t half = divide_up(items.size(), panel_width) / 2 * panel_width;
    std::ranges::sort(items);
    split(items.first(half));
    split(items.subspan(half));
  }

  /// A few power iterations on a sample.
  Point main_axis(std::span<const Item> items) const {
    const std::size_t step = divide_up(items.size(), 64);
    const auto count = static_cast<double>(divide_up(items.size(), step));
    Point mean{};
    for (std::size_t i = 0; i < items.size(); i += step) {
      for (std::size_t j = 0; j < size_; ++j) mean[j] += points_[items[i].point + j] / count;
    }
    Point axis{};
    for (std::size_t j = 0; j < size_; ++j) axis[j] = points_[items[0].point + j] - mean[j];
    for (int round = 0; round < 4; ++round) {
      double norm = 1e-300;
      for (std::size_t j = 0; j < size_; ++j) norm += std::abs(axis[j]);
      Point next{};
      for (std::size_t i = 0; i < items.size(); i += step) {
        const double* point = &points_[items[i].point];
        double along = 0;
        for (std::size_t j = 0; j < size_; ++j) along += (point[j] - mean[j]) * axis[j];
        along /= norm;
        for (std::size_t j = 0; j < size_; ++j) next[j] += (point[j] - mean[j]) * along;
      }
      axis = next;
    }
    return axis;
  }

  std::size_t size_;
  std::vector<double> points_;
  std::vector<Item> items_;
};

Envelope envelope_of(const TransformPlan& plan, const Panel& panel) {
  const Screen<std::int16_t>& screen = plan.screen<std::int16_t>();
  const std::size_t length = plan.groups[panel.group].length;
  const auto error = static_cast<int>(screen.grids[plan.groups[panel.group].length_index].error);
  const auto row = [&](std::size_t index) {
    return std::span(&screen.panels[panel.first_level + index * panel_width], panel.size);
  };
  const auto far = row(kernels::far_row);

  // A shapelet whose threshold is below the greatest may stick out by the difference.
  std::array<int, most_terms> center{};
  std::array<int, panel_width> offsets{};
  for (std::size_t j = 0; j < length; ++j) {
    const auto levels = row(kernels::first_term_row + j);
    center[j] = std::reduce(levels.begin(), levels.end(), 0) / static_cast<int>(panel.size);
    for (std::size_t i = 0; i < panel.size; ++i) offsets[i] += std::abs(levels[i] - center[j]);
  }
  std::array<float, panel_width> kept{};
  const int farthest = std::ranges::max(far);
  for (std::size_t i = 0; i < panel.size; ++i) {
    kept[i] = std::max(
        0.0F, 1 - static_cast<float>(farthest - far[i]) / static_cast<float>(offsets[i] + 1));
  }

  const int margin = 2 * error + 1;
  Envelope envelope;
  envelope.rows.resize(2 * (kernels::first_term_row + length));
  envelope.reach.fill(INT16_MAX);
  for (const std::size_t edge : {0, 1}) {
    int sum = 0;
    std::array<int, panel_width> distances{};
    for (std::size_t j = 0; j < length; ++j) {
      const auto levels = row(kernels::first_term_row + j);
      const int sign = edge == 0 ? -1 : 1;
      int furthest = 0;
      for (std::size_t i = 0; i < panel.size; ++i) {
        furthest = std::max(
            furthest,
            static_cast<int>(static_cast<float>(sign * (levels[i] - center[j])) * kept[i]));
      }
      const int level = center[j] + sign * furthest;
      envelope.rows[2 * (kernels::first_term_row + j) + edge] = static_cast<std::int16_t>(level);
      sum += level;
      for (std::size_t i = 0; i < panel.size; ++i) distances[i] += std::abs(levels[i] - level);
    }
    // An edge is estimated like a raw shapelet. Should that overflow, a window only seems nearer.
    envelope.rows[2 * kernels::origin_row + edge] =
        static_cast<std::int16_t>(INT16_MIN + error + 1 - (sum >> 1));
    // Estimates are of half distances, and a shapelet's origin is off by less than the error.
    for (int& distance : distances) distance = distance / 2 + error + 1;
    int& radius = envelope.radii[edge] = INT32_MIN;
    for (std::size_t i = 0; i < panel.size; ++i)
      radius = std::max(radius, std::max(+far[i], INT16_MIN + margin) + distances[i]);
    for (std::size_t i = 0; i < panel.size; ++i) {
      envelope.reach[i] = static_cast<std::int16_t>(
          std::min<int>(envelope.reach[i], radius - distances[i] - margin));
    }
  }
  return envelope;
}

}  // namespace

void gather_similar_shapelets(const Stage& stage, TransformPlan& plan) {
  const auto runs = large_runs(plan);
  stage.for_each(runs.size(), [&](std::size_t i, unsigned) {
    const std::span slots(&plan.order[runs[i][0].first_slot], slots_in(runs[i]));
    Splitter(plan, slots).write_order(slots);
  });
}

void pack_envelopes(const Stage& stage, TransformPlan& plan) {
  std::vector<const Panel*> panels;
  for (const std::span<Panel> run : large_runs(plan)) {
    for (Panel& panel : run) {
      if (!panel.screened || panel.is_narrow()) continue;
      panel.envelope = &plan.envelopes.emplace_back();
      panels.push_back(&panel);
    }
  }
  stage.for_each(panels.size(), [&](std::size_t i, unsigned) {
    plan.envelopes[i] = envelope_of(plan, *panels[i]);
  });
}

}  // namespace shapejit::detail
