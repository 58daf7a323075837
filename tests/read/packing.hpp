#pragma once

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <string>

namespace shapejit::test {

enum class Packing { gzip, zstd, xz };

inline std::string packed(std::string text, Packing packing) {
  std::string result(text.size() + 1000, '\0');
  auto* const in = reinterpret_cast<std::uint8_t*>(text.data());
  auto* const out = reinterpret_cast<std::uint8_t*>(result.data());
  std::size_t size = 0;
  if (packing == Packing::zstd) size = ZSTD_compress(out, result.size(), in, text.size(), 1);
  if (packing == Packing::xz &&
      lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, in, text.size(), out, &size,
                              result.size()) != LZMA_OK)
    return "";
  if (packing == Packing::gzip) {
    z_stream stream{.next_in = in,
                    .avail_in = static_cast<uInt>(text.size()),
                    .next_out = out,
                    .avail_out = static_cast<uInt>(result.size())};
    deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    deflate(&stream, Z_FINISH);
    size = stream.total_out;
    deflateEnd(&stream);
  }
  return result.substr(0, size);
}

}  // namespace shapejit::test
