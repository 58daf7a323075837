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

/// The tasks of one loop, which any number of threads take in turn.
class Loop {
 public:
  Loop(const RunOptions& run, std::string_view stage, std::size_t count, const Task& task)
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
  const Task& task_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr failure_;
};

void work_in_team(Loop& loop, unsigned threads) {
  // The caller starts at once, unless OpenMP pins threads: then it shares its CPU with the leader.
  const unsigned callers = omp_get_proc_bind() == omp_proc_bind_false ? 1 : 0;
  const std::function<void()> region = [&] {
#pragma omp parallel num_threads(threads - callers)
    loop.work(callers + static_cast<unsigned>(omp_get_thread_num()), false);
  };
  std::unique_ptr<TeamLeader> leader = take_leader();
  leader->start(region);
  if (callers == 1) loop.work(0, true);
  leader->finish([&] { loop.report(); });
  idle_leader = std::move(leader);
}

}  // namespace

void parallel_for(const RunOptions& run, std::string_view stage, std::size_t count,
                  const Task& task) {
  Loop loop(run, stage, count, task);
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(run.threads, count));
  threads > 1 ? work_in_team(loop, threads) : loop.work(0, true);
  loop.rethrow_failure();
  report_progress(run, stage, 1);
}

}  // namespace shapejit
