#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shapejit::kernels {

/// What kernels are compiled for. CPUs are rounded down to a few levels, such as the x86-64
/// psABI's, because the kernels use nothing that varies within one, and a mixed cluster can then
/// share them.
struct Target {
  std::string triple;
  std::string level;                  ///< An LLVM CPU name.
  std::vector<std::string> features;  ///< All that the level has.
  unsigned vector_bits = 0;

  bool operator==(const Target&) const = default;
};

/// The levels of an architecture ("x86_64" or "aarch64"), from the oldest to the newest.
std::vector<Target> targets_of(std::string_view architecture);

/// The levels that this machine can run, from the oldest to the newest. They come from the features
/// that the CPU reports, not from its name: virtual machines mask features.
std::vector<Target> runnable_targets();

/// The level of a CPU of this architecture, by its LLVM name or "native". Throws InputError.
Target target_named(std::string_view cpu);

/// That of the named CPU, or else of SHAPEJIT_CPU, or else the newest. Throws InputError if this
/// machine cannot run it.
Target target_to_run(const std::string& option);

std::string host_cpu_name();
std::string_view llvm_version();

}  // namespace shapejit::kernels
