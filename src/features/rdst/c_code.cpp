// RDST in C. In doubles, the arithmetic follows kernels/reference.hpp operation by operation.
#include "block/c_code.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "kernels/reference.hpp"
#include "rdst/plan.hpp"
#include "rdst/rdst_block.hpp"

namespace shapejit::detail {
namespace {

constexpr std::string_view rdst_code = R"c(
static real` total`(const real` *sums) { return (sums[0] + sums[2]) + (sums[1] + sums[3]); }

/* Centers a window, and returns the inverse of its deviation, or 0 if it is flat. */
static real` center`(real` *window, size_t length, real` flat_limit) {
  const real` share = 1 / (real`)length, first = window[0];
  real` rises[4] = {0, 0, 0, 0}, squares[4] = {0, 0, 0, 0}, mean, deviation;
  size_t j;
  for (j = 0; j < length; ++j) rises[j % 4] += window[j] -= first;
  mean = total`(rises) * share;
  for (j = 0; j < length; ++j) {
    window[j] -= mean;
    squares[j % 4] += window[j] * window[j];
  }
  deviation = REAL`(sqrt)(total`(squares) * share);
  return deviation > flat_limit ? 1 / deviation : 0;
}

static real` distance_to`(const job` *job, size_t i, size_t first_channel, ROM real` *value,
                          size_t period, size_t start) {
  const size_t length = lengths[i], count = channel_counts[i];
  const real` steps = grids`[i];
  real` sums[4] = {0, 0, 0, 0}, window[LONGEST] = {0}, inverse = 1;
  size_t rank, j, t;
  for (rank = 0; rank < count; ++rank) {
    const size_t channel = channels[first_channel + rank];
    const wide` *x = job->work + channel * job->length;
    for (j = 0, t = start; j < length; ++j, t += dilations[i]) {
      if (t >= period) t -= period;
      window[j] = (real`)x[t < job->length ? t : job->length - 1];
    }
    if (are_normalized[i]) {
      const real` blur = (real`)blur_of`(job, read_channels[channel]), flat = flat_limits`[channel];
      inverse = center`(window, length, blur > flat ? blur : flat);
    }
    for (j = 0; j < length; ++j, ++value) {
      if (steps == 0) {
        sums[j % 4] += REAL`(fabs)(window[j] * inverse - *value);
      } else {
        const int32_t excess =
            nearest((float)(window[j] * (inverse * steps))) - nearest((float)(*value * steps));
        if (excess > 0) sums[j % 4] += (real`)excess;
      }
    }
  }
  return steps == 0 ? total`(sums) : total`(sums) * (2 / steps);
}

static void add_features`(job` *job) {
  const size_t period = job->length > LEAST_PERIOD ? job->length : LEAST_PERIOD;
  ROM real` *value = values`;
  size_t i, p, first_channel = 0;
  for (i = 0; i < READ; ++i) load_channel`(job, read_channels[i], job->work + i * job->length);
  for (i = 0; i < SHAPELETS; ++i) {
    const size_t windows = WRAPS ? period : period - (size_t)(lengths[i] - 1) * dilations[i];
    const wide` unit = BY_WINDOWS ? (wide`)windows : 1;
    size_t position = 0, count = 0;
    real` least = 0;
    for (p = 0; p < windows; ++p) {
      const real` distance = distance_to`(job, i, first_channel, value, period, p);
      if (p == 0 || distance < least) {
        least = distance;
        position = p;
      }
      if (distance < thresholds`[i]) ++count;
    }
    add_feature`(job, 3 * i, least);
    add_feature`(job, 3 * i + 1, (wide`)position / unit);
    add_feature`(job, 3 * i + 2, (wide`)count / unit);
    first_channel += channel_counts[i];
    value += (size_t)channel_counts[i] * lengths[i];
  }
}
)c";

}  // namespace

CCode rdst_c_code(std::span<const ViewedBlock> blocks, std::size_t window) {
  if (blocks.size() > 1 || blocks[0].view.kind != View::raw)
    reject("the model cannot be exported: RDST's C code sees only the series itself");
  const TransformParts& parts = parts_of(*blocks[0].block);
  CCode code;
  for (const Shapelet& one : parts.shapelets)
    code.channels.insert(one.channels.begin(), one.channels.end());
  const std::vector<std::size_t> read(code.channels.begin(), code.channels.end());
  code.work = fmt::format("({} * (length))", read.size());
  code.stream_work = read.size() * window;

  const auto scales = plan_of(*blocks[0].block).grid_scales();
  std::map<std::string_view, std::vector<std::size_t>> counts;
  std::map<std::string_view, std::vector<double>> reals;
  for (const Shapelet& one : parts.shapelets) {
    counts["lengths"].push_back(one.length());
    counts["dilations"].push_back(one.dilation);
    counts["are_normalized"].push_back(one.normalized ? 1 : 0);
    counts["channel_counts"].push_back(one.channels.size());
    for (const std::size_t channel : one.channels)
      counts["channels"].push_back(std::ranges::lower_bound(read, channel) - read.begin());
    reals["thresholds`"].push_back(one.threshold);
    reals["grids`"].push_back(one.normalized && !scales.empty() ? scales.at(one.length()) : 0);
    std::ranges::copy(one.values, std::back_inserter(reals["values`"]));
  }
  const std::size_t longest = std::ranges::max(counts["lengths"]);
  code.stack = 4 * longest;
  code.shared.code("\n");
  code.shared.define("SHAPELETS", parts.shapelets.size());
  code.shared.define("LONGEST", longest);
  code.shared.define("READ", read.size());
  code.shared.define("LEAST_PERIOD", parts.min_length);
  code.shared.define("WRAPS", parts.phase_invariance ? 1 : 0);
  code.shared.define("BY_WINDOWS", parts.normalize_output ? 1 : 0);
  code.shared.counts("read_channels", read);
  for (const auto& [name, values] : counts) code.shared.counts(name, values);

  for (CSource* out : {&code.doubles, &code.floats}) {
    const bool single = out->has_floats() || parts.precision != Precision::float64;
    std::vector<double>& flat_limits = reals["flat_limits`"] = {};
    for (const std::size_t channel : read) {
      const double limit = parts.flat_limits[channel];
      flat_limits.push_back(
          single ? std::max(limit, double{kernels::reference::flat_limit_from<float>(0)})
                 : kernels::reference::flat_limit_from<double>(limit));
    }
    out->code(single ? "\ntypedef float real`;\n#define REAL`(function) function##f\n"
                     : "\ntypedef double real`;\n#define REAL`(function) function\n");
    for (const auto& [name, values] : reals) out->numbers(name, values, single);
    out->code(rdst_code, 1800);
  }
  return code;
}

}  // namespace shapejit::detail
