#include <algorithm>
#include <cmath>

#include "model/decisions.hpp"
#include "read/reader.hpp"
#include "scan/settings.hpp"

namespace shapejit {

void AnyModel::scan(const Engine& engine, const Source& recording, const EventListener& listener,
                    const ScanOptions& options) const {
  using namespace scan;
  if (task() != Task::classify) reject("a scan needs a classifier, but the model is a {}", kind());
  const ReadOptions read = reading_for(*this, options.read);
  const Smoother::Duration duration = duration_of(options.min_duration, read);
  const model::Rejection rejection(*parts_, options.reject);
  read::Reader reader(recording, read, read::Reader::Use::scan);
  const std::string& source = reader.position().source;
  const read::Log& log = reader.log();
  const std::size_t most = std::clamp<std::size_t>((1 << 18) / (read.window * channels()), 1, 512);
  Dataset windows = reader.read(most, SIZE_MAX);
  if (log.schema.channels != channels())
    reject("{}: the recording has {} channel(s), but the model has {}", source, log.schema.channels,
           channels());
  const read::Recording& first = log.recordings[0];
  const bool has_times = first.has_times || first.fixed_step > 0;
  if (duration.is_time && !has_times)
    reject("{} has no times, so {} must be a number of rows", source, option_named("min_duration"));
  if (duration.is_time && first.time_unit == 0 && log.schema.time_step != 1)
    reject("{}: nothing shows the unit of the times, which {} needs; state it with {}", source,
           option_named("min_duration"), option_named("time_unit"));
  if (options.on_begin)
    options.on_begin(!first.name.empty(), has_times && !std::holds_alternative<Array>(recording));

  const auto names = class_names();
  const std::string unknown(unknown_label());
  std::size_t track = 0;
  const Smoother::Emit emit = [&](const Run& run, std::size_t k, const read::Moment& last) {
    listener({log.recordings[track].name, run.first.text, last.text, run.first.row, last.row,
              k < names.size() ? std::optional<std::uint32_t>(k) : std::nullopt,
              k < names.size() ? names[k] : unknown,
              run.chances[k] / static_cast<double>(run.windows)});
  };
  std::vector<Smoother> smoothers;
  std::vector<double> chances(names.size() + 1);
  std::vector<double> votes(chances.size());
  for (; !reader.claims().empty(); windows = reader.read(most, SIZE_MAX)) {
    std::vector<double> distances;
    Matrix probabilities;
    windows.use(engine, [&](const Engine& placed, SeriesBatch series) {
      const series::Conformed conformed = parts_->conform(placed, series);
      probabilities = parts_->probabilities(
          placed, conformed.series(), rejection.measure(conformed.series(), distances, false));
    });
    const Matrix weighed = parts_->costs.weighed(probabilities);
    for (std::size_t i = 0; const read::Claim& claim : reader.claims()) {
      track = claim.recording;
      smoothers.resize(std::max(smoothers.size(), track + 1));
      if (claim.kind == read::Claim::Kind::end) smoothers[track].close(claim.before, emit);
      if (claim.kind == read::Claim::Kind::unseen)
        emit({{}, claim.first, {}, std::vector<double>(chances.size()), 1}, names.size(),
             claim.before);
      if (claim.kind != read::Claim::Kind::window) continue;
      chances.back() = votes.back() = distances[i] > rejection.limit() ? 1 : 0;
      const auto unless_rejected = [&](double share) { return share * (1 - votes.back()); };
      std::ranges::transform(probabilities.row(i), chances.begin(), unless_rejected);
      std::ranges::transform(weighed.row(i++), votes.begin(), unless_rejected);
      smoothers[track].add(claim, votes, chances, duration, emit);
    }
  }
}

void AnyModel::scan(const Engine& engine, SeriesView recording, const EventListener& listener,
                    const ScanOptions& options) const {
  std::vector<double> rows;
  for (std::size_t t = 0; t < recording.length(); ++t) {
    for (std::size_t c = 0; c < recording.channels(); ++c) rows.push_back(recording(c, t));
  }
  ScanOptions own = options;
  own.read.source_name = "the recording";
  scan(engine,
       Array{.values = rows,
             .shape = {recording.length(), recording.channels()},
             .schema = recording.schema() != nullptr ? *recording.schema() : Schema()},
       listener, own);
}

}  // namespace shapejit
