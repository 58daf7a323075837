#include <dlfcn.h>
#include <pthread.h>

#include "support/problems.hpp"

// ASan has a pthread_mutex_lock of its own.
#ifndef __SANITIZE_ADDRESS__
static thread_local int locks_taken = 0;

extern "C" int pthread_mutex_lock(pthread_mutex_t* mutex) {
  ++locks_taken;
  return reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, __func__))(mutex);
}

namespace shapejit {
namespace {

TEST(Locks, AWarmPredictionTakesNone) {
  const test::Waves waves({});
  const Engine engine({}, {.threads = 1});
  const auto model = Classifier::fit(engine, waves.series(), waves.labels, test::few_shapelets());
  ASSERT_GT(locks_taken, 0);
  locks_taken = 0;
  model.predict_proba(engine, waves.series());
  EXPECT_EQ(locks_taken, 0);
}

}  // namespace
}  // namespace shapejit
#endif
