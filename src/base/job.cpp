#include "base/job.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <utility>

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

bool is_of_this_step(const std::filesystem::path& process) {
  const std::string theirs = '\0' + text_of(process / "environ");
  return std::ranges::all_of(std::array{"SLURM_JOB_ID", "SLURM_STEP_ID"}, [&](const char* name) {
    const std::string start = '\0' + std::string(name) + '=';
    const auto ours = environment_variable(name);
    return ours ? has(theirs, start + *ours + '\0') : !has(theirs, start);
  });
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

std::vector<std::filesystem::path> fellow_processes() {
  const bool in_slurm = count_in("SLURM_JOB_ID").has_value();
  const std::string cgroups = text_of("/proc/self/cgroup");
  std::vector<std::filesystem::path> fellows;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
    const std::filesystem::path& process = entry.path();
    const auto id = parse_unsigned(process.filename().string());
    if (!id || std::cmp_equal(*id, getpid())) continue;
    if (in_slurm ? is_of_this_step(process) : text_of(process / "cgroup") == cgroups)
      fellows.push_back(process);
  }
  return fellows;
}

bool is_at_work_in_shapejit(const std::filesystem::path& process) {
  return has(text_of(process / "status"), "State:\tR") &&
         has(text_of(process / "maps"), "shapejit");
}

}  // namespace shapejit
