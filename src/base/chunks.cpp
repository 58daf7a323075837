#include "base/chunks.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "base/fail.hpp"

namespace shapejit {
namespace {

static_assert(std::endian::native == std::endian::little,
              "fields are copied as they are in memory");
static_assert(std::numeric_limits<double>::is_iec559 && sizeof(std::size_t) == 8);

constexpr std::size_t chunk_tag_size = 4;

bool is_capital(char letter) {
  return letter >= 'A' && letter <= 'Z';
}

bool is_chunk_tag(std::string_view tag) {
  return std::ranges::all_of(tag, [](char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); });
}

}  // namespace

void ChunkWriter::write(const std::function<void(ChunkWriter&)>& content, const Sink& sink) {
  ChunkWriter out;
  content(out);
  out.sink_ = &sink;
  out.chunks_ = 0;
  content(out);
  sink(out.buffer_);
}

void ChunkWriter::bytes(std::string_view bytes) {
  constexpr std::size_t buffer_size = 1 << 16;
  written_ += bytes.size();
  if (sink_ == nullptr) return;
  if (buffer_.size() + bytes.size() <= buffer_size) {
    buffer_ += bytes;
    return;
  }
  (*sink_)(buffer_);
  (*sink_)(bytes);
  buffer_.clear();
}

void ChunkWriter::counted_indices(std::span<const std::uint32_t> values) {
  integer(values.size());
  for (const std::uint32_t value : values) integer(value);
}

void ChunkWriter::texts(std::span<const std::string> values) {
  integer(values.size());
  for (const std::string& value : values) text(value);
}

void ChunkWriter::text_map(const TextMap& values) {
  integer(values.size());
  for (const auto& [key, value] : values) {
    text(key);
    text(value);
  }
}

void ChunkWriter::chunk(std::string_view tag, const std::function<void()>& content) {
  const std::size_t index = chunks_++;
  if (sink_ == nullptr) sizes_.push_back(0);
  bytes(tag);
  integer(sizes_[index]);
  const std::uint64_t start = written_;
  content();
  sizes_[index] = written_ - start;
}

void ChunkReader::damaged(std::string_view cause) const {
  reject("the model is damaged: its {} chunk {}", tag_, cause);
}

std::string_view ChunkReader::bytes(std::uint64_t size) {
  if (size > rest_.size()) damaged("ends too soon");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

bool ChunkReader::flag() {
  const char value = bytes(1)[0];
  if (value != 0 && value != 1) damaged("has a flag that is neither 0 nor 1");
  return value == 1;
}

std::uint64_t ChunkReader::integer() {
  std::uint64_t value = 0;
  std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
  return value;
}

std::uint32_t ChunkReader::small_integer() {
  const std::uint64_t value = integer();
  if (value > std::numeric_limits<std::uint32_t>::max()) damaged("has an index that is too large");
  return static_cast<std::uint32_t>(value);
}

double ChunkReader::number() {
  return std::bit_cast<double>(integer());
}

std::size_t ChunkReader::count(std::size_t item_bytes) {
  const std::uint64_t items = integer();
  if (items > rest_.size() / item_bytes) {
    damaged(fmt::format("claims {} items, but has only {} bytes left", items, rest_.size()));
  }
  return items;
}

void ChunkReader::numbers(std::span<double> values) {
  std::ranges::copy(bytes(values.size_bytes()), reinterpret_cast<char*>(values.data()));
}

std::vector<double> ChunkReader::counted_numbers() {
  std::vector<double> values(count(sizeof(double)));
  numbers(values);
  return values;
}

std::vector<std::int16_t> ChunkReader::counted_levels() {
  std::vector<std::int16_t> values(count(2));
  std::ranges::copy(bytes(2 * values.size()), reinterpret_cast<char*>(values.data()));
  return values;
}

std::vector<std::uint32_t> ChunkReader::counted_indices() {
  std::vector<std::uint32_t> values(count(8));
  for (std::uint32_t& value : values) value = small_integer();
  return values;
}

std::size_t ChunkReader::choice(std::size_t count, std::string_view what) {
  const std::uint64_t index = integer();
  if (index >= count)
    reject("the model needs a newer shapejit: this one does not know its {} {}", what, index);
  return index;
}

std::string ChunkReader::text() {
  return std::string(bytes(count(1)));
}

std::vector<std::string> ChunkReader::texts() {
  std::vector<std::string> values(count(8));
  for (std::string& value : values) value = text();
  return values;
}

TextMap ChunkReader::text_map() {
  TextMap values;
  for (std::size_t left = count(16); left > 0; --left) {
    std::string key = text();
    values[std::move(key)] = text();
  }
  return values;
}

void ChunkReader::split_rest() {
  constexpr std::size_t max_chunks = 4096;
  while (!rest_.empty()) {
    const std::string_view tag = bytes(chunk_tag_size);
    if (!is_chunk_tag(tag)) damaged("has a tag that is not four letters");
    if (chunks_.size() == max_chunks) damaged("has too many parts");
    chunks_.emplace_back(tag, bytes(count(1)));
  }
}

std::optional<ChunkReader> ChunkReader::take(std::string_view tag) {
  split_rest();
  const auto found = std::ranges::find(chunks_, tag, [](const auto& chunk) { return chunk.first; });
  if (found == chunks_.end()) return std::nullopt;
  ChunkReader reader(found->first, found->second);
  chunks_.erase(found);
  return reader;
}

ChunkReader ChunkReader::require(std::string_view tag) {
  if (auto reader = take(tag)) return std::move(*reader);
  damaged(fmt::format("lacks the {} chunk", tag));
}

void ChunkReader::finish() {
  split_rest();
  for (const auto& [tag, content] : chunks_) {
    if (is_capital(tag[0])) {
      reject("the model needs a newer shapejit: this one does not know its {} chunk", tag);
    }
  }
}

}  // namespace shapejit
