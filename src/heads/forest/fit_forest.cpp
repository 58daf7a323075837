#include "forest/fit_forest.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "forest/folds.hpp"
#include "forest/tree.hpp"

namespace shapejit::forest {
namespace {

/// The most that the table, and the trees together, may take.
constexpr std::size_t most_table_bytes = 128 << 20;
constexpr std::size_t most_tree_bytes = 48 << 20;

/// Each series is a larger part of a small problem, so its held-out answer must be less noisy.
std::size_t tree_count(std::size_t rows) {
  return rows <= 2000 ? 200 : 100;
}

std::size_t leaf_bytes(std::size_t targets) {
  return 2 * sizeof(Node) + targets * sizeof(double);
}

/// How many of the table's rows a tree may see.
std::size_t rows_per_tree(std::size_t rows, std::size_t targets) {
  return std::min(
      rows, std::max<std::size_t>(most_tree_bytes / tree_count(rows) / leaf_bytes(targets), 64));
}

std::uint32_t class_of(const ForestProblem& problem, std::size_t i) {
  return problem.classes.empty() ? 0 : problem.classes[i];
}

bool is_wanted(const ForestProblem& problem, std::size_t i) {
  return problem.wanted.empty() || std::ranges::binary_search(problem.wanted, i);
}

/// The series to learn from, in random order. Each class has its share, and the wanted come first.
std::vector<std::size_t> choose_rows(const ForestProblem& problem, std::size_t columns) {
  std::vector<std::size_t> rows(problem.at_hand.begin(), problem.at_hand.end());
  for (std::size_t i = 0; problem.at_hand.empty() && i < problem.weights.size(); ++i)
    rows.push_back(i);
  std::erase_if(rows, [&](std::size_t i) { return problem.weights[i] <= 0; });
  if (rows.empty()) reject("the weights are zero for all series that the trees may learn from");
  Random random(problem.seed, {2});
  random.sample_to_front(std::span(rows), rows.size());
  const std::size_t most = std::clamp<std::size_t>(most_table_bytes / columns, 2048, 65'536);
  if (rows.size() <= most) return rows;

  std::ranges::stable_partition(rows, [&](std::size_t i) { return is_wanted(problem, i); });
  std::vector<std::size_t> quotas(std::max<std::size_t>(problem.class_count, 1));
  for (const std::size_t i : rows) ++quotas[class_of(problem, i)];
  for (std::size_t& quota : quotas) quota = divide_up(quota * most, rows.size());
  std::vector<std::size_t> kept;
  for (const std::size_t i : rows) {
    if (std::size_t& quota = quotas[class_of(problem, i)]; quota > 0) {
      --quota;
      kept.push_back(i);
    }
  }
  random.sample_to_front(std::span(kept), kept.size());
  return kept;
}

Lessons lessons_of(const ForestProblem& problem, std::span<const std::size_t> rows) {
  const bool classifies = !problem.classes.empty();
  Lessons lessons{{}, Matrix(rows.size(), classifies ? 0 : problem.targets.columns())};
  const double heaviest = std::ranges::max(problem.weights);
  for (const std::size_t i : rows) {
    if (classifies) {
      lessons.classes.push_back(problem.classes[i]);
    } else {
      std::ranges::copy(problem.targets.row(i),
                        lessons.targets.row(lessons.weights.size()).begin());
    }
    lessons.weights.push_back(static_cast<float>(std::max(problem.weights[i] / heaviest, 1e-12)));
  }
  return lessons;
}

/// A leaf that is pure ignores weights, so the votes carry each class's mean weight.
std::vector<double> weights_of_votes(const Lessons& lessons, std::size_t class_count) {
  std::vector<double> weights(class_count);
  std::vector<double> sizes(class_count);
  for (std::size_t i = 0; i < lessons.classes.size(); ++i) {
    weights[lessons.classes[i]] += lessons.weights[i];
    sizes[lessons.classes[i]] += 1;
  }
  for (std::size_t k = 0; k < class_count; ++k)
    weights[k] = sizes[k] > 0 ? weights[k] / sizes[k] : 1;
  return weights;
}

/// The trees still test places of the table.
void answer_held_out(const Stage& stage, const Table& table, std::span<const Round> rounds,
                     const ForestProblem& problem, std::span<const std::size_t> rows,
                     ForestFit& fit) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto scores_it = [=](const Round& round) {
      return round.scored_by[at] != Round::unscored;
    };
    if (is_wanted(problem, rows[at]) && std::ranges::any_of(rounds, scores_it))
      places.push_back(at);
  }
  std::ranges::sort(places, {}, [&](std::size_t at) { return rows[at]; });
  for (const std::size_t at : places) fit.held_out_rows.push_back(rows[at]);
  fit.held_out_scores = Matrix(places.size(), fit.forest.score_count());
  const std::size_t folds = fit.forest.trees.size() / rounds.size();
  const Pieces tasks(places.size(), 256);
  stage.for_each(tasks.count(), [&](std::size_t task, unsigned) {
    const std::span own = tasks.part_of(std::span(places), task);
    Matrix sums(own.size(), fit.forest.outputs);
    std::vector<std::size_t> counts(own.size());
    for (std::size_t r = 0; r < rounds.size(); ++r) {
      for (std::size_t i = 0; i < own.size(); ++i) {
        const std::uint8_t fold = rounds[r].scored_by[own[i]];
        if (fold == Round::unscored) continue;
        fit.forest.trees[r * folds + fold].add_answer(
            [&](std::uint32_t place) { return table.at(own[i], place); }, sums.row(i));
        ++counts[i];
      }
    }
    for (std::size_t i = 0; i < own.size(); ++i)
      fit.forest.write_scores(counts[i], sums.row(i),
                              &fit.held_out_scores(tasks.first(task) + i, 0));
  });
}

}  // namespace

std::uint64_t most_bytes(std::size_t rows, std::size_t targets) {
  return tree_count(rows) * rows_per_tree(rows, targets) * leaf_bytes(targets);
}

ForestFit fit_forest(const Stage& whole, const MemoryBudget& budget, std::size_t columns,
                     const ForestProblem& problem, const Writer& write) {
  if (columns > max_columns - 2 * strip_width)
    reject("the trees would have {} features, but can have {}", columns, max_columns);
  const std::vector<std::size_t> rows = choose_rows(problem, columns);
  const Lessons lessons = lessons_of(problem, rows);
  const Dealer dealer(problem, rows);
  const std::size_t folds = dealer.folds();
  std::vector<Round> rounds(tree_count(rows.size()) / folds);
  const std::size_t outputs = problem.class_count + lessons.targets.columns();
  const std::size_t trees = rounds.size() * folds;
  const std::size_t rows_each = rows_per_tree(rows.size(), lessons.targets.columns());

  RunOptions run = whole.options();
  MemoryBudget own = budget;
  const std::size_t scored =
      std::min(rows.size(), problem.wanted.empty() ? SIZE_MAX : problem.wanted.size());
  const std::uint64_t needed = Table::bytes_for(rows.size(), columns) +
                               most_bytes(rows.size(), lessons.targets.columns()) +
                               rows.size() * (2 * rounds.size() + 256) +
                               (scored * outputs + problem.weights.size()) * sizeof(double);
  run.threads = own.threads_within(needed);
  own.require(needed,
              fmt::format("growing trees on {} series with {} features", rows.size(), columns));

  const Stage stage(run, "forest");
  const Table table(stage.part(0, 0.3), rows, columns, problem, write);
  for (std::size_t r = 0; r < rounds.size(); ++r)
    rounds[r] = dealer.deal(Random(problem.seed, {3, r}));
  std::vector<std::uint32_t> by_class(rows.size());
  std::iota(by_class.begin(), by_class.end(), 0);
  std::ranges::stable_sort(by_class, {}, [&](std::uint32_t at) {
    return std::pair(class_of(problem, rows[at]), lessons.weights[at]);
  });
  ForestFit fit{{table.scales(), std::vector<Tree>(trees), outputs,
                 weights_of_votes(lessons, problem.class_count)}};
  stage.part(0.3, 0.95).for_each(trees, [&](std::size_t t, unsigned) {
    const auto is_seen = [&](std::uint32_t at) {
      return (rounds[t / folds].hidden_from[at] >> t % folds & 1) == 0;
    };
    Random random(problem.seed, {4, t});
    std::vector<std::uint32_t> seen;
    std::size_t left = std::ranges::count_if(by_class, is_seen);
    for (const std::uint32_t at : by_class) {
      if (!is_seen(at)) continue;
      if (const std::size_t room = rows_each - seen.size();
          room >= left || random.below(left) < room)
        seen.push_back(at);
      --left;
    }
    fit.forest.trees[t] = grow_tree(table, lessons, std::move(seen), random);
  });
  answer_held_out(stage.part(0.95, 1), table, rounds, problem, rows, fit);
  for (Tree& tree : fit.forest.trees) {
    for (Node& node : tree.nodes) {
      if (node.test != Node::leaf)
        node.test = table.column_at(node.test >> 8) << 8 | (node.test & 255);
    }
  }
  return fit;
}

}  // namespace shapejit::forest
