#include "cache/folder.hpp"

#include <fcntl.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <system_error>
#include <utility>

#include "base/fail.hpp"
#include "base/hash.hpp"

namespace shapejit::cache {
namespace {

constexpr std::size_t name_digits = 32;

constexpr std::array<std::uint32_t, 17> network_file_systems = {
    0x00006969,  // NFS
    0x0bd00bd0,  // Lustre
    0x47504653,  // GPFS
    0x19830326,  // BeeGFS
    0x00c36400,  // Ceph
    0xff534d42,  // CIFS
    0xfe534d42,  // SMB2
    0x0000517b,  // SMB
    0x65735546,  // FUSE
    0x5346414f,  // OpenAFS
    0x6b414653,  // kAFS
    0x01021997,  // 9P
    0xaad7aaea,  // PanFS
    0x20030528,  // OrangeFS
    0x01161970,  // GFS2
    0x7461636f,  // OCFS2
    0x18031977,  // WekaFS
};

/// In `pattern`, '#' stands for 32 hex digits.
bool name_matches(std::string_view name, std::string_view pattern) {
  for (const char expected : pattern) {
    const std::size_t size = expected == '#' ? name_digits : 1;
    if (name.size() < size) return false;
    if (expected == '#' ? name.find_first_not_of("0123456789abcdef") < size : name[0] != expected) {
      return false;
    }
    name.remove_prefix(size);
  }
  return name.empty();
}

/// Host names repeat among containers, so the running kernel's own random id is part of it.
std::string host_identity() {
  utsname system{};
  uname(&system);
  std::array<char, 64> boot_id{};
  if (const int file = ::open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC); file >= 0) {
    [[maybe_unused]] const ssize_t size = ::read(file, boot_id.data(), boot_id.size() - 1);
    ::close(file);
  }
  return digest_of(std::string(system.nodename) + ' ' + boot_id.data()).hex();
}

/// Inside a user namespace, root's files belong to nobody, and so do those of all other users. None
/// of those can have put a file where no folder on the way lets others write.
bool may_be_hidden_root(const std::filesystem::path& path, uid_t owner) {
  uid_t nobody = 65534;
  std::ifstream("/proc/sys/kernel/overflowuid") >> nobody;
  std::array<std::uint64_t, 3> first_range{0, 0, UINT32_MAX};
  std::ifstream("/proc/self/uid_map") >> first_range[0] >> first_range[1] >> first_range[2];
  if (owner != nobody || first_range[2] == UINT32_MAX) return false;
  std::error_code error;
  for (auto folder :
       {std::filesystem::absolute(path, error), std::filesystem::canonical(path, error)}) {
    while (folder.has_relative_path()) {
      folder = folder.parent_path();
      struct stat status{};
      if (::stat(folder.c_str(), &status) != 0 || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        return false;
    }
  }
  return !error;
}

void make_private_folders(const std::filesystem::path& path) {
  const auto made = [&] {
    return TEMP_FAILURE_RETRY(::mkdir(path.c_str(), 0700)) == 0 || errno == EEXIST;
  };
  if (made()) return;
  if (errno == ENOENT && path.has_relative_path()) {
    make_private_folders(path.parent_path());
    if (made()) return;
  }
  fail_to("create", path);
}

}  // namespace

Folder::Folder(std::filesystem::path path) : path_(std::move(path)) {
  if (path_.empty()) fail("there is no home folder for the cache: set SHAPEJIT_CACHE_DIR");
  inspect();
}

void Folder::inspect() {
  exists_ = writable_ = false;
  struct stat status{};
  if (TEMP_FAILURE_RETRY(::stat(path_.c_str(), &status)) != 0) {
    if (errno == ENOENT) return;
    fail_to("use", path_);
  }
  if (!S_ISDIR(status.st_mode)) fail("{} is not a folder", path_.string());
  if (const auto cause = foreign_control(path_, status)) {
    fail("{} is not used, as it holds executable code and {}", path_.string(), *cause);
  }
  exists_ = true;
  // Root may write anywhere, but a folder that was made read-only is meant to stay as it is.
  writable_ = (status.st_mode & S_IWUSR) != 0 &&
              ::faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0;
}

bool Folder::on_network() const {
  struct statfs system{};
  if (TEMP_FAILURE_RETRY(::statfs(path_.c_str(), &system)) != 0) return exists_;
  return std::ranges::count(network_file_systems, static_cast<std::uint32_t>(system.f_type)) != 0;
}

void Folder::create() {
  make_private_folders(path_);
  inspect();
}

std::filesystem::path Folder::entry_path(std::string_view key) const {
  return path_ / (std::string(key) + ".kernel");
}

std::filesystem::path Folder::index_path() const {
  return path_ / (on_network() ? "index-" + host_identity() + ".sqlite" : "index.sqlite");
}

Listing Folder::list() const {
  Listing listing;
  if (!exists_) return listing;
  std::error_code error;
  for (std::filesystem::directory_iterator file(path_, error), end; !error && file != end;
       file.increment(error)) {
    const std::string name = file->path().filename();
    if (name_matches(name, "#.kernel")) {
      listing.keys.emplace_back(name.substr(0, name_digits));
    } else if (name_matches(name, ".#.kernel.#.tmp")) {
      listing.temporaries.push_back(path_ / name);
    } else if (name_matches(name, "index-#.sqlite") ||
               name_matches(name, "index-#.sqlite-journal")) {
      listing.indexes.push_back(path_ / name);
    }
  }
  if (error && error != std::errc::no_such_file_or_directory)
    fail("cannot list {}: {}", path_.string(), error.message());
  // A name that is replaced during the listing may be seen twice.
  std::ranges::sort(listing.keys);
  listing.keys.erase(std::unique(listing.keys.begin(), listing.keys.end()), listing.keys.end());
  return listing;
}

std::optional<std::string> foreign_control(const std::filesystem::path& path,
                                           const struct stat& status) {
  if (status.st_uid != geteuid() && status.st_uid != 0 &&
      !may_be_hidden_root(path, status.st_uid)) {
    return fmt::format("another user (uid {}) owns it", status.st_uid);
  }
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return fmt::format("others may write to it (mode {:04o}; chmod go-w ends that)",
                       status.st_mode & 07777);
  }
  return std::nullopt;
}

std::optional<struct stat> status_of(const std::filesystem::path& file) {
  struct stat status{};
  if (TEMP_FAILURE_RETRY(::lstat(file.c_str(), &status)) == 0) return status;
  if (errno == ENOENT || errno == ESTALE) return std::nullopt;
  fail_to("examine", file);
}

Clock::time_point modification_time(const struct stat& status) {
  // The clock's range ends in 2262, and a file may claim any date.
  constexpr std::int64_t latest = std::int64_t{1} << 32;
  const std::chrono::seconds seconds(std::clamp<std::int64_t>(status.st_mtim.tv_sec, 0, latest));
  return Clock::time_point(std::chrono::duration_cast<Clock::duration>(
      seconds + std::chrono::nanoseconds(status.st_mtim.tv_nsec)));
}

bool remove_file(const std::filesystem::path& file) {
  if (TEMP_FAILURE_RETRY(std::remove(file.c_str())) == 0) return true;
  if (errno == ENOENT || errno == ESTALE) return false;
  fail_to("remove", file);
}

void fail_to(std::string_view action, const std::filesystem::path& file) {
  const std::error_code cause(errno, std::generic_category());
  fail("cannot {} {}: {}", action, file.string(), cause.message());
}

}  // namespace shapejit::cache
