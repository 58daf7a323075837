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
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "base/report.hpp"
#include "base/resources.hpp"

namespace shapejit {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds report_interval(50);
/// Waking a thread takes about this long, so one that expects work soon stays awake for it.
constexpr std::chrono::microseconds spin_time(200);

/// A thread that enters OpenMP regions on behalf of a caller. libgomp keeps a team with the thread
/// that started it, and hangs if that thread enters a region again in a forked child. A leader is
/// never the thread that forks, so this holds even if another library ran OpenMP in the parent.
class TeamLeader {
 public:
  TeamLeader() : thread_([this] { serve(); }) {}
  TeamLeader(const TeamLeader&) = delete;
  TeamLeader& operator=(const TeamLeader&) = delete;

  ~TeamLeader() {
    announce(State::retired);
    thread_.join();
  }

  /// `region` must not throw, and must live until finish() returns.
  void start(const std::function<void()>& region) {
    region_ = &region;
    announce(State::busy);
  }

  /// Waits for the region, and calls `poll` now and then.
  void finish(const std::function<void()>& poll) {
    spin_while(State::busy);
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, report_interval, [this] { return state_ != State::busy; })) {
      lock.unlock();
      poll();
      lock.lock();
    }
  }

 private:
  enum class State { idle, busy, retired };

  void announce(State state) {
    {
      const std::scoped_lock lock(mutex_);
      state_ = state;
    }
    changed_.notify_all();
  }

  void spin_while(State state) const {
    const auto end = Clock::now() + spin_time;
    while (state_ == state && Clock::now() < end) std::this_thread::yield();
  }

  void serve() {
    while (true) {
      spin_while(State::idle);
      {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return state_ != State::idle; });
      }
      if (state_ == State::retired) return;
      (*region_)();
      announce(State::idle);
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<State> state_ = State::idle;
  const std::function<void()>* region_ = nullptr;
  std::thread thread_;
};

using Leaders = std::vector<std::unique_ptr<TeamLeader>>;

/// This thread's leaders between two loops. A loop takes them out, so a nested loop gets its own.
thread_local Leaders idle_leaders;

// A child has the leaders' memory but not their threads, so it must not join them. Registered at
// load time, because a fork during a lazy registration would leave the child waiting for it.
[[maybe_unused]] const int leader_fork_handler = pthread_atfork(nullptr, nullptr, [] {
  [[maybe_unused]] static const TeamLeader* volatile abandoned = nullptr;
  for (auto& leader : idle_leaders) abandoned = leader.release();
  idle_leaders.clear();
});

/// `count` of them, or as many as can be started.
Leaders take_leaders(std::size_t count) {
  Leaders leaders = std::exchange(idle_leaders, {});
  try {
    while (leaders.size() < count) leaders.push_back(std::make_unique<TeamLeader>());
  } catch (const std::system_error&) {
    return leaders;
  }
  return leaders;
}

/// A thread starts with the affinity of its maker, which OpenMP may have pinned to one place.
void move_to_place(unsigned place) {
  if (omp_get_num_places() == 0) return;
  const int number = static_cast<int>(place) % omp_get_num_places();
  std::vector<int> cpus(omp_get_place_num_procs(number));
  omp_get_place_proc_ids(number, cpus.data());
  cpu_set_t mask{};
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  sched_setaffinity(0, sizeof mask, &mask);
}

/// The tasks of one loop, which any number of threads take in turn.
class Loop {
 public:
  Loop(const RunOptions& run, std::string_view stage, std::size_t count, const ParallelTask& task)
      : run_(run), stage_(stage), count_(count), task_(task) {}

  /// Only the calling thread may report.
  void work(unsigned worker, bool reports) {
    guarded([&] {
      auto last_report = Clock::now();
      for (std::size_t i = next_++; i < count_ && !stopped_; i = next_++) {
        task_(i, worker);
        ++done_;
        if (reports && run_.on_progress && Clock::now() - last_report >= report_interval) {
          report();
          last_report = Clock::now();
        }
      }
    });
  }

  void report() {
    guarded([&] {
      report_progress(run_, stage_, static_cast<double>(done_) / static_cast<double>(count_));
    });
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <class Step>
  void guarded(const Step& step) {
    try {
      if (!stopped_) step();
    } catch (...) {
      if (!stopped_.exchange(true)) failure_ = std::current_exception();
    }
  }

  const RunOptions& run_;
  std::string_view stage_;
  std::size_t count_;
  const ParallelTask& task_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr failure_;
};

void work_in_team(Loop& loop, unsigned threads) {
  // libgomp ends the process when it cannot start a thread. Where that may happen, each leader is a
  // team of one.
  const bool alone = threads_are_limited();
  // The caller starts at once, unless OpenMP pins a team: then it shares its CPU with the leader.
  const unsigned callers = alone || omp_get_proc_bind() == omp_proc_bind_false ? 1 : 0;
  std::atomic<unsigned> next_worker = callers;
  const std::function<void()> region = [&] {
    if (alone) {
      const unsigned worker = next_worker++;
      move_to_place(worker);
      return loop.work(worker, false);
    }
#pragma omp parallel num_threads(threads - callers)
    loop.work(callers + static_cast<unsigned>(omp_get_thread_num()), false);
  };
  const std::size_t wanted = alone ? threads - 1 : 1;
  Leaders leaders = take_leaders(wanted);
  const std::span started = std::span(leaders).first(std::min(wanted, leaders.size()));
  for (const auto& leader : started) leader->start(region);
  if (callers == 1 || started.empty()) loop.work(0, true);
  for (const auto& leader : started) leader->finish([&] { loop.report(); });
  idle_leaders = std::move(leaders);
}

}  // namespace

void parallel_for(const RunOptions& run, std::string_view stage, std::size_t count,
                  const ParallelTask& task) {
  Loop loop(run, stage, count, task);
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(run.threads, count));
  threads > 1 ? work_in_team(loop, threads) : loop.work(0, true);
  loop.rethrow_failure();
  report_progress(run, stage, 1);
}

}  // namespace shapejit
