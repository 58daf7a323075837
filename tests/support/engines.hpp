#pragma once

#include <string>
#include <vector>

#include "shapejit/engine.hpp"

namespace shapejit::test {

/// An engine on one thread that keeps its warnings to itself.
inline const Engine& quiet_engine() {
  static const Engine engine({}, {.threads = 1, .on_warning = [](const Warning&) {}});
  return engine;
}

/// An engine that adds its warnings about data to `messages`.
inline Engine engine_that_reports_to(std::vector<std::string>& messages) {
  return quiet_engine().with({.threads = 1, .on_warning = [&messages](const Warning& warning) {
                                if (warning.kind == Warning::Kind::data) {
                                  messages.push_back(warning.message);
                                }
                              }});
}

}  // namespace shapejit::test
