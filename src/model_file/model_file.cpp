// The envelope of a model file, which is the same in every version: a signature, the version, the
// size of the body, the body, and a digest of all that.

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/memory_budget.hpp"
#include "model_file/encoding.hpp"
#include "model_file/migrations.hpp"
#include "shapejit/atomic_file.hpp"

namespace shapejit {
namespace {

/// As in PNG, a transfer in text mode spoils it.
constexpr std::string_view model_signature = "\x89SJM\r\n\x1a\n";
constexpr std::uint64_t model_format_version = 2;
constexpr std::size_t model_header_size = model_signature.size() + 2 * sizeof(std::uint64_t);
constexpr std::size_t model_digest_size = sizeof(Digest::bytes);

struct ModelHeader {
  std::uint64_t version = 0;
  std::uint64_t file_size = 0;
};

ModelHeader read_model_header(std::string_view bytes) {
  if (bytes.empty()) reject("this is not a shapejit model: it is empty");
  if (!model_signature.starts_with(bytes.substr(0, model_signature.size()))) {
    reject("this is not a shapejit model, or its first bytes are damaged");
  }
  if (bytes.size() < model_header_size) reject("the model is damaged: it is cut short");
  ChunkReader fields("header", bytes.substr(model_signature.size()));
  const std::uint64_t version = fields.integer();
  const std::uint64_t body_size = std::min(fields.integer(), UINT64_MAX / 2);
  return {version, model_header_size + body_size + model_digest_size};
}

void check_model_size(const ModelHeader& header, std::uint64_t size) {
  if (size < header.file_size) {
    reject("the model is damaged: it is cut short, to {} of {} bytes", size, header.file_size);
  }
  if (size > header.file_size) reject("the model is damaged: other bytes follow its end");
}

std::string bytes_of_digest(const Digest& digest) {
  return {digest.bytes.begin(), digest.bytes.end()};
}

[[noreturn]] void reject_unreadable_model() {
  reject("cannot read the model: {}", std::generic_category().message(errno));
}

/// Appends until there are `size` bytes or the file ends. Memory grows only as bytes arrive.
void read_model_bytes(std::FILE* file, std::string& bytes, std::uint64_t size) {
  while (bytes.size() < size && std::feof(file) == 0) {
    const std::size_t old_size = bytes.size();
    const std::size_t wanted = std::min<std::uint64_t>(size - old_size, 1 << 20);
    bytes.resize(old_size + wanted);
    bytes.resize(old_size + std::fread(&bytes[old_size], 1, wanted, file));
    if (std::ferror(file) != 0) reject_unreadable_model();
  }
}

std::string read_model_file(const std::filesystem::path& path, std::uint64_t memory_limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) reject_unreadable_model();
  std::string bytes;
  read_model_bytes(file.get(), bytes, model_header_size);
  const ModelHeader header = read_model_header(bytes);
  std::error_code is_a_pipe;
  const std::uint64_t size = std::filesystem::file_size(path, is_a_pipe);
  if (!is_a_pipe) check_model_size(header, size);
  // The bytes, the shapelets that they hold, and those packed for the kernels.
  require_memory({.threads = 1, .memory_limit = memory_limit}, {},
                 4 * std::min<std::uint64_t>(header.file_size, UINT64_MAX / 8),
                 "loading the model");
  if (!is_a_pipe) bytes.reserve(size + 1);
  read_model_bytes(file.get(), bytes, header.file_size + 1);
  return bytes;
}

AnyModel model_in(std::string_view bytes, const TextMap& notes, std::uint64_t memory_limit) {
  const ModelHeader header = read_model_header(bytes);
  check_model_size(header, bytes.size());
  const std::string_view covered = bytes.substr(0, bytes.size() - model_digest_size);
  const bool sound = bytes.substr(covered.size()) == bytes_of_digest(digest_of(covered));
  if (header.version > model_format_version) {
    reject(
        "the model {}needs a newer shapejit: its format is version {}, and this one reads up to {}",
        sound ? "" : "is damaged, or ", header.version, model_format_version);
  }
  if (!sound) reject("the model is damaged: its checksum does not match");
  if (header.version == 0) reject("the model is damaged: there is no format version 0");
  const ChunkReader body("outermost", covered.substr(model_header_size));
  return AnyModel(header.version == 1 ? migrations::model_of_version_1(body, notes)
                                      : model_file::decode_model(body, memory_limit));
}

}  // namespace

void AnyModel::serialize(const std::function<void(std::string_view)>& sink) const {
  Hasher hasher;
  ChunkWriter::write(
      [&](ChunkWriter& out) {
        out.bytes(model_signature);
        out.integer(model_format_version);
        out.chunk("", [&] { model_file::encode_model(out, *parts_); });
      },
      [&](std::string_view bytes) {
        hasher.add(bytes);
        sink(bytes);
      });
  sink(bytes_of_digest(hasher.digest()));
}

AnyModel AnyModel::deserialize(std::string_view bytes, const TextMap& notes) {
  return model_in(bytes, notes, 0);
}

bool AnyModel::is_model_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  std::string start(model_signature.size(), 0);
  if (std::filesystem::is_regular_file(path, unreadable))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == model_signature;
}

void AnyModel::save(const std::filesystem::path& path) const {
  AtomicFile file(path);
  serialize([&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

AnyModel AnyModel::load(const std::filesystem::path& path, std::uint64_t memory_limit) {
  try {
    return model_in(read_model_file(path, memory_limit), {}, memory_limit);
  } catch (const InputError& error) {
    reject("{}: {}", path.string(), error.diagnostic());
  }
}

}  // namespace shapejit
