// The pooled features in C. The arithmetic follows this folder's, operation by operation.
#include "base/fail.hpp"
#include "block/c_tables.hpp"
#include "pooled/parts.hpp"

namespace shapejit::pooled {
namespace {

constexpr std::array exported_views{View::raw, View::difference, View::hilbert};

constexpr std::string_view pooled_code = R"c(
/* The Fourier transform of `size` complex numbers, in place. */
static void fourier(double *z, size_t size) {
  size_t i, j, k, half;
  for (i = 1, j = 0; i < size; ++i) {
    for (k = size / 2; j & k; k /= 2) j ^= k;
    j |= k;
    for (k = 0; k < 2 && i < j; ++k) {
      const double kept = z[2 * i + k];
      z[2 * i + k] = z[2 * j + k];
      z[2 * j + k] = kept;
    }
  }
  for (half = 1; half < size; half *= 2) {
    for (k = 0; k < half; ++k) {
      const double angle = -3.14159265358979323846 * (double)k / (double)half;
      const double re = cos(angle), im = sin(angle);
      for (i = k; i < size; i += 2 * half) {
        double *a = z + 2 * i, *b = a + 2 * half;
        const double x = re * b[0] - im * b[1], y = re * b[1] + im * b[0];
        b[0] = a[0] - x;
        b[1] = a[1] - y;
        a[0] += x;
        a[1] += y;
      }
    }
  }
}

static void hilbert(const double *x, size_t length, double *z, double *result) {
  size_t size = 1, t;
  double sum = 0;
  while (size < length + length / 8 + 4) size *= 2;
  for (t = 0; t < length; ++t) sum += x[t] - x[0];
  for (t = 0; t < size; ++t) {
    z[2 * t] = t < length ? (x[t] - x[0]) - sum / (double)length : 0;
    z[2 * t + 1] = 0;
  }
  fourier(z, size);
  for (t = 0; t < size; ++t) {
    const double sign = t == 0 || 2 * t == size ? 0 : 2 * t < size ? 1 : -1, re = z[2 * t];
    z[2 * t] = sign * z[2 * t + 1];
    z[2 * t + 1] = sign * re;
  }
  fourier(z, size);
  for (t = 0; t < length; ++t) result[t] = z[2 * t] / (double)size;
}

static double within(double x, double low, double high) {
  return x < low ? low : x > high ? high : x;
}

/* Gives each channel a row of `work`: its offset, its flat limit, and its centered values in the
 * view. Returns their number. */
static size_t load_view(int view, const double *series, size_t length, double *work) {
  const size_t points = view == 1 && length > 1 ? length - 1 : length;
  size_t channel, t;
  for (channel = 0; channel < $_CHANNELS; ++channel) {
    const double *x = series + channel * length, *scale = scales + 2 * (view * $_CHANNELS + channel);
    double *row = work + channel * (length + 2), *seen = row + 2;
    double inverse = 1 / scale[1], sum = 0, widest = 0, mean;
    if (view == 2) hilbert(x, length, work + $_CHANNELS * (length + 2), seen);
    for (t = 0; t < points; ++t) {
      if (view != 2) seen[t] = view == 0 ? x[t] : length > 1 ? x[t + 1] - x[t] : 0;
      sum += seen[t] - seen[0];
      widest = fmax(widest, fabs(seen[t] - seen[0]));
    }
    mean = seen[0] + sum / (double)points;
    row[0] = (real)within((mean - scale[0]) * inverse, -1e15, 1e15);
    row[1] = (real)(within(widest * inverse, 0x1p-4, 1e15) * 0x1p-20);
    for (t = 0; t < points; ++t) seen[t] = (real)within((seen[t] - mean) * inverse, -1e15, 1e15);
  }
  return points;
}

/* The mean of `width` values around a point. */
static real smoothed(const double *row, size_t points, size_t point, size_t width) {
  const size_t end = point + width - width / 2;
  size_t t = point > width / 2 ? point - width / 2 : 0;
  double sum = 0;
  if (width == 1) return (real)row[point];
  for (; t < end && t < points; ++t) sum += row[t];
  return (real)(sum * (1 / (double)width));
}

/* In levels. `start` wraps around below 0, so that such points count as beyond the series too. */
static int32_t distance_to(const shapelet *s, const double *work, size_t length, size_t points,
                           size_t start) {
  const int16_t *value = values + s->first_value;
  const real limit = (real)(32767 / (s->length * s->channels) - 1);
  real window[LONGEST] = {0}, factor;
  int32_t sum = 0;
  size_t rank, j, t;
  for (rank = 0; rank < s->channels; ++rank) {
    const double *row = work + channels[s->first_channel + rank] * (length + 2);
    const real offset = s->normalized ? 0 : (real)row[0];
    int32_t window_sum = 0, own_sum = 0;
    for (j = 0, t = start; j < s->length; ++j, t += s->dilation)
      window[j] = t < points ? smoothed(row + 2, points, t, s->smoothing) : 0;
    factor = s->normalized ? center(window, s->length, (real)row[1]) * s->steps : s->steps;
    for (j = 0; j < s->length; ++j, ++value) {
      const real scaled = (window[j] + offset) * factor;
      const int32_t level = (int32_t)rintf(scaled < -limit ? -limit : scaled > limit ? limit : scaled);
      sum += level > *value ? level : *value;
      window_sum += level;
      own_sum += *value;
    }
    sum -= s->normalized ? own_sum
                         : (window_sum - (window_sum & 1)) / 2 + (own_sum - (own_sum & 1)) / 2;
  }
  return sum;
}

static void add_features(const double *series, size_t length, double *work, double *scores) {
  size_t points = 0, i, p;
  for (i = 0; i < SHAPELETS; ++i) {
    const shapelet *s = shapelets + i;
    const size_t span = (size_t)(s->length - 1) * s->dilation + 1;
    const int32_t threshold = (int32_t)s->threshold;
    const real size = (real)(2 / (double)s->steps);
    size_t windows;
    int32_t least = INT32_MAX;
    uint64_t shortfall = 0;
    if (i == 0 || s->view != s[-1].view) points = load_view(s->view, series, length, work);
    windows = s->padded ? points : points > span ? points - span + 1 : 1;
    windows = (windows + s->stride - 1) / s->stride;
    for (p = 0; p < windows; ++p) {
      const int32_t distance =
          distance_to(s, work, length, points,
                      p * s->stride - (s->padded ? span / 2 / s->stride * s->stride : 0));
      if (distance < least) least = distance;
      if (distance < threshold) shortfall += (uint64_t)(threshold - distance);
    }
    add_feature(2 * i, (real)least * size, scores);
    add_feature(2 * i + 1, (real)((double)shortfall * (1 / (double)windows)) * size, scores);
  }
}
)c";

}  // namespace

detail::CCode c_code(std::span<const detail::ViewedBlock> blocks) {
  detail::ShapeletTables tables{{"int16_t", "values"}};
  std::array<std::vector<ChannelScale>, exported_views.size()> by_view;
  for (const auto& [seen, block] : blocks) {
    const std::size_t view = std::ranges::find(exported_views, seen.kind) - exported_views.begin();
    if (view == exported_views.size() || !by_view[view].empty())
      reject("the model cannot be exported: the C code lacks its {} view", to_string(seen.kind));
    by_view[view] = parts_of(*block).scales;
    for (const Panel& panel : parts_of(*block).panels) {
      const Shapelet shape{.channels = panel.channels,
                           .dilation = panel.dilation,
                           .normalized = panel.normalized,
                           .padding = panel.padding(),
                           .stride = panel.stride,
                           .smoothing = panel.smoothing};
      for (std::size_t lane = 0; lane < panel.size(); ++lane) {
        tables.add(shape, panel.length, view, panel.thresholds[lane],
                   static_cast<float>(panel.steps));
        for (std::size_t j = 0; j < panel.terms(); ++j)
          tables.values.add("{}", panel.levels[lane * panel.terms() + j]);
      }
    }
  }
  detail::CTable scales("double", "scales");
  for (auto& own : by_view) {
    own.resize(blocks[0].block->channels());
    for (const auto& [center, unit] : own) scales.add("{:a}, {:a}", center, unit);
  }
  return {tables.text(true) + scales.text() + std::string(pooled_code),
          "(($_CHANNELS + 5) * ((length) + 4))"};
}

}  // namespace shapejit::pooled
