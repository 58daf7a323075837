#include <algorithm>
#include <cmath>
#include <variant>

#include "base/text.hpp"
#include "datasets/block_reader.hpp"
#include "datasets/npy.hpp"
#include "datasets/places.hpp"
#include "datasets/read_options.hpp"
#include "datasets/recordings.hpp"
#include "model/parts.hpp"
#include "scan/smoother.hpp"

namespace shapejit {
namespace scan {
namespace {

using Recording = std::variant<std::filesystem::path, SeriesView>;

ReadOptions reading_for(const AnyModel& model, ReadOptions given) {
  if (given.layout != ReadOptions::Layout::automatic &&
      given.layout != ReadOptions::Layout::long_form)
    reject("a scan reads a recording with a row for each time step, which is {}",
           option_named("layout", "long"));
  given.layout = ReadOptions::Layout::long_form;
  ReadOptions read = datasets::with_remembered(model.reading(given));
  if (read.window == 0) read.window = read.to_predict->schema.length();
  if (read.window < 2)
    reject("the model's training series differ in length, so a scan needs {}",
           option_named("window"));
  if (read.step == 0) read.step = std::max<std::size_t>(read.window / 4, 1);
  // Training windows that do not overlap would place an event only roughly.
  if (given.step == 0) read.step = std::min(read.step, std::max<std::size_t>(read.window / 2, 1));
  return read;
}

Smoother::Duration duration_of(const std::string& text, const ReadOptions& read) {
  if (text.empty())
    return {
        static_cast<double>(std::max(read.window / 2, read.step < read.window ? read.step + 1 : 0)),
        false, read.step};
  if (const auto rows = parse_finite(text); rows >= 0) return {*rows, false, read.step};
  try {
    return {datasets::parse_duration(text), true, read.step};
  } catch (const InputError& error) {
    reject("{}: {}", option_named("min_duration"), error.diagnostic());
  }
}

double rejection_limit(const AnyModel& model, double share) {
  if (std::isnan(share) || share < 0 || share >= 1)
    reject("{} must be a share from 0 to below 1, not {}", option_named("reject"), share);
  if (share == 0) return INFINITY;
  const std::vector<double>& known = model.internals().members[0].head->atypicalities;
  if (known.empty())
    reject("{} needs to know the training series, and this model does not; fit it again",
           option_named("reject"));
  return known[known.size() - 1 -
               static_cast<std::size_t>(share * static_cast<double>(known.size()))];
}

/// `held` gets the values of a file that cannot be read row by row.
std::unique_ptr<datasets::StepSource> open_recording(const Recording& recording,
                                                     const ReadOptions& read, Dataset& held) {
  if (const auto* series = std::get_if<SeriesView>(&recording))
    return std::make_unique<datasets::ArraySteps>(*series, "the recording");
  const auto& path = std::get<std::filesystem::path>(recording);
  if (datasets::is_npy(path)) {
    held = datasets::read_npy(path, read);
    if (held.size() > 1)
      reject("{} holds {} series, but a scan takes one recording", held.source, held.size());
    return std::make_unique<datasets::ArraySteps>(held.series()[0], held.source);
  }
  auto lines = std::make_unique<datasets::LineReader>(path, read);
  datasets::at_place(*lines, [&] {
    if (datasets::recognize_format(*lines) != datasets::Format::table)
      reject("a scan reads a table with a row for each time step, not a .ts or .arff file");
  });
  return datasets::open_steps(path, std::move(lines), read);
}

void scan(const Engine& engine, const AnyModel& model, const Recording& recording,
          const ScanOptions& options, const EventListener& listener) {
  if (model.task() != Task::classify)
    reject("a scan needs a classifier, but the model is a {}", model.kind());
  const ReadOptions read = reading_for(model, options.read);
  const Smoother::Duration duration = duration_of(options.min_duration, read);
  const double limit = rejection_limit(model, options.reject);
  Dataset held;
  datasets::WindowStream stream(open_recording(recording, read, held), read);
  const datasets::StepSource& steps = stream.steps();
  if (steps.channels != model.channels())
    reject("{}: the recording has {} channel(s), but the model has {}", steps.source,
           steps.channels, model.channels());
  const auto has = [&](const char* column) {
    return steps.reading.contains(column) && steps.reading.at(column) != "none";
  };
  if (duration.is_time && !has("time_column"))
    reject("{} has no times, so {} must be a number of rows", steps.source,
           option_named("min_duration"));
  if (options.on_begin) options.on_begin(has("id_column"), has("time_column"));

  const auto names = model.class_names();
  const std::string unknown = std::ranges::count(names, "unknown") > 0 ? "?" : "unknown";
  const auto spelled = [](const datasets::Moment& at) {
    return at.text.empty() ? std::to_string(at.row) : datasets::to_utf8(at.text);
  };
  std::size_t track = 0;
  const Smoother::Emit emit = [&](const Run& run, std::size_t k, const datasets::Moment& last) {
    listener({stream.id_of(track), spelled(run.first), spelled(last), run.first.row, last.row,
              k < names.size() ? std::optional<std::uint32_t>(k) : std::nullopt,
              k < names.size() ? names[k] : unknown,
              run.sums[k] / static_cast<double>(run.windows)});
  };
  std::vector<Smoother> smoothers;
  std::vector<datasets::Claim> claims;
  std::vector<double> chances(names.size() + 1);
  const std::size_t most =
      std::clamp<std::size_t>((1 << 18) / (read.window * steps.channels), 1, 512);
  for (Dataset windows = stream.read(most, claims); !claims.empty();
       windows = stream.read(most, claims)) {
    std::vector<double> atypicalities;
    const Matrix probabilities =
        datasets::with_places_of(windows, engine, [&](const Engine& placed, SeriesBatch series) {
          const model::Parts& parts = model.internals();
          return parts.probabilities(placed, parts.conform(placed, series).series(),
                                     options.reject > 0 ? &atypicalities : nullptr);
        });
    for (std::size_t i = 0; const datasets::Claim& claim : claims) {
      track = claim.recording;
      smoothers.resize(std::max(smoothers.size(), track + 1));
      if (claim.is_end) {
        smoothers[track].close(claim.before, emit);
        continue;
      }
      chances.back() = options.reject > 0 && atypicalities[i] > limit ? 1 : 0;
      std::ranges::transform(probabilities.row(i++), chances.begin(),
                             [&](double p) { return p * (1 - chances.back()); });
      smoothers[track].add(claim, chances, duration, emit);
    }
  }
}

}  // namespace
}  // namespace scan

void AnyModel::scan(const Engine& engine, const std::filesystem::path& path,
                    const EventListener& listener, const ScanOptions& options) const {
  scan::scan(engine, *this, path, options, listener);
}

void AnyModel::scan(const Engine& engine, SeriesView recording, const EventListener& listener,
                    const ScanOptions& options) const {
  const series::Conformed own(engine.run_options(), schema(), parts_->precision(), {&recording, 1});
  scan::scan(engine, *this, own.series()[0], options, listener);
}

}  // namespace shapejit
