#include "base/fail.hpp"
#include "base/text.hpp"

namespace shapejit {
namespace {

template <class Part>
std::optional<Part> first_part(const Diagnostic& message) {
  for (const auto& part : message.parts) {
    if (const Part* found = std::get_if<Part>(&part)) return *found;
  }
  return std::nullopt;
}

struct Wording {
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(const SeriesPlace& place) const {
    return fmt::format("series {}{}{}", place.series,
                       place.channel ? fmt::format(", channel {}", *place.channel) : "",
                       place.point ? fmt::format(", point {}", *place.point) : "");
  }
  std::string operator()(const OptionSetting& option) const {
    if (option.value.empty()) return option.name;
    return fmt::format("{0}={1}{2}{1}", option.name, parse_finite(option.value) ? "" : "\"",
                       option.value);
  }
};

}  // namespace

std::optional<SeriesPlace> Diagnostic::place() const {
  return first_part<SeriesPlace>(*this);
}

std::optional<OptionSetting> Diagnostic::option() const {
  return first_part<OptionSetting>(*this);
}

std::string Diagnostic::text() const {
  std::string whole;
  for (const auto& part : parts) whole += std::visit(Wording(), part);
  return whole;
}

InputError::InputError(Diagnostic diagnostic)
    : Error(diagnostic.text()), diagnostic_(std::make_shared<Diagnostic>(std::move(diagnostic))) {}

Diagnostic InputError::diagnostic() const {
  return diagnostic_ ? *diagnostic_ : Diagnostic{{what()}};
}

Diagnostic compose_parts(fmt::string_view format, fmt::format_args args,
                         std::span<const Diagnostic* const> nested) {
  Diagnostic message;
  std::string_view rest(format.data(), format.size());
  for (std::size_t i = 0; i < nested.size(); ++i) {
    const std::size_t open = rest.find('{');
    const std::size_t end = rest.find('}', open) + 1;
    message.parts.emplace_back(std::string(rest.substr(0, open)));
    if (nested[i] != nullptr) {
      message.parts.insert(message.parts.end(), nested[i]->parts.begin(), nested[i]->parts.end());
    } else {
      const std::string field = fmt::format("{{{}{}", i, rest.substr(open + 1, end - open - 1));
      message.parts.emplace_back(fmt::vformat(field, args));
    }
    rest.remove_prefix(end);
  }
  message.parts.emplace_back(std::string(rest));
  return message;
}

}  // namespace shapejit
