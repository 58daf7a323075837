#include "shapejit/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/size_limit_guard.hpp"
#include "base/temporary_names.hpp"

namespace shapejit {
namespace {

int open_for_writing(const std::filesystem::path& path, int flags, mode_t mode) {
  return static_cast<int>(
      TEMP_FAILURE_RETRY(::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, mode)));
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
  // Only through /proc can a file without a name be given one.
  if (::access("/proc/self/fd", X_OK) == 0)
    descriptor_ = open_for_writing(folder_of(path_), O_TMPFILE, mode);
  if (descriptor_ < 0) {
    open_named(mode);
  } else {
    ::flock(descriptor_, LOCK_EX | LOCK_NB);
  }
}

void AtomicFile::open_named(mode_t mode) {
  named_ = true;
  for (int tries_left = 3;; --tries_left) {
    descriptor_ = open_for_writing(temporary_, O_CREAT | O_EXCL, mode);
    if (descriptor_ < 0) fail_with_errno();
    // Until it is locked, another process may take the file for an orphan.
    const bool taken = (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
                       ::access(temporary_.c_str(), F_OK) != 0;
    if (!taken || tries_left == 0) return;
    ::close(descriptor_);
    ::unlink(temporary_.c_str());
    temporary_ = temporary_beside(path_);
  }
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  // Even a rename leaves this name if it was a link to its target.
  if (named_) ::unlink(temporary_.c_str());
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
  sync();
  if (named_ || !link_as(path_)) rename();
  finish();
}

void AtomicFile::commit_unless_present() {
  sync();
  // Some file systems have no hard links.
  if (!link_as(path_) && errno != EEXIST) rename();
  finish();
}

void AtomicFile::sync() {
  // EINVAL means a file system that has nothing to sync.
  if (TEMP_FAILURE_RETRY(::fsync(descriptor_)) != 0 && errno != EINVAL) fail_with_errno();
  // Closing a copy reports what closing would, and keeps the file and its lock.
  const int copy = ::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0 || ::close(copy) != 0) fail_with_errno();
}

bool AtomicFile::link_as(const std::filesystem::path& name) const {
  if (named_) return TEMP_FAILURE_RETRY(::link(temporary_.c_str(), name.c_str())) == 0;
  const std::string file = fmt::format("/proc/self/fd/{}", descriptor_);
  return TEMP_FAILURE_RETRY(
             ::linkat(AT_FDCWD, file.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW)) == 0;
}

void AtomicFile::finish() {
  struct stat written{};
  if (named_ && ::fstat(descriptor_, &written) == 0) remove_orphans_beside(path_, written.st_mtime);
  ::close(std::exchange(descriptor_, -1));
}

void AtomicFile::rename() {
  if (!named_ && !link_as(temporary_)) fail_with_errno();
  named_ = true;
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
