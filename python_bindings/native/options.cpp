#include "options.hpp"

#include "options/options.hpp"

namespace shapejit::python {

Recipe recipe_of(std::string_view method, std::string_view options) {
  return recipe_from(parse_method(method), Json::parse(options));
}

ReadOptions read_options_of(const ReadSettings& settings, const RunOptions& run) {
  ReadOptions options{.memory_limit = run.memory_limit, .on_warning = run.on_warning};
  for (const auto& [name, text] : settings) {
    if (name == "source_name") options.source_name = text;
    set_read_option(options, name, text);
  }
  return options;
}

void bind_options(py::module_& module) {
  module.def("option_table", [](std::string_view method) {
    const Json defaults = to_json(recipe_of(method, "{}"));
    Json rows;
    for (const Option& option : option_table()) {
      if (!defaults.contains(option.name)) continue;
      constexpr std::array types{"count", "number", "flag", "numbers", "pair", "choice"};
      rows.push_back({option.name,
                      option.word.empty() ? types.at(static_cast<std::size_t>(option.type()))
                                          : "count_or_word",
                      defaults[option.name], option.help});
    }
    return rows.dump();
  });
}

}  // namespace shapejit::python
