#include "series/traces.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "base/rounding.hpp"
#include "base/vectorized.hpp"

namespace shapejit::series {
namespace {

struct TraceHeader {
  std::uint64_t digest;
  std::uint64_t length;
  std::uint64_t points;  ///< That have symbols.
  Sketch sketch;
};

constexpr std::size_t sketch_size = std::tuple_size_v<Sketch>;
/// Each further one makes it likelier that rounding changes a shape.
constexpr std::size_t most_shape_channels = 8;

std::size_t step_count(std::size_t points) {
  return points - std::min<std::size_t>(points, 1);
}

std::size_t shape_count(std::size_t points) {
  return points - std::min<std::size_t>(points, 2);
}

std::uint64_t stirred(std::uint64_t hash, std::uint64_t bits) {
  hash = (hash ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

/// The same for 0 and −0.
std::uint64_t bits_of(double value) {
  return std::bit_cast<std::uint64_t>(value + 0.0);
}

std::uint8_t symbol_of(std::uint64_t hash) {
  return hash >> 58;
}

/// Stirs the angle of each two steps in a row into `shapes`, as one of 31. No border between two is
/// a simple ratio, which whole numbers would hit.
SHAPEJIT_VECTORIZED void add_shapes(const double* values, std::span<std::uint8_t> shapes) {
  std::uint8_t* __restrict result = shapes.data();
  for (std::size_t t = 0; t < shapes.size(); ++t) {
    const double first = values[t + 1] - values[t];
    const double second = values[t + 2] - values[t + 1];
    const auto ratio = static_cast<float>(first / (std::abs(first) + std::abs(second)));
    const float shape = ratio * 7.4F + (second < 0 ? 24.0F : 8.0F);
    // Where both steps are 0, the ratio is NaN.
    result[t] = (37 * result[t] + nearest_short_level(shape > 0 ? shape : 0)) % symbol_count;
  }
}

class Tracer {
 public:
  /// The bytes are 0 to begin with.
  void write(const SeriesView& series, std::size_t points, std::uint8_t* bytes) {
    TraceHeader header{series.length(), series.length(), points, {}};
    hashes_.assign(step_count(series.length()), 0);
    const std::span shapes(bytes + sizeof(header) + step_count(points), shape_count(points));
    sums_.fill(0);
    const std::size_t shape_stride = divide_up(series.channels(), most_shape_channels);
    for (std::size_t c = 0; c < series.channels(); ++c) {
      series.visit(c, [&](auto values) { values_.assign(values.begin(), values.end()); });
      for (std::size_t t = 0; t < hashes_.size(); ++t)
        hashes_[t] = stirred(hashes_[t], bits_of(values_[t + 1] - values_[t]));
      if (c % shape_stride == 0) add_shapes(values_.data(), shapes);
      if (values_.empty()) continue;
      header.digest = stirred(header.digest, bits_of(values_[0]));
      add_to_sketch(c * values_.size());
    }

    for (std::uint64_t odd = 1; const std::uint64_t hash : hashes_)
      header.digest += stirred(hash, odd += 2);
    double squares = 0;
    for (const double sum : sums_) squares += sum * sum;
    const double factor = squares > 0 ? 16'000 / std::sqrt(squares) : 0;
    for (std::size_t j = 0; factor > 0 && j < sketch_size; ++j)
      header.sketch[j] = static_cast<std::int16_t>(nearest_level(sums_[j] * factor));
    std::memcpy(bytes, &header, sizeof(header));
    std::transform(hashes_.data(), hashes_.data() + step_count(points), bytes + sizeof(header),
                   symbol_of);
  }

 private:
  /// `first` is the place of the channel's first value among all of the series.
  void add_to_sketch(std::size_t first) {
    const double origin = values_[0];
    double mean = 0;
    for (double& value : values_) mean += value -= origin;
    mean /= static_cast<double>(values_.size());
    double spread = 0;
    for (double& value : values_) spread += std::abs(value -= mean);
    if (!std::isnormal(spread)) return;
    const std::array factors{1 / spread, -1 / spread};
    std::uint64_t signs = 0;
    for (std::size_t t = 0; t < values_.size(); ++t) {
      const std::size_t j = (first + t) % sketch_size;
      if (t == 0 || j == 0) signs = Random((first + t) / sketch_size).bits();
      sums_[j] += values_[t] * factors[signs >> j & 1];
    }
  }

  std::vector<double> values_;
  std::vector<std::uint64_t> hashes_;
  std::array<double, sketch_size> sums_{};
};

}  // namespace

std::vector<std::uint8_t> write_traces(const Stage& stage, SeriesBatch series,
                                       std::size_t most_points) {
  std::vector<std::size_t> offsets{0};
  std::size_t values = 1;
  for (const SeriesView& one : series) {
    const std::size_t points = std::min(one.length(), most_points);
    offsets.push_back(offsets.back() + sizeof(TraceHeader) + step_count(points) +
                      shape_count(points));
    values += one.channels() * one.length();
  }
  std::vector<std::uint8_t> bytes(offsets.back());
  const Pieces runs(series.size(), (series.size() << 16) / values + 1);
  stage.sized_for(100 * static_cast<double>(values))
      .for_each(runs.count(), [&](std::size_t run, unsigned) {
        Tracer tracer;
        for (std::size_t i = runs.first(run); i < runs.first(run + 1); ++i)
          tracer.write(series[i], std::min(series[i].length(), most_points), &bytes[offsets[i]]);
      });
  return bytes;
}

std::vector<Trace> read_traces(std::span<const std::uint8_t> bytes) {
  const auto take = [&](std::size_t count) {
    if (count > bytes.size()) reject("the traces of the series are cut short");
    const Symbols taken = bytes.first(count);
    bytes = bytes.subspan(count);
    return taken;
  };
  std::vector<Trace> traces;
  while (!bytes.empty()) {
    TraceHeader header{};
    std::memcpy(&header, take(sizeof(header)).data(), sizeof(header));
    traces.push_back({header.digest, header.length, header.sketch, take(step_count(header.points)),
                      take(shape_count(header.points))});
  }
  return traces;
}

std::size_t points_to_trace(const RunOptions& run, SeriesBatch series) {
  const auto bytes_for = [&](std::size_t points) {
    std::uint64_t bytes = series.size() * (sizeof(TraceHeader) + 2 * sizeof(Trace) + 128);
    for (const SeriesView& one : series) bytes += 2 * std::min(one.length(), points);
    return bytes;
  };
  std::size_t points = std::ranges::max(series, {}, &SeriesView::length).length();
  if (run.memory_limit != 0 && bytes_for(points) > MemoryBudget(run, series).bytes())
    points = divide_up(points, 2);
  require_memory(run, series, bytes_for(points), "finding copies and overlaps");
  return points;
}

}  // namespace shapejit::series
