#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace shapejit::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

/// Takes one value from the command line. An InputError from it gets the parameter's name in front.
using Assign = std::function<void(const std::string& value)>;

struct Parameter {
  std::string names;       ///< "MODEL" for a positional argument, or such as "-o,--output".
  std::string value_name;  ///< Such as "FILE". An option without one is a flag.
  std::string help;
  std::string group;  ///< Its heading in --help.
  Assign assign;
  bool required = false;
  /// The value is a list with commas. It may also be typed as several numbers, or be repeated.
  bool list = false;
};

/// Describes a command in plain data, so that only one file has to compile the parser. `run` and
/// the parameters outlive the function that makes the command: let them share the arguments through
/// a shared_ptr. A command has either `run` or subcommands.
struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Parameter> parameters;
  std::vector<Command> subcommands;
  /// Returns the exit status. An InputError gives exit_bad_input, any other exception exit_failure.
  std::function<int()> run;
  /// The heading of the options that are added next.
  std::string group = "Options";

  /// The references that these return are valid until the next parameter is added.
  Parameter& positional(std::string placeholder, std::string help, std::string& target);
  Parameter& option(std::string names, std::string value_name, std::string help, Assign assign);
  Parameter& flag(std::string names, std::string help, bool& target);
};

Assign store(std::string& target);
Assign store(std::filesystem::path& target);
Assign store(double& target);
Assign store(std::uint64_t& target);
/// Appends the items of a list with commas.
Assign store(std::vector<std::string>& target);

/// These throw InputError for text that is no such value.
double to_number(std::string_view text);
std::uint64_t to_count(std::string_view text, std::uint64_t least = 0,
                       std::uint64_t most = UINT64_MAX);
std::vector<std::string> to_list(std::string_view text);

/// Parses the arguments and runs the command that they name, or prints the help that they ask for.
int run_command_line(const Command& program, std::vector<std::string> arguments);

}  // namespace shapejit::cli
