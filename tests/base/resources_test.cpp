#include "base/resources.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include "shapejit/run_options.hpp"
#include "support/scoped_variable.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit {
namespace {

TEST(Cgroup, Version2TakesTheTightestAncestor) {
  const test::TemporaryDirectory root;
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
  root.write("sys/fs/cgroup/job/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "4096\n");
  const CgroupLimits limits = read_cgroup_limits(root.path());
  EXPECT_EQ(limits.cpus, 1.5);
  EXPECT_EQ(limits.memory, 4096U);
}

TEST(Cgroup, Version1HasAFolderForEachController) {
  const test::TemporaryDirectory root;
  root.write("proc/self/cgroup", "4:cpu,cpuacct:/a\n3:memory:/b\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "300000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/memory/b/memory.limit_in_bytes", "8192\n");
  const CgroupLimits limits = read_cgroup_limits(root.path());
  EXPECT_EQ(limits.cpus, 3.0);
  EXPECT_EQ(limits.memory, 8192U);
}

TEST(Resources, VariablesLimitTheThreads) {
  for (const char* name : {"SLURM_CPUS_PER_TASK", "NSLOTS", "OMP_NUM_THREADS"}) {
    const unsigned unlimited = available_threads();
    {
      const test::ScopedVariable one(name, "1");
      EXPECT_EQ(available_threads(), 1U);
    }
    const test::ScopedVariable nonsense(name, "many");
    EXPECT_GE(available_threads(), unlimited);
  }
}

TEST(Resources, ALimitOnAddressSpaceLimitsTheMemory) {
  std::uint64_t mapped_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages;
  constexpr std::uint64_t room = 256 << 20;
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit tight{mapped_pages * sysconf(_SC_PAGESIZE) + room, before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  const std::uint64_t available = available_memory();
  setrlimit(RLIMIT_AS, &before);
  EXPECT_LT(available, room);
  EXPECT_GT(available, room / 4);
}

TEST(Resources, TheSoftLimitOfACgroupAndItsThreadsCount) {
  const test::TemporaryDirectory root;
  root.write("proc/self/cgroup", "0::/job\n");
  root.write("sys/fs/cgroup/job/memory.max", "2000\n");
  root.write("sys/fs/cgroup/job/memory.high", "1000\n");
  root.write("sys/fs/cgroup/job/pids.max", "7\n");
  EXPECT_EQ(read_cgroup_limits(root.path()).memory, 1000);
  EXPECT_EQ(read_cgroup_limits(root.path()).threads, 7);
}

TEST(Resources, RanksShareTheMemoryOfTheirNode) {
  const test::ScopedVariable no_node_limit("SLURM_MEM_PER_NODE", nullptr);
  const test::ScopedVariable per_cpu("SLURM_MEM_PER_CPU", "10");
  const test::ScopedVariable each("SLURM_CPUS_PER_TASK", "2");
  const test::ScopedVariable all("SLURM_CPUS_ON_NODE", "8");
  EXPECT_EQ(available_memory(), 80U << 20);
  const test::ScopedVariable count("SLURM_STEP_NUM_TASKS", "8");
  const test::ScopedVariable rank("SLURM_PROCID", "5");
  const test::ScopedVariable here("SLURM_GTIDS", "4,5,6,7");
  EXPECT_EQ(available_memory(), 20U << 20);
}

TEST(Resources, SlurmLimitsTheMemory) {
  const test::ScopedVariable no_node_limit("SLURM_MEM_PER_NODE", nullptr);
  const test::ScopedVariable per_cpu("SLURM_MEM_PER_CPU", "10");
  const test::ScopedVariable cpus("SLURM_CPUS_PER_TASK", "3");
  EXPECT_EQ(available_memory(), 30U << 20);
  const test::ScopedVariable per_node("SLURM_MEM_PER_NODE", "50");
  EXPECT_EQ(available_memory(), 50U << 20);
}

}  // namespace
}  // namespace shapejit
