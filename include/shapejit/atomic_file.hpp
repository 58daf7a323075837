#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "shapejit/error.hpp"

namespace shapejit {

class WriteError : public Error {
 public:
  WriteError(const std::string& message, int number) : Error(message), number_(number) {}
  /// The value of errno.
  int number() const { return number_; }

 private:
  int number_;
};

/// Stops at the links in /proc, such as /dev/stdout's, which stand for a file that is open already.
std::filesystem::path follow_links(std::filesystem::path path);

/// A file that appears under its name whole or not at all. Failures throw WriteError.
///
/// It has no name until then, so a killed process leaves nothing. Where the file system cannot do
/// that, as NFS cannot, and for the moment of replacing a file, it is ".NAME.<32 hex digits>.tmp".
/// A commit that needed such a name removes those that dead writers have left in the folder.
class AtomicFile {
 public:
  /// For a user's file. A link stays and its target is replaced, with its mode and group kept.
  explicit AtomicFile(const std::filesystem::path& path);
  /// Takes the name itself, whatever has it now.
  AtomicFile(std::filesystem::path path, mode_t mode);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  /// Replaces bytes that were written before, such as a header whose counts are known only now.
  void overwrite(off_t offset, std::string_view bytes);
  /// Syncs, closes and names it, checking each step: quota errors arrive late.
  void commit();
  /// The same, but a file that already has the name stays, and that is a success too. On NFS,
  /// replacing a file fails the reads of other hosts that have it open.
  void commit_unless_present();

  const std::filesystem::path& temporary_path() const { return temporary_; }

 private:
  void open_named(mode_t mode);
  void sync();
  bool link_as(const std::filesystem::path& name) const;
  void rename();
  void finish();
  [[noreturn]] void fail_with_errno() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool named_ = false;
  off_t size_ = 0;
};

}  // namespace shapejit
