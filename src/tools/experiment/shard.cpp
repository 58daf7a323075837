#include "experiment/shard.hpp"

#include <array>
#include <cstdio>
#include <fstream>
#include <memory>
#include <string>

#include "base/fail.hpp"
#include "base/job.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "experiment/result_folder.hpp"
#include "shapejit/atomic_file.hpp"

namespace shapejit::experiment {
namespace {

std::optional<std::uint64_t> array_variable(const char* name) {
  const auto text = environment_variable(name);
  if (!text) return std::nullopt;
  const auto number = parse_unsigned(*text);
  if (!number || *number > UINT32_MAX)
    reject("{} is '{}', which is no index or count", name, *text);
  return number;
}

std::string owner_of(const std::filesystem::path& claim) {
  std::string owner;
  std::ifstream(claim) >> owner;
  return owner;
}

/// Slurm tells a task nothing of the other indices in a list such as 1,5,20, and forgets finished
/// tasks within minutes. So each takes the first share that is free. A requeued task looks in the
/// same order, and so finds its own claim again.
std::optional<Shard> claim_shard(const std::filesystem::path& folder, std::uint64_t task,
                                 std::uint64_t count) {
  make_writable_folder(folder);
  const std::string name = std::to_string(task);
  for (std::uint64_t probe = 0; probe < count; ++probe) {
    const std::uint64_t index = (task + probe) % count;
    const std::filesystem::path claim = folder / std::to_string(index);
    if (owner_of(claim).empty()) {
      AtomicFile file(claim);
      file.write(name + "\n");
      file.commit_unless_present();
    }
    if (owner_of(claim) == name) return Shard{index, count};
  }
  return std::nullopt;
}

/// A job that an array's task submits gets that task's variables, and only Slurm knows better.
bool has_inherited_array() {
  const auto job = array_variable("SLURM_JOB_ID");
  if (!job || job == array_variable("SLURM_ARRAY_JOB_ID")) return false;
  const std::string command =
      fmt::format("squeue --noheader --jobs={} --format=%K 2>/dev/null", *job);
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds nothing but a number.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command.c_str(), "re"),
                                                               pclose);
  std::array<char, 64> task{};
  return output && std::fgets(task.data(), task.size(), output.get()) != nullptr &&
         trimmed(task.data()) == "N/A";
}

std::optional<Shard> slurm_shard(const RunOptions& run, const std::filesystem::path& claims) {
  const auto task = array_variable("SLURM_ARRAY_TASK_ID");
  if (!task || has_inherited_array()) return std::nullopt;
  const auto given_count = array_variable("SLURM_ARRAY_TASK_COUNT");
  const auto first = array_variable("SLURM_ARRAY_TASK_MIN");
  const auto last = array_variable("SLURM_ARRAY_TASK_MAX");
  const std::uint64_t step = array_variable("SLURM_ARRAY_TASK_STEP").value_or(1);
  if (!first || !last || *task < *first || *task > *last || step == 0 || given_count == 0) {
    reject(
        "SLURM_ARRAY_TASK_ID is {}, but SLURM_ARRAY_TASK_MIN, _MAX, _STEP and _COUNT describe no "
        "array with that task; give {} I/N",
        *task, option_named("shard"));
  }
  const std::uint64_t count = given_count.value_or((*last - *first) / step + 1);

  std::optional<Shard> shard;
  if (count == *last - *first + 1) {
    shard = {*task - *first, count};
  } else if (count != (*last - *first) / step + 1) {
    const std::uint64_t job = array_variable("SLURM_ARRAY_JOB_ID").value_or(0);
    shard =
        claim_shard(claims / fmt::format("{}-{}-{}-{}", job, *first, *last, count), *task, count);
  } else if ((*task - *first) % step == 0) {
    shard = {(*task - *first) / step, count};
  }
  if (shard) return shard;
  // Such as task 6 of 1-5:4,6,13, whose other tasks take it for 1-13:4.
  warn(run, Warning::Kind::system,
       compose("task {} cannot tell its place in the array, so it runs all that is unfinished",
               *task));
  return Shard{};
}

std::optional<Shard> grid_engine_shard() {
  // So it is spelled in a job that is no array.
  if (environment_variable("SGE_TASK_ID").value_or("undefined") == "undefined") return std::nullopt;
  const std::uint64_t task = array_variable("SGE_TASK_ID").value();
  const auto first = array_variable("SGE_TASK_FIRST");
  const auto last = array_variable("SGE_TASK_LAST");
  const std::uint64_t step = array_variable("SGE_TASK_STEPSIZE").value_or(1);
  if (!first || !last || task < *first || task > *last || step == 0 ||
      (task - *first) % step != 0) {
    reject(
        "SGE_TASK_ID is {}, but SGE_TASK_FIRST, _LAST and _STEPSIZE describe no array with that "
        "task; give {} I/N",
        task, option_named("shard"));
  }
  return Shard{(task - *first) / step, (*last - *first) / step + 1};
}

}  // namespace

std::optional<Shard> scheduler_shard(const RunOptions& run, const std::filesystem::path& claims) {
  std::optional<Shard> shard = slurm_shard(run, claims);
  if (!shard) shard = grid_engine_shard();
  const Ranks ranks = slurm_ranks();
  if (ranks.count == 1) return shard;
  // Tasks of one array may have different numbers of ranks, so each splits its own share.
  const Shard task = shard.value_or(Shard());
  return Shard{task.index + task.count * ranks.index, task.count * ranks.count};
}

}  // namespace shapejit::experiment

namespace shapejit {

Shard Shard::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto index = parse_unsigned(text.substr(0, slash));
  const std::uint64_t count =
      slash == std::string_view::npos ? 0 : parse_unsigned(text.substr(slash + 1)).value_or(0);
  if (!index || count == 0 || *index > count) {
    reject("'{}' is not I/N, with I from 0 to N-1 or from 1 to N", text);
  }
  return {*index % count, count};
}

}  // namespace shapejit
