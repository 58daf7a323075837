#include "shapejit/engine.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/resources.hpp"
#include "jit/kernel_store.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

RunOptions with_threads_resolved(RunOptions run) {
  if (run.threads > limits::max_threads) {
    reject("{} must be at most {}, not {}", option_named("threads"), limits::max_threads,
           run.threads);
  }
  run.threads = run.threads == 0 ? available_threads() : threads_with_room(run.threads);
  return run;
}

}  // namespace

std::string_view version() {
  return SHAPEJIT_VERSION;
}

Engine::Engine(const EngineOptions& options, RunOptions run)
    : kernels_(std::make_shared<jit::KernelStore>(kernels::target_to_run(options.cpu), options)),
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
