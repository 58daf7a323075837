#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shapejit/series.hpp"

namespace shapejit {

/// Series that own their values, with their labels.
struct Dataset {
  std::string name;
  std::size_t channels = 0;
  /// Series after series, each one channel after channel.
  std::vector<double> values;
  std::vector<std::size_t> lengths;
  /// One for each series, spelled as in the file but always UTF-8; empty where the data has none.
  std::vector<std::string> labels;
  /// The labels as numbers, where they are targets for regression; otherwise empty.
  std::vector<double> targets;
  /// For messages: the file that the series were read from, and the line of each.
  std::string source;
  std::vector<std::size_t> lines;

  std::size_t size() const { return lengths.size(); }
  /// Valid while `values` is unchanged.
  std::vector<SeriesView> series() const;
};

/// What a model knows of its training data. It tells whether a table to predict has labels.
struct TrainingHints {
  std::vector<std::string> class_names;  ///< Empty for regression.
  std::size_t length = 0;                ///< Of every training series, or 0 if they differed.
  std::string label_column;              ///< As in ReadOptions.
};

/// docs/formats.md says what is recognized where an option is left as it is.
struct ReadOptions {
  enum class Missing { error, interpolate };
  enum class Header { automatic, present, absent };
  enum class Decimal { automatic, point, comma };

  Missing missing = Missing::error;
  /// For tables and .arff: a name in the header, a number from 1, "first", "last" or "none".
  std::string label_column;
  /// For tables and .arff: names or numbers of columns that are neither labels nor values.
  std::vector<std::string> ignore_columns;
  Header header = Header::automatic;
  Decimal decimal = Decimal::automatic;
  /// Set for data to predict. Its labels may be there or not, and are left out of the result.
  std::optional<TrainingHints> to_predict;
};

/// Reads a .ts, .arff or table file, whose format is recognized by content. "-" is standard input.
Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options = {});

/// Reads the same files block by block, in memory that does not depend on their size.
class DatasetReader {
 public:
  explicit DatasetReader(const std::filesystem::path& path, const ReadOptions& options = {});
  DatasetReader(DatasetReader&&) noexcept;
  DatasetReader& operator=(DatasetReader&&) noexcept;
  ~DatasetReader();

  /// The next series, until there are `max_series` of them or they hold at least `max_values`
  /// values; none at the end of the file. `targets` is filled only if the file declares targets.
  Dataset read(std::size_t max_series, std::size_t max_values = SIZE_MAX);

  /// The share of the file that has been read, unless it is a pipe.
  std::optional<double> fraction_read() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The Cylinder-Bell-Funnel problem (Saito, 1994): the same values on every machine. Series `i`
/// does not depend on `count`, so a large set can be made in blocks that begin at `first`.
Dataset generate_cbf(std::size_t count, std::size_t length, std::size_t channels,
                     std::uint64_t seed, std::size_t first = 0);

}  // namespace shapejit
