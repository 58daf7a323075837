#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <new>
#include <optional>
#include <string>

#include "base/fail.hpp"
#include "read/formats.hpp"
#include "read/room.hpp"

namespace shapejit::read {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline after_milliseconds(int count) {
  return std::chrono::steady_clock::now() + std::chrono::milliseconds(count);
}

/// How far a file or a frame has been read.
struct Position {
  virtual ~Position() = default;
  /// Whether another row, or the end, is there by then. Only a pipe to predict may pause.
  virtual bool arrives_by(Deadline /*deadline*/) { return true; }
  virtual std::optional<double> fraction_read() const { return std::nullopt; }
  std::string place() const { return line == 0 ? source : fmt::format("{}:{}", source, line); }

  /// Puts the place in front of the errors of `work`.
  template <class Work>
  auto placing(const Work& work) const {
    try {
      return work();
    } catch (const InputError& error) {
      reject("{}: {}", place(), error.diagnostic());
    } catch (const std::bad_alloc&) {
      reject("{}: the data up to here does not fit in memory", place());
    }
  }

  std::string source;
  std::size_t line = 0;  ///< Or a frame's row. From 1; 0 before the first.
};

/// The bytes of a file, a pipe or standard input ("-"), unpacked, once from front to back.
class Input {
 public:
  /// What unpacks to more than the memory limit is refused, unless it `is_streamed`.
  Input(const std::filesystem::path& path, const ReadOptions& options, bool is_streamed);

  /// The first piece, which read() then returns.
  std::string_view head();
  /// Valid until the next call, and empty only at the end.
  std::string_view read();
  std::string read_all();

  bool arrives_by(Deadline deadline) const;
  std::optional<double> fraction_read() const;

 private:
  void read_bytes();
  std::string_view unpack();

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Room room_;
  bool is_streamed_;
  bool is_live_ = false;
  std::uint64_t size_ = 0;  ///< 0 for a pipe.
  std::uint64_t bytes_read_ = 0;
  bool ended_ = false;
  std::string bytes_;
  std::string_view unread_;
  std::optional<std::string_view> head_;
  Unpacker unpacker_;
  std::string unpacked_;
  std::uint64_t bytes_unpacked_ = 0;
  bool is_whole_ = false;
};

}  // namespace shapejit::read
