#pragma once

#include <map>

#include "series/taming.hpp"
#include "shapejit/matrix.hpp"
#include "shapejit/options.hpp"
#include "shapejit/run_options.hpp"
#include "shapejit/schema.hpp"
#include "shapejit/series.hpp"

namespace shapejit::series {

/// That of training series, less their lengths,
Schema schema_of(SeriesBatch training);
/// which are known once they are conformed.
Schema with_lengths(Schema schema, SeriesBatch conformed);

/// The least and the greatest length that is not far outside the schema's.
std::pair<std::size_t, std::size_t> lengths_near(const Schema& schema);

/// Series as a schema has them: with its channels in its order, at its time step, and with values
/// that a precision can take. It copies only those that must change.
class Conformed {
 public:
  /// Throws InputError for a series that cannot be brought there. `given` must outlive it.
  Conformed(const RunOptions& run, const Schema& schema, Precision precision, SeriesBatch given);

  SeriesBatch series() const { return changed_.empty() ? given_ : changed_; }
  /// Throws InputError for a series whose length is not one of lengths_near().
  void require_lengths(const Schema& schema) const;
  /// Bridges their wild values. Without limits, there are none.
  void tame(const RunOptions& run, std::span<const WildLimits> limits);
  /// Moves amounts on the points of series `index` to those that it was given with.
  Matrix trace_back(std::size_t index, Matrix amounts) const;

 private:
  struct Change {
    std::vector<std::size_t> sources;  ///< The given channel for each of the schema's.
    double ratio = 1;                  ///< Given points for each point.
  };

  const Change* change_of(std::size_t index) const;
  SeriesView apply(const Change& change, const SeriesView& given);

  SeriesBatch given_;
  std::map<std::pair<const Schema*, std::size_t>, Change> changes_;  ///< By schema and channels.
  std::vector<SeriesView> changed_;
  std::vector<std::vector<double>> values_;
};

}  // namespace shapejit::series
