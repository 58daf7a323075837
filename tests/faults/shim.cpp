// An LD_PRELOAD library that makes file calls under one folder fail.
//
//   FAULT_FOLDER  the folder
//   FAULT_RULES   rules with spaces between them, each "CALL:PATH_PART:EFFECT:NUMBER"
//   FAULT_LOG     gets the line "CALL PATH" for each fault
//
// The effects are:
//   fail   fail with errno NUMBER, without making the call
//   flaky  the same, but only every other time
//   lie    make the call, then report errno NUMBER
//   skip   report success without making the call
//   short  transfer at most NUMBER bytes
//   type   (statfs) report the file system type NUMBER

#include <dlfcn.h>
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

namespace {

struct Fault {
  std::string effect;  ///< Empty for none.
  long number = 0;
};

std::string path_of(const char* path) {
  return path;
}

std::string path_of(int descriptor) {
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 ? path.data() : "";
}

void log_fault(const std::string& line) {
  constexpr int create_and_append = 02101;
  const long log = syscall(SYS_openat, -100, std::getenv("FAULT_LOG"), create_and_append, 0666);
  syscall(SYS_write, log, line.data(), line.size());
  syscall(SYS_close, log);
}

Fault fault_for(const std::string& call, const std::string& path) {
  const char* folder = std::getenv("FAULT_FOLDER");
  const char* rules = std::getenv("FAULT_RULES");
  if (folder == nullptr || rules == nullptr || !path.starts_with(folder)) return {};
  std::array<char, 64> name{};
  std::array<char, 64> part{};
  std::array<char, 64> effect{};
  std::array<char, 64> number{};
  for (int used = 0; std::sscanf(rules, " %63[^:]:%63[^:]:%63[^:]:%63s%n", name.data(), part.data(),
                                 effect.data(), number.data(), &used) == 4;
       rules += used) {
    if (call != name.data() || path.find(part.data()) == std::string::npos) continue;
    Fault fault{effect.data(), std::strtol(number.data(), nullptr, 0)};
    if (fault.effect == "flaky") {
      static auto* const calls = new std::map<std::string, int>;
      if (++(*calls)[call] % 2 == 0) return {};
      fault.effect = "fail";
    }
    log_fault(call + " " + path + "\n");
    return fault;
  }
  return {};
}

template <class Result, class... Arguments>
Result make_call(const Fault& fault, const char* symbol, Arguments... arguments) {
  if (fault.effect == "skip") return 0;
  const auto real = reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, symbol));
  const Result result = fault.effect == "fail" ? -1 : real(arguments...);
  if (fault.effect != "fail" && fault.effect != "lie") return result;
  errno = static_cast<int>(fault.number);
  return -1;
}

template <class File, class... Rest>
int intercept(const char* call, const char* symbol, File file, Rest... rest) {
  return make_call<int>(fault_for(call, path_of(file)), symbol, file, rest...);
}

/// "tmpfile" is an open() with O_TMPFILE.
int open_file(const char* symbol, const char* path, int flags, int mode) {
  const char* const call = (flags & O_TMPFILE) == O_TMPFILE ? "tmpfile" : "open";
  return intercept(call, symbol, path, flags, mode);
}

template <class File>
int old_stat(const char* symbol, int version, File file, void* status) {
  return make_call<int>(fault_for("stat", path_of(file)), symbol, version, file, status);
}

template <class... Offset>
ssize_t transfer(const char* call, const char* symbol, int file, const void* bytes, size_t size,
                 Offset... offset) {
  const Fault fault = fault_for(call, path_of(file));
  if (fault.effect == "short") size = std::min(size, static_cast<size_t>(fault.number));
  return make_call<ssize_t>(fault, symbol, file, bytes, size, offset...);
}

}  // namespace

// The assembler names keep these definitions apart from the C library's declarations.
#define INTERPOSE(result, symbol, parameters, body) \
  result shim_##symbol parameters __asm__(#symbol); \
  result shim_##symbol parameters {                 \
    const char* const self = #symbol;               \
    return body;                                    \
  }

// clang-format off
INTERPOSE(int, open, (const char* p, int flags, int mode), open_file(self, p, flags, mode))
INTERPOSE(int, open64, (const char* p, int flags, int mode), open_file(self, p, flags, mode))
INTERPOSE(int, close, (int f), intercept("close", self, f))
INTERPOSE(int, fsync, (int f), intercept("fsync", self, f))
INTERPOSE(int, fcntl, (int f, int command, void* data), intercept("lock", self, f, command, data))
INTERPOSE(int, fcntl64, (int f, int command, void* data), intercept("lock", self, f, command, data))
INTERPOSE(int, mkdir, (const char* p, int mode), intercept("mkdir", self, p, mode))
INTERPOSE(int, link, (const char* p, const char* to), intercept("link", self, p, to))
INTERPOSE(int, linkat, (int f, const char* p, int g, const char* to, int flags), make_call<int>(fault_for("link", to), self, f, p, g, to, flags))
INTERPOSE(int, flock, (int f, int how), intercept("flock", self, f, how))
INTERPOSE(int, rename, (const char* p, const char* to), intercept("rename", self, p, to))
INTERPOSE(int, unlink, (const char* p), intercept("unlink", self, p))
INTERPOSE(int, stat, (const char* p, void* status), intercept("stat", self, p, status))
INTERPOSE(int, lstat, (const char* p, void* status), intercept("stat", self, p, status))
INTERPOSE(int, fstat, (int f, void* status), intercept("stat", self, f, status))
// What those three are called in a build for a glibc before 2.33.
INTERPOSE(int, __xstat, (int v, const char* p, void* status), old_stat(self, v, p, status))
INTERPOSE(int, __lxstat, (int v, const char* p, void* status), old_stat(self, v, p, status))
INTERPOSE(int, __fxstat, (int v, int f, void* status), old_stat(self, v, f, status))
INTERPOSE(ssize_t, read, (int f, void* b, size_t n), transfer("read", self, f, b, n))
INTERPOSE(ssize_t, pread64, (int f, void* b, size_t n, off_t at), transfer("read", self, f, b, n, at))
INTERPOSE(ssize_t, pwrite, (int f, void* b, size_t n, off_t at), transfer("write", self, f, b, n, at))
INTERPOSE(ssize_t, pwrite64, (int f, void* b, size_t n, off_t at), transfer("write", self, f, b, n, at))
// clang-format on

int shim_statfs(const char* path, struct statfs* system) __asm__("statfs");
int shim_statfs(const char* path, struct statfs* system) {
  const Fault fault = fault_for("statfs", path);
  const int result = make_call<int>(fault, "statfs", path, system);
  if (fault.effect == "type") system->f_type = fault.number;
  return result;
}
