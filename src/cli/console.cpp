#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "cli/command_line.hpp"

namespace shapejit::cli {
namespace {

constexpr const char* erase_line = "\r\x1b[K";
bool progress_is_shown = false;

/// In UTF-8 characters.
std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

void print_note(std::string_view message) {
  clear_progress();
  std::fprintf(stderr, "shapejit: %s\n", printable(message).c_str());
}

void print_warning(std::string_view message) {
  print_note(fmt::format("warning: {}", message));
}

std::string flag_of(std::string_view option) {
  std::string flag = fmt::format("--{}", option);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::string with_flags(Diagnostic message) {
  // Advice can be pasted into a shell.
  const auto as_argument = [](std::string value) {
    if (value.find_first_of(" \t\"#$&'()*;<>?[\\]^`{|}~!") == std::string::npos) return value;
    for (std::size_t at = 0; (at = value.find('\'', at)) != std::string::npos; at += 4)
      value.replace(at, 1, "'\\''");
    return "'" + value + "'";
  };
  for (auto& part : message.parts) {
    if (const auto* option = std::get_if<OptionSetting>(&part))
      part =
          flag_of(option->name) + (option->value.empty() ? "" : " " + as_argument(option->value));
  }
  return message.text();
}

int report_failure(std::string_view prefix, const std::exception& error) {
  const auto* input = dynamic_cast<const InputError*>(&error);
  const bool memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  const char* plain = memory ? "out of memory" : error.what();
  print_note(fmt::format("error: {}{}", prefix,
                         input != nullptr ? with_flags(input->diagnostic()) : plain));
  return input != nullptr ? exit_bad_input : exit_failure;
}

std::string json_text(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) +
         (indented ? "\n" : "");
}

void show_progress(const Progress& progress) {
  static const char* const terminal = std::getenv("TERM");
  static const bool on_terminal =
      isatty(STDERR_FILENO) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
  static std::chrono::steady_clock::time_point last_drawn;
  if (!on_terminal) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_drawn < std::chrono::milliseconds(80)) return;
  last_drawn = now;

  std::string line = fmt::format("{}{:<12}", erase_line, printable(progress.stage));
  if (progress.fraction >= 0) {
    constexpr std::size_t width = 30;
    const double fraction = std::min(progress.fraction, 1.0);
    const std::string done(static_cast<std::size_t>(fraction * width), '#');
    line += fmt::format(" [{:.<{}}] {:3.0f}%", done, width, 100 * fraction);
  }
  std::fputs(line.c_str(), stderr);
  progress_is_shown = true;
}

void clear_progress() {
  if (progress_is_shown) std::fputs(erase_line, stderr);
  progress_is_shown = false;
}

RunOptions reporting_on_console() {
  return {.on_progress = show_progress,
          .on_warning = [](const Warning& given) { print_warning(with_flags(given.diagnostic)); }};
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

std::string format_table(const Table& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(printable(row[i])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      text += cell;
      if (i + 1 < row.size()) text.append(widths[i] - display_width(cell) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace shapejit::cli
