#include "cache/database.hpp"

#include <pthread.h>
#include <sqlite3.h>

#include <algorithm>
#include <system_error>
#include <thread>

namespace shapejit::cache {
namespace {

constinit std::mutex connection_mutex;

/// A fork takes locks in the reverse order of registration. The JIT opens connections while it
/// holds its own lock, so this one must be registered first: when the library is loaded.
[[gnu::constructor(101)]] void keep_forks_out_of_connections() {
  const auto unlock = [] { connection_mutex.unlock(); };
  pthread_atfork([] { connection_mutex.lock(); }, unlock, unlock);
}

/// SQLite's busy handler. It charges the time that really passed, which is more on a loaded host.
int wait_for_lock(void* context, int attempts) {
  Patience& patience = *static_cast<Patience*>(context);
  if (patience <= Patience::zero()) return 0;
  const auto start = std::chrono::steady_clock::now();
  const Patience pause = std::chrono::microseconds(500 << std::min(attempts, 5));
  std::this_thread::sleep_for(std::min(pause, patience));
  patience -= std::chrono::steady_clock::now() - start;
  return 1;
}

IndexError::Kind kind_of_result(int result) {
  // Plain SQLITE_READONLY is what a damaged version number in the file's header gives.
  if (result == SQLITE_READONLY) return IndexError::Kind::damaged;
  switch (result & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      return IndexError::Kind::busy;
    case SQLITE_ERROR:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
      return IndexError::Kind::damaged;
    default:
      return IndexError::Kind::unusable;
  }
}

}  // namespace

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string Database::Row::text(int column) const {
  const unsigned char* first = sqlite3_column_text(statement_, column);
  if (first == nullptr) return {};
  return {first, first + sqlite3_column_bytes(statement_, column)};
}

Database::Database(const std::filesystem::path& file, Access access, Patience& patience)
    : lock_(connection_mutex), connection_(nullptr, sqlite3_close_v2) {
  int flags = access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  if (access == Access::create) flags |= SQLITE_OPEN_CREATE;
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(file.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check(result);
  sqlite3_extended_result_codes(opened, 1);
  sqlite3_busy_handler(opened, wait_for_lock, &patience);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, 1 << 20);
}

void Database::run(const char* sql, std::initializer_list<Value> parameters,
                   const std::function<void(const Row&)>& on_row) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  int position = 0;
  for (const Value& value : parameters) {
    ++position;
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      check(sqlite3_bind_text64(prepared, position, text->data(), text->size(), nullptr,
                                SQLITE_UTF8));
    } else {
      check(sqlite3_bind_int64(prepared, position, std::get<std::int64_t>(value)));
    }
  }
  int result = SQLITE_OK;
  while ((result = sqlite3_step(prepared)) == SQLITE_ROW) {
    if (on_row) on_row(Row(prepared));
  }
  if (result != SQLITE_DONE) check(result);
}

void Database::reset() {
  check(sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr));
  run("PRAGMA temp_store = MEMORY");
  run("VACUUM");
}

void Database::check(int result) const {
  if (result == SQLITE_OK) return;
  std::string cause = sqlite3_errmsg(connection_.get());
  const IndexError::Kind kind = kind_of_result(result);
  const int number = sqlite3_system_errno(connection_.get());
  if (kind == IndexError::Kind::unusable && number != 0) {
    cause += ": " + std::generic_category().message(number);
  }
  // The text may quote bytes of the damaged file.
  std::ranges::replace_if(cause, [](char c) { return c < ' ' || c > '~'; }, '?');
  throw IndexError(kind, cause);
}

}  // namespace shapejit::cache
