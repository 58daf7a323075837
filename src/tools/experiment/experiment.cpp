#include "experiment/experiment.hpp"

#include <cmath>

#include "base/atomic_file.hpp"
#include "base/fail.hpp"
#include "experiment/problem.hpp"

namespace shapejit::experiment {
namespace {

std::string difference_of(const ResultOrigin& stored, const ResultOrigin& wanted) {
  if (stored.data_digest.empty()) return "by another program";
  if (unusual_options(stored.options) != unusual_options(wanted.options)) {
    return fmt::format("with other options ({})", options_unlike(stored.options, wanted.options));
  }
  if (stored.regression == wanted.regression) return "from other data";
  return stored.regression ? "by regression" : "by classification";
}

/// Looks at other tasks' files too, since tsml-eval averages whatever lies in the folder.
void refuse_to_mix(const ResultFolder& folder, const std::string& name,
                   const ResultOrigin& origin) {
  for (const std::uint32_t id : folder.resamples_of(name)) {
    const StoredResult stored = read_result(folder.file_of(name, id));
    if (!stored.whole || is_same_origin(stored.origin, origin)) continue;
    reject("{} was made {}; give these results another {}, or {} those",
           folder.file_of(name, id).string(), difference_of(stored.origin, origin),
           option_named("name"), option_named("overwrite"));
  }
}

/// A run that the first release began goes on with that release's choice of the solver.
FitSettings settings_to_resume(const Experiment& experiment) {
  FitSettings earlier = experiment.fit;
  earlier.recipe.options.solver = Solver::by_size;
  if (experiment.fit.recipe.options.solver != Solver::automatic) return experiment.fit;
  for (const std::string& name : experiment.folder.datasets()) {
    for (const std::uint32_t id : experiment.folder.resamples_of(name)) {
      const StoredResult stored = read_result(experiment.folder.file_of(name, id));
      if (stored.whole)
        return stored.origin.options == options_line(earlier.recipe) ? earlier : experiment.fit;
    }
  }
  return experiment.fit;
}

/// The score, unless the job was finished before.
std::optional<double> run_job(const Engine& engine, const ResultFolder& folder,
                              const Problem& problem, const std::string& name, std::uint32_t id) {
  const StoredResult stored = read_result(folder.file_of(name, id));
  if (stored.whole && is_same_origin(stored.origin, problem.origin())) return std::nullopt;
  make_writable_folder(folder.folder_of(name));
  const ResultText result = problem.run(engine, folder.path.filename().string(), id);
  // Opened only now, so that a job that is killed at its work leaves nothing behind.
  AtomicFile file(folder.file_of(name, id));
  file.write(result.text);
  file.commit();
  return problem.origin().regression ? std::sqrt(result.score) : result.score;
}

}  // namespace

JobCounts run_jobs(const Engine& engine, const Experiment& experiment,
                   const JobListener& listener) {
  const auto attempt = [&](const std::string& job, const auto& work) {
    try {
      work(job);
    } catch (const std::exception& error) {
      listener.failed(job, error);
    }
  };
  JobCounts counts;
  // The shares do not depend on what is finished, so tasks may start at any time.
  std::uint64_t next = 0;
  for (const std::string& dataset : experiment.datasets) {
    std::vector<std::uint32_t> own;
    for (std::uint32_t id = 0; id < experiment.resamples; ++id) {
      if (experiment.shard.has(next++)) own.push_back(id);
    }
    counts.wanted += own.size();
    if (own.empty()) continue;
    attempt(dataset, [&](const std::string& name) {
      const Problem problem(experiment.archive, name, experiment.read,
                            settings_to_resume(experiment));
      if (!experiment.overwrite) refuse_to_mix(experiment.folder, name, problem.origin());
      for (const std::uint32_t id : own) {
        attempt(fmt::format("{}, resample {}", name, id), [&](const std::string& job) {
          const Stopwatch stopwatch;
          const auto score = run_job(engine, experiment.folder, problem, name, id);
          ++(score ? counts.run : counts.skipped);
          if (score) listener.done(job, problem.origin().regression, *score, stopwatch.seconds());
        });
      }
    });
  }
  return counts;
}

}  // namespace shapejit::experiment
