#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace shapejit::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

class CommandLine;

/// `run` declares its parameters, parses, and does the work. An InputError from it gives
/// exit_bad_input, and any other exception exit_failure.
struct Command {
  std::string name;
  std::string summary;
  std::function<void(CommandLine&)> run;
};

/// Takes one value from the command line. An InputError from it gets the parameter's name in front.
using Assign = std::function<void(const std::string& value)>;

enum class Need { optional, required };

/// Stands before CLI11, so that only one file has to compile it.
class CommandLine {
 public:
  /// Runs the command that the arguments name, or prints the help that they ask for. Returns the
  /// exit status.
  static int run(const Command& program, std::vector<std::string> arguments);

  void positional(const std::string& name, const std::string& help, std::string& target,
                  Need need = Need::required);
  /// `names` are such as "-o,--output", and `value_name` such as "FILE". One with a comma stands
  /// for a list, which may also be typed as several numbers, or be repeated.
  void option(const std::string& names, const std::string& value_name, const std::string& help,
              const Assign& assign, Need need = Need::optional);
  void flag(const std::string& name, const std::string& help, const std::function<void()>& raise);
  void flag(const std::string& name, const std::string& help, bool& target);
  /// Assigns what is declared. It does not return if help is asked for.
  void parse();
  /// In place of parse(), for a command that has commands.
  void run_one_of(const std::vector<Command>& commands);

  std::vector<std::string> examples;
  std::string group = "Options";  ///< The heading of the options that are declared next.
  int exit_status = exit_success;

 private:
  CLI::App* program_ = nullptr;
  CLI::App* command_ = nullptr;
  std::string path_;  ///< Such as "shapejit cache".
  std::vector<std::string> arguments_;
  std::ptrdiff_t taken_ = 0;  ///< The arguments up to the command's name.
};

// These throw InputError for text that is no such value.
double to_number(std::string_view text);
std::uint64_t to_count(std::string_view text, std::uint64_t least = 0,
                       std::uint64_t most = UINT64_MAX);
std::vector<std::string> to_list(std::string_view text);
std::string not_empty(std::string text);

/// To a string or a path.
Assign store(auto& target) {
  return [&target](const std::string& value) { target = not_empty(value); };
}

Assign store_count(auto& target, std::uint64_t least = 0, std::uint64_t most = UINT64_MAX) {
  return [=, &target](const std::string& value) { target = to_count(value, least, most); };
}

/// Appends the items of a list.
Assign store_list(std::vector<std::string>& target);

}  // namespace shapejit::cli
