#include "read/formats.hpp"

#define ZLIB_CONST
#include <lzma.h>
#include <magic.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/fail.hpp"
#include "read/encoding.hpp"

#ifdef SHAPEJIT_MAGIC_DATABASE
// A wheel cannot count on the system's.
asm(".pushsection .data; .balign 16; shapejit_magic: .incbin \"" SHAPEJIT_MAGIC_DATABASE
    "\"; shapejit_magic_end: .popsection");
extern "C" [[gnu::visibility("hidden")]] char shapejit_magic[], shapejit_magic_end[];
#endif

namespace shapejit::read {
namespace {

std::string name_of_format(std::string_view head) {
  const std::unique_ptr<magic_set, void (*)(magic_t)> magic(magic_open(MAGIC_NONE), magic_close);
#ifdef SHAPEJIT_MAGIC_DATABASE
  void* database = shapejit_magic;
  std::size_t size = shapejit_magic_end - shapejit_magic;
  magic_load_buffers(magic.get(), &database, &size, 1);
#else
  magic_load(magic.get(), nullptr);
#endif
  const char* const found = magic_buffer(magic.get(), head.data(), head.size());
  const std::string_view name = found != nullptr ? found : "data";
  return name == "data" ? "not text" : to_utf8(name.substr(0, name.find_first_of(",:\\")));
}

/// zlib and liblzma have streams of one shape.
template <class Stream, class Code>
auto unpack_with(Stream& stream, std::string_view& packed, std::span<char>& room, Code code) {
  stream.next_in = reinterpret_cast<const std::uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<std::uint8_t*>(room.data());
  stream.avail_out = room.size();
  const auto status = code();
  packed.remove_prefix(packed.size() - stream.avail_in);
  room = room.last(stream.avail_out);
  return status;
}

Unpacker gzip_unpacker() {
  const std::shared_ptr<z_stream> stream(new z_stream(), [](z_stream* own) {
    inflateEnd(own);
    delete own;
  });
  inflateInit2(stream.get(), MAX_WBITS + 16);
  return [stream](std::string_view& packed, std::span<char>& room) {
    const int status =
        unpack_with(*stream, packed, room, [&] { return inflate(stream.get(), Z_NO_FLUSH); });
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      reject("the gzip data is damaged");
    return status == Z_STREAM_END && inflateReset(stream.get()) == Z_OK;
  };
}

Unpacker xz_unpacker() {
  const std::shared_ptr<lzma_stream> stream(new lzma_stream(), [](lzma_stream* own) {
    lzma_end(own);
    delete own;
  });
  const auto start = [stream] { return lzma_stream_decoder(stream.get(), 1 << 28, 0) == LZMA_OK; };
  start();
  return [=](std::string_view& packed, std::span<char>& room) {
    const lzma_ret status =
        unpack_with(*stream, packed, room, [&] { return lzma_code(stream.get(), LZMA_RUN); });
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
      reject("the xz data is damaged, or needs more than 256 MiB to unpack");
    return status == LZMA_STREAM_END && start();
  };
}

Unpacker zstd_unpacker() {
  const std::shared_ptr<ZSTD_DStream> stream(ZSTD_createDStream(), ZSTD_freeDStream);
  return [stream](std::string_view& packed, std::span<char>& room) {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream.get(), &out, &in);
    if (ZSTD_isError(status) != 0)
      reject("the zstd data is damaged: {}", ZSTD_getErrorName(status));
    packed.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return status == 0;
  };
}

}  // namespace

Unpacker unpacker_for(std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return gzip_unpacker();
  if (head.starts_with("\xfd\x37zXZ")) return xz_unpacker();
  const bool is_zstd = head.starts_with("\x28\xb5\x2f\xfd") || head.starts_with("P*M\x18");
  return is_zstd ? zstd_unpacker() : Unpacker();
}

Format format_of(std::string_view head) {
  const auto begins = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return head.starts_with(start); });
  };
  if (wide_encoding_of(head) != nullptr) return Format::text;
  const bool has_zeros = head.substr(0, 512).find('\0') != std::string_view::npos;
  if (begins({"\x93NUMPY"})) return Format::npy;
  if (has_zeros && (begins({"fLaC"}) || head.find("WAVE") == 8)) return Format::audio;
  if (begins({"version https://git-lfs"}))
    reject("the file is a Git LFS pointer; 'git lfs pull' fetches its data");
  // libmagic knows JSON only from the whole of it, and the others not, or only in late releases.
  const char* const name =
      begins({"{\"", "{\n", "{\r", "{ ", "[[", "[{", "[\n", "[\r"}) ? "JSON"
      : begins({"ARROW1", "\xff\xff\xff\xff"})                      ? "Apache Arrow"
      : begins({"\x80\2", "\x80\3", "\x80\4", "\x80\5"})            ? "a pickle of Python"
      : begins({"0       "}) && head.find('\n') > 255 && head.find('.', 168) == 170
          ? "European Data Format"
          : nullptr;
  if (name == nullptr &&
      !begins({"%PDF-", "<?xml", "<!DOC", "<html", "<table", "BZh9", "PK\3\4"}) &&
      (!has_zeros || begins({"#", "%", "@"})))
    return Format::text;
  reject(
      "the file is {}, so it is not read; save it as CSV, or pass it to load_dataset in Python, "
      "which takes Parquet, Arrow, Excel and .npz files and any frame of pandas",
      name != nullptr ? name : name_of_format(head));
}

}  // namespace shapejit::read
