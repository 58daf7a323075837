#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace shapejit {

/// An XXH3-128 digest, in its canonical (big-endian) byte order.
struct Digest {
  std::array<std::uint8_t, 16> bytes{};

  std::string hex() const;
  bool operator==(const Digest&) const = default;
};

Digest digest_of(std::string_view bytes);

}  // namespace shapejit
