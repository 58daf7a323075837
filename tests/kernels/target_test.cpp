#include "kernels/target.hpp"

#include <gtest/gtest.h>

#include <set>

#include "kernels/compile.hpp"
#include "support/input_error.hpp"

namespace shapejit::kernels {
namespace {

#ifdef __x86_64__
TEST(Target, NamedCpusAreRoundedDownToTheirLevel) {
  for (const Target& target : targets_of("x86_64")) EXPECT_EQ(target_named(target.level), target);
  EXPECT_EQ(target_named("core2").level, "x86-64");
  EXPECT_EQ(target_named("nehalem").level, "x86-64-v2");
  EXPECT_EQ(target_named("ivybridge").level, "x86-64-v2");
  EXPECT_EQ(target_named("haswell").level, "x86-64-v3");
  EXPECT_EQ(target_named("znver3").level, "x86-64-v3");
  EXPECT_EQ(target_named("knl").level, "x86-64-v3");
  EXPECT_EQ(target_named("znver4").level, "x86-64-v4");
  EXPECT_EQ(target_named("sapphirerapids").level, "x86-64-v4");
}

TEST(Target, TheHostsLevelIsWhatTheCompilerSees) {
  const bool has_v3 = runnable_targets().size() >= 3;
  EXPECT_EQ(has_v3, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"));
}
#endif

TEST(Target, AnUnknownNameIsRefused) {
  EXPECT_INPUT_ERROR(target_named("pentium-9"), "unknown CPU 'pentium-9'");
  EXPECT_INPUT_ERROR(target_named("i486"), "unknown CPU 'i486'");
}

TEST(Signature, AnyLengthHasOneOfFewKernelsAndEachAKeyOfItsOwn) {
  std::set<Signature> signatures;
  std::set<std::string> keys;
  for (std::size_t length = 2; length <= 1000; ++length) {
    for (const bool flag : {false, true}) {
      const Signature signature = Signature::of(Family::direct, flag, length, !flag);
      signatures.insert(signature);
      for (const Target& target : targets_of("x86_64")) keys.insert(identity_of(signature, target));
    }
  }
  EXPECT_EQ(signatures.size(), 2U * (15 + 4));
  EXPECT_EQ(keys.size(), 4 * signatures.size());
}

}  // namespace
}  // namespace shapejit::kernels
