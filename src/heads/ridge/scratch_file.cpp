#include "ridge/scratch_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace shapejit::ridge {
namespace {

bool lies_in_memory(const std::filesystem::path& directory) {
  struct statfs status{};
  return statfs(directory.c_str(), &status) == 0 &&
         (status.f_type == TMPFS_MAGIC || status.f_type == RAMFS_MAGIC);
}

std::filesystem::path choose_directory(const RunOptions& run) {
  if (!run.scratch_directory.empty()) return run.scratch_directory;
  const std::filesystem::path usual = environment_variable("TMPDIR").value_or("/tmp");
  const char* const on_disk = "/var/tmp";
  const bool better =
      lies_in_memory(usual) && !lies_in_memory(on_disk) && access(on_disk, W_OK) == 0;
  return better ? on_disk : usual;
}

int open_without_name(const std::filesystem::path& directory) {
  const int descriptor = open(directory.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor >= 0) return descriptor;
  // NFS has no O_TMPFILE. The file is still empty for the moment that it has a name.
  std::string name = directory / "shapejit-scratch-XXXXXX";
  const int named = mkostemp(name.data(), O_CLOEXEC);
  if (named >= 0) unlink(name.c_str());
  return named;
}

/// Returns an error number, or 0.
int reserve_space(int descriptor, std::uint64_t size) {
  // Going past this limit would kill the process with SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) return EFBIG;
  struct statfs status{};
  if (fstatfs(descriptor, &status) == 0 && status.f_blocks > 0 &&
      size / static_cast<std::uint64_t>(status.f_bsize) > status.f_bavail) {
    return ENOSPC;
  }
  if (TEMP_FAILURE_RETRY(fallocate(descriptor, 0, 0, static_cast<off_t>(size))) == 0) return 0;
  return errno == EOPNOTSUPP || errno == ENOSYS ? 0 : errno;
}

template <class Byte, class Call>
void transfer_all(const Call& call, int descriptor, std::uint64_t offset, std::span<Byte> bytes,
                  std::string_view verb, const std::filesystem::path& directory) {
  while (!bytes.empty()) {
    const ssize_t moved = TEMP_FAILURE_RETRY(
        call(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (moved <= 0) {
      fail("cannot {} the scratch file in {}: {}", verb, directory.string(),
           std::generic_category().message(moved < 0 ? errno : EIO));
    }
    bytes = bytes.subspan(static_cast<std::size_t>(moved));
    offset += static_cast<std::uint64_t>(moved);
  }
}

}  // namespace

ScratchFile::ScratchFile(const RunOptions& run, std::uint64_t size, std::uint64_t spare_memory)
    : directory_(choose_directory(run)) {
  const auto refuse = [&](std::string_view cause) {
    reject(
        "fitting needs {} of scratch space for features that do not fit in memory, but {} cannot "
        "hold it: {}; choose another scratch directory, or raise the memory limit",
        format_byte_size(size), directory_.string(), cause);
  };
  if (size > spare_memory && lies_in_memory(directory_)) refuse("it lies in memory itself");
  descriptor_ = open_without_name(directory_);
  const int error = descriptor_ < 0 ? errno : reserve_space(descriptor_, size);
  if (error == 0) return;
  if (descriptor_ >= 0) close(descriptor_);
  refuse(std::generic_category().message(error));
}

ScratchFile::~ScratchFile() {
  close(descriptor_);
}

void ScratchFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  // A cgroup is charged for cached pages, and can take back only those that have reached the disk.
  // So earlier writes are waited for, and this one is sent on its way.
  if (offset > 0 &&
      sync_file_range(descriptor_, 0, static_cast<off_t>(offset), SYNC_FILE_RANGE_WAIT_BEFORE) !=
          0 &&
      (errno == EIO || errno == ENOSPC || errno == EDQUOT)) {
    fail("cannot write the scratch file in {}: {}", directory_.string(),
         std::generic_category().message(errno));
  }
  transfer_all(pwrite, descriptor_, offset, bytes, "write", directory_);
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes.size()),
                  SYNC_FILE_RANGE_WRITE);
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  transfer_all(pread, descriptor_, offset, bytes, "read", directory_);
}

}  // namespace shapejit::ridge
