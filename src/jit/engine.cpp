#include "shapejit/engine.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "jit/kernel_store.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

kernels::Target runnable_target(const std::string& option) {
  const std::vector<kernels::Target> runnable = kernels::runnable_targets();
  const std::string cpu =
      option.empty() ? environment_variable("SHAPEJIT_CPU").value_or("") : option;
  if (cpu.empty()) return runnable.back();
  try {
    kernels::Target target = kernels::target_named(cpu);
    if (std::ranges::find(runnable, target) == runnable.end()) {
      reject("CPU '{}' needs {}, but this machine has only {}", cpu, target.level,
             runnable.back().level);
    }
    return target;
  } catch (const InputError& error) {
    reject("{}{}", option.empty() ? "SHAPEJIT_CPU: " : "", error.what());
  }
}

RunOptions with_threads_resolved(RunOptions run) {
  if (run.threads > limits::max_threads) {
    reject("{} must be at most {}, not {}", option_named("threads"), limits::max_threads,
           run.threads);
  }
  if (run.threads == 0) run.threads = available_threads();
  return run;
}

}  // namespace

std::string_view version() {
  return SHAPEJIT_VERSION;
}

Engine::Engine(const EngineOptions& options, RunOptions run)
    : kernels_(std::make_shared<jit::KernelStore>(runnable_target(options.cpu), options)),
      run_(with_threads_resolved(std::move(run))) {}

Engine jit::KernelStore::engine_for(kernels::Target target, const EngineOptions& options,
                                    RunOptions run) {
  Engine engine(options, std::move(run));
  engine.kernels_ = std::make_shared<KernelStore>(std::move(target), options);
  return engine;
}

Engine Engine::with(RunOptions run) const {
  Engine engine = *this;
  engine.run_ = with_threads_resolved(std::move(run));
  return engine;
}

EngineStatistics Engine::statistics() const {
  return kernels_->statistics();
}

TargetInfo Engine::target() const {
  const kernels::Target& target = kernels_->target();
  return {kernels::host_cpu_name(), target.level, target.features, target.vector_bits,
          std::string(kernels::llvm_version())};
}

}  // namespace shapejit
