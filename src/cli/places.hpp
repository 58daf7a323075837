#pragma once

#include "shapejit/dataset.hpp"
#include "shapejit/error.hpp"

namespace shapejit::cli {

/// Throws the error again with the data's file in front, and with a line in place of "series N".
[[noreturn]] void rethrow_with_place(const InputError& error, const Dataset& data);

/// Calls `work`, which hands the series of `data` to the library.
template <class Work>
auto with_places_of(const Dataset& data, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    rethrow_with_place(error, data);
  }
}

}  // namespace shapejit::cli
