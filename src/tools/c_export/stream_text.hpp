#pragma once

#include <string_view>

// The build in floats, which turns samples into events as a scan does. block/c_code.hpp explains
// the placeholders.
namespace shapejit::c_export {

/// stream.cpp adds up the size of this state.
inline constexpr std::string_view stream_declarations = R"c(
/* A stretch of rows that has one class. Rows count from 0 at the start, modulo 2^32. */
typedef struct {
  uint32_t first_row, last_row;
  int class_index;  /* $_UNKNOWN if its windows were rejected, or it is too short for one. */
  float confidence; /* The mean probability of the class in its windows. */
} @_event;

/* All that a stream needs. Its members are not for the caller. */
typedef struct {
  @_event ended, current;
  uint32_t row, windows, challenger_row, challenger_windows;
  int32_t filled;
  size_t head;
  float scores[$_CLASSES], votes[$_CLASSES + 1], chances[$_CLASSES + 1], work[$_STATE_WORK];
  struct {
    float spacing, former_spacing, last;
    int32_t origin;
    uint32_t missing;
    uint8_t wild_rows, may_be_wild;
    int16_t levels[$_WINDOW];
  } held[$_STATE_CHANNELS];
  int16_t tallies[$_STATE_TALLIES];
  uint8_t bytes[$_STATE_BYTES];
} @_state;

/* Makes a state ready for row 0. One that is all zeros, as a static one starts out, is so too. */
void @_start(@_state *state);

/* Takes the next row: $_CHANNELS values in the order of $_CHANNEL_NAMES, with NaN for one that is
 * missing. It scores a window once it has $_WINDOW rows, and then every $_STEP. Returns the event
 * that this shows to have ended, or NULL. The next call may overwrite the event. */
const @_event *@_push(@_state *state, const float *sample);

/* The event that is going on, as far as it is known, or NULL before a class has lasted. */
const @_event *@_current(const @_state *state);

/* At a gap in time, or at the end. Returns the last event, or NULL if there was no row since the
 * last gap. Rows that follow go on counting, and no window reaches back across the gap. */
const @_event *@_finish(@_state *state);
)c";

inline constexpr std::string_view stream_job = R"c(
typedef float wide`;
typedef int16_t tally`;
#define abs` fabsf

typedef struct {
  const @_state *state;
  size_t length;
  float *work;
  int16_t *tallies;
  float *scores;
  uint8_t *bytes;
  size_t byte_count;
} job`;

/* For x up to 0. The expf of some libraries works in doubles. */
static float exp`(float x) {
  float_bits power;
  float sum = 1;
  int32_t twos;
  int order;
  if (!(x > -80)) return 0;
  twos = nearest(x * 1.44269504f);
  x -= (float)twos * 0.693147181f;
  for (order = 7; order > 0; --order) sum = 1 + sum * x / (float)order;
  power.bits = (twos + 127) << 23;
  return sum * power.number;
}

/* A channel's window is a ring of 16-bit levels, on a grid that follows its range. The spacing is a
 * power of two and values are rounded down, so that equal values stay equal on a coarser grid. */
#define VALUE(held, t) ((float)((held).origin + (held).levels[t]) * (held).spacing)
#define HELD(job, channel) ((job)->state->held[slots[channel]])

static void fetch`(const job` *job, size_t channel, float *x) {
  const int16_t *const levels = HELD(job, channel).levels;
  const int32_t origin = HELD(job, channel).origin;
  const float spacing = HELD(job, channel).spacing;
  const size_t head = job->state->head;
  size_t t;
  for (t = head; t < $_WINDOW; ++t) *x++ = (float)(origin + levels[t]) * spacing;
  for (t = 0; t < head; ++t) *x++ = (float)(origin + levels[t]) * spacing;
}

#define may_be_wild`(job, channel) HELD(job, channel).may_be_wild

static float blur_of`(const job` *job, size_t channel) {
  const float now = HELD(job, channel).spacing, before = HELD(job, channel).former_spacing;
  return 0.55f * (now > before ? now : before);
}
)c";

/// As series/windower.cpp.
inline constexpr std::string_view window_code = R"c(
static int32_t rounded_down(float x) {
  const int32_t whole = (int32_t)x;
  return (float)whole > x ? whole - 1 : whole;
}

/* Moves a ring to the finest grid, from the least on, whose inner half has it and one more value. The
 * first value of all fills the ring. */
static void regrid(@_state *state, size_t slot, float value, float least) {
  float low = value, high = value;
  float_bits spacing;
  int32_t origin;
  size_t t;
  const int is_filled = state->held[slot].spacing > 0;
  for (t = 0; is_filled && t < $_WINDOW; ++t) {
    const float own = VALUE(state->held[slot], t);
    if (own < low) low = own;
    if (own > high) high = own;
  }
  /* A float has no more digits than this. */
  spacing.number = (high > -low ? high : -low) * 0x1p-24f;
  if (spacing.number < (high - low) * 0x1p-15f) spacing.number = (high - low) * 0x1p-15f;
  if (spacing.number < least) spacing.number = least;
  spacing.bits = (spacing.bits + INT32_C(0x7fffff)) & INT32_C(0x7f800000);
  origin = rounded_down((low + (high - low) / 2) / spacing.number);
  for (t = 0; is_filled && t < $_WINDOW; ++t) {
    const int32_t level = rounded_down(VALUE(state->held[slot], t) / spacing.number);
    state->held[slot].levels[t] = (int16_t)(level - origin);
  }
  state->held[slot].origin = origin;
  state->held[slot].spacing = spacing.number;
}

#define FINEST 0x1p-120f

static void store(@_state *state, size_t slot, size_t t, float value) {
  const float spacing = state->held[slot].spacing;
  if (!(fabsf(value - (float)state->held[slot].origin * spacing) < 32000 * spacing))
    regrid(state, slot, value, spacing > 0 ? spacing : FINEST);
  state->held[slot].levels[t] =
      (int16_t)(rounded_down(value / state->held[slot].spacing) - state->held[slot].origin);
}

static void hold(@_state *state, size_t slot, const float *sample) {
  const size_t channel = held_channels[slot], head = state->head;
  const float last = state->held[slot].last;
  const uint32_t missing = state->held[slot].missing;
  const int is_first = !(state->held[slot].spacing > 0);
  float value = sample[channel];
  size_t back;
  if (!(fabsf(value) <= 1e30f)) {
    if (!is_first) store(state, slot, head, last);
    state->held[slot].missing += !is_first;
    return;
  }
  state->held[slot].missing = 0;
  state->held[slot].last = value;
#ifdef TAMES
  {
    /* An error code will be bridged whatever its size, and must not coarsen the grid. */
    const float reach = 8 * wild_limits`[2 * channel + 1];
    if (!is_first && reach > 0 && fabsf(value - last) > reach && state->held[slot].wild_rows < 16) {
      ++state->held[slot].wild_rows;
      state->held[slot].last = last;
      value = value > last ? last + reach : last - reach;
    } else {
      state->held[slot].wild_rows = 0;
    }
  }
#endif
  store(state, slot, head, value);
  for (back = 1; back <= missing && back < $_WINDOW; ++back) {
    store(state, slot, back <= head ? head - back : head + ($_WINDOW - back),
          value + (last - value) * ((float)back / ((float)missing + 1)));
  }
}

/* Returns 0 if the channel has not had a value. */
static int inspect(@_state *state, size_t slot) {
#ifdef TAMES
  const int16_t *const levels = state->held[slot].levels;
  int32_t widest = 0, before = levels[$_WINDOW - 1];
  size_t t;
  for (t = 0; t < $_WINDOW; before = levels[t++]) {
    const int32_t step = levels[t] > before ? levels[t] - before : before - levels[t];
    if (step > widest && t != state->head) widest = step;
  }
  state->held[slot].may_be_wild =
      (float)widest * state->held[slot].spacing > wild_limits`[2 * held_channels[slot]] ||
      (float)widest * state->held[slot].spacing > wild_limits`[2 * held_channels[slot] + 1];
#endif
  return state->held[slot].spacing > 0;
}
)c";

/// As tools/scan.
inline constexpr std::string_view event_code = R"c(
/* Adds the window's votes and probabilities to those of the challenger. */
static void vote(@_state *state) {
  float *const scores = state->scores, sum = 0;
  job` job;
  size_t slot;
  int k, is_whole = 1;
  for (slot = 0; slot < $_STATE_CHANNELS; ++slot) is_whole &= inspect(state, slot);
  job.state = state;
  job.length = $_WINDOW;
  job.work = state->work;
  job.tallies = state->tallies;
  job.scores = scores;
  job.bytes = state->bytes;
  job.byte_count = 0;
  if (!is_whole || score`(&job)) {
    state->votes[$_UNKNOWN] += 1;
    state->chances[$_UNKNOWN] += 1;
    return;
  }
  softmax`(scores);
  for (k = 0; k < $_CLASSES; ++k) {
    state->chances[k] += scores[k];
#ifdef COSTS
    scores[k] *= costs`[k];
#endif
    sum += scores[k];
  }
  for (k = 0; k < $_CLASSES; ++k) state->votes[k] += scores[k] / sum;
}

static int leader(const @_state *state) {
  int k, best = 0;
  for (k = 1; k <= $_UNKNOWN; ++k) {
    if (state->votes[k] > state->votes[best]) best = k;
  }
  return best;
}

/* The confidence is a running mean, as a sum of floats would stop growing. */
static void absorb_challenger(@_state *state) {
  @_event *const current = &state->current;
  const float windows = (float)state->challenger_windows;
  int k;
  if (state->windows < UINT32_MAX / 2) state->windows += state->challenger_windows;
  current->confidence += (state->chances[current->class_index] - windows * current->confidence) /
                         (float)state->windows;
  current->last_row = state->row - 1;
  state->challenger_windows = 0;
  for (k = 0; k <= $_UNKNOWN; ++k) state->votes[k] = state->chances[k] = 0;
}

static void crown_challenger(@_state *state) {
  state->current.first_row = state->challenger_row;
  state->current.class_index = leader(state);
  state->current.confidence = 0;
  state->windows = 0;
  absorb_challenger(state);
}

void @_start(@_state *state) {
  unsigned char *const bytes = (unsigned char *)state;
  size_t i;
  for (i = 0; i < sizeof *state; ++i) bytes[i] = 0;
}

const @_event *@_push(@_state *state, const float *sample) {
  const int has_current = state->windows > 0;
  size_t slot;
  for (slot = 0; slot < $_STATE_CHANNELS; ++slot) hold(state, slot, sample);
  ++state->row;
  if (++state->head == $_WINDOW) {
    /* A grid gets finer only here, so no row in the ring had a coarser one than the former. */
    state->head = 0;
    for (slot = 0; slot < $_STATE_CHANNELS; ++slot) {
      state->held[slot].former_spacing = state->held[slot].spacing;
      if (state->held[slot].spacing > 0) regrid(state, slot, VALUE(state->held[slot], 0), FINEST);
    }
  }
  if (++state->filled < $_WINDOW) return NULL;
  state->filled -= $_STEP;
  /* A window speaks for the rows around its middle, and the first also for those before. */
  if (state->challenger_windows++ == 0)
    state->challenger_row = state->row - $_WINDOW + (has_current ? LEAD : 0);
  vote(state);
  if (has_current && state->votes[state->current.class_index] >= state->votes[leader(state)]) {
    absorb_challenger(state);
    return NULL;
  }
  if (state->challenger_windows < $_MIN_WINDOWS) return NULL;
  state->ended = state->current;
  state->ended.last_row = state->challenger_row - 1;
  crown_challenger(state);
  return has_current ? &state->ended : NULL;
}

const @_event *@_current(const @_state *state) {
  return state->windows > 0 ? &state->current : NULL;
}

const @_event *@_finish(@_state *state) {
  const uint32_t row = state->row;
  @_event last = {0, 0, $_UNKNOWN, 0};
  if (state->challenger_windows > 0 && state->windows == 0) crown_challenger(state);
  if (state->challenger_windows > 0) absorb_challenger(state);
  if (state->windows == 0 && state->filled == 0) return NULL;
  last.first_row = row - (uint32_t)state->filled;
  if (state->windows > 0) last = state->current;
  last.last_row = row - 1;
  @_start(state);
  state->row = row;
  state->ended = last;
  return &state->ended;
}
)c";

}  // namespace shapejit::c_export
