#include "datasets/doubts.hpp"

#include <cmath>

#include "base/labels.hpp"
#include "base/median_length.hpp"
#include "base/text.hpp"
#include "datasets/encoding.hpp"
#include "datasets/places.hpp"
#include "datasets/read_options.hpp"

namespace shapejit::datasets {
namespace {

constexpr std::size_t least_series_to_doubt = 6;

bool are_whole(std::span<const double> numbers) {
  return std::ranges::all_of(numbers, [](double x) { return x == std::floor(x); });
}

std::size_t distinct_count(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  return numbers.size() - std::ranges::unique(numbers).size();
}

/// The mean distance between two lists of numbers.
double mean_gap(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum / static_cast<double>(a.size());
}

/// Whether the series are short, and each is much like the one before it.
bool continue_each_other(const Dataset& data) {
  const std::size_t width = data.lengths[0] * data.channels;
  if (data.size() < 30 || width > 12 || data.values.size() != width * data.size()) return false;
  const std::span values(data.values);
  const auto gap = [&](std::size_t rows) { return mean_gap(values.subspan(rows * width), values); };
  // Series that are sorted by class are like their neighbours too, but no more than like the next.
  return gap(1) < 0.65 * gap(4);
}

void doubt_numbers(const Dataset& data, const std::vector<double>& labels,
                   const ReadOptions& options) {
  std::vector<double> firsts;
  std::vector<double> seconds;
  std::vector<double> lasts;
  for (const SeriesView& series : data.series()) {
    firsts.push_back(series(0, 0));
    seconds.push_back(series(0, std::min<std::size_t>(1, series.length() - 1)));
    lasts.push_back(series(data.channels - 1, series.length() - 1));
  }
  const std::size_t distinct = distinct_count(labels);
  const bool are_classes =
      are_whole(labels) ? distinct <= 2 || 4 * distinct <= labels.size() || !are_whole(data.values)
                        : data.targets.empty();
  if (are_classes) return;
  const std::string column = data.schema->reading.at("label_column");
  const Diagnostic as_it_is = option_named("label_column", column);
  const std::size_t last_count = distinct_count(lasts);
  if (are_whole(lasts) && last_count >= 2 && 2 * last_count <= distinct &&
      3 * last_count <= distinct_count(firsts)) {
    reject("{}: the last column looks like classes, and the first like values; use {}, or else {}",
           data.source, option_named("label_column", "last"), as_it_is);
  }
  const double low = std::ranges::min(data.values);
  const double high = std::ranges::max(data.values);
  const auto inside = std::ranges::count_if(labels, [&, slack = (high - low) / 2](double x) {
    return x >= low - slack && x <= high + slack;
  });
  const bool continues = mean_gap(labels, firsts) <= 2 * mean_gap(firsts, seconds);
  if (!continues && 10 * inside < 9 * std::ssize(labels)) return;
  warn(options,
       compose("{}: column {} is taken as the label, but it looks like a value of the series; use "
               "{} if it is one, or else {}",
               data.source, excerpt(column), option_named("label_column", "none"), as_it_is));
}

/// Such as "Walk" or "walk." once, among many "walk".
void doubt_spellings(const Dataset& data, const ReadOptions& options) {
  std::map<std::string_view, std::size_t> sizes;
  for (const std::string& label : data.labels) ++sizes[label];
  std::map<std::string, std::string_view> by_letters;
  for (const auto& [label, size] : sizes) {
    std::string letters = lowered(label);
    letters.erase(letters.find_last_not_of(".,;:!") + 1);
    const auto [known, is_new] = by_letters.try_emplace(letters, label);
    if (is_new || letters.size() < 2 || parse_finite(label) ||
        (size == 1) == (sizes[known->second] == 1))
      continue;
    const std::string_view rare = size == 1 ? label : known->second;
    warn(options,
         compose("{}: the label {} occurs only here, and is another class than {}",
                 place_in(data, std::ranges::find(data.labels, rare) - data.labels.begin()),
                 excerpt(rare), excerpt(size == 1 ? known->second : label)));
    return;
  }
}

}  // namespace

void doubt_guessed_labels(const Dataset& data, const ReadOptions& options) {
  if (data.labels.size() < least_series_to_doubt) return;
  std::vector<double> numbers;
  for (const std::string& label : data.labels) {
    if (const auto number = parse_finite(label)) numbers.push_back(*number);
  }
  // A name such as "price" beside t1, t2, … is no value.
  const bool is_named =
      !parse_finite(data.schema->reading.at("label_column")) && data.lengths[0] > 12;
  if (numbers.size() == data.size() && !is_named) doubt_numbers(data, numbers, options);

  const Labels labels = Labels::from_text(data.labels);
  std::vector<std::size_t> sizes(labels.names.size());
  for (const std::uint32_t k : labels.classes) ++sizes[k];
  if (numbers.empty() && data.size() >= 10 && 10 * sizes.size() >= 9 * data.size()) {
    warn(options,
         compose("{}: {} series have {} classes, so column {} may hold names and not labels; {} "
                 "and {} say which is which",
                 data.source, data.size(), sizes.size(),
                 excerpt(data.schema->reading.at("label_column")), option_named("label_column"),
                 option_named("ignore_columns")));
  }
  const bool others_are_large =
      std::ranges::count_if(sizes, [](std::size_t size) { return size < 3; }) == 1;
  for (const std::size_t i : {std::size_t{0}, data.size() - 1}) {
    if (!others_are_large || sizes[labels.classes[i]] > 1) continue;
    warn(options,
         compose("{}: the class {} has only this row, which may be {}", place_in(data, i),
                 excerpt(data.labels[i]),
                 i == 0 ? compose("a header; {} leaves it out", option_named("header", "yes"))
                        : compose("a summary")));
  }
}

void doubt_rows(const Dataset& data, const ReadOptions& options) {
  if (data.size() < least_series_to_doubt) return;
  doubt_spellings(data, options);
  if (options.layout == ReadOptions::Layout::automatic && data.channels == 1 &&
      continue_each_other(data)) {
    warn(options,
         compose("{}: each row continues the one before, as the time steps of a recording do; use "
                 "{} if they are, or else {}",
                 data.source, option_named("layout", "long"), option_named("layout", "rows")));
  }
  const std::size_t usual = median_length(data.series());
  const std::size_t shortest = std::ranges::min_element(data.lengths) - data.lengths.begin();
  if (4 * data.lengths[shortest] > 3 * usual ||
      5 * std::ranges::count(data.lengths, usual) < 4 * std::ssize(data.lengths))
    return;
  warn(options, compose("{}: the series has {} points where nearly all have {}; it may be cut off",
                        place_in(data, shortest), data.lengths[shortest], usual));
}

}  // namespace shapejit::datasets
