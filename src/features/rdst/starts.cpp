#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "rdst/sampling.hpp"

namespace shapejit::detail {
namespace {

/// The numbers below a bound, which can be drawn and dropped in constant time. It is a shuffle that
/// stores only what has moved, so its size does not depend on the data set's.
class StartPool {
 public:
  explicit StartPool(std::uint64_t size) : size_(size) {}

  enum class Verdict { admit, not_now, never };

  /// A uniform draw from the numbers that `judge` admits.
  template <class Judge>
  std::optional<std::uint64_t> draw(Random& random, const Judge& judge) {
    for (std::uint64_t untried = size_; untried > 0;) {
      const std::uint64_t place = random.below(untried);
      const std::uint64_t number = at(place);
      const Verdict verdict = judge(number);
      if (verdict == Verdict::admit) return number;
      put(place, at(--untried));
      put(untried, verdict == Verdict::never ? at(--size_) : number);
    }
    return std::nullopt;
  }

 private:
  std::uint64_t at(std::uint64_t place) const {
    const auto moved = moved_.find(place);
    return moved == moved_.end() ? place : moved->second;
  }
  void put(std::uint64_t place, std::uint64_t number) { moved_[place] = number; }

  std::uint64_t size_;
  std::unordered_map<std::uint64_t, std::uint64_t> moved_;
};

/// A set of flags that is cleared in the time that it took to set them.
class RuledOut {
 public:
  void reset(std::size_t size) {
    words_.resize(size / 64 + 1);
    for (const std::size_t word : touched_) words_[word] = 0;
    touched_.clear();
  }
  bool contains(std::size_t i) const { return (words_[i / 64] >> (i % 64) & 1) != 0; }
  void add(std::size_t i) {
    if (words_[i / 64] == 0) touched_.push_back(i / 64);
    words_[i / 64] |= std::uint64_t{1} << (i % 64);
  }

 private:
  std::vector<std::uint64_t> words_;
  std::vector<std::size_t> touched_;
};

/// Draws the starts of the shapes that share a dilation and a flag.
class StartDrawer {
 public:
  /// `offsets` has the number of points before each source, and then their total.
  StartDrawer(const TrainingSet& set, std::span<const std::size_t> offsets, RuledOut& ruled_out,
              const Shape& like)
      : set_(set),
        offsets_(offsets),
        ruled_out_(ruled_out),
        channels_(like.channels.empty() ? 1 : set.series[0].channels()),
        random_(set.options.seed, {start_stream, like.dilation, like.normalized}) {
    ruled_out_.reset(offsets.back() * channels_);
  }

  void draw(Shape& shape, std::size_t least_length) {
    // The points at the end of each source where no window starts.
    const std::size_t tail =
        set_.options.phase_invariance ? 0 : (shape.length - 1) * shape.dilation;
    StartPool& pool = pools_.try_emplace(shape.length, offsets_.back() - set_.sources.size() * tail)
                          .first->second;
    std::size_t source = 0;
    std::size_t start = 0;
    const auto drawn = pool.draw(random_, [&](std::uint64_t number) {
      const auto starts_before = [&](std::size_t i) { return offsets_[i] - i * tail; };
      source = 0;
      for (std::size_t left = set_.sources.size(); left > 1; left -= left / 2) {
        source += starts_before(source + left / 2) <= number ? left / 2 : 0;
      }
      start = number - starts_before(source);
      return judge(shape, offsets_[source] + start);
    });
    if (!drawn) return;

    const std::size_t series = set_.sources[source];
    shape.origin = ShapeletOrigin{series, start};
    if (!set_.classes.empty()) shape.origin->class_index = set_.classes[series];
    const double allowed_overlap =
        (1 - set_.options.alpha_similarity) * static_cast<double>(least_length);
    rule_out(shape, source, start,
             shape.length - static_cast<std::size_t>(std::max(1.0, allowed_overlap)));
  }

 private:
  StartPool::Verdict judge(const Shape& shape, std::size_t point) const {
    using enum StartPool::Verdict;
    const auto is_free = [&](std::size_t channel) {
      return !ruled_out_.contains(point * channels_ + channel);
    };
    if (shape.channels.empty()) return is_free(0) ? admit : never;
    if (static_cast<double>(std::ranges::count_if(shape.channels, is_free)) >=
        set_.options.alpha_similarity * static_cast<double>(shape.channels.size())) {
      return admit;
    }
    return std::ranges::any_of(std::views::iota(std::size_t{0}, channels_), is_free) ? not_now
                                                                                     : never;
  }

  void rule_out(const Shape& shape, std::size_t source, std::size_t start, std::size_t reach) {
    const std::size_t length = offsets_[source + 1] - offsets_[source];
    const auto mark = [&](std::size_t time) {
      const std::size_t first = (offsets_[source] + time) * channels_;
      if (shape.channels.empty()) ruled_out_.add(first);
      for (const std::uint32_t channel : shape.channels) ruled_out_.add(first + channel);
    };
    const bool wraps = set_.options.phase_invariance;
    for (std::size_t shift = 0; shift < reach * shape.dilation; shift += shape.dilation) {
      mark(start + shift < length ? start + shift : start + shift - length);
      if (shift <= start || wraps) mark(shift <= start ? start - shift : start + length - shift);
    }
  }

  const TrainingSet& set_;
  std::span<const std::size_t> offsets_;
  RuledOut& ruled_out_;
  std::size_t channels_;  ///< That are ruled out apart.
  Random random_;
  std::map<std::size_t, StartPool> pools_;  ///< By length.
};

}  // namespace

void draw_starts(const RunOptions& run, const TrainingSet& set, std::span<Shape> shapes) {
  std::vector<std::size_t> offsets{0};
  for (const std::size_t source : set.sources)
    offsets.push_back(offsets.back() + set.length_of(source));

  struct Dilation {
    std::size_t least_length = SIZE_MAX;
    std::array<std::vector<Shape*>, 2> by_flag;
  };
  std::map<std::size_t, Dilation> by_dilation;
  for (Shape& shape : shapes) {
    Dilation& dilation = by_dilation[shape.dilation];
    dilation.least_length = std::min(dilation.least_length, shape.length);
    dilation.by_flag[shape.normalized].push_back(&shape);
  }
  std::vector<const Dilation*> dilations;
  dilations.reserve(by_dilation.size());
  for (const auto& [value, dilation] : by_dilation) dilations.push_back(&dilation);

  std::vector<RuledOut> ruled_out(run.threads);
  parallel_for(run, "sampling", 2 * dilations.size(), [&](std::size_t task, unsigned worker) {
    const Dilation& dilation = *dilations[task / 2];
    const std::vector<Shape*>& group = dilation.by_flag[task % 2];
    if (group.empty()) return;
    StartDrawer drawer(set, offsets, ruled_out[worker], *group[0]);
    for (Shape* shape : group) drawer.draw(*shape, dilation.least_length);
  });
}

}  // namespace shapejit::detail
