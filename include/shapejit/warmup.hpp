#pragma once

#include <span>
#include <string>

#include "shapejit/engine.hpp"
#include "shapejit/options.hpp"
#include "shapejit/transform.hpp"

namespace shapejit {

/// Compiles into the engine's cache the kernels that fitting and transforming with these options
/// need, for univariate and multivariate data. `cpus` are LLVM CPU names of this architecture,
/// which this machine need not be able to run; none means the engine's own, whose kernels are also
/// loaded. Returns what this call did. Fractional lengths need `options.min_length`.
EngineStatistics warm_up(const Engine& engine, const TransformOptions& options,
                         std::span<const std::string> cpus = {});

/// The same for the kernels that a fitted transform needs.
EngineStatistics warm_up(const Engine& engine, const ShapeletTransform& transform,
                         std::span<const std::string> cpus = {});

}  // namespace shapejit
