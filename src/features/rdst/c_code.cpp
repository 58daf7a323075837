// RDST in C. The arithmetic follows kernels/reference.hpp, operation by operation.
#include "base/fail.hpp"
#include "block/c_tables.hpp"
#include "kernels/reference.hpp"
#include "rdst/plan.hpp"
#include "rdst/rdst_block.hpp"

namespace shapejit::detail {
namespace {

constexpr std::string_view rdst_code = R"c(
static real distance_to(const shapelet *s, const double *series, size_t length, size_t period,
                        size_t start) {
  const real *value = values + s->first_value;
  real sums[4] = {0, 0, 0, 0}, window[LONGEST] = {0}, inverse;
  size_t rank, j, t;
  for (rank = 0; rank < s->channels; ++rank) {
    const size_t channel = channels[s->first_channel + rank];
    for (j = 0, t = start; j < s->length; ++j, t += s->dilation) {
      if (t >= period) t -= period;
      window[j] = (real)series[channel * length + (t < length ? t : length - 1)];
    }
    inverse = s->normalized ? center(window, s->length, flat_limits[channel]) : 1;
    for (j = 0; j < s->length; ++j, ++value) {
      if (s->steps == 0) {
        sums[j % 4] += REAL(fabs)(window[j] * inverse - *value);
      } else {
        const real excess =
            REAL(rint)(window[j] * (inverse * s->steps)) - REAL(rint)(*value * s->steps);
        if (excess > 0) sums[j % 4] += excess;
      }
    }
  }
  return s->steps == 0 ? total(sums) : total(sums) * (2 / s->steps);
}

static void add_features(const double *series, size_t length, double *work, double *scores) {
  const size_t period = length > MIN_LENGTH ? length : MIN_LENGTH;
  size_t i, p;
  (void)work;
  for (i = 0; i < SHAPELETS; ++i) {
    const shapelet *s = shapelets + i;
    const size_t windows = WRAPS ? period : period - (size_t)(s->length - 1) * s->dilation;
    const double unit = BY_WINDOWS ? (double)windows : 1;
    size_t position = 0, count = 0;
    real least = 0;
    for (p = 0; p < windows; ++p) {
      const real distance = distance_to(s, series, length, period, p);
      if (p == 0 || distance < least) {
        least = distance;
        position = p;
      }
      if (distance < s->threshold) ++count;
    }
    add_feature(3 * i, least, scores);
    add_feature(3 * i + 1, (double)position / unit, scores);
    add_feature(3 * i + 2, (double)count / unit, scores);
  }
}
)c";

}  // namespace

CCode rdst_c_code(std::span<const ViewedBlock> blocks) {
  if (blocks.size() > 1 || blocks[0].view.kind != View::raw)
    reject("the model cannot be exported: RDST's C code sees only the series itself");
  const TransformParts& parts = parts_of(*blocks[0].block);
  const bool single = parts.precision != Precision::float64;
  const auto real = [=](double x) -> double { return single ? static_cast<float>(x) : x; };
  ShapeletTables tables{{"real", "values"}};
  const auto grids = plan_of(*blocks[0].block).grid_scales();
  for (const Shapelet& one : parts.shapelets) {
    tables.add(one, one.length(), 0, real(one.threshold),
               one.normalized && !grids.empty() ? grids.at(one.length()) : 0);
    for (const double value : one.values) tables.values.number(real(value));
  }
  CTable flat_limits("real", "flat_limits");
  for (const double limit : parts.flat_limits)
    flat_limits.number(single ? kernels::reference::flat_limit_from<float>(limit)
                              : kernels::reference::flat_limit_from<double>(limit));
  return {fmt::format("\n#define MIN_LENGTH {}u\n#define WRAPS {:d}\n#define BY_WINDOWS {:d}\n",
                      parts.min_length, parts.phase_invariance, parts.normalize_output) +
              tables.text(single) + flat_limits.text() + std::string(rdst_code),
          "1"};
}

}  // namespace shapejit::detail
