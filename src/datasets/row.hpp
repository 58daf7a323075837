#pragma once

#include <functional>
#include <string>
#include <vector>

#include "shapejit/dataset.hpp"

namespace shapejit::datasets {

/// "NA" and "None" are missing as values, but are good names for classes.
inline bool is_label(std::string_view text) {
  return !text.empty() && text != "?" && text != "NaN";
}
/// In UTF-8. Throws InputError for one that is no text or too long.
std::string checked_label(std::string_view text);

/// One series as the file has it.
struct Row {
  /// Channels of one length, one after another. NaN is a missing value.
  std::vector<double> values;
  std::size_t channels = 0;
  std::string label;  ///< Empty if there is none.

  std::size_t length() const { return channels == 0 ? 0 : values.size() / channels; }

  /// `append` adds the channel's values. Throws InputError if the others have another length.
  void add_channel(const std::function<void(std::vector<double>&)>& append);

  /// Appends the values without their padding and with their gaps filled, and returns the length.
  /// Throws InputError for a series with no values, or with a gap that may not be filled.
  std::size_t append_to(std::vector<double>& output, ReadOptions::Missing missing) const;

  void clear();
};

}  // namespace shapejit::datasets
