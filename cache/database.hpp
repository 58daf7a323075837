#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <variant>

#include "base/size_limit_guard.hpp"
#include "shapejit/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace shapejit::cache {

class IndexError : public Error {
 public:
  enum class Kind {
    busy,      ///< Another process holds a lock.
    damaged,   ///< A reset cures it.
    newer,     ///< A later shapejit wrote it.
    unusable,  ///< The file system fails.
  };

  IndexError(Kind kind, const std::string& cause) : Error(cause), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// The time that is left for waiting on other processes' locks. Connections use it up.
using Patience = std::chrono::steady_clock::duration;

/// A short-lived SQLite connection. A process has one at a time, and a fork waits until it is
/// closed. Failures throw IndexError; closing rolls back an open transaction.
class Database {
 public:
  enum class Access { read, write, create };
  using Value = std::variant<std::int64_t, std::string_view>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::int64_t integer(int column) const;
    std::string text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  Database(const std::filesystem::path& file, Access access, Patience& patience);

  /// Runs one statement, and passes each row of its result to `on_row`.
  void run(const char* sql, std::initializer_list<Value> parameters = {},
           const std::function<void(const Row&)>& on_row = {});

  /// Empties the file in place, whatever it holds. Unlinking it would corrupt the next database of
  /// that name, since other processes that have it open would share their journal with it.
  void reset();

 private:
  void check(int result) const;

  std::unique_lock<std::mutex> lock_;
  SizeLimitGuard size_limit_guard_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace shapejit::cache
