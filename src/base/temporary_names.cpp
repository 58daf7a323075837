#include "base/temporary_names.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <string>
#include <string_view>

namespace shapejit {
namespace {

// The digits are 8 that tell our files from other programs', 8 of the writer's boot, and 16 random
// ones, because process ids and host names repeat across a cluster.
constexpr std::string_view our_digits = "5ba9e717";
constexpr std::size_t digits_and_suffix = 32 + 4;

std::string boot_digits() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id.size() < 8 ? fmt::format("{:08x}", std::random_device()()) : id.substr(0, 8);
}

std::string start_for(const std::filesystem::path& path) {
  // The limit on a name counts bytes, and some file systems refuse half a character.
  const std::string name = path.filename().string();
  std::size_t kept = std::min<std::size_t>(name.size(), 128);
  while (kept > 0 && (name[kept] & 0xc0) == 0x80) --kept;
  return fmt::format(".{}.{}", name.substr(0, kept), our_digits);
}

}  // namespace

std::filesystem::path temporary_beside(const std::filesystem::path& path) {
  std::random_device entropy;
  return path.parent_path() /
         fmt::format("{}{}{:08x}{:08x}.tmp", start_for(path), boot_digits(), entropy(), entropy());
}

void remove_orphans_beside(const std::filesystem::path& path, std::time_t now) {
  constexpr std::time_t minute = 60;
  constexpr std::time_t month = minute * 60 * 24 * 30;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_of(path), error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name[0] != '.' || !name.ends_with(".tmp") || name.size() <= digits_and_suffix) continue;
    const std::string digits = name.substr(name.size() - digits_and_suffix);
    if (!digits.starts_with(our_digits)) continue;
    const int file = ::open(entry->path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) continue;
    const bool unlocked = ::flock(file, LOCK_SH | LOCK_NB) == 0;
    if (struct stat status{}; (unlocked || errno != EWOULDBLOCK) && ::fstat(file, &status) == 0) {
      // Another host's lock may not show here. Its writer is given up once it is idle, and its
      // file has been written by us, or it has been idle for longer than any job runs.
      const std::time_t patience = name.starts_with(start_for(path)) ? minute : month;
      if ((unlocked && digits.substr(8, 8) == boot_digits()) || now - status.st_mtime > patience)
        ::unlink(entry->path().c_str());
    }
    ::close(file);
  }
}

}  // namespace shapejit
