#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace shapejit {

/// An XXH3-128 digest, in its canonical (big-endian) byte order.
struct Digest {
  std::array<std::uint8_t, 16> bytes{};

  std::string hex() const;
  bool operator==(const Digest&) const = default;
};

/// Digests bytes that come in pieces.
class Hasher {
 public:
  Hasher();
  void add(std::string_view bytes);
  Digest digest() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

Digest digest_of(std::string_view bytes);

}  // namespace shapejit
