#include "shapejit/experiment.hpp"

#include <cmath>
#include <set>

#include "base/fail.hpp"
#include "experiment/problem.hpp"
#include "experiment/result_folder.hpp"
#include "experiment/shard.hpp"
#include "shapejit/atomic_file.hpp"

namespace shapejit {
namespace experiment {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& file, std::string_view difference) {
  reject("{} was made {}; give these results another {}, or {} those", file.string(), difference,
         option_named("name"), option_named("overwrite"));
}

/// Looks at other tasks' files too, since tsml-eval averages whatever lies in the folder.
void refuse_to_mix(const ResultFolder& folder, const std::string& name,
                   const ResultOrigin& origin) {
  for (const std::uint32_t id : folder.resamples_of(name)) {
    const StoredResult stored = read_result(folder.file_of(name, id));
    if (!stored.whole) continue;
    const std::string difference = difference_of(stored.origin, origin);
    if (!difference.empty()) refuse(folder.file_of(name, id), difference);
  }
}

/// Releases fit differently, so none adds to another's results. One of each data set stands for all
/// but those of `own`.
void refuse_other_releases(const ResultFolder& folder, const std::string& own) {
  for (const std::string& name : folder.datasets()) {
    for (const std::uint32_t id : folder.resamples_of(name)) {
      const StoredResult stored = read_result(folder.file_of(name, id));
      if (!stored.whole || stored.origin.data_digest.empty()) continue;
      if (stored.origin.version != version())
        refuse(folder.file_of(name, id),
               fmt::format("by shapejit {}, and this is {}", stored.origin.version, version()));
      if (name != own) break;
    }
  }
}

/// Returns the score.
double run_job(const Engine& engine, const ResultFolder& folder, const Problem& problem,
               const std::string& name, std::uint32_t id) {
  make_writable_folder(folder.folder_of(name));
  const ResultText result = problem.run(engine, folder.path.filename().string(), id);
  // Opened only now, so that a job that is killed at its work leaves nothing behind.
  AtomicFile file(folder.file_of(name, id));
  file.write(result.text);
  file.commit();
  return problem.origin().regression ? std::sqrt(result.score) : result.score;
}

}  // namespace

ResultFolder folder_of(const Experiment& experiment) {
  const std::string& method = experiment.fit.recipe.method();
  if (!experiment.name.empty()) return {experiment.results / experiment.name};
  return {experiment.results / (method == "rdst" ? "shapejit" : "shapejit-" + method)};
}

std::vector<std::string> datasets_of(const Experiment& experiment) {
  const std::filesystem::path& archive = experiment.archive;
  if (!archive.empty() && !std::filesystem::is_directory(archive))
    reject("{}: {} is not a folder", option_named("data"), archive.string());
  const std::set<std::string> chosen(experiment.datasets.begin(), experiment.datasets.end());
  if (!chosen.empty()) return {chosen.begin(), chosen.end()};
  std::vector names = archive.empty() ? folder_of(experiment).datasets() : datasets_in(archive);
  if (!names.empty()) return names;
  if (!archive.empty()) reject("{} holds no data set such as NAME/NAME_TRAIN.ts", archive.string());
  reject("there are no results in {}; {} or {} chooses another folder",
         folder_of(experiment).path.string(), option_named("method"), option_named("name"));
}

}  // namespace experiment

JobCounts Experiment::run(const Engine& engine, const JobListener& listener) const {
  using namespace experiment;
  const auto attempt = [&](const std::string& job, const auto& work) {
    try {
      work(job);
    } catch (const std::exception& error) {
      listener.failed(job, error);
    }
  };
  const ResultFolder folder = folder_of(*this);
  const std::vector<std::string> names = datasets_of(*this);
  const auto given = shard ? shard : scheduler_shard(engine.run_options(), folder.path / ".arrays");
  const Shard share = given.value_or(Shard());
  JobCounts counts{.is_share = given.has_value()};
  // The shares do not depend on what is finished, so tasks may start at any time.
  std::uint64_t next = 0;
  for (const std::string& dataset : names) {
    std::vector<std::uint32_t> own;
    for (std::uint32_t id = 0; id < resamples.value_or(1); ++id) {
      if (next++ % share.count == share.index) own.push_back(id);
    }
    counts.wanted += own.size();
    if (own.empty()) continue;
    attempt(dataset, [&](const std::string&) {
      const Problem problem(archive, dataset, read, fit);
      if (!overwrite) refuse_to_mix(folder, dataset, problem.origin());
      counts.skipped += std::erase_if(own, [&](std::uint32_t id) {
        const StoredResult stored = read_result(folder.file_of(dataset, id));
        return stored.whole && difference_of(stored.origin, problem.origin()).empty() &&
               (!overwrite || stored.origin.version == version());
      });
      if (!overwrite && !own.empty()) refuse_other_releases(folder, dataset);
      for (const std::uint32_t id : own) {
        attempt(fmt::format("{}, resample {}", dataset, id), [&](const std::string& job) {
          const evaluating::Stopwatch stopwatch;
          const double score = run_job(engine, folder, problem, dataset, id);
          ++counts.run;
          listener.done(job, problem.origin().regression, score, stopwatch.seconds());
        });
      }
    });
  }
  return counts;
}

}  // namespace shapejit
