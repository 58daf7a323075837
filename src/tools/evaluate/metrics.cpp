#include <cmath>
#include <numeric>

#include "shapejit/evaluation.hpp"
#include "shapejit/labels.hpp"

namespace shapejit {
namespace {

std::size_t sum_of(const std::vector<std::size_t>& row) {
  return std::reduce(row.begin(), row.end());
}

}  // namespace

void Errors::add(double predicted, double truth) {
  const auto before = static_cast<double>(count++);
  root_mean_square =
      std::hypot(root_mean_square * std::sqrt(before), predicted - truth) / std::sqrt(before + 1);
  mean_absolute += (std::abs(predicted - truth) - mean_absolute) / (before + 1);
}

Confusion::Confusion(std::vector<std::string> class_names)
    : classes(std::move(class_names)),
      counts(classes.size(), std::vector<std::size_t>(classes.size())) {}

void Confusion::add(std::span<const std::string> truth, std::span<const std::string> predicted) {
  const auto rows = classes_among(classes, truth);
  const auto columns = classes_among(classes, predicted);
  for (std::size_t i = 0; i < rows.size(); ++i)
    ++(rows[i] < classes.size() ? counts[rows[i]]
                                : unseen.try_emplace(truth[i], classes.size()).first->second)
          .at(columns.at(i));
}

std::size_t Confusion::total() const {
  std::size_t sum = 0;
  for (const auto& row : counts) sum += sum_of(row);
  for (const auto& [label, row] : unseen) sum += sum_of(row);
  return sum;
}

std::size_t Confusion::right() const {
  std::size_t sum = 0;
  for (std::size_t k = 0; k < classes.size(); ++k) sum += counts[k][k];
  return sum;
}

double Confusion::balanced_accuracy() const {
  double sum = 0;
  auto present = static_cast<double>(unseen.size());
  for (std::size_t k = 0; k < classes.size(); ++k) {
    if (sum_of(counts[k]) == 0) continue;
    sum += recall(k);
    ++present;
  }
  return sum / present;
}

double Confusion::precision(std::size_t index) const {
  std::size_t predicted = 0;
  for (const auto& row : counts) predicted += row.at(index);
  for (const auto& [label, row] : unseen) predicted += row[index];
  return static_cast<double>(counts[index][index]) / static_cast<double>(predicted);
}

double Confusion::recall(std::size_t index) const {
  return static_cast<double>(counts.at(index)[index]) / static_cast<double>(sum_of(counts[index]));
}

}  // namespace shapejit
