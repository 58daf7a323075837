#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

#include "shapejit/run_options.hpp"

namespace shapejit::ridge {

/// Disk space without a name, which the system takes back however the process ends. It is read and
/// written with plain calls, since mapped pages would count as the process's memory.
class ScratchFile {
 public:
  /// Reserves the space in the run's scratch directory, or throws InputError. `spare_memory` is
  /// what may be taken of a folder that lies in memory, as tmpfs does.
  ScratchFile(const RunOptions& run, std::uint64_t size, std::uint64_t spare_memory);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  /// Any number of threads may read at once.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  std::filesystem::path directory_;
  int descriptor_ = -1;
};

}  // namespace shapejit::ridge
