#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shapejit/dataset.hpp"

// What the names of columns say.
namespace shapejit::read {

using Names = std::span<const std::string>;

/// The column with this name, in any letter case.
std::optional<std::size_t> find_name(Names names, std::string_view name);
/// The column that an option means: a name, a number from 1, "first" or "last"; nothing for "none".
/// `names` is empty without a header. Throws InputError if there is no such column.
std::optional<std::size_t> find_column(Names names, std::string_view choice);
/// Those that ReadOptions::ignore_columns means. Data to predict need not have them.
std::vector<std::size_t> find_ignored(Names names, const ReadOptions& options);
/// What an option must say to mean the column.
std::string choice_for(Names names, std::size_t column);

bool are_distinct(Names names);
/// Whether it is, in any letter case, among the words that spaces separate in `list`.
bool is_one_of(std::string_view name, std::string_view list);
/// In lower case: "epoch", "ms" for "Epoch (ms)" and for "epochMs".
std::vector<std::string> words_of(std::string_view name);
/// The name without its numbering, so that "t1" and "t20" have one stem.
std::string stem_of(std::string_view name);

bool is_label_name(std::string_view name);
/// Such as "time", "Timestamp" or "time (s)".
bool is_time_name(std::string_view name);
/// Of what tells recordings or people apart.
bool is_id_name(std::string_view name);
/// Of a column that says which channel a row is of.
bool is_tag_name(std::string_view name);

}  // namespace shapejit::read
