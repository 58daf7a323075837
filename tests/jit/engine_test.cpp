#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "cache/disk_cache.hpp"
#include "kernels/compile.hpp"
#include "shapejit/warmup.hpp"
#include "support/input_error.hpp"
#include "support/random_series.hpp"
#include "support/scoped_variable.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit {
namespace {

class EngineTest : public testing::Test {
 protected:
  Engine new_engine(const std::string& cpu = "") const {
    return Engine({.cpu = cpu, .cache_directory = folder_.path() / "cache"}, {.threads = 1});
  }
  Matrix features_from(const Engine& engine) const {
    return ShapeletTransform::fit(engine, data_.views, {}, options_).transform(engine, data_.views);
  }

  const test::ScopedVariable cache_on_{"SHAPEJIT_DISABLE_CACHE", nullptr};
  const test::TemporaryDirectory folder_;
  const test::RandomSeries data_{{}};
  TransformOptions options_{
      .max_shapelets = 200, .shapelet_lengths = {3}, .precision = Precision::float64};
  const kernels::Target oldest_ = kernels::runnable_targets().front();
};

TEST_F(EngineTest, ASecondEngineCompilesNothing) {
  const Engine cold = new_engine();
  const Engine warm = new_engine();
  const Matrix expected = features_from(cold);
  EXPECT_EQ(features_from(warm), expected);
  EXPECT_GT(cold.statistics().kernels_compiled, 0U);
  EXPECT_EQ(cold.statistics().kernels_loaded, 0U);
  EXPECT_EQ(warm.statistics().kernels_compiled, 0U);
  EXPECT_EQ(warm.statistics().kernels_loaded, cold.statistics().kernels_compiled);
}

TEST_F(EngineTest, AnEntryThatIsWholeButDoesNotLinkIsCompiledAgain) {
  const auto signature = kernels::Signature::of(kernels::Family::direct, false, 3, false);
  cache::DiskCache disk(folder_.path() / "cache");
  const cache::Key key{kernels::identity_of(signature, oldest_), signature.name(), oldest_.level};
  disk.put(key, "not an object");
  ASSERT_EQ(disk.get(key), "not an object");
  disk.finish();
  const Engine engine = new_engine(oldest_.level);
  EXPECT_EQ(features_from(engine), features_from(Engine({.use_cache = false})));
  EXPECT_EQ(engine.statistics().kernels_loaded, 0U);
  EXPECT_EQ(engine.statistics().cache_faults, 1U);
}

TEST_F(EngineTest, WarmingUpForANamedCpuServesIt) {
  const std::vector cpus{oldest_.level, oldest_.level};
  EXPECT_EQ(warm_up(new_engine(), options_, cpus).kernels_compiled, 8U);
  EXPECT_EQ(warm_up(new_engine(), options_, cpus).kernels_loaded, 8U);
  const Engine engine = new_engine(oldest_.level);
  features_from(engine);
  EXPECT_EQ(engine.statistics().kernels_compiled, 0U);

  options_.shapelet_lengths = {0.1};
  EXPECT_INPUT_ERROR(warm_up(engine, options_), "give min_length");
}

TEST_F(EngineTest, WarmingUpForAModelLoadsItsKernels) {
  const auto transform = ShapeletTransform::fit(new_engine(), data_.views, {}, options_);
  const Engine engine({.use_cache = false});
  const std::uint64_t compiled = warm_up(engine, transform).kernels_compiled;
  transform.transform(engine, data_.views);
  EXPECT_GT(compiled, 0U);
  EXPECT_EQ(engine.statistics().kernels_compiled, compiled);
}

TEST_F(EngineTest, TheVariableChoosesTheCpu) {
  {
    const test::ScopedVariable cpu("SHAPEJIT_CPU", oldest_.level.c_str());
    EXPECT_EQ(Engine().target().level, oldest_.level);
  }
  const test::ScopedVariable cpu("SHAPEJIT_CPU", "abacus");
  EXPECT_INPUT_ERROR(Engine(), "SHAPEJIT_CPU: unknown CPU 'abacus'");
}

/// Makes mprotect refuse PROT_EXEC, as SELinux and systemd's MemoryDenyWriteExecute do.
bool forbid_executable_memory() {
  std::array<sock_filter, 6> filter{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST_F(EngineTest, WithoutExecutableMemoryTheReferenceRunsWithAWarning) {
  for (const Precision precision : {Precision::float64, Precision::int16}) {
    options_.precision = precision;
    const Matrix expected = features_from(new_engine());
    const auto run_confined = [&] {
      const bool confined = forbid_executable_memory();
      const Engine engine = new_engine();
      const bool same = features_from(engine) == expected;
      std::_Exit(confined && same && engine.statistics().kernels_loaded == 0 ? 0 : 1);
    };
    EXPECT_EXIT(run_confined(), testing::ExitedWithCode(0),
                "^shapejit: warning: this system forbids executable memory[^\n]*\n$");
  }
}

}  // namespace
}  // namespace shapejit
