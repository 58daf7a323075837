#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace shapejit::test {

/// Sets an environment variable, or unsets it for a null value, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_value_ = old;
    assign(value);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { assign(old_value_ ? old_value_->c_str() : nullptr); }

 private:
  void assign(const char* value) const { value ? setenv(name_, value, 1) : unsetenv(name_); }

  const char* name_;
  std::optional<std::string> old_value_;
};

}  // namespace shapejit::test
