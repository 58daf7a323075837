#include "series/conformed.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "series/resampler.hpp"
#include "series/values.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::series {
namespace {

/// How many times shorter or longer than training series of one length a series may be.
constexpr double length_factor = 3;

using Names = std::span<const std::string>;

/// Empty unless they are distinct.
std::map<std::string_view, std::size_t> places_of(Names names) {
  std::map<std::string_view, std::size_t> places;
  for (const std::string& name : names) {
    if (!places.try_emplace(name, places.size()).second) return {};
  }
  return places;
}

std::string listed(Names names) {
  return fmt::format("{}{}", fmt::join(names.first(std::min<std::size_t>(names.size(), 12)), ", "),
                     names.size() > 12 ? ", ..." : "");
}

std::vector<std::size_t> channel_sources(Names wanted, Names given, std::size_t channels) {
  std::vector<std::size_t> sources(channels);
  std::iota(sources.begin(), sources.end(), 0U);
  if (given.size() != channels || std::ranges::equal(given, wanted)) return sources;
  const auto places = places_of(given);
  if (places.empty() || places_of(wanted).empty()) return sources;
  sources.clear();
  for (const std::string& name : wanted) {
    if (!places.contains(name))
      reject("the channel '{}' is missing: it has {}, but the model has {}", name, listed(given),
             listed(wanted));
    sources.push_back(places.at(name));
  }
  return sources;
}

/// Tables that share no name merely number their points in different ways.
void require_points_in_order(Names wanted, Names given) {
  const auto [own, other] = std::ranges::mismatch(wanted, given);
  if (own == wanted.end() || other == given.end()) return;
  const auto places = places_of(wanted);
  if (std::ranges::any_of(given, [&](const std::string& name) { return places.contains(name); }))
    reject(
        "its point {} is named '{}', but the model's is '{}'; the columns must be in the same "
        "order as in training",
        own - wanted.begin() + 1, *other, *own);
}

}  // namespace

Schema schema_of(SeriesBatch training) {
  if (training.empty()) reject("there are no training series");
  const std::size_t channels = training[0].channels();
  if (channels == 0 || channels > limits::max_channels)
    reject("{} has {} channels; it must have from 1 to {}", place_of(0), channels,
           limits::max_channels);
  Schema schema = training[0].schema() != nullptr ? *training[0].schema() : Schema();
  schema.channels = channels;
  if (schema.channel_names.size() != channels) schema.channel_names.clear();
  std::vector<double> steps;
  for (const SeriesView& one : training) {
    if (one.schema() != nullptr && one.schema()->time_step > 0)
      steps.push_back(one.schema()->time_step);
  }
  schema.time_step = common_step(steps);
  return schema;
}

Schema with_lengths(Schema schema, SeriesBatch conformed) {
  const auto [shortest, longest] = std::ranges::minmax(conformed, {}, &SeriesView::length);
  schema.shortest = shortest.length();
  schema.longest = longest.length();
  return schema;
}

std::pair<std::size_t, std::size_t> lengths_near(const Schema& schema) {
  if (schema.shortest == 0) return {1, limits::max_series_length};
  const auto shortest = static_cast<double>(schema.shortest);
  const auto longest = static_cast<double>(schema.longest);
  // Where the training lengths vary, others vary as much again.
  const double factor = length_factor * longest / shortest;
  return {std::ceil(shortest / factor),
          std::min<double>(longest * factor, limits::max_series_length)};
}

Conformed::Conformed(const RunOptions& run, const Schema& schema, Precision precision,
                     SeriesBatch given)
    : given_(given) {
  std::set<std::pair<const Schema*, std::size_t>> checked;
  double copied = 0;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Schema* own = given[i].schema();
    const std::size_t channels = given[i].channels();
    if (own == nullptr) continue;
    if (checked.insert({own, channels}).second) {
      try {
        require_points_in_order(schema.point_names, own->point_names);
        const Change change{channel_sources(schema.channel_names, own->channel_names, channels),
                            rows_per_step(own->time_step, schema.time_step)};
        if (change.ratio != 1 || change.sources.size() != channels ||
            !std::ranges::is_sorted(change.sources))
          changes_[{own, channels}] = change;
      } catch (const InputError& error) {
        reject("{}: {}", place_of(i), error.diagnostic());
      }
    }
    if (const Change* change = change_of(i))
      copied += static_cast<double>(change->sources.size() * given[i].length()) / change->ratio;
  }
  if (!changes_.empty()) {
    require_memory(run, given, static_cast<std::uint64_t>(copied) * sizeof(double),
                   "bringing the series to the model's channels and time step");
    for (std::size_t i = 0; i < given.size(); ++i)
      changed_.push_back(change_of(i) != nullptr ? apply(*change_of(i), given[i]) : given[i]);
  }
  try {
    check_values(series(), schema.channels, precision);
  } catch (const InputError& error) {
    // The caller knows the series as it gave them, and a bad value spreads when it is resampled.
    const SeriesPlace place = error.diagnostic().place().value();
    if (const Change* change = change_of(place.series); change != nullptr && place.channel) {
      const SeriesBatch own = given.subspan(place.series, 1);
      const std::array source{static_cast<std::uint32_t>(change->sources[*place.channel])};
      renumbering_series([&](std::size_t) { return place.series; },
                         [&] { check_values(own, own[0].channels(), precision, source); });
    }
    throw;
  }
}

const Conformed::Change* Conformed::change_of(std::size_t index) const {
  const auto found = changes_.find({given_[index].schema(), given_[index].channels()});
  return found == changes_.end() ? nullptr : &found->second;
}

SeriesView Conformed::apply(const Change& change, const SeriesView& given) {
  std::vector<double>& values = values_.emplace_back();
  for (const std::size_t source : change.sources) {
    Resampler resampler(1, change.ratio);
    for (std::size_t t = 0; t < given.length(); ++t) {
      double value = given(source, t);
      resampler.add({&value, 1});
      if (t + 1 == given.length()) resampler.close();
      while (resampler.next({&value, 1})) values.push_back(value);
    }
  }
  return {values.data(), change.sources.size(), values.size() / change.sources.size()};
}

void Conformed::require_lengths(const Schema& schema) const {
  const auto [least, most] = lengths_near(schema);
  for (std::size_t i = 0; i < given_.size(); ++i) {
    const std::size_t length = series()[i].length();
    if (length >= least && length <= most) continue;
    const bool resampled = change_of(i) != nullptr && change_of(i)->ratio != 1;
    reject("{} has {} point{}{}, but the model was trained on {}{}, and takes from {} to {}",
           place_of(i), length, length == 1 ? "" : "s",
           resampled ? fmt::format(" once its time step of {:.6g} s is brought to {:.6g} s",
                                   given_[i].schema()->time_step, schema.time_step)
                     : "",
           schema.shortest, schema.length() > 0 ? "" : fmt::format(" to {}", schema.longest), least,
           most);
  }
}

void Conformed::tame(const RunOptions& run, std::span<const WildLimits> limits) {
  std::vector<std::size_t> suspects;
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < given_.size(); ++i) {
    std::size_t c = 0;
    while (c < limits.size() && !goes_beyond(series()[i], c, limits[c])) ++c;
    if (c == limits.size()) continue;
    suspects.push_back(i);
    bytes += limits.size() * series()[i].length() * sizeof(double);
  }
  if (suspects.empty()) return;
  require_memory(run, given_, bytes, "bridging wild values");
  if (changed_.empty()) changed_.assign(given_.begin(), given_.end());
  for (const std::size_t i : suspects) {
    const std::size_t length = changed_[i].length();
    std::vector<double>& copy = values_.emplace_back(limits.size() * length);
    for (std::size_t c = 0; c < limits.size(); ++c) {
      changed_[i].visit(c, [&](auto values) { std::ranges::copy(values, &copy[c * length]); });
      bridge_wild_values(std::span(copy).subspan(c * length, length), limits[c]);
    }
    changed_[i] = SeriesView(copy.data(), limits.size(), length);
  }
}

Matrix Conformed::trace_back(std::size_t index, Matrix amounts) const {
  const Change* change = change_of(index);
  if (change == nullptr) return amounts;
  Matrix given(given_[index].channels(), given_[index].length());
  // Each point is shared by the given ones that are nearest to it, or else goes to the next.
  const auto edge = [&](std::size_t t) -> std::size_t {
    if (t == amounts.columns()) return given.columns();
    return std::clamp(std::ceil((static_cast<double>(t) - 0.5) * change->ratio), 0.0,
                      static_cast<double>(given.columns() - 1));
  };
  for (std::size_t t = 0; t < amounts.columns(); ++t) {
    const std::size_t first = edge(t);
    const std::size_t end = std::max(edge(t + 1), first + 1);
    for (std::size_t c = 0; c < amounts.rows(); ++c) {
      for (std::size_t u = first; u < end; ++u)
        given(change->sources[c], u) += amounts(c, t) / static_cast<double>(end - first);
    }
  }
  return given;
}

}  // namespace shapejit::series
