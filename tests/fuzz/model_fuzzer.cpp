// The input is a model file. It is loaded as it is, and again with its size and checksum put right,
// because hardly any mutation would get past those.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/hash.hpp"
#include "shapejit/any_model.hpp"

namespace {

using namespace shapejit;

std::string saved_again(std::string_view file) {
  std::string all;
  AnyModel::deserialize(file).serialize([&](std::string_view bytes) { all += bytes; });
  return all;
}

void load(std::string_view bytes) {
  std::string saved;
  try {
    saved = saved_again(bytes);
  } catch (const InputError&) {
    return;
  }
  if (saved_again(saved) != saved) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  std::string file(reinterpret_cast<const char*>(bytes), size);
  load(file);

  constexpr std::size_t size_offset = 16;
  constexpr std::size_t body_offset = 24;
  if (size < body_offset + sizeof(Digest)) return 0;
  file.resize(size - sizeof(Digest));
  for (std::size_t i = 0; i < 8; ++i) {
    file[size_offset + i] = static_cast<char>((file.size() - body_offset) >> (8 * i));
  }
  const Digest digest = digest_of(file);
  load(file.append(digest.bytes.begin(), digest.bytes.end()));
  return 0;
}
