#include "base/report.hpp"

#include <cstdio>
#include <utility>

namespace shapejit {

void warn(const RunOptions& run, Warning::Kind kind, Diagnostic message) {
  if (run.on_warning) {
    run.on_warning({kind, message.text(), std::move(message)});
  } else {
    std::fprintf(stderr, "shapejit: warning: %s\n", message.text().c_str());
  }
}

void report_progress(const RunOptions& run, std::string_view stage, double fraction) {
  if (run.on_progress) run.on_progress({stage, fraction});
}

}  // namespace shapejit
