#pragma once

#include "ridge/ridge.hpp"

namespace shapejit::prune {

/// Gives a classifier's fit the strongest of a few penalties under which as many of the first rows,
/// whose `classes` are known, are right when held out. The least error on these series is no guide
/// to that on series from elsewhere, where small weights do better.
void steady(const Stage& stage, const Matrix& features, const Matrix& targets,
            std::span<const std::uint32_t> classes, ridge::RidgeFit& fit);

}  // namespace shapejit::prune
