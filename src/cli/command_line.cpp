#include "cli/command_line.hpp"

#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/console.hpp"
#include "cli/fail.hpp"
#include "cli/output.hpp"
#include "shapejit/engine.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

/// Turns "--lengths 7 9" into "--lengths 7,9". CLI11's own lists would also swallow file names.
void join_numbers_after(const std::string& flag, std::vector<std::string>& arguments) {
  for (std::size_t i = 0; i + 2 < arguments.size(); ++i) {
    while (arguments[i] == flag && i + 2 < arguments.size() && parse_finite(arguments[i + 2])) {
      arguments[i + 1] += "," + arguments[i + 2];
      arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(i + 2));
    }
  }
}

}  // namespace

int CommandLine::run(const Command& program, std::vector<std::string> arguments) {
  CLI::App app(program.summary, program.name);
  app.get_formatter()->column_width(34);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.option_defaults()->group("Options");
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", fmt::format("{} {}", program.name, version()),
                       "Print the version");
  CommandLine line;
  line.program_ = line.command_ = &app;
  line.path_ = program.name;
  line.arguments_ = std::move(arguments);
  try {
    program.run(line);
  } catch (const CLI::CallForHelp&) {
    // Newer versions of CLI11 would wrap a footer, and break its commands.
    std::string help = app.help() + (line.examples.empty() ? "" : "Examples:\n");
    for (const std::string& example : line.examples) help += "  " + example + "\n";
    print(help);
  } catch (const CLI::CallForVersion& request) {
    print(fmt::format("{}\n", request.what()));
  } catch (const CLI::ParseError& error) {
    reject("{}; see '{} --help'", error.what(), line.path_);
  }
  return line.exit_status;
}

void CommandLine::positional(const std::string& name, const std::string& help, std::string& target,
                             Need need) {
  option(name, "", help, store(target), need);
}

void CommandLine::option(const std::string& names, const std::string& value_name,
                         const std::string& help, const Assign& assign, Need need) {
  const auto assign_all = [names, assign](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) assign(value);
    } catch (const InputError& error) {
      reject("{}: {}", to_list(names).back(), with_flags(error.diagnostic()));
    }
    return true;
  };
  const bool is_list = value_name.find(',') != std::string::npos;
  if (is_list) join_numbers_after(names, arguments_);
  using enum CLI::MultiOptionPolicy;
  CLI::Option* added = command_->add_option(names, assign_all, help)->type_name(value_name);
  added->multi_option_policy(is_list ? TakeAll : TakeLast);
  added->required(need == Need::required)->group(group);
}

void CommandLine::flag(const std::string& name, const std::string& help,
                       const std::function<void()>& raise) {
  command_->add_flag_callback(name, raise, help)->disable_flag_override()->group(group);
}

void CommandLine::flag(const std::string& name, const std::string& help, bool& target) {
  flag(name, help, [&target] { target = true; });
}

void CommandLine::parse() {
  program_->parse(std::vector(arguments_.rbegin(), arguments_.rend()));
}

void CommandLine::run_one_of(const std::vector<Command>& commands) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    names.push_back(command.name);
    command_->add_subcommand(command.name, command.summary)->group("Commands");
  }
  command_->require_subcommand(0, 1);
  const auto first = arguments_.begin() + taken_;
  const auto name = std::find_first_of(first, arguments_.end(), names.begin(), names.end());
  const std::string choices = fmt::format("{}", fmt::join(names, ", "));
  if (name != first && !first->starts_with('-'))
    reject("'{}' is not a command of '{}'; choose from {}", *first, path_, choices);
  if (name == arguments_.end()) {
    parse();
    reject("name a command ({}); see '{} --help'", choices, path_);
  }
  taken_ = name + 1 - arguments_.begin();
  command_ = command_->get_subcommand(*name);
  path_ += " " + *name;
  examples.clear();
  std::ranges::find(commands, *name, &Command::name)->run(*this);
}

double to_number(std::string_view text) {
  const auto number = parse_finite(trimmed(text));
  if (!number) reject("'{}' is not a number", text);
  return *number;
}

std::uint64_t to_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  const auto count = parse_unsigned(trimmed(text));
  if (count && *count >= least && *count <= most) return *count;
  if (most == UINT64_MAX) reject("'{}' is not a whole number of at least {}", text, least);
  reject("'{}' is not a whole number from {} to {}", text, least, most);
}

std::vector<std::string> to_list(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    items.emplace_back(trimmed(text.substr(start, end - start)));
    if (items.back().empty()) reject("the list '{}' has an empty item", text);
    start = end + 1;
  }
  return items;
}

std::string not_empty(std::string text) {
  if (text.empty()) reject("the value is empty");
  return text;
}

Assign store_list(std::vector<std::string>& target) {
  return [&target](const std::string& value) {
    std::ranges::move(to_list(value), std::back_inserter(target));
  };
}

}  // namespace shapejit::cli
