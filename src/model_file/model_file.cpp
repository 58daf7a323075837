// The envelope of a model file, which is the same in every version: a signature, the version, the
// size of the body, the body, and a digest of all that.

#include "shapejit/model_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/atomic_file.hpp"
#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/memory_budget.hpp"
#include "model/fronts.hpp"
#include "model_file/model_encoding.hpp"

namespace shapejit::model_file {
namespace {

/// As in PNG, a transfer in text mode spoils it.
constexpr std::string_view model_signature = "\x89SJM\r\n\x1a\n";
constexpr std::uint64_t model_format_version = 1;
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

std::string digest_bytes(std::string_view bytes) {
  const Digest digest = digest_of(bytes);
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

}  // namespace

std::string serialize(const StoredModel& stored) {
  ChunkWriter out;
  out.bytes() = model_signature;
  out.integer(model_format_version);
  out.sized([&] { encode_model(out, stored); });
  out.bytes() += digest_bytes(out.bytes());
  return std::move(out.bytes());
}

StoredModel deserialize(std::string_view bytes) {
  const ModelHeader header = read_model_header(bytes);
  check_model_size(header, bytes.size());
  const std::string_view covered = bytes.substr(0, bytes.size() - model_digest_size);
  const bool sound = bytes.substr(covered.size()) == digest_bytes(covered);
  if (header.version > model_format_version) {
    reject(
        "the model {}needs a newer shapejit: its format is version {}, and this one reads up to {}",
        sound ? "" : "is damaged, or ", header.version, model_format_version);
  }
  if (!sound) reject("the model is damaged: its checksum does not match");
  if (header.version == 0) reject("the model is damaged: there is no format version 0");
  return decode_model({"outermost", covered.substr(model_header_size)});
}

void save(const StoredModel& stored, const std::filesystem::path& path) {
  const std::string bytes = serialize(stored);
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

StoredModel load(const std::filesystem::path& path, std::uint64_t memory_limit) {
  try {
    return deserialize(read_model_file(path, memory_limit));
  } catch (const InputError& error) {
    reject("{}: {}", path.string(), error.diagnostic());
  }
}

namespace {

StoredModel stored_form(const SavedModel& saved) {
  return {model::pipeline_of(saved.model), saved.options, saved.metadata};
}

SavedModel public_form(const StoredModel& stored) {
  return {model::front_of(stored.pipeline), stored.options, stored.metadata};
}

}  // namespace
}  // namespace shapejit::model_file

namespace shapejit {

std::string serialize_model(const SavedModel& saved) {
  return model_file::serialize(model_file::stored_form(saved));
}

SavedModel deserialize_model(std::string_view bytes) {
  return model_file::public_form(model_file::deserialize(bytes));
}

void save_model(const SavedModel& saved, const std::filesystem::path& path) {
  model_file::save(model_file::stored_form(saved), path);
}

SavedModel load_model(const std::filesystem::path& path) {
  return model_file::public_form(model_file::load(path));
}

}  // namespace shapejit
