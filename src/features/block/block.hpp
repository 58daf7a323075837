#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/chunks.hpp"
#include "block/evidence.hpp"
#include "shapejit/engine.hpp"
#include "shapejit/options.hpp"
#include "views/views.hpp"

namespace shapejit::detail {

/// Where features go: a row for each series.
struct FeatureRows {
  std::variant<double*, float*> first;
  std::size_t stride = 0;

  FeatureRows from_column(std::size_t column) const {
    return std::visit([&](auto* row) { return FeatureRows{row + column, stride}; }, first);
  }
};

class Block;
class ShapeletBlock;
struct CCode;

struct ViewedBlock {
  views::FittedView view;
  std::shared_ptr<const Block> block;
};

struct BlockKind {
  std::string_view name;  ///< In model files, so it never changes.
  /// Reads what Block::save() wrote. Throws InputError if that does not fit together.
  std::shared_ptr<const Block> (*load)(ChunkReader& in);
  /// For blocks of this kind side by side. Null if it cannot be exported. `window` is a stream's.
  CCode (*c_code)(std::span<const ViewedBlock> blocks, std::size_t window) = nullptr;
};

/// Some features of a series. It is immutable, and takes series that have been checked.
class Block {
 public:
  virtual ~Block() = default;

  virtual const BlockKind& kind() const = 0;
  virtual std::size_t channels() const = 0;
  virtual std::size_t columns() const = 0;
  /// Appends a name for each column.
  virtual void name_columns(std::size_t shapelets_before,
                            std::vector<std::string>& names) const = 0;
  virtual void compute(const Engine& engine, SeriesBatch series, FeatureRows features) const = 0;
  virtual void save(ChunkWriter& out) const = 0;

  /// The channels that it reads of a series, in ascending order, or none if it reads all.
  virtual std::span<const std::uint32_t> channels_read() const { return {}; }
  /// A block of the features that some channels move, or null if there are none. Appends their
  /// columns here. Shapelets are told apart by their own channels instead.
  virtual std::shared_ptr<const Block> moved_by(std::span<const std::uint32_t> /*channels*/,
                                                std::vector<std::size_t>& /*columns*/) const {
    return nullptr;
  }
  /// Whether its features are facts about a case, and not measures of a signal.
  virtual bool states_facts() const { return false; }
  /// It extends a shorter series by its last value.
  virtual std::size_t min_length() const { return 1; }
  /// It bounds the values that a series may have.
  virtual Precision precision() const { return Precision::float64; }
  /// The name of its number type. Unless that is "float64", the features fit a float.
  virtual std::string_view arithmetic() const { return to_string(precision()); }
  /// A bound on its memory, where that matters.
  virtual std::uint64_t bytes() const { return 0; }
  /// The ids of the signatures that it runs.
  virtual std::vector<unsigned> kernel_ids() const { return {}; }
  /// Whether rounding alone could make a feature vary.
  virtual bool has_noise() const { return false; }
  /// If so, for each column the deviation that this could give it on these training series.
  virtual std::vector<double> noise_levels(SeriesBatch /*series*/) const { return {}; }

  /// For each column, how many deviations the mean lies above the value from which on its pattern
  /// shows; negative if it shrinks as that shows. 0 if its evidence has no place in a series.
  virtual std::vector<double> onsets() const { return std::vector<double>(columns()); }
  /// Puts the amount of each feature on the windows of the map's series that gave it its value.
  virtual void locate(const Engine& /*engine*/, std::span<const double> /*features*/,
                      std::span<const double> /*amounts*/, EvidenceMap& /*map*/) const {}
  /// Itself, if its features are those of shapelets.
  virtual const ShapeletBlock* shapelets() const { return nullptr; }
};

}  // namespace shapejit::detail
