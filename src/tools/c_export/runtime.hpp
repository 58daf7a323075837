#pragma once

#include <string_view>

// The C that every exported model shares. '@' stands for the model's name, and '$' for the same in
// capitals.
namespace shapejit::c_export {

inline constexpr std::string_view declarations = R"c(
#ifdef __cplusplus
extern "C" {
#endif

/* Scores one series: `length` finite values of each channel, one channel after the other.
 * `work` has room for $_WORK(length) doubles, and `scores` for $_OUTPUTS: one for each class, or
 * each target of a regressor. Returns the class with the greatest score, 0 for a regressor, or -1
 * for a length beyond $_MIN_LENGTH to $_MAX_LENGTH, or a value that is not finite or too large. */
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
)c";

inline constexpr std::string_view head_code = R"c(
static void add_feature(size_t column, double feature, double *scores) {
  double input = feature - means[column];
  size_t k;
#if defined(INPUT_STEPS)
  const float limit = (float)(BOUND * INPUT_STEPS);
  float t = ((float)feature - (float)means[column]) * (float)(factors[column] * INPUT_STEPS);
  t = t < -limit ? -limit : t > limit ? limit : t;
  input = rintf(t - (float)(1 / (3.0 * limit * limit)) * t * t * t) / INPUT_STEPS;
#elif defined(BOUND)
  input *= factors[column];
  input = input < -BOUND ? -BOUND : input > BOUND ? BOUND : input;
  input -= 1 / (3 * BOUND * BOUND) * input * input * input;
#endif
  for (k = 0; k < ROWS; ++k) scores[k] += slopes[column * ROWS + k] * input;
}
)c";

/// As series/taming.cpp.
inline constexpr std::string_view taming_code = R"c(
/* Copies a channel to `x`, with its spikes and error codes bridged. */
static void tame(const double *given, size_t length, double jump, double step, double *x) {
  const size_t eighth = length / 8, longest = eighth < 1 ? 1 : eighth > 16 ? 16 : eighth;
  size_t runs = 0, t, end, at;
  for (t = 0; t < length; ++t) x[t] = given[t];
  for (t = 1; t < length && length >= 3; ++t) {
    const double entry = fabs(x[t] - x[t - 1]), sign = x[t] > x[t - 1] ? 1 : -1;
    const int is_lone = t + 1 < length && fmin(entry, sign * (x[t] - x[t + 1])) >
                                              fmax(jump, fabs(x[t + 1] - x[t - 1]));
    if (!is_lone && entry <= step) continue;
    for (end = t + 1; !is_lone && end < length && end <= t + longest; ++end) {
      if (fabs(x[end] - x[end - 1]) > step && 2 * fabs(x[end] - x[t - 1]) < entry) break;
    }
    if (end < length && end <= t + longest) {
      const double slope = (x[end] - x[t - 1]) / (double)(end - t + 1);
      for (at = t; at < end; ++at) x[at] = x[at - 1] + slope;
    } else if (t <= longest) {
      for (at = 0; at < t; ++at) x[at] = x[t];
    } else if (length - t <= longest) {
      for (at = t; at < length; ++at) x[at] = x[t - 1];
    } else {
      continue;
    }
    ++runs;
  }
  for (t = 0; runs > 2 && runs > eighth && t < length; ++t) x[t] = given[t];
}
)c";

/// As series/ranges.cpp.
inline constexpr std::string_view trust_code = R"c(
static double squared_distance(double value, const double *range) {
  const double distance = fmax(fmax(range[0] - value, value - range[1]), 0) / range[2];
  return distance * distance;
}

/* 1, or less for a series whose level or spread is outside those of the training series. */
static double trust_in(const double *series, size_t length) {
  double sum = 0;
  size_t i, t;
  for (i = 0; i < RANGES; ++i) {
    const double *x = series + ranged_channels[i] * length;
    double level = 0, spread = 0;
    for (t = 0; t < length; ++t) level += x[t] - x[0];
    level = x[0] + level / (double)length;
    for (t = 0; t < length; ++t) spread += fabs(x[t] - level);
    sum += squared_distance(level, ranges + 6 * i) +
           squared_distance(spread / (double)length, ranges + 6 * i + 3);
  }
  return 1 / (1 + fmin(sum / RANGES, 1e6));
}
)c";

inline constexpr std::string_view entries = R"c(
int @_predict(const double *series, size_t length, double *work, double *scores) {
  size_t i;
  int k, best = 0;
  if (length < $_MIN_LENGTH || length > $_MAX_LENGTH) return -1;
  for (i = 0; i < length * $_CHANNELS; ++i) {
    if (!(fabs(series[i]) <= GREATEST)) return -1;
  }
  for (k = 0; k < ROWS; ++k) scores[k] = intercepts[k];
#ifdef TAMES
  for (i = 0; i < $_CHANNELS; ++i)
    tame(series + i * length, length, wild_limits[2 * i], wild_limits[2 * i + 1], work + i * length);
  series = work;
  work += $_CHANNELS * length;
#endif
  add_features(series, length, work, scores);
#ifdef RANGES
  {
    const double trust = trust_in(series, length);
    for (k = 0; k < ROWS; ++k) scores[k] *= trust;
  }
#endif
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
      if (length < $_MIN_LENGTH || length > $_MAX_LENGTH)
        return refuse(line, "the length is far from that of the training series");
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
