#include "kernels/compile.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Triple.h>

#include "base/fail.hpp"
#include "kernels/emitter.hpp"

namespace shapejit::kernels {
namespace {

Value emit_entry_point(EntryPoint entry, const Emitter& e) {
  const auto [routine, layout] = entry;
  switch (routine) {
    case Routine::normalize:
      return emit_normalize(e);
    case Routine::profile:
      return emit_profile(e);
    case Routine::scan:
      return emit_scan(e);
    case Routine::sum_windows:
      return emit_sum_windows(e);
    case Routine::estimate_normalized:
    case Routine::estimate_raw:
      return emit_estimate(e, layout, routine == Routine::estimate_normalized);
    case Routine::sift:
    case Routine::sift_weighted:
      return emit_sift(e, layout, routine == Routine::sift_weighted);
    case Routine::tally:
      return emit_tally(e, layout);
    case Routine::refine_normalized:
    case Routine::refine_raw:
      return emit_refine(e, routine == Routine::refine_normalized);
    case Routine::lay_out_normalized:
    case Routine::lay_out_raw:
      return emit_lay_out(e, routine == Routine::lay_out_normalized);
    default:
      return emit_refine_laid_out(e);
  }
}

/// LLVM 21 changed triples from strings to objects.
auto triple_of(const Target& target) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::Triple(target.triple);
#else
  return target.triple;
#endif
}

void emit_module(llvm::Module& module, const Signature& signature, const Target& target) {
  module.setTargetTriple(triple_of(target));
  for (const EntryPoint entry : entry_points_of(signature)) {
    ir::define_function(module, entry.name().c_str(), [&] {
      return emit_entry_point(entry, Emitter(signature, target.vector_bits));
    });
  }
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(llvm::Attribute::NoUnwind);
    function.addFnAttr("target-cpu", target.level);
    function.addFnAttr("target-features", "+" + llvm::join(target.features, ",+"));
    // Left alone, LLVM splits 512-bit vectors in two.
    function.addFnAttr("prefer-vector-width", std::to_string(target.vector_bits));
    function.addFnAttr("min-legal-vector-width", std::to_string(target.vector_bits));
  }
  // Distributions build LLVM without assertions, so nothing else would notice bad IR.
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) {
    fail("internal error in kernel {}: {}", signature.name(), problems);
  }
}

std::unique_ptr<llvm::TargetMachine> machine_for(const Target& target) {
  [[maybe_unused]] static const bool failed =
      llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
  std::string problem;
  const llvm::Target* backend = llvm::TargetRegistry::lookupTarget(triple_of(target), problem);
  if (backend == nullptr) fail("LLVM cannot compile for {}: {}", target.triple, problem);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple_of(target), target.level, "", options, llvm::Reloc::PIC_));
}

}  // namespace

std::vector<EntryPoint> entry_points_of(const Signature& signature) {
  using enum Routine;
  if (signature.family == Family::direct) return {{normalize}, {profile}, {scan}};
  if (signature.family == Family::refine) {
    return {
        {refine_normalized}, {refine_raw}, {lay_out_normalized}, {lay_out_raw}, {refine_laid_out}};
  }
  std::vector<EntryPoint> entries{{normalize}, {sum_windows}};
  for (const Layout layout : {Layout::wide, Layout::narrow}) {
    for (const Routine routine : {estimate_normalized, estimate_raw, sift}) {
      entries.push_back({routine, layout});
    }
    if (layout != Layout::narrow) entries.push_back({sift_weighted, layout});
    if (signature.float32) entries.push_back({tally, layout});
  }
  return entries;
}

std::string compile(const Signature& signature, const Target& target) {
  const std::unique_ptr<llvm::TargetMachine> machine = machine_for(target);
  llvm::LLVMContext context;
  llvm::Module module(signature.name(), context);
  module.setDataLayout(machine->createDataLayout());
  emit_module(module, signature, target);

  // The emitters write the loops as they should run, so only the code generator's passes are
  // needed.
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    fail("LLVM cannot write objects for {}", target.triple);
  }
  passes.run(module);
  return std::string(object);
}

std::string ir_text(const Signature& signature, const Target& target) {
  llvm::LLVMContext context;
  llvm::Module module(signature.name(), context);
  emit_module(module, signature, target);
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

}  // namespace shapejit::kernels
