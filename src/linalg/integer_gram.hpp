#pragma once

#include <functional>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"

namespace shapejit::linalg {

/// Writes some values of a row, from a column on. Threads may call it at once.
using RowReader = std::function<void(Index row, Index first, std::span<float> values)>;

/// Adds a · aᵀ to the upper triangle of `gram`, where `a` is what `read` gives,
/// rounded to 16-bit integers. That moves a value by about 0.0003 of its row's root mean square.
/// The result is still positive semidefinite, and has the same bits on every CPU.
void add_integer_gram(const Stage& stage, const RowReader& read, Index columns, Out<double> gram);

/// The memory that it takes.
std::uint64_t integer_gram_bytes(std::size_t rows);

}  // namespace shapejit::linalg
