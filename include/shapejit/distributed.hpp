#pragma once

#include <functional>
#include <memory>

#include "shapejit/any_model.hpp"

namespace shapejit {

/// The features of consecutive series, packed into blocks. A worker of a cluster makes and holds
/// it.
using FeaturePart = std::vector<std::span<const std::int16_t>>;

/// How the client reaches the parts of one member's features. Messages are opaque bytes.
struct WorkerParts {
  using Receive = std::function<void(std::string_view)>;

  std::vector<std::size_t> starts;  ///< The first series of each part, and then the count of all.
  /// Calls answer_pass(part i, shared, own[i]) wherever own[i] is not empty, and passes on the
  /// answers in order. If `summed`, they are arrays of floats, of which it passes on only the sum.
  std::function<void(const std::string& shared, const std::vector<std::string>& own, bool summed,
                     const Receive& receive)>
      pass;
  /// Replaces every block by a copy on which change_block(block, shared) was called.
  std::function<void(const std::string& shared)> change;
};

/// A fit on a cluster. The client draws shapelets from a sample of the series, and its solver then
/// passes over the features of all, which the workers hold.
class DistributedFit {
 public:
  /// Has the workers pack one member of a draft. A pass has products of at most `width` rows.
  using PartsOf =
      std::function<WorkerParts(const AnyModel& draft, std::size_t member, std::size_t width)>;

  /// `keys` are random bits, one for each series, and `bytes_each` is the size of the largest.
  DistributedFit(Answers answers, const Recipe& recipe, std::span<const std::uint64_t> keys,
                 std::size_t bytes_each, std::uint64_t memory_limit);

  /// The ascending indices of the series that run() needs.
  const std::vector<std::size_t>& sampled() const { return sampled_; }
  /// What trace() is to be given. 0 means that run() needs no traces.
  std::size_t traced_points() const { return traced_points_; }
  /// `traces` are those of all series, one after the other.
  /// `lengths` are the least and the greatest of all series, where they may be beyond the sample's.
  AnyModel run(const Engine& engine, SeriesBatch sample, std::string_view traces,
               std::span<const std::size_t> lengths, const PartsOf& parts_of) const;

  // On a worker.
  /// A digest of the first `points` of each series, in which copies and overlaps show.
  static std::string trace(SeriesBatch series, std::size_t points);
  /// The number of series that are packed at once.
  static std::size_t rows_per_block(std::size_t columns);
  /// `allocate` gives the room for each block of a part.
  static void pack(const Engine& engine, const AnyModel& draft, std::size_t member,
                   SeriesBatch series, const std::function<std::int16_t*(std::size_t)>& allocate);
  static void change_block(std::span<std::int16_t> block, std::string_view shared);
  static std::string answer_pass(const FeaturePart& part, std::string_view shared,
                                 std::string_view own);

 private:
  Answers answers_;
  Recipe recipe_;
  std::size_t count_;
  std::vector<std::size_t> sampled_;
  std::size_t traced_points_ = 0;
};

}  // namespace shapejit
