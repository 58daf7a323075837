#include "base/atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <utility>

#include "base/fail.hpp"

namespace shapejit {
namespace {

/// The name is random because process ids and host names repeat across a cluster.
std::filesystem::path temporary_beside(const std::filesystem::path& path) {
  std::random_device entropy;
  return path.parent_path() / fmt::format(".{:.128}.{:08x}{:08x}{:08x}{:08x}.tmp",
                                          path.filename().string(), entropy(), entropy(), entropy(),
                                          entropy());
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path path, mode_t mode)
    : path_(std::move(path)), temporary_(temporary_beside(path_)) {
  descriptor_ = static_cast<int>(TEMP_FAILURE_RETRY(
      ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)));
  if (descriptor_ < 0) fail_with_errno();
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!committed_) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  overwrite(size_, bytes);
  size_ += static_cast<off_t>(bytes.size());
}

void AtomicFile::overwrite(off_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(::pwrite(descriptor_, bytes.data(), bytes.size(), offset));
    if (written < 0) fail_with_errno();
    bytes.remove_prefix(static_cast<std::size_t>(written));
    offset += written;
  }
}

void AtomicFile::commit() {
  if (TEMP_FAILURE_RETRY(::fsync(descriptor_)) != 0) fail_with_errno();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_with_errno();
  if (::rename(temporary_.c_str(), path_.c_str()) != 0) fail_with_errno();
  committed_ = true;
}

void AtomicFile::fail_with_errno() const {
  const std::error_code cause(errno, std::generic_category());
  fail("cannot write {}: {}", path_.string(), cause.message());
}

}  // namespace shapejit
