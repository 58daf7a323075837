#pragma once

namespace shapejit {

/// Switches the disk cache of kernels on or off for the process. SHAPEJIT_DISABLE_CACHE wins.
void set_cache_enabled(bool enabled);
bool cache_enabled();

}  // namespace shapejit
