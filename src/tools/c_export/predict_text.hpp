#pragma once

#include <string_view>

// The build in doubles, which scores a whole series. block/c_code.hpp explains the placeholders.
namespace shapejit::c_export {

inline constexpr std::string_view predict_declarations = R"c(
/* Scores one series: so many finite values of each channel, one channel after the other.
 * The work has room for $_WORK(length) doubles, and the scores for $_OUTPUTS: one for each class, or
 * each target of a regressor. Returns the class, $_UNKNOWN if it is rejected, 0 for a regressor, or
 * -1 for a length beyond $_MIN_LENGTH to $_MAX_LENGTH, or a value that is not finite or too large. */
int @_predict(const double *series, size_t length, double *work, double *scores);

/* Turns a classifier's scores into probabilities. */
void @_probabilities(double *scores);
)c";

inline constexpr std::string_view predict_job = R"c(
typedef double wide`;
typedef double tally`;
#define abs` fabs
#define exp` exp

typedef struct {
  const double *series;
  size_t length;
  double *work, *tallies, *scores;
  uint8_t *bytes;
  size_t byte_count;
} job`;

static void fetch`(const job` *job, size_t channel, double *x) {
  size_t t;
  for (t = 0; t < job->length; ++t) x[t] = job->series[channel * job->length + t];
}

#define may_be_wild`(job, channel) 1
#define blur_of`(job, channel) 0
)c";

inline constexpr std::string_view predict_entries = R"c(
int @_predict(const double *series, size_t length, double *work, double *scores) {
  job` job = {NULL, 0, NULL, NULL, NULL, NULL, 0};
  size_t i;
  int k, best = 0;
#ifdef LIMIT`
  uint8_t bytes[COMPARED];
  job.bytes = bytes;
#endif
  if (length < $_MIN_LENGTH || length > $_MAX_LENGTH) return -1;
  for (i = 0; i < length * $_CHANNELS; ++i) {
    if (!(fabs(series[i]) <= GREATEST)) return -1;
  }
  job.series = series;
  job.length = length;
  job.tallies = work;
  job.work = work + length;
  job.scores = scores;
  if (score`(&job)) return $_CLASSES;
  for (k = 1; k < $_CLASSES; ++k) {
#ifdef COSTS
    if (scores[k] + head_starts`[k] > scores[best] + head_starts`[best]) best = k;
#else
    if (scores[k] > scores[best]) best = k;
#endif
  }
  return best;
}

void @_probabilities(double *scores) { softmax`(scores); }
)c";

inline constexpr std::string_view main_function = R"c(
#include <stdio.h>
#include <stdlib.h>

/* The most values on a line. */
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
  /* They are more than the stack holds on some systems. */
  static double series[$_MAX_VALUES], work[$_WORK($_MAX_VALUES / $_CHANNELS)], scores[$_OUTPUTS];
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
