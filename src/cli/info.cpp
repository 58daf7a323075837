#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/summary.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

std::string describe_cache(const CacheInfo& cache) {
  if (!cache.enabled) return "off";
  if (!cache.problem.empty()) return "unusable: " + cache.problem;
  return fmt::format("{}{}, {} in {}", cache.directory.string(),
                     cache.read_only ? " (read-only)" : "", counted(cache.entries, "kernel"),
                     format_byte_size(cache.bytes));
}

}  // namespace

void info_command(CommandLine& line) {
  line.examples = {"shapejit info", "SHAPEJIT_CPU=x86-64-v2 shapejit info --json"};
  JsonFlag json(line);
  RunFlags flags(line, false);
  line.parse();

  const Engine engine = flags.make_engine();
  const TargetInfo target = engine.target();
  const RunOptions& run = engine.run_options();
  const std::uint64_t memory = run.memory_limit != 0 ? run.memory_limit : available_memory();
  const CacheInfo cache = cache_info();
  for (const std::string& warning : cache.warnings) print_warning(warning);
  const Table lines{
      {"shapejit", std::string(version())},
      {"CPU", target.host_cpu},
      {"Kernels for", fmt::format("{}, with {}-bit vectors", target.level, target.vector_bits)},
      {"Features", fmt::format("{}", fmt::join(target.features, " "))},
      {"LLVM", target.llvm_version},
      {"Threads", std::to_string(run.threads)},
      {"Memory", format_byte_size(memory)},
      {"Cache", describe_cache(cache)},
  };
  json.print({{"version", version()},
              {"cpu", target.host_cpu},
              {"level", target.level},
              {"features", target.features},
              {"vector_bits", target.vector_bits},
              {"llvm_version", target.llvm_version},
              {"threads", run.threads},
              {"memory_bytes", memory},
              {"cache_enabled", cache.enabled},
              {"cache_directory", cache.directory.string()},
              {"cache_entries", cache.entries}},
             format_table(lines));
}

}  // namespace shapejit::cli
