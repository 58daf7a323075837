#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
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
  /// One for each series, spelled as in the file; empty where the data has none.
  std::vector<std::string> labels;
  /// The labels as numbers, where they are targets for regression; otherwise empty.
  std::vector<double> targets;

  std::size_t size() const { return lengths.size(); }
  /// Valid while `values` is unchanged.
  std::vector<SeriesView> series() const;
};

struct ReadOptions {
  enum class Missing { error, interpolate };
  Missing missing = Missing::error;
  /// For tables: the name in the header, a number from 1, "last", or "none". Empty means the first.
  std::string label_column;
};

/// Reads a .ts, .arff or table file, whose format is recognized by content. "-" is standard input.
Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options = {});

/// The Cylinder-Bell-Funnel problem (Saito, 1994).
Dataset generate_cbf(std::size_t count, std::size_t length, std::size_t channels,
                     std::uint64_t seed);

}  // namespace shapejit
