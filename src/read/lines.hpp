#pragma once

#include <cstdlib>

#include "read/input.hpp"

namespace shapejit::read {

/// The lines of a text that are not blank, without line ends and byte-order marks.
class Lines : public Position {
 public:
  Lines(const std::filesystem::path& path, const ReadOptions& options, bool is_streamed = false);

  /// Comes first. The other formats are read from `input`.
  Format recognize();
  /// The line is valid until the next call, or that of arrives_by().
  std::optional<std::string_view> next();
  /// The next line that is no comment of a .ts or .arff file, stripped.
  std::optional<std::string_view> next_statement();
  /// Goes back to the first line, which is kept in memory until release() is called.
  void rewind() { begin_ = line = 0; }
  void release() { keeps_start_ = false; }

  bool arrives_by(Deadline deadline) override;
  std::optional<double> fraction_read() const override { return input.fraction_read(); }

  Input input;

 private:
  std::string_view unread() const { return {buffer_.get() + begin_, end_ - begin_}; }
  std::optional<std::string_view> next_raw();
  std::string_view next_piece();
  bool fill();

  /// From realloc, which grows a long line in place where a vector would need it twice.
  std::unique_ptr<char, void (*)(void*)> buffer_{nullptr, std::free};
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::optional<char> line_end_;
  bool keeps_start_ = true;
  const char* encoding_ = nullptr;
  std::string undecoded_;
  std::string decoded_;
};

}  // namespace shapejit::read
