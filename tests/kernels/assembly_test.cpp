// Each target gets its own vectors, whether or not this machine has them.
#include <gmock/gmock.h>

#include <cstdlib>

#include "kernels/compile.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit::kernels {
namespace {

using testing::ContainsRegex;
using testing::Not;

struct Expectation {
  const char* name;
  const char* architecture;
  std::size_t level;
  const char* subtract_doubles;
  const char* subtract_floats;
  const char* maximum_of_levels;
};

std::string assembly_of(const Signature& signature, const Target& target) {
  const test::TemporaryDirectory folder;
  const auto source = folder.write("kernel.ll", ir_text(signature, target));
  const auto assembly = folder.path() / "kernel.s";
  const std::string command =
      LLC_PATH " -relocation-model=pic '" + source.string() + "' -o '" + assembly.string() + "'";
  EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
  return test::read_file(assembly);
}

class Assembly : public testing::TestWithParam<Expectation> {};

TEST_P(Assembly, UsesTheTargetsVectorsAndStandsAlone) {
  const Target target = targets_of(GetParam().architecture).at(GetParam().level);
  for (const Family family : {Family::direct, Family::refine, Family::screen16, Family::screen32}) {
    for (const bool float32 : {false, true}) {
      if (float32 && family == Family::screen32) continue;
      const Signature signature = Signature::of(family, float32, float32 ? 19 : 11, float32);
      SCOPED_TRACE(signature.name());
      const std::string assembly = assembly_of(signature, target);
      if (family != Family::refine) {
        EXPECT_THAT(assembly, ContainsRegex(float32 ? GetParam().subtract_floats
                                                    : GetParam().subtract_doubles));
      }
      if (family == Family::screen16) {
        EXPECT_THAT(assembly, ContainsRegex(GetParam().maximum_of_levels));
      }
      // Only the rough windows, which are floats in a kernel of doubles, may be fused.
      const bool has_rough = family == Family::screen16 && !float32;
      EXPECT_THAT(
          assembly,
          Not(ContainsRegex(has_rough ? "\t(vfn?m(add|sub)[0-9]*[ps]d|fn?m(add|sub)|fml[as])"
                                      : "\t(v?fn?m(add|sub)|fml[as])")))
          << "a fused multiply-add";
      EXPECT_THAT(assembly, Not(ContainsRegex("\t(callq?|bl)\t"))) << "a call";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Assembly,
                         testing::Values(Expectation{"SSE2", "x86_64", 0, "\tsubpd[^\n]*xmm",
                                                     "\tsubps[^\n]*xmm", "\tpmaxsw[^\n]*xmm"},
                                         Expectation{"AVX2", "x86_64", 2, "vsubpd[^\n]*ymm",
                                                     "vsubps[^\n]*ymm", "vpmaxsw[^\n]*ymm"},
                                         Expectation{"AVX512", "x86_64", 3, "vsubpd[^\n]*zmm",
                                                     "vsubps[^\n]*zmm", "vpmaxsw[^\n]*zmm"},
                                         Expectation{
                                             "NEON", "aarch64", 0, "f(sub|abd)\tv[0-9]+\\.2d",
                                             "f(sub|abd)\tv[0-9]+\\.4s", "smax\tv[0-9]+\\.8h"}),
                         [](const auto& tested) { return tested.param.name; });

}  // namespace
}  // namespace shapejit::kernels
