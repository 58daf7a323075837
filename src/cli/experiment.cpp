#include <memory>
#include <set>

#include "base/fail.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/experiment_summary.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"
#include "experiment/experiment.hpp"
#include "experiment/problem.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::cli {
namespace {

struct ExperimentArguments {
  std::string data;
  std::string results;
  std::string name;
  std::vector<std::string> datasets;
  std::vector<std::string> against;
  std::optional<std::uint32_t> resamples;
  std::optional<experiment::Shard> shard;
  bool overwrite = false;
  bool summary = false;
  bool json = false;
  FitFlags fit;
  ReadOptions read;
  EngineSettings engine;

  experiment::ResultFolder folder() const {
    const Method method = fit.settings().recipe.method;
    const std::string usual =
        method == Method::rdst ? "shapejit" : fmt::format("shapejit-{}", name_of(method));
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
  std::vector<std::string> names = experiment::datasets_in(arguments.data);
  if (names.empty()) reject("{} holds no data set such as NAME/NAME_TRAIN.ts", arguments.data);
  return names;
}

int run_experiment(const ExperimentArguments& arguments) {
  const auto settings = arguments.fit.settings();
  if (arguments.data.empty() && !arguments.summary) {
    reject("--data is required; see 'shapejit experiment --help'");
  }
  const std::vector<std::string> datasets = chosen_datasets(arguments);
  const experiment::ResultFolder folder = arguments.folder();
  for (const std::string& name : arguments.against) {
    const experiment::ResultFolder other{folder.path.parent_path() / to_folder_name(name)};
    if (other.datasets().empty())
      reject("--compare: there are no results in {}", other.path.string());
  }
  const std::string options = experiment::options_line(settings.recipe);
  const auto summarize = [&](auto resamples, const std::optional<std::string>& line) {
    std::map<std::string, experiment::Tally> others;
    for (const std::string& name : arguments.against)
      others[name] = experiment::tally_results({folder.path.parent_path() / name}, datasets,
                                               resamples, std::nullopt);
    print(format_tally(tally_results(folder, datasets, resamples, line), others, arguments.json));
  };
  if (arguments.summary) {
    const bool are_given = settings.recipe.options != default_options(settings.recipe.method);
    summarize(arguments.resamples, are_given ? std::optional(options) : std::nullopt);
    return exit_success;
  }

  const Engine engine = arguments.engine.make_engine();
  const auto shard =
      arguments.shard ? arguments.shard
                      : experiment::scheduler_shard(engine.run_options(), folder.path / ".arrays");
  const std::uint32_t resamples = arguments.resamples.value_or(1);
  int status = exit_success;
  const experiment::JobListener listener{
      .done =
          [](const std::string& job, bool regression, double score, double seconds) {
            print_note(fmt::format("{}: {} in {:.2f} s", job,
                                   regression ? fmt::format("RMSE {:.6g}", score)
                                              : fmt::format("accuracy {:.4f}", score),
                                   seconds));
          },
      .failed =
          [&](const std::string& job, const std::exception& error) {
            const int own = report_failure(job + ": ", error);
            if (status != exit_failure) status = own;
          }};
  const auto [wanted, run, skipped] =
      run_jobs(engine,
               {arguments.data, folder, datasets, resamples, shard.value_or(experiment::Shard()),
                arguments.overwrite, settings, arguments.engine.limited(arguments.read)},
               listener);
  const EngineStatistics statistics = engine.statistics();
  print_note(fmt::format("{}: {} run, {} finished before, {} failed; {} compiled, {} loaded",
                         counted(wanted, "job"), run, skipped, wanted - run - skipped,
                         counted(statistics.kernels_compiled, "kernel"),
                         statistics.kernels_loaded));
  // Each of a thousand tasks would read the files of all.
  if (!shard || arguments.json) summarize(resamples, options);
  return status;
}

}  // namespace

Command experiment_command() {
  const auto arguments = std::make_shared<ExperimentArguments>();
  ExperimentArguments& given = *arguments;
  Command command{
      .name = "experiment",
      .summary = "Run data sets times resamples, and write tsml-eval's result files",
      .examples =
          {"shapejit experiment --data UCR --results results --resamples 30",
           "shapejit experiment --data UCR --results results --datasets Beef --shard 3/8",
           "shapejit experiment --data UCR --results results --resamples 30 --summary",
           "shapejit experiment --results results --method pooled --summary --compare shapejit"},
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
  command.option("--name", "NAME",
                 "The estimator's (default: shapejit, or such as shapejit-pooled)",
                 [&given](const std::string& value) { given.name = to_folder_name(value); });
  command.option(
      "--shard", "I/N", "Run one of N shares (default: by the scheduler's array and ranks, or all)",
      [&given](const std::string& value) { given.shard = experiment::parse_shard(value); });
  command.flag("--overwrite", "Replace results that were made with other options or data",
               given.overwrite);
  command.flag("--summary", "Run nothing; show the results and what is missing", given.summary);
  command
      .option("--compare", "NAME,...", "Compare the results with those of these other runs",
              store(given.against))
      .list = true;
  add_json_flag(command, given.json);
  add_fit_flags(command, given.fit);
  add_read_flags(command, given.read);
  add_engine_flags(command, given.engine);
  return command;
}

}  // namespace shapejit::cli
