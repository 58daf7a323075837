#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

struct InfoArguments {
  EngineSettings engine;
  bool json = false;
};

std::string describe_cache(const CacheInfo& cache) {
  if (!cache.enabled) return "off";
  if (!cache.problem.empty()) return "unusable: " + cache.problem;
  return fmt::format("{}{}, {} in {}", cache.directory.string(),
                     cache.read_only ? " (read-only)" : "", counted(cache.entries, "kernel"),
                     format_byte_size(cache.bytes));
}

int run_info(const InfoArguments& arguments) {
  const Engine engine = arguments.engine.make_engine();
  const TargetInfo target = engine.target();
  const RunOptions& run = engine.run_options();
  const std::uint64_t memory = run.memory_limit != 0 ? run.memory_limit : available_memory();
  const CacheInfo cache = cache_info();
  for (const std::string& warning : cache.warnings) print_warning(warning);
  if (arguments.json) {
    print(json_text({{"version", version()},
                     {"cpu", target.host_cpu},
                     {"level", target.level},
                     {"features", target.features},
                     {"vector_bits", target.vector_bits},
                     {"llvm_version", target.llvm_version},
                     {"threads", run.threads},
                     {"memory_bytes", memory},
                     {"cache_enabled", cache.enabled},
                     {"cache_directory", cache.directory.string()},
                     {"cache_entries", cache.entries}}));
    return exit_success;
  }
  std::string features;
  for (const std::string& name : target.features) features += (features.empty() ? "" : " ") + name;
  print(format_table({
      {"shapejit", std::string(version())},
      {"CPU", target.host_cpu},
      {"Kernels for", fmt::format("{}, with {}-bit vectors", target.level, target.vector_bits)},
      {"Features", features},
      {"LLVM", target.llvm_version},
      {"Threads", std::to_string(run.threads)},
      {"Memory", format_byte_size(memory)},
      {"Cache", describe_cache(cache)},
  }));
  return exit_success;
}

}  // namespace

Command info_command() {
  const auto arguments = std::make_shared<InfoArguments>();
  Command command{.name = "info",
                  .summary = "Show the CPU, LLVM, threads, memory and cache that would be used",
                  .examples = {"shapejit info", "SHAPEJIT_CPU=x86-64-v2 shapejit info --json"},
                  .run = [arguments] { return run_info(*arguments); }};
  add_json_flag(command, arguments->json);
  add_engine_flags(command, arguments->engine);
  return command;
}

}  // namespace shapejit::cli
