#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shapejit/atomic_file.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::cli {

/// Where a command's result goes. A file appears whole or not at all; "-" (standard output), pipes
/// and devices are written as the bytes come. Open it before the work, so that a bad path costs no
/// time.
class Output {
 public:
  /// Refuses to replace one of `inputs`.
  explicit Output(const std::filesystem::path& path,
                  const std::vector<std::filesystem::path>& inputs = {});
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  bool is_standard_output() const { return descriptor_ == STDOUT_FILENO; }
  bool can_overwrite() const { return file_.has_value(); }

  void write(std::string_view bytes);
  /// Replaces the first bytes that were written.
  void overwrite_start(std::string_view bytes);
  void commit();

  /// Passes on what is buffered, so that a pipe's reader has it now.
  void flush();

 private:
  void write_through(std::string_view bytes);

  std::string name_;
  std::optional<AtomicFile> file_;
  int descriptor_ = -1;  ///< In place of `file_`.
  std::string buffer_;
};

/// The files that a command reads its data and its model from.
std::vector<std::filesystem::path> inputs_of(const std::string& data, const ReadOptions& options,
                                             const std::string& model = "");

/// Writes to standard output at once. Throws Error if it is closed or full.
void print(std::string_view text);

/// Call first. It makes a closed pipe or a file size limit an error and not a signal, has fatal
/// signals remove an unfinished Output, and keeps files off closed standard descriptors.
void guard_outputs();

}  // namespace shapejit::cli
