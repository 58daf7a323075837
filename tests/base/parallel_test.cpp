#include "base/parallel.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <latch>
#include <thread>

namespace shapejit {
namespace {

TEST(ParallelFor, RunsEachIndexOnce) {
  for (const unsigned threads : {1U, 2U, 7U}) {
    std::vector<std::atomic<int>> runs(1000);
    parallel_for({.threads = threads}, "test", runs.size(), [&](std::size_t i, unsigned worker) {
      EXPECT_LT(worker, threads);
      ++runs[i];
    });
    for (const auto& count : runs) EXPECT_EQ(count, 1);
  }
}

TEST(ParallelFor, RethrowsATasksException) {
  const ParallelTask task = [](std::size_t i, unsigned) {
    if (i == 5) throw std::logic_error("five");
  };
  EXPECT_THROW(parallel_for({.threads = 3}, "test", 100, task), std::logic_error);
}

TEST(ParallelFor, ProgressComesOnTheCallersThreadAndCanCancel) {
  for (const unsigned threads : {1U, 3U}) {
    const RunOptions run{.threads = threads,
                         .on_progress = [caller = std::this_thread::get_id()](const Progress&) {
                           EXPECT_EQ(std::this_thread::get_id(), caller);
                           throw std::logic_error("cancelled");
                         }};
    constexpr std::size_t count = 100'000;
    std::atomic<std::size_t> done = 0;
    const ParallelTask task = [&](std::size_t, unsigned) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      ++done;
    };
    EXPECT_THROW(parallel_for(run, "test", count, task), std::logic_error);
    EXPECT_LT(done, count);
  }
}

TEST(ParallelFor, RunsInParallelInAForkedChild) {
  // The tasks wait for each other, so this ends only if three threads run at once.
  const auto meet = [] {
    std::latch all_here(3);
    parallel_for({.threads = 3}, "test", 3,
                 [&](std::size_t, unsigned) { all_here.arrive_and_wait(); });
  };
  meet();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    meet();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace shapejit
