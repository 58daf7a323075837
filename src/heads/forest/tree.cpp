#include "forest/tree.hpp"

#include <algorithm>
#include <numeric>

#include "forest/splits.hpp"

namespace shapejit::forest {
namespace {

/// A split tries a tenth of the features, but no more than this many strips.
constexpr std::size_t most_strips = 10;

class Grower {
 public:
  Grower(const Table& table, const Lessons& lessons, std::size_t rows, Random random)
      : table_(table),
        lessons_(lessons),
        random_(random),
        strips_(table.strips()),
        means_(lessons.targets.columns()),
        right_(rows) {
    std::iota(strips_.begin(), strips_.end(), 0);
    room_.reserve(rows * strip_width);
  }

  Tree grow(std::span<std::uint32_t> all) {
    Tree tree{{Node()}};
    std::vector<std::pair<std::size_t, std::span<std::uint32_t>>> open{{0, all}};
    while (!open.empty()) {
      const auto [at, rows] = open.back();
      open.pop_back();
      const bool classifies = !lessons_.classes.empty();
      const bool is_mixed = classifies ? note_classes(rows) : note_targets(rows);
      if (const std::uint32_t test = is_mixed ? choose_test(rows) : Node::leaf;
          test != Node::leaf) {
        const std::size_t left = partition(rows, test);
        const auto next = static_cast<std::uint32_t>(tree.nodes.size());
        tree.nodes[at] = {test, next};
        tree.nodes.resize(next + 2);
        open.emplace_back(next + 1, rows.subspan(left));
        open.emplace_back(next, rows.first(left));
      } else if (classifies) {
        tree.nodes[at].next = is_mixed ? draw_class(rows) : lessons_.classes[rows[0]];
      } else {
        tree.nodes[at].next = static_cast<std::uint32_t>(tree.values.size() / means_.size());
        tree.values.insert(tree.values.end(), means_.begin(), means_.end());
      }
    }
    tree.nodes.shrink_to_fit();
    tree.values.shrink_to_fit();
    return tree;
  }

 private:
  /// These fill answers_, and return whether the rows differ.
  bool note_classes(std::span<const std::uint32_t> rows) {
    const auto& classes = lessons_.classes;
    if (classes[rows.front()] == classes[rows.back()]) return false;
    answers_.runs.clear();
    for (std::size_t i = 0; i < rows.size();) {
      const std::uint32_t first = rows[i];
      Run run{0, lessons_.weights[first]};
      // A run is counted in bytes.
      for (; i < rows.size() && run.size < UINT8_MAX && classes[rows[i]] == classes[first] &&
             lessons_.weights[rows[i]] == run.weight;
           ++i)
        ++run.size;
      run.ends_class = i == rows.size() || classes[rows[i]] != classes[first];
      answers_.runs.push_back(run);
    }
    return true;
  }

  bool note_targets(std::span<const std::uint32_t> rows) {
    const auto& [classes, targets, weights] = lessons_;
    double total = 0;
    for (const std::uint32_t i : rows) total += weights[i];
    double widest = 0;
    for (std::size_t k = 0; k < means_.size(); ++k) {
      double sum = 0;
      for (const std::uint32_t i : rows) sum += weights[i] * (targets(i, k) - targets(rows[0], k));
      means_[k] = targets(rows[0], k) + sum / total;
      for (const std::uint32_t i : rows)
        widest = std::max(widest, std::abs(targets(i, k) - means_[k]));
    }
    if (widest == 0) return false;
    answers_.terms.clear();
    for (const std::uint32_t i : rows)
      answers_.terms.push_back(static_cast<float>(weights[i] / total));
    for (std::size_t k = 0; k < means_.size(); ++k) {
      for (const std::uint32_t i : rows)
        answers_.terms.push_back(
            static_cast<float>(weights[i] / total * (targets(i, k) - means_[k]) / widest));
    }
    return true;
  }

  /// Rows that cannot be told apart share the trees' votes.
  std::uint32_t draw_class(std::span<const std::uint32_t> rows) {
    return lessons_.classes[rows[random_.below(rows.size())]];
  }

  std::uint32_t choose_test(std::span<const std::uint32_t> rows) {
    Split best;
    std::uint32_t test = Node::leaf;
    const auto try_some = [&](std::span<std::uint32_t> strips, std::size_t count) {
      for (std::size_t i = 0; i < strips.size() && (i < count || test == Node::leaf); ++i) {
        if (!answers_.runs.empty() && best.merit >= 0) return;
        std::swap(strips[i], strips[i + random_.below(strips.size() - i)]);
        const Split split =
            best_split(table_.strip(strips[i]), rows, answers_, random_, room_.data());
        if (split.merit <= best.merit) continue;
        best = split;
        test = (strips[i] * std::uint32_t{strip_width} + split.lane) << 8 | split.threshold;
      }
    };
    const std::size_t plain = table_.plain_strips();
    const std::size_t count = std::min((plain + 9) / 10, most_strips);
    try_some(std::span(strips_).subspan(plain), (count + 3) / 4);
    try_some(std::span(strips_).first(plain), count);
    return test;
  }

  /// Keeps the order on both sides. Returns how many go left.
  std::size_t partition(std::span<std::uint32_t> rows, std::uint32_t test) {
    std::size_t left = 0;
    std::size_t right = 0;
    for (const std::uint32_t row : rows) {
      const std::size_t goes_right = table_.at(row, test >> 8) > (test & 255) ? 1 : 0;
      rows[left] = right_[right] = row;
      left += 1 - goes_right;
      right += goes_right;
    }
    std::copy_n(right_.begin(), right, rows.subspan(left).begin());
    return left;
  }

  const Table& table_;
  const Lessons& lessons_;
  Random random_;
  std::vector<std::uint32_t> strips_;
  NodeAnswers answers_;
  std::vector<double> means_;
  std::vector<std::uint32_t> right_;
  Buffer<std::uint8_t> room_;
};

}  // namespace

Tree grow_tree(const Table& table, const Lessons& lessons, std::vector<std::uint32_t> rows,
               Random random) {
  return Grower(table, lessons, rows.size(), random).grow(rows);
}

}  // namespace shapejit::forest
