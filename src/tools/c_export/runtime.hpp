#pragma once

#include <string_view>

// The C that both builds of every exported model have. block/c_code.hpp explains the placeholders.
//
// A build first defines wide`, tally` (which holds 16 bits), abs`, exp` and job`, whose series has
// a `length`, and room in `work` and `tallies`. fetch`(job, channel, x) copies a channel, and
// blur_of`(job, channel) is the deviation that rounding alone may have given its values.
// A kind of block may use those, and load_channel`, add_feature`, WITHIN and nearest.
namespace shapejit::c_export {

inline constexpr std::string_view prelude = R"c(
#include <float.h>
#include <math.h>

/* A fused multiply-add rounds differently from the library. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#endif

/* An AVR would copy other constants to its RAM. */
#if defined(__AVR__) && defined(__FLASH) && !defined(__STRICT_ANSI__) && !defined(__cplusplus)
#define ROM const __flash
/* Old versions of GCC take such a table for one without values. */
#pragma GCC diagnostic ignored "-Wuninitialized"
#else
#define ROM const
#endif

/* So that a window's values stay in registers. */
#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__AVR__)
#define UNROLLED _Pragma("GCC unroll 16")
#define INLINED inline __attribute__((always_inline))
#else
#define UNROLLED
#define INLINED inline
#endif

#define WITHIN(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

typedef union {
  float number;
  int32_t bits;
} float_bits;

/* A magnitude below 2^22 is rounded to a whole number when 1.5 * 2^23 is added. Not every libm has
 * rintf. */
#define ROUNDER_BITS INT32_C(0x4b400000)
#define nearest(x) (rounded_bits(x) - ROUNDER_BITS)

static INLINED int32_t rounded_bits(float x) {
  float_bits sum;
  sum.number = x + 12582912.0f;
  return sum.bits;
}
)c";

/// As model/scorer.hpp and model/typicality.hpp.
inline constexpr std::string_view head_code = R"c(
static void add_feature`(job` *job, size_t column, wide` feature) {
  wide` input = feature - means`[column];
  size_t k;
#if defined(INPUT_STEPS)
  const float limit = (float)(BOUND` * INPUT_STEPS);
  float t = ((float)feature - (float)means`[column]) * (float)(factors`[column] * INPUT_STEPS);
  t = WITHIN(t, -limit, limit);
  input = (wide`)nearest(t - (float)(1 / (3 * (wide`)limit * (wide`)limit)) * t * t * t) / INPUT_STEPS;
#elif defined(BOUND`)
  input = WITHIN(input * factors`[column], -BOUND`, BOUND`);
  input -= 1 / (3 * BOUND` * BOUND`) * input * input * input;
#endif
  for (k = 0; k < ROWS; ++k) job->scores[k] += slopes`[column * ROWS + k] * input;
#ifdef LIMIT`
  k = job->byte_count;
  if (k < COMPARED && compared_columns[k] == column) {
    const wide` steps = WITHIN((feature - byte_centers`[k]) * byte_factors`[k], -127, 127);
    job->bytes[job->byte_count++] = (uint8_t)(steps + (wide`)257 / 2);
  }
#endif
}

static void softmax`(wide` *scores) {
  wide` greatest = scores[0], sum = 0;
  int k;
  for (k = 1; k < $_CLASSES; ++k) greatest = scores[k] > greatest ? scores[k] : greatest;
  for (k = 0; k < $_CLASSES; ++k) sum += scores[k] = exp`((scores[k] - greatest) / TEMPERATURE`);
  for (k = 0; k < $_CLASSES; ++k) scores[k] /= sum;
}
)c";

inline constexpr std::string_view untamed_code = R"c(
#define load_channel` fetch`
)c";

/// As series/taming.cpp.
inline constexpr std::string_view taming_code = R"c(
/* Copies a channel, with its spikes and error codes bridged. */
static void load_channel`(const job` *job, size_t channel, wide` *x) {
  const size_t length = job->length, eighth = length / 8;
  const size_t longest = eighth < 1 ? 1 : eighth > 16 ? 16 : eighth;
  const wide` jump = wild_limits`[2 * channel], step = wild_limits`[2 * channel + 1];
  size_t runs = 0, t, end, at;
  fetch`(job, channel, x);
  if (length < 3 || !may_be_wild`(job, channel)) return;
  for (t = 1; t < length; ++t) {
    const wide` entry = abs`(x[t] - x[t - 1]), next = t + 1 < length ? x[t + 1] : x[t];
    const wide` back = x[t] > x[t - 1] ? x[t] - next : next - x[t];
    const wide` height = back < entry ? back : entry;
    const int is_lone = height > jump && height > abs`(next - x[t - 1]);
    if (!is_lone && entry <= step) continue;
    for (end = t + 1; !is_lone && end < length && end <= t + longest; ++end) {
      if (abs`(x[end] - x[end - 1]) > step && 2 * abs`(x[end] - x[t - 1]) < entry) break;
    }
    if (end < length && end <= t + longest) {
      const wide` slope = (x[end] - x[t - 1]) / (wide`)(end - t + 1);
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
  if (runs > 2 && runs > eighth) fetch`(job, channel, x);
}
)c";

/// As series/ranges.cpp.
inline constexpr std::string_view measuring_code = R"c(
/* The mean of a channel, and its mean absolute deviation. */
static void measure`(const job` *job, size_t channel, wide` *level_and_spread) {
  const wide` *x = job->work;
  wide` level = 0, spread = 0;
  size_t t;
  load_channel`(job, channel, job->work);
  for (t = 0; t < job->length; ++t) level += x[t] - x[0];
  level = x[0] + level / (wide`)job->length;
  for (t = 0; t < job->length; ++t) spread += abs`(x[t] - level);
  level_and_spread[0] = level;
  level_and_spread[1] = spread / (wide`)job->length;
}
)c";

inline constexpr std::string_view trust_code = R"c(
/* 1, or less for a series whose level or spread is outside those of the training series. */
static wide` trust_in`(const job` *job) {
  ROM wide` *range = ranges`;
  wide` sum = 0, own[2];
  size_t i, j;
  for (i = 0; i < RANGES; ++i) {
    measure`(job, ranged_channels[i], own);
    for (j = 0; j < 2; ++j, range += 3) {
      const wide` distance = (own[j] - WITHIN(own[j], range[0], range[1])) / range[2];
      sum += distance * distance;
    }
  }
  return 1 / (1 + WITHIN(sum / RANGES, 0, (wide`)1e6));
}
)c";

/// As Typicality::distance.
inline constexpr std::string_view rejection_code = R"c(
/* Whether the series is out of bounds, or its features are far from those of all prototypes. */
static int is_unknown`(const job` *job) {
  ROM uint8_t *prototype = prototypes;
  size_t i, j;
#if BOUNDED > 0
  for (i = 0; i < BOUNDED; ++i) {
    wide` own[2];
    measure`(job, bounded_channels[i], own);
    for (j = 0; j < 2; ++j) {
      if (own[j] < bounds`[4 * i + 2 * j] || own[j] > bounds`[4 * i + 2 * j + 1]) return 1;
    }
  }
#endif
  for (i = 0; i < PROTOTYPES; ++i) {
    int32_t distance = 0;
    for (j = 0; j < COMPARED; ++j) {
      const int difference = job->bytes[j] - *prototype++;
      distance += difference < 0 ? -difference : difference;
    }
    if (distance <= LIMIT`) return 0;
  }
  return 1;
}
)c";

/// As Parts::scores.
inline constexpr std::string_view scoring_code = R"c(
/* Fills the scores, and returns whether the series is rejected. */
static int score`(job` *job) {
  int k;
  for (k = 0; k < ROWS; ++k) job->scores[k] = intercepts`[k];
  add_features`(job);
#ifdef RANGES
  {
    const wide` trust = trust_in`(job);
    for (k = 0; k < ROWS; ++k) job->scores[k] *= trust;
  }
#endif
#if $_CLASSES == 2
  job->scores[1] = job->scores[0];
  job->scores[0] = -job->scores[1];
#endif
#ifdef LIMIT`
  return is_unknown`(job);
#else
  return 0;
#endif
}
)c";

}  // namespace shapejit::c_export
