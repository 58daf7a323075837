#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "datasets/input_file.hpp"

namespace shapejit::datasets {

/// The lines of a file that are not blank, without line ends and byte-order marks.
class LineReader {
 public:
  LineReader(const std::filesystem::path& path, const ReadOptions& options)
      : file_(path, options) {}

  /// The line is valid until the next call.
  std::optional<std::string_view> next();
  /// Whether another line, or the end, is there by then. It ends the life of the last line.
  bool arrives_by(Deadline deadline);

  /// Goes back to the first line, which is kept in memory until release() is called.
  void rewind();
  void release() { keeps_start_ = false; }

  /// Of the line that was read last, from 1; 0 before the first.
  std::size_t number() const { return number_; }
  /// "FILE:LINE", or "FILE" before the first line.
  std::string place() const;
  const InputFile& file() const { return file_; }

 private:
  std::string_view unread() const { return {buffer_.get() + begin_, end_ - begin_}; }
  std::optional<std::string_view> next_raw();
  void recognize_line_end(std::string_view text);
  bool fill();

  struct Free {
    void operator()(char* memory) const { std::free(memory); }
  };

  InputFile file_;
  /// From realloc, which grows a long line in place where a vector would need it twice.
  std::unique_ptr<char, Free> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t number_ = 0;
  std::optional<char> line_end_;
  bool keeps_start_ = true;
};

}  // namespace shapejit::datasets
