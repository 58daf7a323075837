#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace shapejit {

/// What is known of series beside their values. A model keeps that of its training series, and
/// brings the series of every call to it or refuses them. What is empty or 0 is unknown.
struct Schema {
  std::size_t channels = 0;
  std::vector<std::string> channel_names = {};  ///< They are matched only if they are distinct.
  std::vector<std::string> point_names = {};    ///< Of a table with a series in each row. Likewise.
  double time_step = 0;                         ///< In seconds.
  /// The range of the lengths. Only a model's schema has it.
  std::size_t shortest = 0;
  std::size_t longest = 0;
  /// How their file was read: the layout, the window and so on, by the names of the options.
  std::map<std::string, std::string> reading = {};

  /// That of every series, or 0 if they differ.
  std::size_t length() const { return shortest == longest ? shortest : 0; }

  bool operator==(const Schema&) const = default;
};

}  // namespace shapejit
