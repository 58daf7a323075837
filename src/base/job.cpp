#include "base/job.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.hpp"

namespace shapejit {
namespace {

/// Empty for a process that has ended, or is another user's.
std::string text_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::optional<std::uint64_t> count_in(const char* variable) {
  return parse_unsigned(environment_variable(variable).value_or(""));
}

}  // namespace

Ranks slurm_ranks() {
  const std::uint64_t count = count_in("SLURM_STEP_NUM_TASKS").value_or(1);
  const std::uint64_t index = count_in("SLURM_PROCID").value_or(count);
  if (count < 2 || index >= count) return {};
  // A batch script inherits the variables of a step that submitted it, and under --pty only the
  // first rank has the shell.
  const auto task =
      std::filesystem::path("/proc") / std::to_string(count_in("SLURM_TASK_PID").value_or(0));
  if (has(text_of(task / "cmdline"), "/slurm_script") || environment_variable("SLURM_PTY_PORT"))
    return {};
  const auto here = environment_variable("SLURM_GTIDS");
  const std::uint64_t nodes =
      std::max<std::uint64_t>(count_in("SLURM_STEP_NUM_NODES").value_or(1), 1);
  return {index, count,
          here ? 1 + static_cast<std::uint64_t>(std::ranges::count(*here, ','))
               : (count - 1) / nodes + 1};
}

JobUse read_job_use(bool has_cgroup) {
  const auto job = environment_variable("SLURM_JOB_ID");
  const std::string mark = job ? "SLURM_JOB_ID=" + *job + '\0' : text_of("/proc/self/cgroup");
  JobUse use;
  if (!job && !has_cgroup) return {slurm_ranks().on_node};
  std::error_code error;
  for (const auto& process : std::filesystem::directory_iterator("/proc", error)) {
    const std::filesystem::path& folder = process.path();
    if (parse_unsigned(folder.filename().string()).value_or(getpid()) ==
        static_cast<std::uint64_t>(getpid()))
      continue;
    if (!has(text_of(folder / (job ? "environ" : "cgroup")), mark)) continue;
    const std::string status = text_of(folder / "status");
    std::uint64_t kibibytes = 0;
    if (const std::size_t at = status.find("RssAnon:"); at != std::string::npos)
      std::istringstream(status.substr(at + 8, 30)) >> kibibytes;
    use.others_bytes += 1024 * kibibytes;
    if (has(status, "State:\tR") && has(text_of(folder / "maps"), "shapejit")) ++use.workers;
  }
  use.workers = std::max(use.workers, slurm_ranks().on_node);
  return use;
}

}  // namespace shapejit
