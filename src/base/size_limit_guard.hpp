#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <ctime>

namespace shapejit {

/// While it lives, a write by this thread beyond `ulimit -f` fails with EFBIG instead of killing
/// the process. The program's own handling of SIGXFSZ is left as it is.
class SizeLimitGuard {
 public:
  SizeLimitGuard() {
    sigemptyset(&signal_);
    sigaddset(&signal_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signal_, &old_mask_);
  }
  SizeLimitGuard(const SizeLimitGuard&) = delete;
  SizeLimitGuard& operator=(const SizeLimitGuard&) = delete;

  ~SizeLimitGuard() {
    if (sigismember(&old_mask_, SIGXFSZ) == 1) return;
    const int saved_errno = errno;
    const timespec no_wait{};
    while (sigtimedwait(&signal_, nullptr, &no_wait) > 0 || errno == EINTR) {
    }
    pthread_sigmask(SIG_UNBLOCK, &signal_, nullptr);
    errno = saved_errno;
  }

 private:
  sigset_t signal_{};
  sigset_t old_mask_{};
};

}  // namespace shapejit
