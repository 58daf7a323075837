#include <algorithm>
#include <cmath>
#include <memory>
#include <new>
#include <set>

#include "base/fail.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/experiment_summary.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/problem.hpp"
#include "cli/shard.hpp"
#include "cli/summary.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::cli {
namespace {

struct ExperimentArguments {
  std::string data;
  std::string results;
  std::string name;
  std::vector<std::string> datasets;
  std::optional<std::uint32_t> resamples;
  std::optional<Shard> shard;
  bool overwrite = false;
  bool summary = false;
  bool json = false;
  FitSettings fit;
  ReadOptions read;
  EngineSettings engine;

  ResultFolder folder() const {
    const char* usual = fit.ensemble ? "shapejit-ensemble" : "shapejit";
    return {std::filesystem::path(results) / (name.empty() ? usual : name)};
  }
};

std::string to_folder_name(const std::string& text) {
  if (text.empty() || text == "." || text == ".." || text.find('/') != std::string::npos) {
    reject("'{}' is not the name of a folder", text);
  }
  return text;
}

std::vector<std::string> chosen_datasets(const ExperimentArguments& arguments) {
  if (!arguments.data.empty() && !std::filesystem::is_directory(arguments.data)) {
    reject("--data: {} is not a folder", arguments.data);
  }
  if (!arguments.datasets.empty()) {
    const std::set<std::string> names(arguments.datasets.begin(), arguments.datasets.end());
    return {names.begin(), names.end()};
  }
  if (arguments.data.empty()) {
    std::vector<std::string> names = arguments.folder().datasets();
    if (names.empty()) reject("there are no results in {}", arguments.folder().path.string());
    return names;
  }
  std::vector<std::string> names = datasets_in(arguments.data);
  if (names.empty()) reject("{} holds no data set such as NAME/NAME_TRAIN.ts", arguments.data);
  return names;
}

std::string difference_of(const io::ResultOrigin& stored, const io::ResultOrigin& wanted) {
  if (stored.data_digest.empty()) return "by another program";
  if (stored.options != wanted.options) {
    return fmt::format("with other options ({})", options_unlike(stored.options, wanted.options));
  }
  if (stored.regression == wanted.regression) return "from other data";
  return stored.regression ? "by regression" : "by classification";
}

/// Runs jobs one after the other, and carries on past those that fail.
class Experiment {
 public:
  explicit Experiment(const ExperimentArguments& arguments)
      : arguments_(arguments),
        folder_(arguments.folder()),
        engine_(arguments.engine.make_engine()) {}

  void run_dataset(const std::string& name, const std::vector<std::uint32_t>& resamples) {
    wanted_ += resamples.size();
    attempt(name, [&] {
      const Problem problem(arguments_.data, name, arguments_.read, arguments_.fit);
      if (!arguments_.overwrite) refuse_to_mix(name, problem.origin());
      for (const std::uint32_t id : resamples) {
        attempt(fmt::format("{}, resample {}", name, id), [&] { run_job(problem, name, id); });
      }
    });
  }

  int finish() const {
    const EngineStatistics statistics = engine_.statistics();
    print_note(fmt::format("{}: {} run, {} finished before, {} failed; {} compiled, {} loaded",
                           counted(wanted_, "job"), run_, skipped_, wanted_ - run_ - skipped_,
                           counted(statistics.kernels_compiled, "kernel"),
                           statistics.kernels_loaded));
    return status_;
  }

 private:
  template <class Work>
  void attempt(const std::string& job, const Work& work) {
    try {
      work();
    } catch (const InputError& error) {
      print_error(fmt::format("{}: {}", job, error.what()));
      if (status_ == exit_success) status_ = exit_bad_input;
    } catch (const std::exception& error) {
      const bool memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
      print_error(fmt::format("{}: {}", job, memory ? "out of memory" : error.what()));
      status_ = exit_failure;
    }
  }

  /// Looks at other tasks' files too, since tsml-eval averages whatever lies in the folder.
  void refuse_to_mix(const std::string& name, const io::ResultOrigin& origin) const {
    for (const std::uint32_t id : folder_.resamples_of(name)) {
      const io::StoredResult stored = io::read_result(folder_.file_of(name, id));
      if (!stored.whole || stored.origin == origin) continue;
      reject("{} was made {}; give these results another --name, or --overwrite those",
             folder_.file_of(name, id).string(), difference_of(stored.origin, origin));
    }
  }

  void run_job(const Problem& problem, const std::string& name, std::uint32_t id) {
    const std::filesystem::path path = folder_.file_of(name, id);
    const io::StoredResult stored = io::read_result(path);
    if (stored.whole && stored.origin == problem.origin()) {
      ++skipped_;
      return;
    }
    make_writable_folder(folder_.folder_of(name));
    const Stopwatch stopwatch;
    const io::ResultText result = problem.run(engine_, folder_.path.filename().string(), id);
    // Opened only now, so that a job that is killed at its work leaves nothing behind.
    Output output(path);
    output.write(result.text);
    output.commit();
    ++run_;
    const std::string score = problem.origin().regression
                                  ? fmt::format("RMSE {:.6g}", std::sqrt(result.score))
                                  : fmt::format("accuracy {:.4f}", result.score);
    print_note(
        fmt::format("{}, resample {}: {} in {:.2f} s", name, id, score, stopwatch.seconds()));
  }

  const ExperimentArguments& arguments_;
  ResultFolder folder_;
  Engine engine_;
  std::size_t wanted_ = 0;
  std::size_t run_ = 0;
  std::size_t skipped_ = 0;
  int status_ = exit_success;
};

int run_experiment(const ExperimentArguments& arguments) {
  arguments.fit.validate();
  if (arguments.data.empty() && !arguments.summary) {
    reject("--data is required; see 'shapejit experiment --help'");
  }
  const std::vector<std::string> datasets = chosen_datasets(arguments);
  const ResultFolder folder = arguments.folder();
  const std::string options = options_line(arguments.fit);
  if (arguments.summary) {
    const bool are_given = arguments.fit.transform != TransformOptions();
    print(summarize_results(folder, datasets, arguments.resamples,
                            are_given ? std::optional(options) : std::nullopt, arguments.json));
    return exit_success;
  }

  const std::optional<Shard> shard =
      arguments.shard ? arguments.shard : slurm_shard(folder.path / ".arrays");
  const std::uint32_t resamples = arguments.resamples.value_or(1);
  Experiment experiment(arguments);
  // The shares do not depend on what is finished, so tasks may start at any time.
  std::uint64_t job = 0;
  for (const std::string& name : datasets) {
    std::vector<std::uint32_t> own;
    for (std::uint32_t id = 0; id < resamples; ++id, ++job) {
      if (!shard || shard->has(job)) own.push_back(id);
    }
    if (!own.empty()) experiment.run_dataset(name, own);
  }
  const int status = experiment.finish();
  // Each of a thousand tasks would read the files of all.
  if (!shard || arguments.json) {
    print(summarize_results(folder, datasets, resamples, options, arguments.json));
  }
  return status;
}

}  // namespace

Command experiment_command() {
  const auto arguments = std::make_shared<ExperimentArguments>();
  ExperimentArguments& given = *arguments;
  Command command{
      .name = "experiment",
      .summary = "Run data sets times resamples, and write tsml-eval's result files",
      .examples = {"shapejit experiment --data UCR --results results --resamples 30",
                   "shapejit experiment --data UCR --results results --datasets Beef --shard 3/8",
                   "shapejit experiment --data UCR --results results --resamples 30 --summary"},
      .run = [arguments] { return run_experiment(*arguments); }};
  command.option("--data", "DIR", "Holds NAME/NAME_TRAIN.ts and NAME_TEST.ts", store(given.data));
  command.option("--results", "DIR", "Finished results in it are skipped", store(given.results))
      .required = true;
  const auto add_datasets = [&given](const std::string& value) {
    for (const std::string& name : to_list(value)) given.datasets.push_back(to_folder_name(name));
  };
  command.option("--datasets", "A,B,...", "The data sets to run (default: all)", add_datasets)
      .list = true;
  command.option("--resamples", "N", "Run 0, the original split, to N-1 (default: 1)",
                 [&given](const std::string& value) {
                   given.resamples =
                       static_cast<std::uint32_t>(to_count(value, 1, limits::max_resamples));
                 });
  command.option("--name", "NAME", "The estimator's (default: shapejit or shapejit-ensemble)",
                 [&given](const std::string& value) { given.name = to_folder_name(value); });
  command.option("--shard", "I/N", "Run one of N shares (default: by the Slurm array, or all)",
                 [&given](const std::string& value) { given.shard = parse_shard(value); });
  command.flag("--overwrite", "Replace results that were made with other options or data",
               given.overwrite);
  command.flag("--summary", "Run nothing; show the results and what is missing", given.summary);
  add_json_flag(command, given.json);
  add_fit_flags(command, given.fit);
  add_read_flags(command, given.read);
  add_engine_flags(command, given.engine);
  return command;
}

}  // namespace shapejit::cli
