#include "datasets/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/fail.hpp"

namespace shapejit::datasets {

InputFile::InputFile(const std::filesystem::path& path, const ReadOptions& options)
    : name_(path == "-" ? "standard input" : path.string()), is_standard_input_(path == "-") {
  if (!options.source_name.empty()) name_ = options.source_name;
  if (!is_standard_input_) {
    descriptor_ = static_cast<int>(TEMP_FAILURE_RETRY(::open(path.c_str(), O_RDONLY | O_CLOEXEC)));
  }
  if (descriptor_ < 0) reject("cannot read {}: {}", name_, std::generic_category().message(errno));
  struct stat status{};
  if (::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  is_live_ = size_ == 0 && options.to_predict;
}

InputFile::~InputFile() {
  if (!is_standard_input_) ::close(descriptor_);
}

std::string_view InputFile::read() {
  const bool is_first = bytes_read_ == 0;
  read_bytes();
  if (is_first) {
    utf16_ = Utf16Decoder::recognize(piece_);
    if (!utf16_) reject_binary(piece_);
  }
  if (utf16_) {
    piece_ = utf16_->decode(piece_);
    if (ended_ && utf16_->is_incomplete()) reject("the file ends inside a UTF-16 character");
  }
  return piece_;
}

/// Pieces of training data are filled even from a pipe, so that what is recognized does not depend
/// on timing.
void InputFile::read_bytes() {
  piece_.resize(ended_ ? 0 : 1 << 16);
  std::size_t filled = 0;
  while (!ended_ && filled < piece_.size()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::read(descriptor_, piece_.data() + filled, piece_.size() - filled));
    if (count < 0 && errno == EISDIR) reject("this is a folder, not a file");
    if (count < 0) fail("cannot read {}: {}", name_, std::generic_category().message(errno));
    ended_ = count == 0;
    filled += static_cast<std::size_t>(count);
    if (is_live_ && bytes_read_ + filled >= 8 && (!utf16_ || filled >= 4)) break;
  }
  piece_.resize(filled);
  bytes_read_ += filled;
}

bool InputFile::arrives_by(Deadline deadline) const {
  if (!is_live_ || ended_) return true;
  const auto wait =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd request{descriptor_, POLLIN, 0};
  return ::poll(&request, 1, static_cast<int>(std::max<std::int64_t>(wait.count(), 0))) > 0;
}

std::optional<double> InputFile::fraction_read() const {
  if (size_ == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(bytes_read_) / static_cast<double>(size_));
}

}  // namespace shapejit::datasets
