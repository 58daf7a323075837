#include "read/input.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace shapejit::read {
namespace {

constexpr std::size_t piece_bytes = 1 << 16;

int close_unless_standard(std::FILE* file) {
  return file == stdin ? 0 : std::fclose(file);
}

}  // namespace

Input::Input(const std::filesystem::path& path, const ReadOptions& options, bool is_streamed)
    : file_(stdin, close_unless_standard), room_(options), is_streamed_(is_streamed) {
  if (path != "-") {
    do {
      file_.reset(std::fopen(path.c_str(), "rbe"));
    } while (!file_ && errno == EINTR);
  }
  if (!file_) reject("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  struct stat status{};
  if (::fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  is_live_ = size_ == 0 && is_streamed && options.to_predict;
}

std::string_view Input::head() {
  read_bytes();
  unpacker_ = unpacker_for(unread_);
  head_ = read();
  return *head_;
}

std::string_view Input::read() {
  if (head_) return *std::exchange(head_, std::nullopt);
  if (unpacker_) return unpack();
  if (unread_.empty()) read_bytes();
  return std::exchange(unread_, {});
}

std::string Input::read_all() {
  std::string all;
  all.reserve(size_);
  for (std::string_view piece; !(piece = read()).empty(); all += piece)
    room_.require(std::max(size_, all.size() < size_ ? 0 : 2 * all.size()));
  return all;
}

/// Pieces of training data are filled even from a pipe, so that what is recognized does not depend
/// on timing.
void Input::read_bytes() {
  bytes_.resize(piece_bytes);
  std::size_t filled = 0;
  while (!ended_ && filled < piece_bytes) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        ::read(fileno(file_.get()), bytes_.data() + filled, piece_bytes - filled));
    if (count < 0 && errno == EISDIR) reject("this is a folder, not a file");
    if (count < 0) fail("cannot read the input: {}", std::generic_category().message(errno));
    ended_ = count == 0;
    filled += static_cast<std::size_t>(count);
    if (is_live_ && bytes_read_ + filled >= 8) break;
  }
  unread_ = {bytes_.data(), filled};
  bytes_read_ += filled;
}

std::string_view Input::unpack() {
  unpacked_.resize(piece_bytes);
  std::span<char> room(unpacked_);
  while (!room.empty()) {
    const std::size_t before = unread_.size() + room.size();
    // Zeros may pad a stream.
    if (is_whole_) unread_.remove_prefix(std::min(unread_.size(), unread_.find_first_not_of('\0')));
    if (!is_whole_ || !unread_.empty()) is_whole_ = unpacker_(unread_, room);
    if (unread_.size() + room.size() < before) continue;
    if (room.size() < piece_bytes && (is_live_ || ended_)) break;
    if (ended_ && !is_whole_) reject("the compressed file is cut short");
    if (ended_) break;
    read_bytes();
  }
  bytes_unpacked_ += piece_bytes - room.size();
  if (!is_streamed_) room_.require(bytes_unpacked_, "unpacking the file up to here");
  return {unpacked_.data(), room.data()};
}

bool Input::arrives_by(Deadline deadline) const {
  if (!is_live_ || ended_ || head_ || !unread_.empty()) return true;
  const auto wait =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd request{fileno(file_.get()), POLLIN, 0};
  return ::poll(&request, 1, static_cast<int>(std::max<std::int64_t>(wait.count(), 0))) > 0;
}

std::optional<double> Input::fraction_read() const {
  if (size_ == 0) return std::nullopt;
  return std::min(1.0,
                  static_cast<double>(bytes_read_ - unread_.size()) / static_cast<double>(size_));
}

}  // namespace shapejit::read
