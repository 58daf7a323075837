#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/warmup.hpp"

namespace shapejit::cli {

void warmup_command(CommandLine& line) {
  line.examples = {"shapejit warmup",
                   "shapejit warmup --method rdst --shapelet-lengths 7,9,11 --precision float32",
                   "shapejit warmup model.sjm --cpu haswell --cpu skylake-avx512"};
  std::string model;
  std::vector<std::string> cpus;
  line.positional("MODEL", "A model file, in place of the options of a fit", model, Need::optional);
  line.option("--cpu", "NAME,...", "LLVM names of the CPUs to compile for (default: this one)",
              store_list(cpus));
  JsonFlag json(line);
  RecipeFlags fit(line);
  line.parse();

  const Recipe recipe = fit.recipe();
  if (!model.empty() && fit.are_given())
    reject("give either a model or the options of a fit, not both");
  // A job goes on without the cache, but filling it is this command's whole purpose.
  const CacheInfo cache = cache_info();
  if (!cache.enabled) reject("the kernel cache is switched off by SHAPEJIT_DISABLE_CACHE");
  if (!cache.problem.empty()) fail("kernel cache: {}", cache.problem);
  const std::string folder = cache.directory.string();
  const auto ids = model.empty() ? recipe.kernel_ids() : AnyModel::load(model).kernel_ids();
  const auto compile = [&] {
    return warm_up_kernels(Engine({}, reporting_on_console()), ids, cpus);
  };
  const EngineStatistics done = compile();
  // A fault may have been cured on the way. A second engine shows what the cache really holds.
  const std::uint64_t missing = compile().kernels_compiled;
  clear_progress();
  if (missing != 0) {
    fail(
        "{} kernels could not be kept in {}: check its permissions, the free space and "
        "SHAPEJIT_CACHE_MAX_SIZE",
        missing, folder);
  }
  json.print({{"directory", folder},
              {"kernels_compiled", done.kernels_compiled},
              {"kernels_loaded", done.kernels_loaded},
              {"compile_seconds", done.compile_seconds}},
             fmt::format("Compiled {} kernels into {}; {} were there already.\n",
                         done.kernels_compiled, printable(folder), done.kernels_loaded));
}

}  // namespace shapejit::cli
