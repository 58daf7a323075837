#pragma once

#include "base/fail.hpp"
#include "base/report.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/engine.hpp"

namespace shapejit::datasets {

/// "FILE:LINE", or else the file and the series' number from 1.
std::string place_in(const Dataset& data, std::size_t series);

/// Throws InputError unless the series have `channels` channels, as those of `other` have.
void require_channels(const Dataset& data, std::size_t channels, std::string_view other);

/// Throws the error again with the data's file in front, and with a line in place of a series.
[[noreturn]] void rethrow_with_place(const InputError& error, const Dataset& data);

/// An engine whose warnings name lines of the file. Both arguments must outlive it.
Engine engine_for_file(const Engine& engine, const Dataset& data);

/// Calls work(engine, series) on the series of `data`. What it reports speaks of the file.
template <class Work>
auto with_places_of(const Dataset& data, const Engine& engine, const Work& work) {
  try {
    return work(engine_for_file(engine, data), data.series());
  } catch (const InputError& error) {
    rethrow_with_place(error, data);
  }
}

}  // namespace shapejit::datasets
