#pragma once

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "shapejit/any_model.hpp"

// The flags that commands share. Each set declares itself, and parsing fills it in. All but the
// first have headings of their own in --help, so declare a command's own options before them.
namespace shapejit::cli {

struct JsonFlag {
  explicit JsonFlag(CommandLine& line);
  /// Prints a result in the one form or the other.
  void print(const Json& json, std::string_view text) const;

  bool is_given = false;
};

/// --method, and the options of all methods.
struct RecipeFlags {
  explicit RecipeFlags(CommandLine& line);
  bool are_given() const { return !method.empty() || !options.empty(); }
  Recipe recipe() const { return Recipe(method, json_text(options)); }

  std::string method;
  Json options = Json::object();  ///< Those that are typed.
};

/// Those, and the flags that choose the kind of model.
struct FitFlags : RecipeFlags {
  explicit FitFlags(CommandLine& line, bool offers_keep = true);
  bool describe_a_fit() const {
    return are_given() || regression || classification || !class_weights.empty() ||
           !costs.empty() || keep || flash || ram;
  }
  /// Throws InputError for flags that are wrong whatever the data.
  FitSettings settings() const;

  bool regression = false;
  bool classification = false;
  std::vector<std::string> class_weights;
  std::vector<std::string> costs;
  std::optional<std::size_t> keep;
  std::optional<std::uint64_t> flash;
  std::optional<std::uint64_t> ram;
};

/// The options of reading, and --threads, --memory-limit, --scratch-dir and --no-cache.
struct RunFlags {
  explicit RunFlags(CommandLine& line, bool reads_data = true);
  Engine make_engine() const;

  ReadOptions read;
  RunOptions run = reporting_on_console();
  bool no_cache = false;
};

}  // namespace shapejit::cli
