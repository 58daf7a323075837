#include "datasets/line_reader.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::datasets {

std::optional<std::string_view> LineReader::next() {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  while (auto line = next_raw()) {
    // Files that were joined have a mark in the middle, and DOS ends a file with Ctrl-Z.
    if (line->starts_with(byte_order_mark)) line->remove_prefix(byte_order_mark.size());
    while (line->ends_with('\r') || line->ends_with('\x1a')) line->remove_suffix(1);
    if (!trimmed(*line).empty()) return line;
  }
  return std::nullopt;
}

std::optional<std::string_view> LineReader::next_raw() {
  ++number_;
  std::size_t searched = 0;
  std::size_t size = std::string_view::npos;
  while ((size = unread().find(line_end_.value_or('\n'), searched)) == std::string_view::npos) {
    // One byte again, because a carriage return at the end of a piece tells nothing yet.
    searched = std::max<std::size_t>(unread().size(), 1) - 1;
    if (!fill()) break;
    if (!line_end_) recognize_line_end(unread().substr(searched));
  }
  if (unread().empty()) {
    --number_;
    return std::nullopt;
  }
  const std::string_view line = unread().substr(0, size);
  begin_ = std::min(end_, begin_ + line.size() + 1);
  return line;
}

/// Spreadsheets on the Mac end lines with a carriage return alone. The majority decides, because
/// comments may hold either byte.
void LineReader::recognize_line_end(std::string_view text) {
  const auto feeds = std::ranges::count(text, '\n');
  const auto returns = std::ranges::count(text, '\r') - (text.ends_with('\r') ? 1 : 0);
  if (feeds + returns > 0) line_end_ = returns > 2 * feeds ? '\r' : '\n';
}

bool LineReader::fill() {
  if (!keeps_start_ && begin_ > 0) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
  }
  if (unread().size() > limits::max_line_bytes || begin_ > limits::max_line_bytes) {
    reject("the {} longer than the limit of {}",
           begin_ > unread().size() ? "comments are" : "line is",
           format_byte_size(limits::max_line_bytes));
  }
  const std::string_view piece = file_.read();
  if (piece.empty()) return false;
  if (end_ + piece.size() > capacity_) {
    const std::size_t capacity = end_ + end_ / 8 + piece.size();
    char* old = buffer_.release();
    char* grown = static_cast<char*>(std::realloc(old, capacity));
    buffer_.reset(grown != nullptr ? grown : old);
    if (grown == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }
  std::memcpy(buffer_.get() + end_, piece.data(), piece.size());
  end_ += piece.size();
  return true;
}

bool LineReader::arrives_by(Deadline deadline) {
  while (unread().find(line_end_.value_or('\n'), unread().find_first_not_of("\r\n")) ==
         std::string_view::npos) {
    if (!file_.arrives_by(deadline)) return false;
    if (file_.fraction_read() || !fill()) break;
    if (!line_end_) recognize_line_end(unread());
  }
  return true;
}

void LineReader::rewind() {
  begin_ = 0;
  number_ = 0;
}

std::string LineReader::place() const {
  return number_ == 0 ? file_.name() : fmt::format("{}:{}", file_.name(), number_);
}

}  // namespace shapejit::datasets
