#pragma once

#include "shapejit/dataset.hpp"

// The options of reading, by name. Flags, Python's keywords and what a model remembers are text.
namespace shapejit::datasets {

struct ReadOption {
  std::string_view name;
  std::string_view placeholder;
  std::string_view help;
  /// Throws InputError for bad text.
  void (*set)(ReadOptions& options, const std::string& text);
};

std::span<const ReadOption> read_option_table();
void set_read_option(ReadOptions& options, std::string_view name, const std::string& text);

/// The options, with what a model remembers in place of those that are not given.
ReadOptions with_remembered(ReadOptions options);
/// The key of Dataset::reading under which a channel's name is kept.
std::string channel_key(std::size_t channel);

void warn(const ReadOptions& options, Diagnostic message);

}  // namespace shapejit::datasets
