#include "base/resources.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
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

void tighten_by_cgroup(CgroupLimits& limits, const std::filesystem::path& folder) {
  tighten(limits.cpus,
          cpu_share(number_in_file(folder / "cpu.max"), number_in_file(folder / "cpu.max", 1)));
  tighten(limits.cpus, cpu_share(number_in_file(folder / "cpu.cfs_quota_us"),
                                 number_in_file(folder / "cpu.cfs_period_us")));
  tighten(limits.memory, number_in_file(folder / "memory.max"));
  tighten(limits.memory, number_in_file(folder / "memory.high"));
  tighten(limits.threads, number_in_file(folder / "pids.max"));
  tighten(limits.memory, number_in_file(folder / "memory.limit_in_bytes"));
}

std::uint64_t affinity_cpus() {
  std::vector<cpu_set_t> mask(8);
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, mask.data()) != 0) return std::thread::hardware_concurrency();
  return CPU_COUNT_S(bytes, mask.data());
}

/// The size on a line such as "MemAvailable: 1024 kB".
std::optional<std::uint64_t> size_in_file(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (word == key && file >> word) return parse_unsigned(word).value_or(0) * 1024;
  }
  return std::nullopt;
}

/// With its stack, a thread's heap reserves so much and touches little of it.
constexpr std::uint64_t thread_address_space = 200 * mebibyte;

rlim_t limit_of(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

std::uint64_t free_memory() {
  std::optional<std::uint64_t> bytes = size_in_file("/proc/meminfo", "MemAvailable:");
  if (!bytes) bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (const auto left = free_address_space())
    tighten<std::uint64_t>(bytes,
                           *left - std::min(*left / 2, thread_address_space * available_threads()));
  return *bytes;
}

/// What the job has on this node.
std::optional<std::uint64_t> job_memory() {
  std::optional<std::uint64_t> mebibytes = number_in_variable("SLURM_MEM_PER_NODE");
  if (const auto per_cpu = number_in_variable("SLURM_MEM_PER_CPU"); per_cpu && !mebibytes) {
    mebibytes = *per_cpu * number_in_variable("SLURM_CPUS_ON_NODE")
                               .value_or(number_in_variable("SLURM_CPUS_PER_TASK").value_or(1));
  }
  std::optional<std::uint64_t> bytes = read_cgroup_limits().memory;
  if (mebibytes) tighten<std::uint64_t>(bytes, *mebibytes * mebibyte);
  // Version 1 of cgroups spells no limit as a huge number.
  return bytes > std::uint64_t{1} << 60 ? std::nullopt : bytes;
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::filesystem::path& root) {
  CgroupLimits limits;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "id:controllers:path". Version 2 names no controllers.
  for (std::string line; std::getline(memberships, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    const std::string listed = "," + controllers + ",";
    if (!controllers.empty() && listed.find(",cpu,") == std::string::npos &&
        listed.find(",memory,") == std::string::npos &&
        listed.find(",pids,") == std::string::npos) {
      continue;
    }
    std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
    tighten_by_cgroup(limits, folder);
    for (const auto& part : std::filesystem::path(line.substr(second + 1)).relative_path()) {
      tighten_by_cgroup(limits, folder /= part);
    }
  }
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
  return limit - std::min(limit, size_in_file("/proc/self/status", "VmSize:").value_or(0));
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
  return size_in_file("/proc/self/status", "RssAnon:").value_or(0);
}

std::uint64_t unused_memory() {
  const auto limit = job_memory();
  if (!limit) return free_memory();
  const JobUse use = read_job_use(read_cgroup_limits().memory == limit);
  const std::uint64_t own = resident_memory();
  const std::uint64_t share =
      std::min(*limit / use.workers, *limit - std::min(*limit, use.others_bytes));
  return std::min(free_memory(), share - std::min(share, own));
}

std::uint64_t available_memory() {
  const auto limit = job_memory();
  return std::min(free_memory(), limit ? *limit / slurm_ranks().on_node : UINT64_MAX);
}

}  // namespace shapejit
