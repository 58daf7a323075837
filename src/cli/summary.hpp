#pragma once

#include <string>

#include "cli/console.hpp"
#include "shapejit/any_model.hpp"

namespace shapejit::cli {

/// A command's result, as lines to read and as JSON.
struct Summary {
  Table lines;
  Json json = Json::object();

  /// `key` names the number of series in the JSON.
  void add_data(std::string title, const std::string& key, const Dataset& data);
  /// The layout, the label's column and so on.
  void add_reading(const Schema& schema);
  void add_model(const AnyModel& model);
  void add_seconds(std::string title, const std::string& key, double seconds);
  void add_engine(const Engine& engine);
};

/// Such as "1 channel" or "3 channels".
std::string counted(std::size_t count, std::string_view noun);

/// A dash for NaN.
std::string figure_cell(double value, int decimals = 4);

/// Such as "11", or "7 to 11".
std::string range_text(std::size_t least, std::size_t most);

}  // namespace shapejit::cli
