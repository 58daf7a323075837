// OpenBLAS's single-threaded build hands out its workspaces without a lock, so two threads can get
// the same one and corrupt each other's products. It also retries for ever when it cannot map one.
// The linker sends its requests here instead (--wrap), where each thread has workspaces of its own:
// there is no lock, and so none that a fork could leave held.

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

namespace shapejit::linalg {
namespace {

class Workspaces {
 public:
  Workspaces() = default;
  Workspaces(const Workspaces&) = delete;
  Workspaces& operator=(const Workspaces&) = delete;
  ~Workspaces() {
    for (void* workspace : idle_) munmap(workspace, bytes);
  }

  void* take() {
    if (!idle_.empty()) {
      void* workspace = idle_.back();
      idle_.pop_back();
      return workspace;
    }
    idle_.reserve(++mapped_);
    void* workspace = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (workspace == MAP_FAILED) throw std::bad_alloc();
    return workspace;
  }

  void give_back(void* workspace) { idle_.push_back(workspace); }

 private:
  /// OpenBLAS's BUFFER_SIZE on x86-64 and AArch64, with its margin. A call touches a few MiB.
  static constexpr std::size_t bytes = (128 << 20) + (64 << 10);

  std::vector<void*> idle_;
  std::size_t mapped_ = 0;
};

thread_local Workspaces workspaces;

}  // namespace

extern "C" void* __wrap_blas_memory_alloc(int /*position*/) {
  return workspaces.take();
}

extern "C" void __wrap_blas_memory_free(void* workspace) {
  workspaces.give_back(workspace);
}

}  // namespace shapejit::linalg
