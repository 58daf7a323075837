#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/round_up.hpp"
#include "base/stage.hpp"

namespace shapejit {

/// For uninitialized memory that threads are about to fill side by side: each has the system clear
/// other pages of it. If they met on a huge page instead, all would clear one, or wait for it.
template <class T>
void share_page_faults(const Stage& stage, std::span<T> memory) {
  constexpr std::size_t small_page = 4 << 10;
  constexpr std::size_t huge_page = 2 << 20;
  const std::span bytes = std::as_writable_bytes(memory);
  if (stage.threads() == 1 || bytes.size() < huge_page) return;
  const std::size_t before = reinterpret_cast<std::uintptr_t>(bytes.data()) % huge_page;
  stage.for_each(divide_up(before + bytes.size(), huge_page), [&](std::size_t page, unsigned) {
    const std::size_t end = std::min((page + 1) * huge_page - before, bytes.size());
    for (std::size_t at = std::max(page * huge_page, before) - before; at < end; at += small_page)
      bytes[at] = {};
  });
}

}  // namespace shapejit
