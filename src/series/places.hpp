#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace shapejit::series {

using Rows = std::vector<std::size_t>;

/// Where a series lies in time. A track is a recording, or what was pieced together of one. Copies
/// have the same place.
struct Place {
  std::size_t track = 0;
  std::size_t start = 0;
  std::size_t length = 1;

  auto operator<=>(const Place&) const = default;
};

/// The places of all series, or of none.
class Places {
 public:
  Places() = default;
  explicit Places(std::vector<Place> places);
  /// As a Dataset has them. Each group of a recording is a track. Without starts, its series follow
  /// each other.
  static Places in_recordings(std::span<const std::string> recordings,
                              std::span<const std::string> groups,
                              std::span<const std::size_t> starts,
                              std::span<const std::size_t> lengths);

  /// Whether no track has two series.
  bool empty() const { return places_.empty(); }
  const Place& operator[](std::size_t series) const { return places_[series]; }
  /// The series of each track, in the order of time.
  std::vector<Rows> tracks() const;
  /// The share of the series that is left if each point in time counts once.
  double distinct_share() const;

  /// Appends the series that overlap one of `series`, and some or all of those themselves.
  void add_overlapping(Rows series, Rows& result) const;
  /// With every series cut to the first half of itself, so that only great overlaps are left.
  Places halved() const;

 private:
  std::vector<Place> places_;
  Rows order_;  ///< By place.
  std::size_t longest_ = 0;
};

/// A number from 0 for each text. They are in the order of the texts, and not of the series.
Rows numbers_for(std::span<const std::string> texts);

/// Cuts series that are in the order of time into stretches. If one would take most of a class, as
/// in a recording that was made state by state, each has a stretch of every class instead.
std::vector<Rows> cut_stretches(const Rows& series, std::span<const std::uint32_t> classes,
                                std::size_t count);

/// The number of series in each class.
Rows class_sizes(std::span<const std::uint32_t> classes);
/// The greatest share of any class that some series have.
double greatest_class_share(const Rows& series, std::span<const std::uint32_t> classes,
                            const Rows& sizes);

}  // namespace shapejit::series
