#include "shapejit/warmup.hpp"

#include <fmt/core.h>

#include <memory>

#include "base/fail.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/models.hpp"
#include "cli/output.hpp"
#include "shapejit/cache.hpp"

namespace shapejit::cli {
namespace {

struct WarmupArguments {
  std::string model;
  std::vector<std::string> cpus;
  TransformOptions options;
  bool json = false;
};

/// A job goes on without the cache, but filling it is this command's whole purpose.
std::filesystem::path usable_cache_folder() {
  const CacheInfo info = cache_info();
  if (!info.enabled) reject("the kernel cache is switched off by SHAPEJIT_DISABLE_CACHE");
  if (!info.problem.empty()) fail("kernel cache: {}", info.problem);
  return info.directory;
}

EngineStatistics compile_ahead(const WarmupArguments& arguments,
                               std::span<const ShapeletTransform> transforms) {
  const Engine engine = EngineSettings().make_engine();
  if (transforms.empty()) return warm_up(engine, arguments.options, arguments.cpus);
  for (const ShapeletTransform& transform : transforms) {
    warm_up(engine, transform, arguments.cpus);
  }
  return engine.statistics();
}

int run_warmup(const WarmupArguments& arguments) {
  if (!arguments.model.empty() && arguments.options != TransformOptions()) {
    reject("give either a model or the options of a fit, not both");
  }
  const std::filesystem::path folder = usable_cache_folder();
  std::vector<ShapeletTransform> transforms;
  if (!arguments.model.empty()) transforms = transforms_of(load_model(arguments.model).model);
  const EngineStatistics done = compile_ahead(arguments, transforms);
  // A fault may have been cured on the way. A second engine shows what the cache really holds.
  const std::uint64_t missing = compile_ahead(arguments, transforms).kernels_compiled;
  clear_progress();
  if (missing != 0) {
    fail(
        "{} kernels could not be kept in {}: check its permissions, the free space and "
        "SHAPEJIT_CACHE_MAX_SIZE",
        missing, folder.string());
  }
  if (arguments.json) {
    print(Json::object({{"directory", folder.string()},
                        {"kernels_compiled", done.kernels_compiled},
                        {"kernels_loaded", done.kernels_loaded},
                        {"compile_seconds", done.compile_seconds}})
              .dump());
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
                   "shapejit warmup --shapelet-lengths 7,9,11 --precision float32",
                   "shapejit warmup model.sjm --cpu haswell --cpu skylake-avx512"},
      .run = [arguments] { return run_warmup(*arguments); }};
  command.positional("MODEL", "A model file, in place of the options of a fit", arguments->model)
      .required = false;
  command.option("--model", "FILE", "The same as MODEL", store(arguments->model));
  command
      .option("--cpu", "NAME,...", "LLVM names of the CPUs to compile for (default: this one)",
              store(arguments->cpus))
      .list = true;
  add_json_flag(command, arguments->json);
  add_transform_flags(command, arguments->options);
  return command;
}

}  // namespace shapejit::cli
