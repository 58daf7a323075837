#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/experiment_summary.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::cli {
namespace {

struct ExperimentArguments {
  Experiment experiment;
  std::vector<std::string> against;
  bool summary = false;
  bool json = false;
  FitFlags fit;
  EngineSettings engine;
};

std::string to_folder_name(const std::string& text) {
  if (text.empty() || text == "." || text == ".." || text.find('/') != std::string::npos) {
    reject("'{}' is not the name of a folder", text);
  }
  return text;
}

int run_experiment(const ExperimentArguments& arguments) {
  Experiment experiment = arguments.experiment;
  experiment.fit = arguments.fit.settings();
  experiment.read = arguments.engine.limited(experiment.read);
  if (experiment.archive.empty() && !arguments.summary) {
    reject("--data is required; see 'shapejit experiment --help'");
  }
  if (!arguments.summary && !experiment.resamples) experiment.resamples = 1;
  std::map<std::string, Tally> others;
  for (const std::string& name : arguments.against)
    others[name] = experiment.tally_of(to_folder_name(name));
  if (arguments.summary) {
    print(format_tally(experiment.tally(!arguments.fit.options.empty()), others, arguments.json));
    return exit_success;
  }

  const Engine engine = arguments.engine.make_engine();
  int status = exit_success;
  const JobListener listener{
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
  const auto [wanted, run, skipped, is_share] = experiment.run(engine, listener);
  const EngineStatistics statistics = engine.statistics();
  print_note(fmt::format("{}: {} run, {} finished before, {} failed; {} compiled, {} loaded",
                         counted(wanted, "job"), run, skipped, wanted - run - skipped,
                         counted(statistics.kernels_compiled, "kernel"),
                         statistics.kernels_loaded));
  // Each of a thousand tasks would read the files of all.
  if (!is_share || arguments.json)
    print(format_tally(experiment.tally(true), others, arguments.json));
  return status;
}

}  // namespace

Command experiment_command() {
  const auto arguments = std::make_shared<ExperimentArguments>();
  Experiment& given = arguments->experiment;
  Command command{
      .name = "experiment",
      .summary = "Run data sets times resamples, and write tsml-eval's result files",
      .examples = {"shapejit experiment --data UCR --results results --resamples 30",
                   "shapejit experiment --data UCR --results results --datasets Beef --shard 3/8",
                   "shapejit experiment --data UCR --results results --resamples 30 --summary",
                   "shapejit experiment --results results --summary --compare shapejit"},
      .run = [arguments] { return run_experiment(*arguments); }};
  command.option("--data", "DIR", "Holds NAME/NAME_TRAIN.ts and NAME_TEST.ts",
                 store(given.archive));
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
                 "The estimator's (default: such as shapejit-pooled; for rdst, shapejit)",
                 [&given](const std::string& value) { given.name = to_folder_name(value); });
  command.option("--shard", "I/N",
                 "Run one of N shares (default: by the scheduler's array and ranks, or all)",
                 [&given](const std::string& value) { given.shard = Shard::parse(value); });
  command.flag("--overwrite", "Replace results that were made with other options, data or releases",
               given.overwrite);
  command.flag("--summary", "Run nothing; show the results and what is missing",
               arguments->summary);
  command
      .option("--compare", "NAME,...", "Compare the results with those of these other runs",
              store(arguments->against))
      .list = true;
  add_json_flag(command, arguments->json);
  add_fit_flags(command, arguments->fit);
  add_read_flags(command, given.read);
  add_engine_flags(command, arguments->engine);
  return command;
}

}  // namespace shapejit::cli
