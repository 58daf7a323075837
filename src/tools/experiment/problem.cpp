#include "experiment/problem.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "experiment/resample.hpp"
#include "experiment/result_folder.hpp"
#include "shapejit/evaluation.hpp"

namespace shapejit::experiment {
namespace {

std::optional<std::filesystem::path> find_part(const std::filesystem::path& archive,
                                               const std::string& name, std::string_view part) {
  for (const char* extension : {"ts", "tsv", "arff", "csv", "txt"}) {
    auto path = archive / name / fmt::format("{}_{}.{}", name, part, extension);
    std::error_code error;
    // A file that cannot be looked at counts, so that reading it reports the cause.
    if (std::filesystem::symlink_status(path, error).type() !=
        std::filesystem::file_type::not_found) {
      return path;
    }
  }
  return std::nullopt;
}

Dataset read_part(const std::filesystem::path& archive, const std::string& name,
                  std::string_view part, ReadOptions read, const FitSettings& settings) {
  read.has_targets = settings.regression == true;
  const auto path = find_part(archive, name, part);
  if (!path) {
    reject("there is no {}_{}.ts, nor a .tsv, .arff, .csv or .txt",
           (archive / name / name).string(), part);
  }
  Dataset data = read_dataset(*path, read);
  evaluating::require_labels(data);
  return data;
}

template <class T>
std::string hex_digest_of(const std::vector<T>& items) {
  return digest_of({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)}).hex();
}

}  // namespace

std::vector<std::string> datasets_in(const std::filesystem::path& archive) {
  std::vector<std::string> names = names_in(archive);
  std::erase_if(names, [&](const std::string& name) {
    return !find_part(archive, name, "TRAIN") && !find_part(archive, name, "TEST");
  });
  return names;
}

Problem::Problem(const std::filesystem::path& archive, const std::string& name,
                 const ReadOptions& read, FitSettings settings)
    : name_(name),
      settings_(std::move(settings)),
      train_(read_part(archive, name, "TRAIN", read, settings_)),
      test_(read_part(archive, name, "TEST", reading_like(train_, read), settings_)),
      origin_{.options = options_line(settings_),
              .regression = evaluating::is_regression(settings_, train_),
              .version = std::string(version())} {
  evaluating::require_channels(test_, train_);
  // The digest is of what was read, so it is the same however the files are spelled.
  std::string digests;
  std::vector<std::string> labels;
  for (Dataset* data : {&train_, &test_}) {
    data->targets = origin_.regression ? evaluating::targets_of(*data) : std::vector<double>();
    digests += hex_digest_of(data->values) + hex_digest_of(data->lengths);
    digests += hex_digest_of(data->targets);
    labels.insert(labels.end(), data->labels.begin(), data->labels.end());
  }
  if (origin_.regression) std::ranges::fill(labels, "");
  labels_ = labels_in_text_order(labels);
  origin_.data_digest = digest_of(digests + hex_digest_of(labels_.classes)).hex();
}

ResultText Problem::run(const Engine& engine, const std::string& estimator,
                        std::uint32_t id) const {
  const Split split = resample(labels_.classes, train_.size(), id);
  const ResultHeader header{name_, estimator, id, origin_};
  if (id == 0) return run_split(engine, header, train_, test_, split.test);
  return run_split(engine, header, select(split.train, "the resampled training data"),
                   select(split.test, "the resampled test data"), split.test);
}

ResultText Problem::run_split(const Engine& engine, ResultHeader header, const Dataset& train,
                              const Dataset& test, std::span<const std::size_t> test_cases) const {
  FitSettings settings = settings_;
  settings.recipe = settings.recipe.with_seed(settings.recipe.seed() + header.resample);
  const evaluating::Stopwatch fitting;
  const auto fitted = AnyModel::fit(engine, train, settings);
  header.fit_seconds = fitting.seconds();

  const evaluating::Stopwatch predicting;
  Matrix own;
  test.use(engine, [&](const Engine& placed, SeriesBatch series) {
    own = origin_.regression ? fitted.decision_function(placed, series)
                             : fitted.predict_proba(placed, series);
  });
  header.predict_seconds = predicting.seconds();
  if (origin_.regression) return format_regression(header, test.targets, own.values());

  // The model sorts its classes in another way, and lacks those that only the test data has.
  const auto columns = classes_among(labels_.names, fitted.class_names());
  Matrix probabilities(test.size(), labels_.names.size());
  std::vector<std::uint32_t> truth;
  std::vector<std::uint32_t> predicted;
  for (std::size_t i = 0; i < test.size(); ++i) {
    const std::span<const double> row = own.row(i);
    for (std::size_t k = 0; k < row.size(); ++k) probabilities(i, columns[k]) = row[k];
    predicted.push_back(columns[std::ranges::max_element(row) - row.begin()]);
    truth.push_back(labels_.classes[test_cases[i]]);
  }
  return format_classification(header, truth, predicted, probabilities);
}

Dataset Problem::select(std::span<const std::size_t> cases, std::string source) const {
  const std::vector<SeriesView> train_series = train_.series();
  const std::vector<SeriesView> test_series = test_.series();
  Dataset chosen{.name = name_, .channels = train_.channels, .source = std::move(source)};
  for (const std::size_t index : cases) {
    const bool trained = index < train_.size();
    const Dataset& from = trained ? train_ : test_;
    const std::size_t i = trained ? index : index - train_.size();
    const SeriesView& series = (trained ? train_series : test_series)[i];
    for (std::size_t channel = 0; channel < chosen.channels; ++channel) {
      series.visit(channel, [&](auto values) {
        chosen.values.insert(chosen.values.end(), values.begin(), values.end());
      });
    }
    chosen.lengths.push_back(series.length());
    chosen.labels.push_back(from.labels[i]);
    if (origin_.regression) chosen.targets.push_back(from.targets[i]);
  }
  return chosen;
}

}  // namespace shapejit::experiment
