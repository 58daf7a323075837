#include "read/lines.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/numbers.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {

Lines::Lines(const std::filesystem::path& path, const ReadOptions& options, bool is_streamed)
    : input(path, options, is_streamed) {
  source = path == "-" ? "standard input" : path.string();
  if (!options.source_name.empty()) source = options.source_name;
}

Format Lines::recognize() {
  const std::string_view head = input.head();
  encoding_ = wide_encoding_of(head);
  return format_of(head);
}

std::optional<std::string_view> Lines::next() {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::size_t blank = 0;
  while (auto text = next_raw()) {
    // Files that were joined have a mark in the middle, and DOS ends a file with Ctrl-Z.
    if (text->starts_with(byte_order_mark)) text->remove_prefix(byte_order_mark.size());
    while (text->ends_with('\r') || text->ends_with('\x1a')) text->remove_suffix(1);
    if (!text->empty() && (text->front() > ' ' || !trimmed(*text).empty())) return text;
    blank += text->size() + 8;
    if (blank > limits::max_line_bytes) reject("there are only blank lines");
  }
  return std::nullopt;
}

std::optional<std::string_view> Lines::next_statement() {
  while (const auto found = next()) {
    const std::string_view text = stripped(*found);
    if (!text.empty() && !text.starts_with('#') && !text.starts_with('%')) return text;
  }
  return std::nullopt;
}

std::optional<std::string_view> Lines::next_raw() {
  ++line;
  std::size_t searched = 0;
  std::size_t size = 0;
  while ((size = unread().find(line_end_.value_or('\n'), searched)) == std::string_view::npos) {
    // One byte again, because a carriage return at the end of a piece tells nothing yet.
    searched = std::max<std::size_t>(unread().size(), 1) - 1;
    if (!fill()) break;
  }
  if (unread().empty()) {
    --line;
    return std::nullopt;
  }
  const std::string_view text = unread().substr(0, size);
  begin_ = std::min(end_, begin_ + text.size() + 1);
  return text;
}

std::string_view Lines::next_piece() {
  if (encoding_ == nullptr) return input.read();
  for (decoded_.clear(); decoded_.empty();) {
    const std::string_view piece = input.read();
    if (undecoded_.size() > (piece.empty() ? 0 : 3)) reject("the {} text is damaged", encoding_);
    if (piece.empty()) break;
    std::string_view rest = undecoded_.append(piece);
    decoded_ = decode(rest, encoding_);
    undecoded_.erase(0, undecoded_.size() - rest.size());
  }
  return decoded_;
}

bool Lines::fill() {
  if (!keeps_start_ && begin_ > 0) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  if (unread().size() > limits::max_line_bytes || begin_ > limits::max_line_bytes) {
    reject("the {} longer than the limit of {}",
           begin_ > unread().size() ? "comments are" : "line is",
           format_byte_size(limits::max_line_bytes));
  }
  const std::string_view piece = next_piece();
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
  if (line_end_) return true;
  // Spreadsheets on the Mac end lines with a carriage return alone. The majority decides, because
  // comments may hold either byte.
  const auto text = unread().substr(std::max(unread().size(), piece.size() + 1) - piece.size() - 1);
  const auto feeds = std::ranges::count(text, '\n');
  const auto returns = std::ranges::count(text, '\r') - (text.ends_with('\r') ? 1 : 0);
  if (feeds + returns > 0) line_end_ = returns > 2 * feeds ? '\r' : '\n';
  return true;
}

bool Lines::arrives_by(Deadline deadline) {
  while (!fraction_read() &&
         unread().find(line_end_.value_or('\n'), unread().find_first_not_of("\r\n")) ==
             std::string_view::npos) {
    if (!input.arrives_by(deadline)) return false;
    if (!fill()) break;
  }
  return true;
}

}  // namespace shapejit::read
