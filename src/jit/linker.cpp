#include "jit/linker.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#if LLVM_VERSION_MAJOR >= 21
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif
#include <fcntl.h>
#include <llvm/Object/ELFObjectFile.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace shapejit::jit {
namespace {

template <class T>
T value_or_fail(llvm::Expected<T> result) {
  if (!result) fail("cannot load a kernel: {}", llvm::toString(result.takeError()));
  return std::move(*result);
}

/// perf looks for the names of generated code in this file.
void tell_perf(std::string_view object, std::string_view name,
               std::span<const kernels::EntryPoint> entry_points, const kernels::Kernel& kernel) {
  const auto file = value_or_fail(llvm::object::ObjectFile::createObjectFile({object, ""}));
  const int map = ::open(fmt::format("/tmp/perf-{}.map", getpid()).c_str(),
                         O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (map < 0) return;
  for (const llvm::object::ELFSymbolRef symbol : file->symbols()) {
    const auto entry = std::ranges::find(entry_points, value_or_fail(symbol.getName()).str(),
                                         &kernels::EntryPoint::name);
    if (entry == entry_points.end()) continue;
    dprintf(map, "%s",
            fmt::format("{:x} {:x} {} [{}]\n",
                        reinterpret_cast<std::uintptr_t>(kernel.entries.at(entry->index)),
                        symbol.getSize(), entry->name, name)
                .c_str());
  }
  ::close(map);
}

}  // namespace

bool can_make_code() {
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return false;
  const bool allowed = mprotect(page, 1, PROT_READ | PROT_EXEC) == 0;
  munmap(page, 1);
  return allowed;
}

struct Linker::Session {
  // Linking stays on the calling thread: a pool of ORC's own would not survive a fork.
  llvm::orc::ExecutionSession execution{value_or_fail(llvm::orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<llvm::orc::InPlaceTaskDispatcher>()))};
  std::unique_ptr<llvm::jitlink::JITLinkMemoryManager> memory =
      value_or_fail(llvm::jitlink::InProcessMemoryManager::Create());
  llvm::orc::ObjectLinkingLayer layer{execution, *memory};
  unsigned objects = 0;
};

Linker::Linker() : session_(std::make_unique<Session>()) {
  // The lookup that set the work off fails too, so nothing is lost by keeping this off the
  // terminal.
  session_->execution.setErrorReporter(llvm::consumeError);
}

Linker::~Linker() {
  llvm::consumeError(session_->execution.endSession());
}

kernels::Kernel Linker::link(std::string_view object, std::string_view name,
                             std::span<const kernels::EntryPoint> entry_points) {
  // Every object uses the same names, so each gets a library of its own.
  llvm::orc::JITDylib& library =
      session_->execution.createBareJITDylib(std::to_string(session_->objects++));
  if (llvm::Error error =
          session_->layer.add(library, llvm::MemoryBuffer::getMemBufferCopy(object))) {
    fail("cannot load a kernel: {}", llvm::toString(std::move(error)));
  }
  kernels::Kernel kernel;
  for (const kernels::EntryPoint& entry : entry_points) {
    kernel.entries.at(entry.index) =
        value_or_fail(session_->execution.lookup({&library}, entry.name))
            .getAddress()
            .toPtr<void*>();
  }
  if (environment_variable("SHAPEJIT_PERF_MAP").value_or("0") != "0")
    tell_perf(object, name, entry_points, kernel);
  return kernel;
}

}  // namespace shapejit::jit
