#include "cache/entry.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/fail.hpp"
#include "base/hash.hpp"

namespace shapejit::cache {
namespace {

constexpr std::string_view entry_magic = "SJKERN01";
constexpr std::size_t size_bytes = 4;
constexpr std::size_t checksum_bytes = sizeof(Digest::bytes);
constexpr std::size_t max_entry_bytes = std::size_t{64} << 20;

std::string checksum_of(std::string_view bytes) {
  const Digest digest = digest_of(bytes);
  return {digest.bytes.begin(), digest.bytes.end()};
}

void append_field(std::string& bytes, std::string_view field) {
  for (std::size_t i = 0; i < size_bytes; ++i) bytes += static_cast<char>(field.size() >> (8 * i));
  bytes += field;
}

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) throw DamagedEntry("it is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::string take_field(std::string_view& bytes) {
  const std::string_view digits = take_bytes(bytes, size_bytes);
  std::size_t size = 0;
  for (std::size_t i = 0; i < size_bytes; ++i) {
    size |= std::size_t{static_cast<unsigned char>(digits[i])} << (8 * i);
  }
  return std::string(take_bytes(bytes, size));
}

Entry decode_entry(std::string_view file, std::string_view name) {
  std::string_view rest = file;
  if (take_bytes(rest, entry_magic.size()) != entry_magic) throw DamagedEntry("it is not an entry");
  Entry entry{.file_size = file.size()};
  for (std::string* field :
       {&entry.key.text, &entry.key.signature, &entry.key.cpu, &entry.payload}) {
    *field = take_field(rest);
  }
  if (rest.size() != checksum_bytes) throw DamagedEntry("its size is wrong");
  if (rest != checksum_of(file.substr(0, file.size() - checksum_bytes))) {
    throw DamagedEntry("its checksum is wrong");
  }
  if (key_name(entry.key) != name) throw DamagedEntry("it belongs to another key");
  return entry;
}

class InputFile {
 public:
  /// Opening neither follows a link nor waits for a FIFO's writer.
  explicit InputFile(const std::filesystem::path& path)
      : descriptor_(static_cast<int>(TEMP_FAILURE_RETRY(
            ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)))) {}
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace

std::string key_name(const Key& key) {
  return digest_of(key.text).hex();
}

std::string encode_entry(const Key& key, std::string_view payload) {
  std::string bytes(entry_magic);
  for (const std::string* field : {&key.text, &key.signature, &key.cpu})
    append_field(bytes, *field);
  append_field(bytes, payload);
  bytes += checksum_of(bytes);
  if (bytes.size() > max_entry_bytes) fail("the kernel {} is too large to keep", key.signature);
  return bytes;
}

std::optional<Entry> read_entry(const Folder& folder, std::string_view name) {
  const std::filesystem::path path = folder.entry_path(name);
  const InputFile file(path);
  if (file.descriptor() < 0) {
    if (errno == ENOENT) return std::nullopt;
    if (errno == ELOOP || errno == ENXIO) throw DamagedEntry("it is not a regular file");
    fail_to("read", path);
  }
  // The open file is what is judged, so swapping the folder after its check gains nothing.
  struct stat status{};
  if (TEMP_FAILURE_RETRY(::fstat(file.descriptor(), &status)) != 0) fail_to("read", path);
  if (!S_ISREG(status.st_mode)) throw DamagedEntry("it is not a regular file");
  if (const auto cause = foreign_control(path, status)) throw DamagedEntry(*cause);
  if (static_cast<std::uint64_t>(status.st_size) > max_entry_bytes) {
    throw DamagedEntry("it is too large");
  }

  // It is read, not mapped: a mapped file that goes away on NFS raises SIGBUS.
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::read(file.descriptor(), bytes.data() + done, bytes.size() - done));
    if (count < 0) fail_to("read", path);
    if (count == 0) bytes.resize(done);
    done += static_cast<std::size_t>(count);
  }
  Entry entry = decode_entry(bytes, name);
  entry.modified = modification_time(status);
  return entry;
}

}  // namespace shapejit::cache
