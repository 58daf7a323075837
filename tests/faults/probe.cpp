// A tiny job over the public API, for the fault tests and the soak. Each fit and transform prints a
// line of JSON: a digest of the features, and the engine's statistics.
//
//   cache_probe MODE SHAPELET_LENGTH [ARGUMENT]

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

#include "shapejit/cache.hpp"
#include "shapejit/pooled.hpp"
#include "shapejit/transform.hpp"

namespace {

using shapejit::Engine;

Engine make_engine(unsigned threads) {
  return Engine({}, {.threads = threads});
}

std::size_t digest_of_features(const Engine& engine, int length) {
  constexpr std::size_t count = 6;
  constexpr std::size_t points = 48;
  std::vector<double> values(count * points);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i * i % 101) / 8;
  const auto series = shapejit::view_array(values.data(), count, 1, points);
  const shapejit::TransformOptions options{.max_shapelets = 8,
                                           .shapelet_lengths = {static_cast<double>(length)},
                                           .proba_normalization = 0};
  // The length 0 stands for the pooled model.
  const shapejit::AnyModel transform =
      length == 0
          ? shapejit::AnyModel(
                shapejit::PooledShapeletTransform::fit(engine, series, {}, {.max_shapelets = 32}))
          : shapejit::AnyModel(shapejit::ShapeletTransform::fit(engine, series, {}, options));
  const shapejit::Matrix features = transform.transform(engine, series);
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(features.values().data()), features.values().size_bytes()});
}

void run_job(const Engine& engine, int length) {
  const std::size_t digest = digest_of_features(engine, length);
  const shapejit::EngineStatistics statistics = engine.statistics();
  // One unbuffered write, so that the lines of threads and children do not mix.
  dprintf(STDOUT_FILENO,
          R"({"length": %d, "digest": "%zx", "compiled": %lu, "loaded": %lu, "faults": %lu, )"
          R"("pid": %d, "level": "%s"})"
          "\n",
          length, digest, statistics.kernels_compiled, statistics.kernels_loaded,
          statistics.cache_faults, getpid(), engine.target().level.c_str());
}

/// Says that it is ready, then waits for the end of standard input: many jobs start at one moment.
void wait_at_gate() {
  dprintf(STDOUT_FILENO, "\n");
  while (std::getchar() != EOF) {
  }
}

void share_among_threads(int length) {
  const Engine engine = make_engine(2);
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (int i = 0; i < 16; ++i) threads.emplace_back([&, i] { run_job(engine, length + i % 2); });
}

/// Each child works in parallel, with its parent's engine and with a new one.
bool fork_children(const Engine& engine, int length) {
  for (int i = 0; i < 12; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(i));
    if (fork() != 0) continue;
    run_job(engine, length + i % 2);
    run_job(make_engine(2), length);
    shapejit::list_cache();
    _exit(0);
  }
  bool succeeded = true;
  for (int status = 0; wait(&status) > 0;) succeeded = succeeded && status == 0;
  return succeeded;
}

/// Forks while other threads compile, load, transform and hold the index.
bool fork_during_use(int length) {
  const Engine engine = make_engine(2);
  std::atomic<int> busy_threads = 0;
  const auto repeat = [&](auto work) {
    return std::jthread([&busy_threads, work](const std::stop_token& stop) {
      work();
      ++busy_threads;
      while (!stop.stop_requested()) work();
    });
  };
  const std::jthread transformer = repeat([&] { digest_of_features(engine, length); });
  const std::jthread lister = repeat([] { shapejit::list_cache(); });
  const std::jthread compiler = repeat([&] {
    shapejit::clear_cache();
    digest_of_features(make_engine(1), length);
  });
  while (busy_threads < 3) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return fork_children(engine, length);
}

/// Runs the job on a new engine once for each byte of an entry, with that byte flipped.
void flip_each_byte(int length, const char* entry) {
  std::ifstream file(entry, std::ios::binary);
  const std::string sound(std::istreambuf_iterator<char>(file), {});
  for (std::size_t i = 0; i < sound.size(); ++i) {
    std::string damaged = sound;
    damaged[i] = static_cast<char>(damaged[i] ^ (1 << (i % 8)));
    std::fstream(entry, std::ios::binary | std::ios::in | std::ios::out) << damaged;
    run_job(make_engine(1), length);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const std::string mode = argv[1];
  const int length = std::stoi(argv[2]);
  if (mode == "threads") {
    share_among_threads(length);
  } else if (mode == "flips" && argc == 4) {
    flip_each_byte(length, argv[3]);
  } else if (mode == "fork-during") {
    return fork_during_use(length) ? 0 : 1;
  } else if (mode == "fork-after") {
    const Engine engine = make_engine(2);
    run_job(engine, length);
    return fork_children(engine, length) ? 0 : 1;
  } else if (mode == "run" || mode == "gated" || mode == "enable" || mode == "disable") {
    if (mode == "gated") wait_at_gate();
    if (mode.ends_with("able")) shapejit::set_cache_enabled(mode == "enable");
    run_job(make_engine(1), length);
  } else {
    return 2;
  }
}
