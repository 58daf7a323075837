// The only file that includes CLI11.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/fail.hpp"
#include "cli/output.hpp"
#include "shapejit/engine.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

void add_parameter(CLI::App& app, const Parameter& parameter) {
  const auto assign_all = [&parameter](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) parameter.assign(value);
    } catch (const InputError& error) {
      reject("{}: {}", to_list(parameter.names).back(), with_flags(error.diagnostic()));
    }
    return true;
  };
  CLI::Option* option = nullptr;
  if (parameter.names.starts_with('-') && parameter.value_name.empty()) {
    const auto raise = [&parameter] { parameter.assign(""); };
    option = app.add_flag_callback(parameter.names, raise, parameter.help)->disable_flag_override();
  } else {
    option = app.add_option(parameter.names, assign_all, parameter.help);
    option->type_name(parameter.value_name);
    option->multi_option_policy(parameter.list ? CLI::MultiOptionPolicy::TakeAll
                                               : CLI::MultiOptionPolicy::TakeLast);
  }
  option->required(parameter.required);
  if (!parameter.group.empty()) option->group(parameter.group);
}

void add_command(CLI::App& app, const Command& command) {
  for (const Parameter& parameter : command.parameters) add_parameter(app, parameter);
  for (const Command& subcommand : command.subcommands) {
    add_command(*app.add_subcommand(subcommand.name, subcommand.summary)->group("Commands"),
                subcommand);
  }
  app.require_subcommand(0, 1);
}

const Command* find_subcommand(const Command& command, std::string_view name) {
  const auto found = std::ranges::find(command.subcommands, name, &Command::name);
  return found == command.subcommands.end() ? nullptr : &*found;
}

/// Turns "--lengths 7 9" into "--lengths 7,9". CLI11's own lists would also swallow file names.
void join_number_lists(const Command& command, std::vector<std::string>& arguments) {
  for (std::size_t i = 0; i + 2 < arguments.size(); ++i) {
    const auto found = std::ranges::find(command.parameters, arguments[i], &Parameter::names);
    if (found == command.parameters.end() || !found->list) continue;
    while (i + 2 < arguments.size() && parse_finite(arguments[i + 2])) {
      arguments[i + 1] += "," + arguments[i + 2];
      arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(i + 2));
    }
  }
}

std::string subcommand_names(const Command& command) {
  std::string names;
  for (const Command& subcommand : command.subcommands) {
    names += (names.empty() ? "" : ", ") + subcommand.name;
  }
  return names;
}

}  // namespace

int run_command_line(const Command& program, std::vector<std::string> arguments) {
  const Command* command = &program;
  std::string path = program.name;
  for (const std::string& argument : arguments) {
    if (command->run || argument.starts_with('-')) break;
    const Command* subcommand = find_subcommand(*command, argument);
    if (subcommand == nullptr) {
      reject("'{}' is not a command of '{}'; choose from {}", argument, path,
             subcommand_names(*command));
    }
    command = subcommand;
    path += " " + argument;
  }
  join_number_lists(*command, arguments);

  CLI::App app(program.summary, program.name);
  app.get_formatter()->column_width(34);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.option_defaults()->group("Options");
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", fmt::format("{} {}", program.name, version()),
                       "Print the version");
  add_command(app, program);
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    // Newer versions of CLI11 would wrap a footer, and break its commands.
    std::string help = app.help() + (command->examples.empty() ? "" : "Examples:\n");
    for (const std::string& example : command->examples) help += "  " + example + "\n";
    print(help);
    return exit_success;
  } catch (const CLI::CallForVersion& request) {
    print(fmt::format("{}\n", request.what()));
    return exit_success;
  } catch (const CLI::ParseError& error) {
    reject("{}; see '{} --help'", error.what(), path);
  }
  if (!command->run) {
    reject("name a command ({}); see '{} --help'", subcommand_names(*command), path);
  }
  return command->run();
}

}  // namespace shapejit::cli
