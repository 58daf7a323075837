#include "kernels/target.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace shapejit::kernels {
namespace {

#if defined(__x86_64__)
constexpr std::string_view host_architecture = "x86_64";
#elif defined(__aarch64__)
constexpr std::string_view host_architecture = "aarch64";
#else
#error "shapejit has kernels for x86-64 and AArch64 only"
#endif

/// The oldest level is the architecture's baseline, which every CPU has.
std::vector<Target> targets_within(const llvm::StringMap<bool>& available) {
  std::vector<Target> targets = targets_of(host_architecture);
  const auto beyond = std::find_if(targets.begin() + 1, targets.end(), [&](const Target& target) {
    return !std::ranges::all_of(target.features,
                                [&](auto& name) { return available.lookup(name); });
  });
  targets.erase(beyond, targets.end());
  return targets;
}

}  // namespace

std::vector<Target> targets_of(std::string_view architecture) {
  if (architecture == "aarch64") return {{"aarch64-unknown-linux-gnu", "generic", {"neon"}, 128}};

  std::vector<Target> targets;
  std::vector<std::string> features;
  const auto add = [&](const char* level, unsigned bits, std::initializer_list<const char*> more) {
    features.insert(features.end(), more.begin(), more.end());
    targets.push_back({"x86_64-unknown-linux-gnu", level, features, bits});
  };
  add("x86-64", 128, {"sse", "sse2"});
  add("x86-64-v2", 128, {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "cx16", "sahf"});
  add("x86-64-v3", 256, {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"});
  add("x86-64-v4", 512, {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"});
  return targets;
}

std::vector<Target> runnable_targets() {
  return targets_within(llvm::sys::getHostCPUFeatures());
}

Target target_named(std::string_view cpu) {
  if (cpu == "native") return runnable_targets().back();
  const bool is_x86 = host_architecture == "x86_64";
  const bool known = is_x86 ? llvm::X86::parseArchX86(cpu, true) != llvm::X86::CK_None
                            : llvm::AArch64::parseCpu(cpu).has_value();
  if (!known) {
    reject("unknown CPU '{}': give native or an LLVM name for {}, such as {}", cpu,
           host_architecture, is_x86 ? "x86-64-v2, haswell or znver4" : "generic or neoverse-n1");
  }
  llvm::StringMap<bool> available;
  if (is_x86) {
    llvm::SmallVector<llvm::StringRef> listed;
    llvm::X86::getFeaturesForCPU(cpu, listed);
    for (const llvm::StringRef feature : listed) {
      available[feature] = true;
      llvm::X86::updateImpliedFeatures(feature, true, available);
    }
  }
  return targets_within(available).back();
}

Target target_to_run(const std::string& option) {
  const std::vector<Target> runnable = runnable_targets();
  const std::string cpu =
      option.empty() ? environment_variable("SHAPEJIT_CPU").value_or("") : option;
  if (cpu.empty()) return runnable.back();
  try {
    Target target = target_named(cpu);
    if (std::ranges::find(runnable, target) == runnable.end()) {
      reject("CPU '{}' needs {}, but this machine has only {}", cpu, target.level,
             runnable.back().level);
    }
    return target;
  } catch (const InputError& error) {
    reject("{}{}", option.empty() ? "SHAPEJIT_CPU: " : "", error.diagnostic());
  }
}

std::string host_cpu_name() {
  return llvm::sys::getHostCPUName().str();
}

std::string_view llvm_version() {
  return LLVM_VERSION_STRING;
}

}  // namespace shapejit::kernels
