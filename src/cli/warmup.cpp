#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/warmup.hpp"

namespace shapejit::cli {
namespace {

struct WarmupArguments {
  std::string model;
  std::vector<std::string> cpus;
  RecipeFlags fit;
  bool json = false;
};

/// A job goes on without the cache, but filling it is this command's whole purpose.
std::filesystem::path usable_cache_folder() {
  const CacheInfo info = cache_info();
  if (!info.enabled) reject("the kernel cache is switched off by SHAPEJIT_DISABLE_CACHE");
  if (!info.problem.empty()) fail("kernel cache: {}", info.problem);
  return info.directory;
}

int run_warmup(const WarmupArguments& arguments) {
  const Recipe recipe = arguments.fit.recipe();
  if (!arguments.model.empty() && arguments.fit.are_given()) {
    reject("give either a model or the options of a fit, not both");
  }
  const std::filesystem::path folder = usable_cache_folder();
  const auto ids =
      arguments.model.empty() ? recipe.kernel_ids() : AnyModel::load(arguments.model).kernel_ids();
  const auto compile = [&] {
    return warm_up_kernels(EngineSettings().make_engine(), ids, arguments.cpus);
  };
  const EngineStatistics done = compile();
  // A fault may have been cured on the way. A second engine shows what the cache really holds.
  const std::uint64_t missing = compile().kernels_compiled;
  clear_progress();
  if (missing != 0) {
    fail(
        "{} kernels could not be kept in {}: check its permissions, the free space and "
        "SHAPEJIT_CACHE_MAX_SIZE",
        missing, folder.string());
  }
  if (arguments.json) {
    print(json_text({{"directory", folder.string()},
                     {"kernels_compiled", done.kernels_compiled},
                     {"kernels_loaded", done.kernels_loaded},
                     {"compile_seconds", done.compile_seconds}}));
  } else {
    print(fmt::format("Compiled {} kernels into {}; {} were there already.\n",
                      done.kernels_compiled, printable(folder.string()), done.kernels_loaded));
  }
  return exit_success;
}

}  // namespace

Command warmup_command() {
  const auto arguments = std::make_shared<WarmupArguments>();
  Command command{
      .name = "warmup",
      .summary = "Compile into the cache the kernels that a fit's options or a model need",
      .examples = {"shapejit warmup",
                   "shapejit warmup --method rdst --shapelet-lengths 7,9,11 --precision float32",
                   "shapejit warmup model.sjm --cpu haswell --cpu skylake-avx512"},
      .run = [arguments] { return run_warmup(*arguments); }};
  command.positional("MODEL", "A model file, in place of the options of a fit", arguments->model)
      .required = false;
  command
      .option("--cpu", "NAME,...", "LLVM names of the CPUs to compile for (default: this one)",
              store(arguments->cpus))
      .list = true;
  add_json_flag(command, arguments->json);
  add_recipe_flags(command, arguments->fit);
  return command;
}

}  // namespace shapejit::cli
