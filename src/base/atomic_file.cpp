#include "base/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <utility>

#include "base/size_limit_guard.hpp"

namespace shapejit {
namespace {

/// The name is random because process ids and host names repeat across a cluster.
std::filesystem::path temporary_beside(const std::filesystem::path& path) {
  std::random_device entropy;
  // The limit on a name counts bytes, and some file systems refuse half a character.
  const std::string name = path.filename().string();
  std::size_t kept = std::min<std::size_t>(name.size(), 128);
  while (kept > 0 && (name[kept] & 0xc0) == 0x80) --kept;
  return path.parent_path() / fmt::format(".{}.{:08x}{:08x}{:08x}{:08x}.tmp", name.substr(0, kept),
                                          entropy(), entropy(), entropy(), entropy());
}

mode_t mode_until_replaced(const std::filesystem::path& path) {
  return ::access(path.c_str(), F_OK) == 0 ? 0600 : 0666;
}

}  // namespace

std::filesystem::path follow_links(std::filesystem::path path) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (int depth = 0; depth < 40 && fs::is_symlink(path, error); ++depth) {
    path = fs::canonical(fs::absolute(path).parent_path()) / path.filename();
    if (path.string().starts_with("/proc/")) break;
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

AtomicFile::AtomicFile(const std::filesystem::path& path)
    : AtomicFile(follow_links(path), mode_until_replaced(path)) {
  struct stat old{};
  if (::lstat(path_.c_str(), &old) != 0) return;
  if (!S_ISREG(old.st_mode)) {
    errno = S_ISDIR(old.st_mode) ? EISDIR : EEXIST;
    fail_with_errno();
  }
  // Where the group cannot be kept, the new one must not gain the old one's rights.
  const bool same_group = ::fchown(descriptor_, -1, old.st_gid) == 0;
  ::fchmod(descriptor_, old.st_mode & (same_group ? 0777 : 0707));
}

AtomicFile::AtomicFile(std::filesystem::path path, mode_t mode)
    : path_(std::move(path)), temporary_(temporary_beside(path_)) {
  descriptor_ = static_cast<int>(TEMP_FAILURE_RETRY(
      ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)));
  if (descriptor_ < 0) fail_with_errno();
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  // Even a rename leaves this name if it was a link to its target.
  ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  overwrite(size_, bytes);
  size_ += static_cast<off_t>(bytes.size());
}

void AtomicFile::overwrite(off_t offset, std::string_view bytes) {
  const SizeLimitGuard guard;
  while (!bytes.empty()) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(::pwrite(descriptor_, bytes.data(), bytes.size(), offset));
    if (written == 0) errno = ENOSPC;
    if (written <= 0) fail_with_errno();
    bytes.remove_prefix(static_cast<std::size_t>(written));
    offset += written;
  }
}

void AtomicFile::commit() {
  sync_and_close();
  rename();
}

void AtomicFile::commit_unless_present() {
  sync_and_close();
  if (TEMP_FAILURE_RETRY(::link(temporary_.c_str(), path_.c_str())) == 0 || errno == EEXIST) return;
  rename();  // Some file systems have no hard links.
}

void AtomicFile::sync_and_close() {
  // EINVAL means a file system that has nothing to sync.
  if (TEMP_FAILURE_RETRY(::fsync(descriptor_)) != 0 && errno != EINVAL) fail_with_errno();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_with_errno();
}

void AtomicFile::rename() {
  struct stat written{};
  if (TEMP_FAILURE_RETRY(::lstat(temporary_.c_str(), &written)) != 0) fail_with_errno();
  if (TEMP_FAILURE_RETRY(::rename(temporary_.c_str(), path_.c_str())) != 0) {
    // NFS repeats a request whose reply was lost, and reports how the repeat failed.
    const int cause = errno;
    struct stat named{};
    if (::lstat(path_.c_str(), &named) != 0 || named.st_ino != written.st_ino) {
      errno = cause;
      fail_with_errno();
    }
  }
}

void AtomicFile::fail_with_errno() const {
  const std::error_code cause(errno, std::generic_category());
  throw WriteError(fmt::format("cannot write {}: {}", path_.string(), cause.message()),
                   cause.value());
}

}  // namespace shapejit
