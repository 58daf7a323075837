#include "base/parallel.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "base/report.hpp"

namespace shapejit {
namespace {

constexpr std::chrono::milliseconds report_interval(50);

/// A thread that enters OpenMP regions on behalf of a caller. libgomp keeps a team with the thread
/// that started it, and hangs if that thread enters a region again in a forked child. A leader is
/// never the thread that forks, so this holds even if another library ran OpenMP in the parent. It
/// also leaves the caller free to report progress.
class TeamLeader {
 public:
  TeamLeader() : thread_([this] { serve(); }) {}
  TeamLeader(const TeamLeader&) = delete;
  TeamLeader& operator=(const TeamLeader&) = delete;

  ~TeamLeader() {
    {
      const std::scoped_lock lock(mutex_);
      retired_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  /// Runs `region` on the leader, and `poll` here now and then. Neither may throw.
  void run(const std::function<void()>& region, const std::function<void()>& poll) {
    std::unique_lock lock(mutex_);
    region_ = &region;
    changed_.notify_all();
    while (!changed_.wait_for(lock, report_interval, [this] { return region_ == nullptr; })) {
      lock.unlock();
      poll();
      lock.lock();
    }
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return retired_ || region_ != nullptr; });
      if (retired_) return;
      const std::function<void()>* region = region_;
      lock.unlock();
      (*region)();
      lock.lock();
      region_ = nullptr;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* region_ = nullptr;
  bool retired_ = false;
  std::thread thread_;
};

/// This thread's leader between two loops. A loop takes it out, so a nested loop gets its own.
thread_local std::unique_ptr<TeamLeader> idle_leader;

// A child has the leader's memory but not its thread, so it must not join it. Registered at load
// time, because a fork during a lazy registration would leave the child waiting for it.
[[maybe_unused]] const int leader_fork_handler = pthread_atfork(nullptr, nullptr, [] {
  [[maybe_unused]] static const TeamLeader* volatile abandoned = nullptr;
  abandoned = idle_leader.release();
});

std::unique_ptr<TeamLeader> take_leader() {
  return idle_leader ? std::move(idle_leader) : std::make_unique<TeamLeader>();
}

double fraction_of(std::size_t done, std::size_t count) {
  return static_cast<double>(done) / static_cast<double>(count);
}

void serial_for(const RunOptions& run, std::string_view stage, std::size_t count,
                const Task& task) {
  using Clock = std::chrono::steady_clock;
  auto last_report = Clock::now();
  for (std::size_t i = 0; i < count; ++i) {
    task(i, 0);
    if (run.on_progress && Clock::now() - last_report >= report_interval) {
      report_progress(run, stage, fraction_of(i + 1, count));
      last_report = Clock::now();
    }
  }
}

void team_for(const RunOptions& run, std::string_view stage, std::size_t count, const Task& task) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  std::atomic<bool> stopped = false;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& step) {
    try {
      if (!stopped) step();
    } catch (...) {
      if (!stopped.exchange(true)) failure = std::current_exception();
    }
  };

  const int threads = static_cast<int>(std::min<std::size_t>(run.threads, count));
  const auto region = [&] {
#pragma omp parallel num_threads(threads)
    guarded([&] {
      const auto worker = static_cast<unsigned>(omp_get_thread_num());
      for (std::size_t i = next++; i < count && !stopped; i = next++, ++done) task(i, worker);
    });
  };
  const auto poll = [&] {
    guarded([&] { report_progress(run, stage, fraction_of(done, count)); });
  };

  std::unique_ptr<TeamLeader> leader = take_leader();
  leader->run(region, poll);
  idle_leader = std::move(leader);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void parallel_for(const RunOptions& run, std::string_view stage, std::size_t count,
                  const Task& task) {
  if (run.threads > 1 && count > 1) {
    team_for(run, stage, count, task);
  } else {
    serial_for(run, stage, count, task);
  }
  report_progress(run, stage, 1);
}

}  // namespace shapejit
