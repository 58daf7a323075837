#include "cli/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "cli/console.hpp"
#include "cli/fail.hpp"

namespace shapejit::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t output_buffer_bytes = 1 << 16;
constexpr std::array fatal_signals = {SIGINT, SIGTERM, SIGHUP};

/// No command has two unfinished files at once.
std::atomic<const char*> unfinished_file = nullptr;

void remove_unfinished_file_and_die(int signal) {
  if (const char* path = unfinished_file.load()) ::unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

class FatalSignalsHeld {
 public:
  FatalSignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : fatal_signals) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  FatalSignalsHeld(const FatalSignalsHeld&) = delete;
  FatalSignalsHeld& operator=(const FatalSignalsHeld&) = delete;
  ~FatalSignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

[[noreturn]] void fail_to_write(std::string_view name) {
  const std::error_code cause(errno, std::generic_category());
  fail("cannot write {}: {}", name, cause.message());
}

void write_all(int descriptor, std::string_view name, std::string_view bytes) {
  if (descriptor == STDOUT_FILENO) clear_progress();
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor, bytes.data(), bytes.size()));
    if (written < 0) fail_to_write(name);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace

Output::Output(const fs::path& path, const std::vector<fs::path>& inputs) : name_(path.string()) {
  const fs::path target = follow_links(path);
  if (path == "-" || target == fs::path("/proc") / std::to_string(getpid()) / "fd/1") {
    name_ = "to standard output";
    descriptor_ = STDOUT_FILENO;
    return;
  }
  std::error_code error;
  if (fs::is_directory(target, error)) reject("cannot write {}: it is a folder", name_);
  if (!fs::is_directory(fs::absolute(target).parent_path(), error)) {
    reject("cannot write {}: the folder {} does not exist", name_, target.parent_path().string());
  }
  const fs::file_status status = fs::symlink_status(target, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    descriptor_ = ::open(target.c_str(), O_WRONLY | O_CLOEXEC | O_APPEND);
    if (descriptor_ < 0) fail_to_write(name_);
    return;
  }
  for (const fs::path& input : inputs) {
    if (fs::equivalent(target, input, error)) reject("the output {} is also an input", name_);
  }
  const FatalSignalsHeld until_the_file_is_known;
  file_.emplace(target);
  unfinished_file = file_->temporary_path().c_str();
}

Output::~Output() {
  if (file_) unfinished_file = nullptr;
  if (descriptor_ > STDERR_FILENO) ::close(descriptor_);
}

void Output::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > output_buffer_bytes) flush();
  if (bytes.size() > output_buffer_bytes) {
    write_through(bytes);
  } else {
    buffer_ += bytes;
  }
}

void Output::overwrite_start(std::string_view bytes) {
  flush();
  file_.value().overwrite(0, bytes);
}

void Output::commit() {
  flush();
  if (file_) file_->commit();
}

void Output::flush() {
  write_through(buffer_);
  buffer_.clear();
}

void Output::write_through(std::string_view bytes) {
  if (file_) {
    file_->write(bytes);
  } else {
    write_all(descriptor_, name_, bytes);
  }
}

std::vector<fs::path> inputs_of(const std::string& data, const ReadOptions& options,
                                const std::string& model) {
  std::vector<fs::path> inputs = files_read(data, options);
  inputs.emplace_back(model);
  // Standard input may be a file that the shell has opened.
  if (data == "-" || options.labels == "-") inputs.emplace_back("/dev/stdin");
  return inputs;
}

void print(std::string_view text) {
  write_all(STDOUT_FILENO, "to standard output", text);
}

void guard_outputs() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(descriptor, F_GETFD) >= 0) continue;
    // Opened the wrong way round, it takes the lowest free number and still fails when it is used.
    ::open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : fatal_signals) {
    // nohup and background jobs ask for signals to stay ignored.
    if (std::signal(signal, remove_unfinished_file_and_die) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
}

}  // namespace shapejit::cli
