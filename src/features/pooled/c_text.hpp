#pragma once

#include <string_view>

// The pooled features in C. In doubles, the arithmetic follows this folder's operation by
// operation. One channel of one view is held at a time, which is what keeps a stream's RAM small.
namespace shapejit::pooled {

/// As HilbertTransform::apply.
inline constexpr std::string_view hilbert_c = R"c(
typedef struct {
  wide` re, im;
} root`;

/* exp(-i pi k / n) for k from 0 to n, by the series of the sine and the cosine about pi / 2. */
static root` root_of`(size_t k, size_t n) {
  const wide` angle = PI` * ((wide`)k / (wide`)n - (wide`)1 / 2), square = angle * angle;
  root` w = {1, 1};
  int order;
  for (order = sizeof(wide`) > 4 ? 22 : 12; order > 0; order -= 2) {
    w.re = 1 - w.re * square / (wide`)(order * (order + 1));
    w.im = 1 - w.im * square / (wide`)(order * (order - 1));
  }
  w.re *= -angle;
  w.im = -w.im;
  return w;
}

/* Turns root k - 1 into root k. Each sixteenth is made anew, so that errors do not pile up. */
static inline root` next_root`(root` w, root` first, size_t k, size_t n) {
  root` next;
  if (k % 16 == 0) return root_of`(k, n);
  next.re = w.re * first.re - w.im * first.im;
  next.im = w.re * first.im + w.im * first.re;
  return next;
}

/* The Fourier transform of so many complex numbers, in place. */
static void fourier`(wide` *z, size_t size) {
  size_t i, j, k, half;
  for (i = 1, j = 0; i < size; ++i) {
    for (k = size / 2; j & k; k /= 2) j ^= k;
    j |= k;
    for (k = 0; k < 2 && i < j; ++k) {
      const wide` kept = z[2 * i + k];
      z[2 * i + k] = z[2 * j + k];
      z[2 * j + k] = kept;
    }
  }
  for (half = 1; half < size; half *= 2) {
    const root` first = root_of`(1, half);
    root` w = {1, 0};
    for (k = 0; k < half; w = next_root`(w, first, ++k, half)) {
      for (i = k; i < size; i += 2 * half) {
        wide` *a = z + 2 * i, *b = a + 2 * half;
        const wide` x = w.re * b[0] - w.im * b[1], y = w.re * b[1] + w.im * b[0];
        const wide` re = a[0], im = a[1];
        b[0] = re - x;
        b[1] = im - y;
        a[0] = re + x;
        a[1] = im + y;
      }
    }
  }
}

/* In place. Pairs of values are taken as complex numbers, which halves the size. */
static void hilbert`(wide` *x, size_t length) {
  const wide` start = x[0];
  size_t half = 1, t;
  wide` sum = 0;
  root` first, w = {1, 0};
  while (2 * half < length + length / 8 + 4) half *= 2;
  for (t = 0; t < length; ++t) sum += x[t] -= start;
  sum /= (wide`)length;
  for (t = 0; t < length; ++t) x[t] -= sum;
  for (; t < 2 * half; ++t) x[t] = 0;
  fourier`(x, half);
  x[0] = x[1] = 0;
  first = root_of`(1, half);
  for (t = 1; 2 * t <= half; ++t) {
    wide` *a = x + 2 * t, *b = x + 2 * (half - t);
    const wide` a0 = a[0], a1 = a[1], b0 = b[0], b1 = b[1];
    w = next_root`(w, first, t, half);
    a[0] = w.re * b0 + w.im * a1;
    a[1] = w.re * b1 + w.im * a0;
    b[0] = w.im * b1 - w.re * a0;
    b[1] = w.im * b0 - w.re * a1;
  }
  fourier`(x, half);
  for (t = 0; t < length; t += 2) {
    x[t] /= (wide`)half;
    x[t + 1] /= -(wide`)half;
  }
}
)c";

/// As CenteredChannel.
inline constexpr std::string_view views_c = R"c(
/* The channel of a block's view that is at the start of the work, centered and in its unit. */
typedef struct {
  size_t block, channel;
  float offset, flat_limit, blur;
} loaded`;

static size_t points_in`(size_t block, size_t length) {
  return views[block] == DIFFERENCE && length > 1 ? length - 1 : length;
}

static void load_view`(job` *job, size_t block, size_t channel, loaded` *seen) {
  const size_t length = job->length, points = points_in`(block, length);
  const wide` center = scales`[2 * (block * READ + channel)];
  const wide` inverse = scales`[2 * (block * READ + channel) + 1], most = (wide`)1e15;
  wide` *x = job->work, sum = 0, widest = 0, first, mean;
  size_t t;
  load_channel`(job, read_channels[channel], x);
#ifdef HILBERT
  if (views[block] == HILBERT) hilbert`(x, length);
#endif
  if (views[block] == DIFFERENCE) {
    for (t = 0; t < points; ++t) x[t] = x[t + (length > 1)] - x[t];
  }
  first = x[0];
  for (t = 0; t < points; ++t) {
    const wide` rise = x[t] - first;
    sum += rise;
    if (abs`(rise) > widest) widest = abs`(rise);
  }
  mean = first + sum / (wide`)points;
  widest *= inverse;
  seen->block = block;
  seen->channel = channel;
  seen->offset = (float)WITHIN((mean - center) * inverse, -most, most);
  seen->flat_limit = (float)(WITHIN(widest, (wide`)1 / 16, most) / 1048576L);
  seen->blur = (float)(blur_of`(job, read_channels[channel]) * inverse);
  if (widest < most / 4) {
    for (t = 0; t < points; ++t) x[t] = (float)((x[t] - mean) * inverse);
  } else {
    for (t = 0; t < points; ++t) x[t] = (float)WITHIN((x[t] - mean) * inverse, -most, most);
  }
}

/* Writes so many values: some zeros before, then the mean of a width of points at each stride, and
 * zeros again. */
static void thin`(const wide` *x, size_t points, size_t stride, size_t width, size_t before,
                  wide` *to, size_t size) {
  const wide` share = 1 / (wide`)width;
  wide` *const end = to + size, sum = 0;
  size_t t, added = 0, dropped = 0;
  for (; before > 0; --before) *to++ = 0;
  for (t = 0; width == 1 && t < points && to < end; t += stride) *to++ = x[t];
  for (; t < points && to < end; t += stride) {
    const size_t reach = t + width - width / 2, last = reach < points ? reach : points;
    while (added < last) sum += x[added++];
    while (dropped + width < reach) sum -= x[dropped++];
    *to++ = (float)(sum * share);
  }
  while (to < end) *to++ = 0;
}
)c";

/// As kernels/pool_reference.cpp.
inline constexpr std::string_view distances_c = R"c(
/* Both add one channel's part to the distance of each window. Its terms are a gap apart. */
static INLINED void add_normalized`(const wide` *x, size_t length, size_t gap, size_t windows,
                                    ROM int8_t *own, float steps, float flat_limit,
                                    tally` *distances) {
  const float share = 1 / (float)length;
  int32_t bars[LONGEST];
  size_t j;
  UNROLLED for (j = 0; j < length; ++j) bars[j] = ROUNDER_BITS + own[j];
  for (; windows > 0; --windows) {
    const float first = (float)*x;
    const wide` *term = x++;
    float w[LONGEST], sums[4] = {0, 0, 0, 0}, mean, deviation, factor;
    int32_t distance = 0;
    w[0] = 0;
    UNROLLED for (j = 1; j < length; ++j) {
      w[j] = (float)*(term += gap) - first;
      sums[j % 4] = j <= 4 ? w[j] : sums[j % 4] + w[j];
    }
    mean = ((sums[0] + sums[2]) + (sums[1] + sums[3])) * share;
    UNROLLED for (j = 0; j < length; ++j) {
      w[j] -= mean;
      sums[j % 4] = j < 4 ? w[j] * w[j] : sums[j % 4] + w[j] * w[j];
    }
    deviation = sqrtf(((sums[0] + sums[2]) + (sums[1] + sums[3])) * share);
    factor = deviation > flat_limit ? 1 / deviation * steps : 0;
    UNROLLED for (j = 0; j < length; ++j) {
      const int32_t excess = rounded_bits(w[j] * factor) - bars[j];
      distance += excess & ~(excess >> 31);
    }
    *distances = (tally`)(*distances + distance);
    ++distances;
  }
}

static void add_raw`(wide` *x, size_t length, size_t gap, size_t windows, ROM int16_t *own,
                     float steps, float offset, float limit, tally` *distances) {
  int32_t own_sum = 0;
  size_t j, t;
  for (t = 0; t < windows + (length - 1) * gap; ++t) {
    const float scaled = ((float)x[t] + offset) * steps;
    x[t] = (wide`)nearest(WITHIN(scaled, -limit, limit));
  }
  for (j = 0; j < length; ++j) own_sum += own[j];
  for (t = 0; t < windows; ++t) {
    const wide` *term = x + t;
    int32_t sum = 0, window_sum = 0;
    for (j = 0; j < length; ++j) {
      const int32_t level = (int32_t)term[j * gap];
      sum += level > own[j] ? level : own[j];
      window_sum += level;
    }
    sum -= (window_sum - (window_sum & 1)) / 2 + (own_sum - (own_sum & 1)) / 2;
    distances[t] = (tally`)(distances[t] + sum);
  }
}

static void add_features`(job` *job) {
  loaded` seen = {(size_t)-1, 0, 0, 0, 0};
  ROM int8_t *bytes = normalized_levels;
  ROM int16_t *shorts = raw_levels;
  size_t i, first_channel = 0;
  for (i = 0; i < SHAPELETS; ++i) {
    const size_t block = blocks[i], length = lengths[i], count = channel_counts[i];
    const size_t stride = strides[i], gap = gaps[i], width = widths[i];
    const size_t points = points_in`(block, job->length), span = (length - 1) * gap * stride + 1;
    const size_t starts = are_padded[i] ? points : points > span ? points - span + 1 : 1;
    const size_t windows = (starts + stride - 1) / stride;
    const float steps = grids[i], size = (float)(2 / (wide`)steps);
    wide` *const thinned = job->work + job->length, shortfall = 0;
    tally` *const distances = job->tallies;
    const tally` threshold = thresholds[i];
    tally` least;
    size_t n, first_rank = 0;
    for (n = 0; n < windows; ++n) distances[n] = 0;
    /* The order of the channels changes no sum, so the one that is loaded comes first. */
    for (n = 0; n < count; ++n) {
      if (channels[first_channel + n] == seen.channel) first_rank = n;
    }
    for (n = 0; n < count; ++n) {
      const size_t rank = (first_rank + n) % count, channel = channels[first_channel + rank];
      float flat_limit;
      if (block != seen.block || channel != seen.channel) load_view`(job, block, channel, &seen);
      thin`(job->work, points, stride, width, are_padded[i] ? span / 2 / stride : 0, thinned,
            windows + (length - 1) * gap);
      flat_limit = seen.blur / (float)width;
      if (flat_limit < seen.flat_limit) flat_limit = seen.flat_limit;
      switch (are_normalized[i] ? length : 0) {
#define NORMALIZED(n) \
  case n: \
    add_normalized`(thinned, n, gap, windows, bytes + rank * n, steps, flat_limit, distances); \
    break;
        EACH_LENGTH(NORMALIZED)
#undef NORMALIZED
        default:
          add_raw`(thinned, length, gap, windows, shorts + rank * length, steps, seen.offset,
                   (float)(32767 / (length * count) - 1), distances);
      }
    }
    least = distances[0];
    for (n = 0; n < windows; ++n) {
      if (distances[n] < least) least = distances[n];
      if (distances[n] < threshold) shortfall += (wide`)(threshold - distances[n]);
    }
    add_feature`(job, 2 * i, (float)least * size);
    add_feature`(job, 2 * i + 1, (float)(shortfall * (1 / (wide`)windows)) * size);
    first_channel += count;
    if (are_normalized[i]) {
      bytes += length * count;
    } else {
      shorts += length * count;
    }
  }
}
)c";

}  // namespace shapejit::pooled
