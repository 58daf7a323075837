// A distance is Σ max(w, s) − ½·Σ w − ½·Σ s, which is half the Manhattan distance. Normalized
// windows and shapelets both sum to zero before rounding, so for bytes it is Σ max(w, s) − Σ s. The
// grids are so coarse that a whole distance fits a level; partial sums may wrap.
#include "kernels/pool_reference.hpp"

#include "kernels/reference.hpp"

namespace shapejit::kernels::reference {
namespace {

using Cell = std::uint32_t;

std::int64_t normalize_to_bytes(const Terms* terms, const Windows* windows, const Series* series,
                                kernels::Normalized* result) {
  for (std::int64_t p = 0; p < windows->count; ++p) {
    const Normalized<float> z(
        {static_cast<const float*>(series->first) + p, static_cast<std::size_t>(terms->length),
         static_cast<std::size_t>(series->term_stride)},
        static_cast<float>(result->flat_limit));
    for (std::int64_t j = 0; j < terms->length; ++j) {
      static_cast<Cell*>(result->first)[j * windows->stride + p] =
          0x01010101U *
          static_cast<Cell>(z.level(j, static_cast<float>(result->scale)) + byte_zero);
    }
  }
  return 0;
}

std::int64_t sum_cells(const Terms* terms, const Windows* windows, const Cells* cells,
                       Biases* biases) {
  for (std::int64_t p = 0; p < windows->count; ++p) {
    int sum = 0;
    for (std::int64_t j = 0; j < terms->length; ++j)
      sum += static_cast<std::int16_t>(
          static_cast<const Cell*>(cells->first)[j * cells->term_stride + p]);
    static_cast<Cell*>(biases->first)[p] = 0x00010001U * static_cast<std::uint16_t>(-(sum >> 1));
  }
  return 0;
}

template <class Level>
Level level_distance(const Terms& terms, const Windows& windows, const Cells& cells,
                     const PoolRows& panel, std::int64_t p, std::size_t lane) {
  const Level* rows = static_cast<const Level*>(panel.levels) + lane;
  int sum = rows[pool_origin_row * pool_width];
  for (std::int64_t rank = 0; rank < terms.channel_count; ++rank) {
    if (sizeof(Level) == 2)
      sum += static_cast<Level>(static_cast<const Cell*>(cells.biases)[rank * windows.stride + p]);
    const Cell* window =
        static_cast<const Cell*>(cells.first) + terms.channels[rank] * cells.channel_stride + p;
    for (std::int64_t j = 0; j < terms.length; ++j)
      sum += std::max(static_cast<Level>(window[j * cells.term_stride]),
                      rows[(pool_term_row + rank * terms.length + j) * pool_width]);
  }
  return static_cast<Level>(sum);
}

template <class Level>
std::int64_t pool_levels(const Terms* terms, const Windows* windows, const Cells* cells,
                         const PoolRows* panel, Pooled* pooled) {
  for (std::size_t lane = 0; lane < pool_width; ++lane) {
    const int threshold =
        static_cast<const Level*>(panel->levels)[pool_threshold_row * pool_width + lane];
    int least = INT16_MAX;
    int shortfall = 0;
    for (std::int64_t p = 0; p < windows->count; ++p) {
      const int distance = level_distance<Level>(*terms, *windows, *cells, *panel, p, lane);
      least = std::min(least, distance);
      shortfall += std::max(threshold - distance, 0);
    }
    if (const auto size = static_cast<float>(pooled->level_size); size > 0) {
      pooled->features[2 * lane] = static_cast<float>(least) * size;
      pooled->features[2 * lane + 1] =
          static_cast<float>(shortfall * (1 / static_cast<double>(windows->count))) * size;
    } else {
      pooled->least[lane] = std::min(pooled->least[lane], static_cast<float>(least));
      pooled->shortfall[lane] += shortfall;
    }
  }
  return 0;
}

template <class Level>
std::int64_t trace_levels(const Terms* terms, const Windows* windows, const Cells* cells,
                          const PoolRows* panel, Distances* distances) {
  auto* next = static_cast<std::int16_t*>(distances->first);
  for (std::int64_t p = 0; p < windows->count; ++p) {
    for (std::size_t lane = 0; lane < pool_width; ++lane)
      *next++ = level_distance<Level>(*terms, *windows, *cells, *panel, p, lane);
  }
  return 0;
}

template <class Level>
Kernel scalar_kernel() {
  Kernel kernel;
  const auto define = [&]<class... Parts>(Routine<Parts...> routine,
                                          std::int64_t (*function)(Parts*...)) {
    kernel.entries[entry_index(routine.id, Layout::wide)] = reinterpret_cast<void*>(function);
  };
  define(routines::normalize, normalize_to_bytes);
  define(routines::sum_windows, sum_cells);
  define(routines::pool, pool_levels<Level>);
  define(routines::trace, trace_levels<Level>);
  return kernel;
}

}  // namespace

const Kernel& pool_kernel(Family family) {
  static const std::array both{scalar_kernel<std::uint8_t>(), scalar_kernel<std::int16_t>()};
  return both[family == Family::pool8 ? 0 : 1];
}

}  // namespace shapejit::kernels::reference
