#include <fmt/format.h>

#include "kernels/compile.hpp"
#include "kernels_identity.hpp"

namespace shapejit::kernels {

std::string identity_of(const Signature& signature, const Target& target) {
  std::string features;
  for (const std::string& feature : target.features) features += "+" + feature;
  return fmt::format("signature={}\nemitter={}\nllvm={}\ntriple={}\ncpu={}\nfeatures={}\nbits={}\n",
                     signature.name(), emitter_identity, llvm_version(), target.triple,
                     target.level, features, target.vector_bits);
}

}  // namespace shapejit::kernels
