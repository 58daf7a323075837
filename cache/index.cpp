#include "cache/index.hpp"

#include <fmt/format.h>

#include <array>

#include "base/hash.hpp"

namespace shapejit::cache {
namespace {

constexpr std::int64_t schema_version = 1;

/// `last_used` is in nanoseconds since 1970. SQLite's pages have no checksums, so each row has one.
constexpr const char* index_schema =
    "CREATE TABLE entries (key TEXT PRIMARY KEY, signature TEXT, cpu TEXT, bytes INTEGER, "
    "last_used INTEGER, checksum TEXT) WITHOUT ROWID";

std::int64_t nanoseconds_of(Clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

std::string row_checksum(const Record& record) {
  return digest_of(fmt::format("{}\n{}\n{}\n{}\n{}", record.key, record.signature, record.cpu,
                               record.bytes, nanoseconds_of(record.last_used)))
      .hex();
}

Record record_of(const Database::Row& row) {
  const auto age = std::chrono::nanoseconds(row.integer(4));
  Record record{row.text(0), row.text(1), row.text(2), static_cast<std::uint64_t>(row.integer(3)),
                Clock::time_point(std::chrono::duration_cast<Clock::duration>(age))};
  if (row.text(5) != row_checksum(record)) {
    throw IndexError(IndexError::Kind::damaged, "a row's checksum is wrong");
  }
  return record;
}

/// False for a database that is still empty. Throws unless it has exactly our schema.
bool has_schema(Database& database) {
  std::int64_t version = 0;
  database.run("PRAGMA user_version", {}, [&](const auto& row) { version = row.integer(0); });
  if (version > schema_version) {
    throw IndexError(IndexError::Kind::newer,
                     fmt::format("its schema, version {}, is that of a newer shapejit", version));
  }
  std::string schema;
  database.run("SELECT sql FROM sqlite_master", {},
               [&](const auto& row) { schema += row.text(0); });
  if (version == 0 && schema.empty()) return false;
  if (version == schema_version && schema == index_schema) return true;
  throw IndexError(IndexError::Kind::damaged, "its tables are not shapejit's");
}

std::vector<Record> select_all(Database& database) {
  std::vector<Record> records;
  database.run("SELECT * FROM entries", {},
               [&](const auto& row) { records.push_back(record_of(row)); });
  return records;
}

std::array<std::filesystem::path, 2> with_journal(const std::filesystem::path& index) {
  return {index.string() + "-journal", index};
}

/// SQLite would follow a link, and wait on a FIFO for ever.
bool is_irregular(const std::optional<struct stat>& status) {
  return status && !S_ISREG(status->st_mode);
}

/// Runs file operations, and reports their failure as the index's.
template <class Operations>
auto on_index_files(const Operations& operations) {
  try {
    return operations();
  } catch (const Error& error) {
    throw IndexError(IndexError::Kind::unusable, error.what());
  }
}

}  // namespace

Index::Index(const Folder& folder, Patience& patience)
    : path_(folder.index_path()), writable_(folder.writable()), patience_(&patience) {}

std::vector<Record> Index::all() const {
  std::vector<Record> records;
  read([&](Database& database) { records = select_all(database); });
  return records;
}

std::vector<Record> Index::find(std::span<const Record> wanted) const {
  std::vector<Record> records;
  read([&](Database& database) {
    for (const Record& record : wanted) {
      database.run("SELECT * FROM entries WHERE key = ?", {record.key},
                   [&](const auto& row) { records.push_back(record_of(row)); });
    }
  });
  return records;
}

void Index::check() const {
  read([](Database& database) {
    database.run("PRAGMA integrity_check(1)", {}, [](const auto& row) {
      if (row.text(0) != "ok") throw IndexError(IndexError::Kind::damaged, "a page is malformed");
    });
    select_all(database);
  });
}

void Index::update(std::span<const Record> changed, std::span<const std::string> removed) const {
  if (!present() && changed.empty()) return;
  Database database(path_, Database::Access::create, *patience_);
  // Syncing would hold the lock a hundred times as long, to protect what can be rebuilt.
  database.run("PRAGMA synchronous = OFF");
  // A read lock that is upgraded later would fail at once instead of waiting.
  database.run("BEGIN IMMEDIATE");
  if (!has_schema(database)) {
    database.run(index_schema);
    database.run(fmt::format("PRAGMA user_version = {}", schema_version).c_str());
  }
  for (const std::string& key : removed) database.run("DELETE FROM entries WHERE key = ?", {key});
  for (const Record& record : changed) {
    database.run("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)",
                 {record.key, record.signature, record.cpu, static_cast<std::int64_t>(record.bytes),
                  nanoseconds_of(record.last_used), row_checksum(record)});
  }
  database.run("COMMIT");
}

void Index::reset() const {
  on_index_files([&] {
    for (const auto& file : with_journal(path_)) {
      if (is_irregular(status_of(file))) remove_file(file);
    }
  });
  if (present()) Database(path_, Database::Access::write, *patience_).reset();
}

void Index::read(const std::function<void(Database&)>& queries) const {
  if (!present()) return;
  // Only a connection that may write can roll back what a killed writer left.
  Database database(path_, writable_ ? Database::Access::write : Database::Access::read,
                    *patience_);
  database.run("BEGIN");
  if (has_schema(database)) queries(database);
}

bool Index::present() const {
  std::optional<struct stat> status;
  for (const auto& file : with_journal(path_)) {
    status = on_index_files([&] { return status_of(file); });
    if (is_irregular(status))
      throw IndexError(IndexError::Kind::damaged, "it is not a regular file");
  }
  return status.has_value();
}

}  // namespace shapejit::cache
