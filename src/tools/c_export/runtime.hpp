#pragma once

#include <string_view>

// The C that every exported model shares. '@' stands for the model's name, and '$' for the same in
// capitals. The arithmetic follows kernels/reference.hpp and src/pooled, operation by operation.
namespace shapejit::c_export {

inline constexpr std::string_view declarations = R"c(
#ifdef __cplusplus
extern "C" {
#endif

/* Scores one series: `length` finite values of each channel, one channel after the other.
 * `work` has room for $_WORK(length) doubles, and `scores` for $_OUTPUTS: one for each class, or
 * each target of a regressor. Returns the class with the greatest score, 0 for a regressor, or -1
 * for a series that is empty or has a value that is not finite or too large. */
int @_predict(const double *series, size_t length, double *work, double *scores);

/* Turns a classifier's scores into probabilities. */
void @_probabilities(double *scores);

/* The label of a class in UTF-8, or NULL if there is none. */
const char *@_label(int index);

#ifdef __cplusplus
}
#endif
)c";

inline constexpr std::string_view includes = R"c(
#include <math.h>
#include <stdint.h>

/* A fused multiply-add rounds differently from the library. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#endif

typedef struct {
  uint32_t first_value, first_channel, channels, length, dilation;
  uint8_t normalized, padded, view;
  real threshold, steps;
} shapelet;
)c";

inline constexpr std::string_view common = R"c(
static real total(const real *sums) { return (sums[0] + sums[2]) + (sums[1] + sums[3]); }

/* Centers a window, and returns the inverse of its deviation, or 0 if it is flat. */
static real center(real *window, size_t length, real flat_limit) {
  const real share = 1 / (real)length, first = window[0];
  real rises[4] = {0, 0, 0, 0}, squares[4] = {0, 0, 0, 0}, mean, deviation;
  size_t j;
  for (j = 0; j < length; ++j) rises[j % 4] += window[j] -= first;
  mean = total(rises) * share;
  for (j = 0; j < length; ++j) {
    window[j] -= mean;
    squares[j % 4] += window[j] * window[j];
  }
  deviation = REAL(sqrt)(total(squares) * share);
  return deviation > flat_limit ? 1 / deviation : 0;
}

static void add_feature(size_t column, double feature, double *scores) {
  size_t k;
  for (k = 0; k < ROWS; ++k) scores[k] += slopes[column * ROWS + k] * (feature - means[column]);
}
)c";

inline constexpr std::string_view rdst_code = R"c(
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

inline constexpr std::string_view pooled_code = R"c(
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
      window[j] = t < points ? (real)row[2 + t] : 0;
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
    for (p = 0; p < windows; ++p) {
      const int32_t distance = distance_to(s, work, length, points, p - (s->padded ? span / 2 : 0));
      if (distance < least) least = distance;
      if (distance < threshold) shortfall += (uint64_t)(threshold - distance);
    }
    add_feature(2 * i, (real)least * size, scores);
    add_feature(2 * i + 1, (real)((double)shortfall * (1 / (double)windows)) * size, scores);
  }
}
)c";

inline constexpr std::string_view entries = R"c(
int @_predict(const double *series, size_t length, double *work, double *scores) {
  size_t i;
  int k, best = 0;
  if (length == 0) return -1;
  for (i = 0; i < length * $_CHANNELS; ++i) {
    if (!(fabs(series[i]) <= GREATEST)) return -1;
  }
  for (k = 0; k < ROWS; ++k) scores[k] = intercepts[k];
  add_features(series, length, work, scores);
#if $_CLASSES == 2
  scores[1] = scores[0];
  scores[0] = -scores[1];
#endif
  for (k = 1; k < $_CLASSES; ++k) {
    if (scores[k] > scores[best]) best = k;
  }
  return best;
}

void @_probabilities(double *scores) {
  double greatest = scores[0], sum = 0;
  int k;
  for (k = 1; k < $_CLASSES; ++k) greatest = fmax(greatest, scores[k]);
  for (k = 0; k < $_CLASSES; ++k) sum += scores[k] = exp((scores[k] - greatest) / TEMPERATURE);
  for (k = 0; k < $_CLASSES; ++k) scores[k] /= sum;
}
)c";

inline constexpr std::string_view main_function = R"c(
#include <stdio.h>
#include <stdlib.h>

/* The most values on a line. They are held on the stack. */
#ifndef $_MAX_VALUES
#define $_MAX_VALUES 65536
#endif

static int refuse(unsigned long line, const char *cause) {
  fprintf(stderr, "line %lu: %s\n", line, cause);
  return 2;
}

static void print_answer(int best, const double *scores) {
  const unsigned char *label = (const unsigned char *)@_label(best);
  int k;
  for (k = 0; !label && k < $_OUTPUTS; ++k) printf(k > 0 ? ",%.17g" : "%.17g", scores[k]);
  for (; label && *label; ++label) printf(*label < 32 || *label == 127 ? "\\x%02x" : "%c", *label);
  putchar('\n');
}

/* Reads a series from each line, with commas between values and colons between channels. */
int main(void) {
  double series[$_MAX_VALUES], work[$_WORK($_MAX_VALUES / $_CHANNELS)], scores[$_OUTPUTS];
  size_t count = 0, length = 0, ended = 0, size = 0;
  unsigned long line = 1;
  char text[400], *end;
  int c, best;
  do {
    c = getchar();
    if (c != ',' && c != ':' && c != '\n' && c != EOF) {
      if (size + 1 == sizeof text) return refuse(line, "a value is too long");
      if (size > 0 || (c != ' ' && c != '\t' && c != '\r')) text[size++] = (char)c;
      continue;
    }
    if (count > 0 || size > 0 || c == ',' || c == ':') {
      while (size > 0 && (unsigned char)text[size - 1] <= ' ') --size;
      text[size] = 0;
      if (ended == $_CHANNELS) return refuse(line, "there are more channels than the model has");
      if (count == $_MAX_VALUES) return refuse(line, "there are more values than $_MAX_VALUES");
      series[count++] = strtod(text, &end);
      if (size == 0 || end != text + size) return refuse(line, "a value is no number");
      size = 0;
      if (c == ',') continue;
      if (++ended == 1) length = count;
      if (count != ended * length) return refuse(line, "the channels differ in length");
      if (c == ':') continue;
      if (ended != $_CHANNELS) return refuse(line, "there are fewer channels than the model has");
      best = @_predict(series, length, work, scores);
      if (best < 0) return refuse(line, "a value is not finite, or too large");
      print_answer(best, scores);
      if (fflush(stdout) != 0) return 1;
    }
    count = ended = 0;
    ++line;
  } while (c != EOF);
  return ferror(stdin) != 0;
}
)c";

}  // namespace shapejit::c_export
