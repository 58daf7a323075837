#pragma once

#include "block/c_code.hpp"
#include "shapejit/any_model.hpp"

// model_push and its state.
namespace shapejit::c_export {

/// Whether its time step is known, and in seconds.
bool has_seconds(const Schema& schema);

struct StreamShape {
  /// That of a scan with these options. Throws InputError where that would.
  StreamShape(const AnyModel& model, const ExportOptions& options);

  std::size_t window;
  std::size_t step;
  std::size_t least_windows;  ///< For which another class must lead.
};

struct Stream {
  /// A window is rejected at a distance above `limit`.
  Stream(const AnyModel& model, const StreamShape& shape, const detail::CCode& features,
         double limit);

  std::string declarations;
  detail::CSource source{detail::CSource::Build::floats};
  std::uint64_t ram = 0;
};

}  // namespace shapejit::c_export
