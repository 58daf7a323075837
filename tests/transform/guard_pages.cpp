// The sanitizers cannot see into compiled kernels. So here every buffer of theirs lies against a
// page that faults: at its end, or at its start where SHAPEJIT_TEST_GUARD is "start".
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "base/buffer.hpp"
#include "base/round_up.hpp"
#include "shapejit/transform.hpp"
#include "support/random_series.hpp"

namespace shapejit {
namespace {

const std::size_t page = sysconf(_SC_PAGESIZE);
const bool guards_start = [] {
  const char* side = std::getenv("SHAPEJIT_TEST_GUARD");
  return side != nullptr && std::strcmp(side, "start") == 0;
}();
thread_local std::size_t guarded_buffers = 0;

}  // namespace

// A mapping has a page that holds its size, a guard, the buffer's pages, and another guard.
void* allocate_for_kernels(std::size_t bytes) {
  const std::size_t inner = round_up(bytes + 1, page);
  void* mapping =
      mmap(nullptr, inner + 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  std::memcpy(mapping, &inner, sizeof inner);
  char* first = static_cast<char*>(mapping) + 2 * page;
  mprotect(first - page, page, PROT_NONE);
  mprotect(first + inner, page, PROT_NONE);
  ++guarded_buffers;
  return guards_start ? first : first + inner - bytes;
}

void free_for_kernels(void* memory) {
  char* last = static_cast<char*>(memory) - (guards_start ? 0 : 1);
  char* mapping = last - reinterpret_cast<std::uintptr_t>(last) % page - 2 * page;
  std::size_t inner = 0;
  std::memcpy(&inner, mapping, sizeof inner);
  munmap(mapping, inner + 3 * page);
}

namespace {

TEST(GuardPages, SurroundTheLibrarysBuffers) {
  const std::size_t before = guarded_buffers;
  const test::RandomSeries data({});
  ShapeletTransform::fit(Engine({}, {.threads = 1}), data.views, {}, {.max_shapelets = 5});
  EXPECT_GT(guarded_buffers, before + 5);

  Buffer<char> buffer;
  volatile char* bytes = buffer.reserve(100);
  bytes[0] = 1;
  bytes[99] = 1;
  EXPECT_DEATH(bytes[guards_start ? -1 : 100] = 1, "");
}

}  // namespace
}  // namespace shapejit
