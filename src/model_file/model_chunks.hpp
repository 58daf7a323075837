#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The building block of a model file: a tag of four letters, a size, little-endian fields, and then
// chunks of its own. docs/model-format.md describes the format.
namespace shapejit::model_file {

class ChunkWriter {
 public:
  void flag(bool value) { bytes_.push_back(value ? 1 : 0); }
  void integer(std::uint64_t value);
  void number(double value) { numbers({&value, 1}); }
  /// Without their count.
  void numbers(std::span<const double> values);
  void counted_numbers(std::span<const double> values);
  void text(std::string_view value);
  void counted_levels(std::span<const std::int16_t> values);

  /// Writes a chunk, whose content `write` adds.
  template <class Write>
  void chunk(std::string_view tag, const Write& write) {
    bytes_.append(tag);
    sized(write);
  }

  /// Writes what `write` adds, after its size.
  template <class Write>
  void sized(const Write& write) {
    integer(0);
    const std::size_t start = bytes_.size();
    write();
    set_size_before(start);
  }

  std::string& bytes() { return bytes_; }

 private:
  void set_size_before(std::size_t start);

  std::string bytes_;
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
  std::string text();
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

}  // namespace shapejit::model_file
