#pragma once

#include <functional>
#include <optional>
#include <string>

#include "shapejit/dataset.hpp"

namespace shapejit {

/// A stretch of a recording that has one class.
struct Event {
  std::string recording;  ///< Its id, where the table has several.
  /// The times of the first and the last row as the file spells them, or else the rows' numbers.
  std::string start;
  std::string end;
  std::size_t first_row = 0;  ///< From 0, in time order.
  std::size_t last_row = 0;
  std::optional<std::uint32_t>
      class_index;    ///< Unset if it was rejected, or is too short for a window.
  std::string label;  ///< Then this is "unknown", or "?" if a class has that name.
  /// The mean probability of the class in its windows; for a rejected one, the share of such
  /// windows.
  double confidence = 0;
};

struct ScanOptions {
  /// What the model remembers of its training data stands in for what is not set.
  ReadOptions read;
  /// A shorter event goes to the one before it: rows, such as "50", or a time, such as "10s". Empty
  /// means half a window.
  std::string min_duration = {};
  /// A window is rejected if its typicality is at most this share; with 0, none is. Unset means
  /// those that are far from all training series.
  std::optional<double> reject = {};
  /// Is called before the first event, with whether the rows have ids and times.
  std::function<void(bool has_ids, bool has_times)> on_begin = {};
};

/// Is called as soon as an event has ended.
using EventListener = std::function<void(const Event&)>;

}  // namespace shapejit
