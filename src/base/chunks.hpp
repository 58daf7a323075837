#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The building block of a model file: a tag of four letters, a size, little-endian fields, and then
// chunks of its own. docs/model-format.md describes the format.
namespace shapejit {

using TextMap = std::map<std::string, std::string>;

/// It holds only a few bytes at a time, so saving needs no room.
class ChunkWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// Calls `content` twice: to learn the sizes, and to pass the bytes on.
  static void write(const std::function<void(ChunkWriter&)>& content, const Sink& sink);

  void bytes(std::string_view bytes);
  void flag(bool value) { bytes({value ? "\1" : "\0", 1}); }
  void integer(std::uint64_t value) { items(std::span(&value, 1)); }
  void number(double value) { numbers({&value, 1}); }
  /// Without their count.
  void numbers(std::span<const double> values) { items(values); }
  void counted_numbers(std::span<const double> values) { counted(values); }
  void counted_levels(std::span<const std::int16_t> values) { counted(values); }
  void counted_indices(std::span<const std::uint32_t> values);
  void text(std::string_view value) { counted(std::span(value)); }
  void texts(std::span<const std::string> values);
  void text_map(const TextMap& values);

  /// Writes what `content` adds, after the tag and its size.
  void chunk(std::string_view tag, const std::function<void()>& content);

 private:
  void items(auto values) {
    bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  void counted(auto values) {
    integer(values.size());
    items(values);
  }

  const Sink* sink_ = nullptr;
  std::string buffer_;
  std::uint64_t written_ = 0;
  std::vector<std::uint64_t> sizes_;
  std::size_t chunks_ = 0;
};

/// Throws InputError rather than read past its chunk. Every count is checked against the bytes that
/// are left before memory is allocated for it.
class ChunkReader {
 public:
  ChunkReader(std::string_view tag, std::string_view bytes) : tag_(tag), rest_(bytes) {}

  bool flag();
  std::uint64_t integer();
  std::uint32_t small_integer();
  double number();
  /// A count of items that each take at least `item_bytes` of what is left.
  std::size_t count(std::size_t item_bytes);
  void numbers(std::span<double> values);
  std::vector<double> counted_numbers();
  std::vector<std::uint32_t> counted_indices();
  std::string text();
  std::vector<std::string> texts();
  TextMap text_map();
  std::vector<std::int16_t> counted_levels();
  /// A value is stored as its number, so enumerations only ever grow at the end.
  std::size_t choice(std::size_t count, std::string_view what);

  // Once the fields are read, the rest is chunks.

  /// The next chunk with this tag that has not been taken yet.
  std::optional<ChunkReader> take(std::string_view tag);
  ChunkReader require(std::string_view tag);
  /// Throws if a chunk is left whose tag starts with a capital: it must be understood.
  void finish();

  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  std::string_view bytes(std::uint64_t size);
  void split_rest();

  std::string_view tag_;
  std::string_view rest_;
  std::vector<std::pair<std::string_view, std::string_view>> chunks_;
};

}  // namespace shapejit
