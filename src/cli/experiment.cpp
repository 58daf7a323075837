#include "cli/commands.hpp"
#include "cli/experiment_summary.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::cli {
namespace {

std::string to_folder_name(const std::string& text) {
  if (text.empty() || text == "." || text == ".." || text.find('/') != std::string::npos) {
    reject("'{}' is not the name of a folder", text);
  }
  return text;
}

/// Returns whether they are a share of the jobs that other tasks run too.
bool run_jobs(const Experiment& experiment, const Engine& engine, int& status) {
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
  return is_share;
}

}  // namespace

void experiment_command(CommandLine& line) {
  line.examples = {"shapejit experiment --data UCR --results results --resamples 30",
                   "shapejit experiment --data UCR --results results --datasets Beef --shard 3/8",
                   "shapejit experiment --data UCR --results results --resamples 30 --summary",
                   "shapejit experiment --results results --summary --compare shapejit"};
  Experiment experiment;
  std::vector<std::string> against;
  bool summary = false;
  line.option("--data", "DIR", "Holds NAME/NAME_TRAIN.ts and NAME_TEST.ts",
              store(experiment.archive));
  line.option("--results", "DIR", "Finished results in it are skipped", store(experiment.results),
              Need::required);
  const auto add_datasets = [&](const std::string& value) {
    for (const std::string& name : to_list(value))
      experiment.datasets.push_back(to_folder_name(name));
  };
  line.option("--datasets", "A,B,...", "The data sets to run (default: all)", add_datasets);
  line.option("--resamples", "N", "Run 0, the original split, to N-1 (default: 1)",
              store_count(experiment.resamples, 1, limits::max_resamples));
  line.option("--name", "NAME",
              "The estimator's (default: such as shapejit-pooled; for rdst, shapejit)",
              [&](const std::string& value) { experiment.name = to_folder_name(value); });
  line.option("--shard", "I/N",
              "Run one of N shares (default: by the scheduler's array and ranks, or all)",
              [&](const std::string& value) { experiment.shard = Shard::parse(value); });
  line.flag("--overwrite", "Replace results that were made with other options, data or releases",
            experiment.overwrite);
  line.flag("--summary", "Run nothing; show the results and what is missing", summary);
  line.option("--compare", "NAME,...", "Compare the results with those of these other runs",
              store_list(against));
  JsonFlag json(line);
  FitFlags fit(line, false);
  RunFlags flags(line);
  line.parse();

  experiment.fit = fit.settings();
  experiment.read = flags.read;
  if (experiment.archive.empty() && !summary)
    reject("--data is required; see 'shapejit experiment --help'");
  if (!summary && !experiment.resamples) experiment.resamples = 1;
  std::map<std::string, Tally> others;
  for (const std::string& name : against) others[name] = experiment.tally_of(to_folder_name(name));
  const bool is_share = !summary && run_jobs(experiment, flags.make_engine(), line.exit_status);
  const bool own_options = !summary || !fit.options.empty() || !fit.class_weights.empty();
  // Each of a thousand tasks would read the files of all.
  if (!is_share || json.is_given)
    print(format_tally(experiment.tally(own_options), others, json.is_given));
}

}  // namespace shapejit::cli
