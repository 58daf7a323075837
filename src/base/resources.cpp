#include "base/resources.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "base/job.hpp"
#include "base/text.hpp"
#include "shapejit/limits.hpp"
#include "shapejit/run_options.hpp"

namespace shapejit {
namespace {

constexpr std::uint64_t kibibyte = 1 << 10;
constexpr std::uint64_t mebibyte = 1 << 20;

/// The word at `index` of a file, if it is a positive number. "max" and "-1" mean no limit.
std::optional<std::uint64_t> number_in_file(const std::filesystem::path& path, int index = 0) {
  std::ifstream file(path);
  std::string word;
  for (int i = 0; i <= index; ++i) {
    if (!(file >> word)) return std::nullopt;
  }
  const auto number = parse_unsigned(word);
  return number == 0 ? std::nullopt : number;
}

/// The number that follows `key` in a file, or 0.
std::uint64_t value_in_file(const std::filesystem::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (word == key && file >> word) return parse_unsigned(word).value_or(0);
  }
  return 0;
}

std::uint64_t resident_in(const std::filesystem::path& process) {
  return value_in_file(process / "status", "RssAnon:") * kibibyte;
}

std::uint64_t left_of(std::uint64_t whole, std::uint64_t used) {
  return whole - std::min(whole, used);
}

std::optional<std::uint64_t> number_in_variable(const char* name) {
  const std::string value = environment_variable(name).value_or("");
  // OMP_NUM_THREADS may list a count for each level of nesting.
  const auto number = parse_unsigned(trimmed(std::string_view(value).substr(0, value.find(','))));
  return number == 0 ? std::nullopt : number;
}

template <class T>
void tighten(std::optional<T>& limit, std::optional<T> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

std::optional<double> cpu_share(std::optional<std::uint64_t> quota,
                                std::optional<std::uint64_t> period) {
  if (!quota || !period) return std::nullopt;
  return static_cast<double>(*quota) / static_cast<double>(*period);
}

void tighten_by_cpu(CgroupLimits& limits, const std::filesystem::path& folder) {
  if (const auto quota = number_in_file(folder / "cpu.max"))
    tighten(limits.cpus, cpu_share(quota, number_in_file(folder / "cpu.max", 1)));
  if (const auto quota = number_in_file(folder / "cpu.cfs_quota_us"))
    tighten(limits.cpus, cpu_share(quota, number_in_file(folder / "cpu.cfs_period_us")));
}

void tighten_by_pids(CgroupLimits& limits, const std::filesystem::path& folder) {
  tighten(limits.threads, number_in_file(folder / "pids.max"));
}

void tighten_by_memory(CgroupLimits& limits, const std::filesystem::path& folder) {
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    const auto limit = number_in_file(folder / name);
    // Version 1 spells no limit as a huge number.
    if (!limit || *limit > std::uint64_t{1} << 60) continue;
    std::uint64_t used = 0;
    for (const char* key : std::string_view(name).ends_with("bytes")
                               ? std::array{"total_rss", "total_shmem"}
                               : std::array{"anon", "shmem"}) {
      used += value_in_file(folder / "memory.stat", key);
    }
    tighten(limits.memory, limit);
    tighten<std::uint64_t>(limits.unused_memory, left_of(*limit, used));
    for (const char* part : {"/job_", "slurmstepd.scope/"}) {
      limits.memory_is_slurms |= folder.native().find(part) != std::string::npos;
    }
  }
}

std::uint64_t affinity_cpus() {
  std::vector<cpu_set_t> mask(8);
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, mask.data()) != 0) return std::thread::hardware_concurrency();
  return CPU_COUNT_S(bytes, mask.data());
}

/// With its stack, a thread's heap reserves so much and touches little of it.
constexpr std::uint64_t thread_address_space = 200 * mebibyte;

rlim_t limit_of(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

std::uint64_t free_memory() {
  std::uint64_t bytes = value_in_file("/proc/meminfo", "MemAvailable:") * kibibyte;
  if (bytes == 0)
    bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const auto left = free_address_space();
  if (!left) return bytes;
  return std::min(bytes, *left - std::min(*left / 2, thread_address_space * available_threads()));
}

/// What Slurm's variables grant this step on this node, where no cgroup says it better.
std::optional<std::uint64_t> step_memory(const CgroupLimits& cgroup) {
  const std::uint64_t cpus = number_in_variable("SLURM_CPUS_ON_NODE")
                                 .value_or(number_in_variable("SLURM_CPUS_PER_TASK").value_or(1));
  // Slurm sets one of the two, and leaves the other as it was inherited.
  const std::uint64_t granted =
      std::max(number_in_variable("SLURM_MEM_PER_NODE").value_or(0),
               number_in_variable("SLURM_MEM_PER_CPU").value_or(0) * cpus);
  if (granted == 0 || cgroup.memory_is_slurms) return std::nullopt;
  return granted * mebibyte;
}

/// With each page that they share after a fork counted once. Before Linux 5.3, only our own.
std::uint64_t held_with(const std::vector<std::filesystem::path>& fellows) {
  std::uint64_t kibibytes = value_in_file("/proc/self/smaps_rollup", "Pss_Anon:");
  for (const auto& process : fellows)
    kibibytes += value_in_file(process / "smaps_rollup", "Pss_Anon:");
  return std::max(kibibytes * kibibyte, resident_memory());
}

/// Each controller costs some files at each level of its hierarchy, and every fit asks for one.
void tighten_by_controller(CgroupLimits& limits, std::string_view controller,
                           void (*tighten_by)(CgroupLimits&, const std::filesystem::path&),
                           const std::filesystem::path& root = "/") {
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "id:controllers:path". Version 2 names no controllers.
  for (std::string line; std::getline(memberships, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() &&
        ("," + controllers + ",").find("," + std::string(controller) + ",") == std::string::npos) {
      continue;
    }
    std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
    tighten_by(limits, folder);
    for (const auto& part : std::filesystem::path(line.substr(second + 1)).relative_path())
      tighten_by(limits, folder /= part);
  }
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::filesystem::path& root) {
  CgroupLimits limits;
  tighten_by_controller(limits, "cpu", tighten_by_cpu, root);
  tighten_by_controller(limits, "pids", tighten_by_pids, root);
  tighten_by_controller(limits, "memory", tighten_by_memory, root);
  return limits;
}

unsigned available_threads() {
  std::optional<std::uint64_t> cpus = affinity_cpus();
  // With OMP_PROC_BIND or OMP_PLACES, libgomp has already pinned this thread to a single place.
  if (omp_get_num_places() > 0) cpus = omp_get_num_procs();
  if (const auto quota = read_cgroup_limits().cpus) {
    tighten<std::uint64_t>(cpus, static_cast<std::uint64_t>(std::ceil(*quota)));
  }
  tighten(cpus, number_in_variable("SLURM_CPUS_PER_TASK"));
  tighten(cpus, number_in_variable("NSLOTS"));
  tighten(cpus, number_in_variable("OMP_NUM_THREADS"));
  return threads_with_room(
      static_cast<unsigned>(std::clamp<std::uint64_t>(*cpus, 1, limits::max_threads)));
}

std::optional<std::uint64_t> free_address_space() {
  const std::uint64_t limit = limit_of(RLIMIT_AS);
  if (limit == RLIM_INFINITY) return std::nullopt;
  return left_of(limit, value_in_file("/proc/self/status", "VmSize:") * kibibyte);
}

unsigned threads_with_room(unsigned wanted) {
  const auto left = wanted > 1 ? free_address_space() : std::nullopt;
  return left ? std::clamp<std::uint64_t>(*left / 2 / thread_address_space, 1, wanted) : wanted;
}

bool threads_are_limited() {
  constexpr std::uint64_t plenty = 16'384;
  // No static with a guard, which a fork could leave locked.
  static constinit std::atomic<std::uint64_t> by_cgroup = 0;
  if (by_cgroup == 0) by_cgroup = read_cgroup_limits().threads.value_or(plenty);
  return by_cgroup < plenty || limit_of(RLIMIT_NPROC) < plenty ||
         limit_of(RLIMIT_AS) != RLIM_INFINITY;
}

std::uint64_t resident_memory() {
  return resident_in("/proc/self");
}

MemoryRoom memory_room() {
  CgroupLimits cgroup;
  tighten_by_controller(cgroup, "memory", tighten_by_memory);
  const auto granted = step_memory(cgroup);
  const std::uint64_t free = free_memory();
  std::optional<std::uint64_t> unused = cgroup.unused_memory;
  if (!unused && !granted) return {free, free};
  // Without a job's id, nothing says who else draws on what the variables grant.
  const bool are_known = !granted || number_in_variable("SLURM_JOB_ID");
  const auto fellows = are_known ? fellow_processes() : std::vector<std::filesystem::path>();
  if (granted) tighten<std::uint64_t>(unused, left_of(*granted, held_with(fellows)));

  // The workers split what they hold and what is unused.
  const std::uint64_t own = resident_memory();
  std::uint64_t workers = 1;
  std::uint64_t whole = *unused + own;
  for (const auto& process : fellows) {
    if (!is_at_work_in_shapejit(process)) continue;
    ++workers;
    whole += resident_in(process);
  }
  const std::uint64_t most = std::min(free, *unused);
  return {most, std::min(most, left_of(whole / std::max(workers, slurm_ranks().on_node), own))};
}

std::uint64_t available_memory() {
  CgroupLimits cgroup = read_cgroup_limits();
  tighten(cgroup.memory, step_memory(cgroup));
  return std::min(free_memory(), cgroup.memory.value_or(UINT64_MAX) / slurm_ranks().on_node);
}

}  // namespace shapejit
