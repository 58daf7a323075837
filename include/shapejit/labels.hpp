#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shapejit {

/// The class of each series, as an index into the names of the classes.
struct Labels {
  std::vector<std::string> names;
  std::vector<std::uint32_t> classes;

  /// Labels that are the same number ("1", "1.0") form one class, spelled as its first member.
  /// So do the forms of one text in Unicode.
  /// Fractions that end in other numbers of zeros ("1.1", "1.10") are two.
  /// Classes are sorted: numbers by value, then the others by their bytes.
  static Labels from_text(std::span<const std::string> labels);
};

/// Whether two labels name one class: they are the same text, or the same number.
bool same_label(std::string_view a, std::string_view b);

/// For each label, the index of the name of its class, or names.size() if there is none.
std::vector<std::size_t> classes_among(std::span<const std::string> names,
                                       std::span<const std::string> labels);

/// Whether numbers repeat so seldom that they cannot be meant as classes.
bool are_targets(std::vector<double> labels);

/// The weight of each class under which all count the same, as in scikit-learn.
std::vector<double> balanced_weights(std::span<const std::uint32_t> classes);

}  // namespace shapejit
