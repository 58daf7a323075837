#include "base/resources.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include "base/memory_budget.hpp"
#include "shapejit/error.hpp"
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

TEST(Cgroup, EachLimitHasItsOwnUseWithoutCachedFiles) {
  const test::TemporaryDirectory root;
  root.write("proc/self/cgroup", "0::/job_7/step_0\n");
  root.write("sys/fs/cgroup/job_7/memory.max", "4000\n");
  root.write("sys/fs/cgroup/job_7/memory.stat", "anon 3200\nfile 700\nshmem 100\n");
  root.write("sys/fs/cgroup/job_7/step_0/memory.max", "1000\n");
  root.write("sys/fs/cgroup/job_7/step_0/memory.stat", "anon 50\nfile 700\nshmem 0\n");
  const CgroupLimits limits = read_cgroup_limits(root.path());
  EXPECT_EQ(limits.memory, 1000U);
  EXPECT_EQ(limits.unused_memory, 700U);
  EXPECT_TRUE(limits.memory_is_slurms);
}

TEST(Cgroup, Version1CountsItsChildrenAndSpellsNoLimitAsANumber) {
  const test::TemporaryDirectory root;
  root.write("proc/self/cgroup", "3:memory:/box/job_7\n");
  root.write("sys/fs/cgroup/memory/box/memory.limit_in_bytes", "8000\n");
  root.write("sys/fs/cgroup/memory/box/memory.stat",
             "rss 1\nshmem 2\ntotal_cache 5000\ntotal_rss 1000\ntotal_shmem 500\n");
  root.write("sys/fs/cgroup/memory/box/job_7/memory.limit_in_bytes", "9223372036854771712\n");
  const CgroupLimits limits = read_cgroup_limits(root.path());
  EXPECT_EQ(limits.unused_memory, 6500U);
  EXPECT_FALSE(limits.memory_is_slurms);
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
  const test::ScopedVariable inherited("SLURM_MEM_PER_NODE", "5");
  EXPECT_EQ(available_memory(), 30U << 20);
}

TEST(Resources, ARankPlansWithItsShareButIsRefusedOnlyWhatTheJobLacks) {
  const test::ScopedVariable job("SLURM_JOB_ID", "4000000000");
  const test::ScopedVariable no_cpu_limit("SLURM_MEM_PER_CPU", nullptr);
  const test::ScopedVariable per_node("SLURM_MEM_PER_NODE", "1000");
  const test::ScopedVariable count("SLURM_STEP_NUM_TASKS", "4");
  const test::ScopedVariable rank("SLURM_PROCID", "0");
  const MemoryBudget budget({.threads = 1}, {});
  EXPECT_LT(budget.bytes(), 250U << 20);
  budget.require(300U << 20, "this");
  EXPECT_EQ(budget.bytes(), 300U << 20);
  EXPECT_THROW(budget.require(1000U << 20, "that"), InputError);
}

}  // namespace
}  // namespace shapejit
