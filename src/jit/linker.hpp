#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "kernels/compile.hpp"

namespace shapejit::jit {

/// Whether this system lets a process turn memory that it wrote into code.
bool can_make_code();

/// Turns object code into callable kernels with ORC. They live as long as the linker.
class Linker {
 public:
  Linker();
  ~Linker();

  /// Throws Error if the object cannot be loaded or lacks one of the routines.
  kernels::Kernel link(std::string_view object, std::string_view name,
                       std::span<const kernels::EntryPoint> entry_points);

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace shapejit::jit
