#pragma once

#include <span>
#include <string>

#include "shapejit/transform.hpp"

namespace shapejit {

/// Compiles kernels into the engine's cache, and returns what that took. `cpus` are LLVM CPU names
/// of this architecture, which this machine need not be able to run; none means the engine's own,
/// whose kernels are also loaded.
EngineStatistics warm_up_kernels(const Engine& engine, std::span<const unsigned> ids,
                                 std::span<const std::string> cpus = {});

/// Those that a fit needs. Lengths that are fractions need the option min_length.
inline EngineStatistics warm_up(const Engine& engine, const Recipe& recipe,
                                std::span<const std::string> cpus = {}) {
  return warm_up_kernels(engine, recipe.kernel_ids(), cpus);
}

inline EngineStatistics warm_up(const Engine& engine, const AnyModel& model,
                                std::span<const std::string> cpus = {}) {
  return warm_up_kernels(engine, model.kernel_ids(), cpus);
}

}  // namespace shapejit
