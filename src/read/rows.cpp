#include "read/rows.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/numbers.hpp"
#include "read/options.hpp"
#include "read/roles.hpp"
#include "series/windower.hpp"
#include "shapejit/labels.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {
namespace {

constexpr auto is_gap = [](double value) { return std::isnan(value); };

class TableRows : public RowSource {
 public:
  TableRows(Table& table, const ReadOptions& options)
      : table_(table), roles_(roles_of_series(table, options)) {
    roles_.apply_to(table);
    schema = roles_.schema;
    facts_ = roles_.facts;
    if (roles_.is_label_guessed) label_kind = LabelKind::guessed;
  }

  bool next(Row& row) override {
    if (!table_.next(row.values)) return false;
    ++widths[last_width = row.values.size()];
    rearrange(row.values, roles_.order, spare_);
    row.channels = roles_.schema.channels;
    if (roles_.label) row.label = table_.label(*roles_.label);
    if (roles_.group) row.group = table_.text(*roles_.group);
    if (roles_.tag) row.tag = table_.text(*roles_.tag);
    if (roles_.tag && roles_.id) row.id = table_.text(*roles_.id);
    facts_.read(table_, row.facts);
    return true;
  }

 private:
  Table& table_;
  Roles roles_;
  std::vector<double> spare_;
};

}  // namespace

std::unique_ptr<RowSource> open_series_table(Table& table, const ReadOptions& options) {
  return std::make_unique<TableRows>(table, options);
}

/// Only a known tag counts, because a table's first label may begin with '@' too.
std::unique_ptr<RowSource> open_tagged_text(Lines& lines, const ReadOptions& options) {
  bool is_arff = false;
  bool is_ts = false;
  for (std::optional<std::string_view> line;
       !is_arff && !is_ts && (line = lines.next_statement()) && line->starts_with('@');) {
    const std::string_view tag = take_word(*line).substr(1);
    is_arff = is_one_of(tag, "relation attribute");
    is_ts = is_one_of(tag,
                      "problemname timestamps missing univariate dimension dimensions equallength "
                      "serieslength classlabel targetlabel data");
  }
  lines.rewind();
  if (!is_arff && !is_ts) return nullptr;
  lines.release();
  auto rows = is_ts ? open_ts(lines) : open_arff(lines, options);
  rows->has_columns = !is_ts;
  return rows;
}

void rearrange(std::vector<double>& values, std::span<const std::size_t> order,
               std::vector<double>& spare) {
  if (order.empty()) return;
  spare.swap(values);
  spare.resize(order.size(), NAN);
  values.clear();
  for (const std::size_t from : order) values.push_back(spare[from]);
}

std::string checked_label(std::string_view text) {
  if (text.size() > limits::max_label_bytes) {
    reject("the label {} is longer than the limit of {} bytes", excerpt(text),
           limits::max_label_bytes);
  }
  if (text.find('\0') != std::string::npos) reject("the label {} is not text", excerpt(text));
  return to_utf8(text);
}

void Row::add_channel(const std::function<void(std::vector<double>&)>& append) {
  if (channels == limits::max_channels) {
    reject("the series has more than the limit of {} channels", limits::max_channels);
  }
  const std::size_t expected = length();
  const std::size_t before = values.size();
  ++channels;
  try {
    append(values);
  } catch (const InputError& error) {
    if (channels == 1) throw;
    reject("channel {}, {}", channels, error.diagnostic());
  }
  const std::size_t count = values.size() - before;
  if (channels > 1 && count != expected) {
    reject("channel {} has length {}, but channel 1 has length {}", channels, count, expected);
  }
}

std::size_t Row::append_to(std::vector<double>& output, ReadOptions::Missing missing) const {
  if (values.empty())
    reject("the row has no values; each row must be one series, unless {} says otherwise",
           option_named("layout"));
  const std::size_t padded = length();
  const auto channel_at = [&](std::size_t i) {
    return std::span(values).subspan(i * padded, padded);
  };
  const auto name_of = [&](std::size_t i) {
    return channels == 1 ? "the series" : fmt::format("channel {}", i + 1);
  };

  std::size_t size = 0;
  for (std::size_t i = 0; i < channels; ++i) {
    const auto channel = channel_at(i);
    const auto used = channel.rend() - std::find_if_not(channel.rbegin(), channel.rend(), is_gap);
    if (used == 0) reject("every value of {} is missing", name_of(i));
    size = std::max(size, static_cast<std::size_t>(used));
  }
  for (std::size_t i = 0; i < channels; ++i) {
    const auto channel = channel_at(i).first(size);
    output.insert(output.end(), channel.begin(), channel.end());
    const auto gap = std::ranges::find_if(channel, is_gap);
    if (gap == channel.end()) continue;
    if (missing == ReadOptions::Missing::error) {
      reject("value {} of {} is missing; {} fills such gaps", gap - channel.begin() + 1, name_of(i),
             option_named("missing", "interpolate"));
    }
    series::interpolate_gaps(std::span(output).last(size));
  }
  return size;
}

Dataset RowSource::read(Position& at, const ReadOptions& options, std::size_t max_series,
                        std::size_t max_values) {
  if (error_) std::rethrow_exception(error_);
  const bool is_whole = max_series == SIZE_MAX && max_values == SIZE_MAX;
  Dataset block{.name = to_utf8(name), .source = at.source};
  Room room(options);
  std::size_t whole_values = 0;
  std::size_t constants = 0;  // The values that the static columns will add.
  fact_values_.clear();
  Deadline deadline;
  try {
    at.placing([&] {
      while (block.size() < max_series &&
             (block.size() == 0 || whole_values + constants < max_values)) {
        if (block.size() == 1) deadline = after_milliseconds(20);
        if (block.size() > 0 && !is_whole && !at.arrives_by(deadline)) break;
        row_.values.clear();
        row_.facts.clear();
        row_.channels = 0;
        if (!next(row_)) break;
        if (wants_labels(options) && std::ranges::count(options.ignore_labels, row_.label) > 0)
          continue;
        // A series also has a label, a line, a length and a view, in vectors that double.
        room.extend(block.values, row_.values.size(), 128 * block.size() + 24 * row_.values.size(),
                    is_whole ? at.fraction_read() : std::nullopt);
        add(block, options);
        block.lines.push_back(at.line);
        whole_values = block.values.size();
        constants += row_.facts.size() * block.lengths.back();
      }
    });
  } catch (const InputError&) {
    if (block.size() == 0 || is_whole) throw;
    error_ = std::current_exception();
    block.values.resize(whole_values);
  }
  if (!has_labels_ && max_series > 0) reject("{}: the file has no series", block.source);
  block.channels = schema.channels;
  block.schema = std::make_shared<Schema>(schema);
  return block;
}

void RowSource::add(Dataset& block, const ReadOptions& options) {
  const bool has_label = wants_labels(options) && is_label(row_.label);
  const std::size_t length = row_.append_to(block.values, options.missing);
  if (!has_labels_) schema.channels = row_.channels;
  if (row_.channels != schema.channels)
    reject("the series has {} channel(s), but the first has {}", row_.channels, schema.channels);
  if (has_labels_ == !has_label)
    reject("the series has {} label, but the first has {}", has_label ? "a" : "no",
           has_label ? "none" : "one");
  has_labels_ = has_label;
  const auto target = has_label && label_kind == LabelKind::targets ? parse_finite(row_.label) : 0;
  if (!target) reject("the target {} is not a finite number", excerpt(row_.label));
  if (has_label) block.labels.push_back(checked_label(row_.label));
  if (has_label && label_kind == LabelKind::targets) block.targets.push_back(*target);
  if (row_.group) block.groups.push_back(to_utf8(*row_.group));
  if (row_.tag) tags_.emplace_back(row_.id.value_or(""), to_utf8(*row_.tag));
  fact_values_.insert(fact_values_.end(), row_.facts.begin(), row_.facts.end());
  block.lengths.push_back(length);
}

Dataset RowSource::merge_channels(Dataset rows, const ReadOptions& options) {
  if (tags_.empty()) return rows;
  Schema merged{.reading = schema.reading};
  // A channel's n-th row under an id is of that id's n-th series.
  std::map<std::pair<std::string, std::string>, std::size_t> seen;
  std::map<std::pair<std::string, std::size_t>, std::size_t> numbers;
  std::vector<std::map<std::string_view, std::size_t>> cases;
  std::map<std::string_view, std::size_t> known;
  for (std::size_t i = 0; i < tags_.size(); ++i) {
    const auto& [id, tag] = tags_[i];
    if (known.try_emplace(tag, i).second) merged.channel_names.push_back(tag);
    const auto [found, is_new] = numbers.try_emplace({id, seen[tags_[i]]++}, cases.size());
    (is_new ? cases.emplace_back() : cases[found->second])[tag] = i;
  }
  if (const TextRow wanted = facts_.other_channels(options); !wanted.empty())
    merged.channel_names = wanted;
  const auto facts_of = [&](std::size_t row) {
    return std::span(fact_values_).subspan(row * facts_.names.size(), facts_.names.size());
  };
  std::vector<double> facts;
  std::vector<std::size_t> order;
  std::vector<std::size_t> firsts;
  for (const auto& channels : cases) {
    const std::size_t first = firsts.emplace_back(channels.begin()->second);
    facts.insert(facts.end(), facts_of(first).begin(), facts_of(first).end());
    for (const std::string& tag : merged.channel_names) {
      if (!channels.contains(tag))
        reject("{}: the case has no row for the channel {}", rows.place_of(first), excerpt(tag));
      const std::size_t row = order.emplace_back(channels.at(tag));
      if (rows.lengths[row] != rows.lengths[first] ||
          (!rows.labels.empty() && !same_label(rows.labels[row], rows.labels[first])))
        reject("{}: the row has another length or label than that of its case on line {}",
               rows.place_of(row), rows.lines[first]);
      const auto own = facts_of(row);
      const auto other = std::ranges::mismatch(own, facts_of(first)).in1;
      if (other != own.end())
        reject("{}: the static column {} has another value than for the same case on line {}",
               rows.place_of(row), excerpt(facts_.names[other - own.begin()]), rows.lines[first]);
    }
  }
  fact_values_ = std::move(facts);
  Room(options).require(3 * sizeof(double) * rows.values.size());
  Dataset data = rows.select(firsts);
  data.values = rows.select(order).values;
  data.channels = merged.channels = merged.channel_names.size();
  data.schema = std::make_shared<Schema>(std::move(merged));
  return data;
}

}  // namespace shapejit::read
