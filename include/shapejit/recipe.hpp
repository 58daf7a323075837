#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shapejit/labels.hpp"
#include "shapejit/options.hpp"

namespace shapejit {

/// One option of a method. Flags, Python's keywords and the manual are derived from these.
struct Option {
  enum class Type { count, number, flag, numbers, pair, choice };

  std::string_view name;
  Type type = Type::count;
  std::string_view placeholder;  ///< For its value, in --help.
  std::string_view help;
  std::string_view word;  ///< What a count takes in place of a number, if anything.
  std::string usual;      ///< Its default, as JSON.
};

struct MethodInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
};

/// The default one is the first.
std::vector<MethodInfo> methods();

/// A method with its options: all that decides a model, beside the data.
class Recipe {
 public:
  /// `options` is a JSON object, by name. An empty method means the default one. These throw
  /// InputError for a method or an option that is wrong whatever the data.
  explicit Recipe(std::string_view method = "", std::string_view options = "{}");
  Recipe(const PooledOptions& options, std::string_view method = "pooled");
  Recipe(const TransformOptions& options, std::string_view method = "rdst");

  const std::string& method() const { return method_; }
  /// A JSON object with each option of the method. One that is unset is null.
  const std::string& options() const { return options_; }
  std::uint64_t seed() const;
  Recipe with_seed(std::uint64_t seed) const;
  /// The kernels that a fit may need, on series of an ordinary length.
  std::vector<unsigned> kernel_ids() const;

 private:
  std::string method_;
  std::string options_;
};

/// What a model gives.
enum class Task { transform, classify, regress };

/// What a model is to learn.
struct Answers {
  Task task = Task::transform;
  Labels labels = {};  ///< For a transform they are optional, and guide the thresholds.
  std::vector<double> class_weights = {};  ///< One for each class. Empty means equal weights.
  std::vector<double> targets = {};        ///< Series after series.
  /// Fit with the classes in the order of Labels::from_text, so that the model does not depend on
  /// the order of their names. It still answers in that order.
  bool sorts_classes = false;
  std::size_t targets_each = 1;
  std::vector<double> sample_weights = {};  ///< One for each series. Empty means equal weights.
  /// As in Dataset: each is empty, or has an entry for each series. The scores that choose alpha
  /// and the temperature come from fits without a series' group, or else without its recording.
  std::vector<std::string> groups = {};
  std::vector<std::string> recordings = {};
  std::vector<std::size_t> starts = {};
  /// Of missing each class. Or else a metric that they are tuned for on held-out scores:
  /// "accuracy", "balanced_accuracy" or "f1_macro".
  std::vector<double> costs = {};
  std::string cost_metric = {};
  bool updatable = false;  ///< Keep what AnyModel::update needs, at a cost in time and size.
};

/// How to fit a model to a Dataset.
struct FitSettings {
  Recipe recipe = Recipe();
  /// Whether the labels are targets and not classes. Unset means that the data decides.
  std::optional<bool> regression = {};
  std::optional<std::size_t> keep = {};  ///< Prune the model to so many shapelets.
  /// By label; other classes have 1. Or else `balanced`: see balanced_weights().
  std::map<std::string, double> class_weights = {};
  bool balanced = false;
  /// As in Answers, but by label; other classes have 1.
  std::map<std::string, double> costs = {};
  std::string cost_metric = {};
  bool updatable = false;
  /// Prune the model to so many bytes, as in Budget.
  std::optional<std::uint64_t> flash = {};
  std::optional<std::uint64_t> ram = {};
};

}  // namespace shapejit
