#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "datasets/encoding.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::datasets {

using Deadline = std::chrono::steady_clock::time_point;

/// A file, a pipe or standard input ("-"), read once from front to back.
class InputFile {
 public:
  InputFile(const std::filesystem::path& path, const ReadOptions& options);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// The next piece of text, with UTF-16 turned into UTF-8. It is valid until the next call, and
  /// empty only at the end.
  std::string_view read();

  /// Whether read() would return by then. Only data to predict from a pipe may not.
  bool arrives_by(Deadline deadline) const;

  const std::string& name() const { return name_; }
  std::optional<double> fraction_read() const;

 private:
  void read_bytes();

  std::string name_;
  bool is_standard_input_;
  int descriptor_ = 0;
  std::uint64_t size_ = 0;  ///< 0 for a pipe.
  std::uint64_t bytes_read_ = 0;
  bool is_live_ = false;
  bool ended_ = false;
  std::string piece_;
  std::optional<Utf16Decoder> utf16_;
};

}  // namespace shapejit::datasets
