#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "support/temporary_directory.hpp"

namespace shapejit::test {

using testing::HasSubstr;
using testing::StartsWith;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs shell commands in an empty folder, with the program that was built on the PATH.
class Program : public testing::Test {
 protected:
  Outcome run(const std::string& command) const {
    const std::string script =
        fmt::format("cd '{}' && PATH='{}':$PATH && ({}\n) >.out 2>.err </dev/null",
                    folder_.path().string(), SHAPEJIT_PROGRAM_FOLDER, command);
    const int status = std::system(script.c_str());  // NOLINT(bugprone-command-processor)
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
  }

  /// The output of a command that must succeed.
  std::string output_of(const std::string& command) const {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
    return outcome.out;
  }

  /// Expects the status, and one line on standard error that holds `text`.
  void expect_error(const std::string& command, const std::string& text, int status = 2) const {
    SCOPED_TRACE(command);
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, testing::AllOf(StartsWith("shapejit: error: "), HasSubstr(text)));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
  }

  /// Makes train.tsv and test.tsv, with series of 32 points, and fits "model" to the first.
  void fit_small_model(const std::string& flags = "") const {
    output_of(
        "shapejit generate -o train.tsv -n 60 --length 32 --seed 1 && "
        "shapejit generate -o test.tsv -n 30 --length 32 --seed 2 && "
        "shapejit fit train.tsv -o model --method rdst --max-shapelets 100 " +
        flags);
  }

  void write(const std::string& name, std::string_view bytes) const { folder_.write(name, bytes); }
  std::string read(const std::string& name) const { return read_file(path(name)); }
  std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }

 private:
  TemporaryDirectory folder_;
};

/// The number that follows a key in JSON.
inline double number_at(const std::string& json, const std::string& key) {
  const std::size_t at = json.find('"' + key + "\": ");
  if (at == std::string::npos) throw std::runtime_error("no " + key + " in " + json);
  return std::stod(json.substr(at + key.size() + 4));
}

}  // namespace shapejit::test
