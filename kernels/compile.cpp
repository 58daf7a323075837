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

struct Definition {
  EntryPoint entry;
  std::vector<Parameter> parameters;
  std::function<Value(const Emitter&)> emit;
};

class Definitions : public std::vector<Definition> {
 public:
  template <class... Parts, class... Settings>
  void add(Routine<Parts...> routine, const std::string& name,
           Value (*emit)(const Emitter&, Settings...), Settings... settings) {
    push_back(
        {{layout == Layout::narrow ? name + "_narrow" : name, entry_index(routine.id, layout)},
         {{typeid(Parts), !std::is_const_v<Parts>}...},
         [=](const Emitter& e) { return emit(e, settings...); }});
  }

  Layout layout = Layout::wide;
};

Definitions definitions_of(const Signature& signature) {
  using namespace routines;
  Definitions all;
  if (signature.family == Family::refine) {
    all.add(refine_normalized, "refine_normalized", emit_refine, true);
    all.add(refine_raw, "refine_raw", emit_refine, false);
    all.add(lay_out_normalized, "lay_out_normalized", emit_lay_out, true);
    all.add(lay_out_raw, "lay_out_raw", emit_lay_out, false);
    all.add(refine_laid_out, "refine_laid_out", emit_refine_laid_out);
    all.add(refine_firsts, "refine_firsts", emit_refine_firsts);
    return all;
  }
  if (signature.family != Family::pool16) all.add(normalize, "normalize", emit_normalize);
  if (signature.family == Family::pool16) all.add(sum_windows, "sum_windows", emit_sum_windows);
  if (signature.family == Family::pool8 || signature.family == Family::pool16) {
    all.add(pool, "pool", emit_pool);
    all.add(trace, "trace", emit_trace);
    return all;
  }
  if (signature.family == Family::direct) {
    all.add(profile, "profile", emit_profile);
    all.add(scan, "scan", emit_scan);
    return all;
  }
  all.add(sum_windows, "sum_windows", emit_sum_windows);
  if (signature.family == Family::screen16) {
    if (!signature.float32) all.add(normalize_roughly, "normalize_roughly", emit_normalize_roughly);
    if (!signature.float32 && !signature.multivariate) {
      all.add(estimate_few_normalized, "estimate_few_normalized", emit_estimate_few_normalized);
      all.add(estimate_few_raw, "estimate_few_raw", emit_estimate_few_raw);
    }
    all.add(choose_normalized, "choose_normalized", emit_choose, true);
    all.add(choose_raw, "choose_raw", emit_choose, false);
  }
  all.add(sift_weighted, "sift_weighted", emit_sift, Layout::wide, true);
  for (const Layout layout : {Layout::wide, Layout::narrow}) {
    all.layout = layout;
    all.add(estimate_normalized, "estimate_normalized", emit_estimate, layout, true);
    all.add(estimate_raw, "estimate_raw", emit_estimate, layout, false);
    all.add(sift, "sift", emit_sift, layout, false);
    if (signature.float32) all.add(tally, "tally", emit_tally, layout);
  }
  return all;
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
  for (const Definition& routine : definitions_of(signature)) {
    ir::define_function(module, routine.entry.name.c_str(), routine.parameters.size(), [&] {
      return routine.emit(Emitter(signature, target.vector_bits, routine.parameters));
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
  // By default LLVM fuses a product with a sum only where the IR allows it, and ours never does.
  const llvm::TargetOptions options;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple_of(target), target.level, "", options, llvm::Reloc::PIC_));
}

}  // namespace

std::vector<EntryPoint> entry_points_of(const Signature& signature) {
  std::vector<EntryPoint> entries;
  for (const Definition& routine : definitions_of(signature)) entries.push_back(routine.entry);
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
