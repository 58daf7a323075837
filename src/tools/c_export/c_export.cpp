#include <algorithm>
#include <fstream>

#include "base/fail.hpp"
#include "block/c_tables.hpp"
#include "c_export/runtime.hpp"
#include "model/parts.hpp"
#include "shapejit/atomic_file.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace c_export {
namespace {

/// In the first line of each file that any release exported.
constexpr std::string_view signature = ", exported by shapejit ";

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool is_plain(char c) {
  return is_letter(c) || (c >= '0' && c <= '9');
}

/// No byte of the text can end the string, or be taken for a trigraph or a placeholder.
std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == 0)
      reject(
          "the model cannot be exported: a label holds the character NUL, which ends a string in "
          "C");
    literal += is_plain(c) || c == ' ' || c == '_' || c == '-' || c == '.'
                   ? std::string(1, c)
                   : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string with_name(std::string_view text, std::string name) {
  std::ranges::replace_if(name, std::not_fn(is_plain), '_');
  if (name.empty() || !is_letter(name[0])) name = "model_" + name;
  std::string capitals = name;
  for (char& c : capitals) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  std::string result;
  for (const char c : text)
    result += c == '@' ? name : c == '$' ? capitals : std::string_view(&c, 1);
  return result;
}

std::string head_tables(const model::Member& member) {
  const LinearModel& linear = member.head->linear;
  detail::CTable intercepts("double", "intercepts");
  detail::CTable means("double", "means");
  detail::CTable factors("double", "factors");
  detail::CTable slopes("double", "slopes");
  for (const double value : linear.intercepts) intercepts.number(value);
  for (std::size_t j = 0; j < linear.means.size(); ++j) {
    means.number(linear.means[j]);
    factors.number(member.scorer->factors()[j]);
    for (std::size_t k = 0; k < linear.weights.rows(); ++k)
      slopes.number(member.scorer->slopes(k)[j]);
  }
  return fmt::format("\n#define ROWS {}\n#define TEMPERATURE {:a}\n", linear.weights.rows(),
                     member.head->temperature) +
         intercepts.text() + means.text() + slopes.text() +
         (linear.bound > 0 ? fmt::format("\n#define BOUND {:a}\n{}", linear.bound, factors.text())
                           : "") +
         (member.head->rounded
              ? fmt::format("\n#define INPUT_STEPS {:.1f}\n", model::RoundedWeights::input_steps)
              : "");
}

std::string taming_source(std::span<const series::WildLimits> all) {
  if (all.empty()) return "";
  detail::CTable limits("double", "wild_limits");
  for (const auto& [jump, step] : all) limits.add("{:a}, {:a}", jump, step);
  return fmt::format("\n#define TAMES\n{}{}", limits.text(), taming_code);
}

std::string trust_source(std::span<const series::ChannelRanges> all) {
  if (all.empty()) return "";
  detail::CTable channels("size_t", "ranged_channels");
  detail::CTable ranges("double", "ranges");
  for (const auto& [channel, level, spread] : all) {
    channels.add("{}", channel);
    for (const auto& [low, high, unit] : {level, spread})
      ranges.add("{:a}, {:a}, {:a}", low, high, unit);
  }
  return fmt::format("\n#define RANGES {}\n{}{}{}", all.size(), channels.text(), ranges.text(),
                     trust_code);
}

/// A switch, since a table of pointers would be data that the loader writes.
std::string label_function(std::span<const std::string> names) {
  std::string text = "\nconst char *@_label(int index) {\n  switch (index) {\n";
  for (std::size_t k = 0; k < names.size(); ++k)
    text += fmt::format("    case {}: return {};\n", k, c_string(names[k]));
  return text + "    default: return NULL;\n  }\n}\n";
}

struct Files {
  std::string header;
  std::string source;
};

Files generate(const AnyModel& model, const std::string& name, bool with_main) {
  if (model.task() == Task::transform)
    reject("the model cannot be exported: it is only a transform, which predicts nothing");
  if (model.internals().votes)
    reject(
        "the model cannot be exported: an ensemble needs the periodogram, which the C code lacks; "
        "use the method pooled or rdst");
  const model::Member& member = model.internals().members[0];
  const detail::BlockKind& kind = member.features.blocks()[0].block->kind();
  for (const auto& [view, block] : member.features.blocks()) {
    if (&block->kind() != &kind || kind.c_code == nullptr)
      reject("the model cannot be exported: the C code lacks its {} features", block->kind().name);
  }
  const detail::CCode features = kind.c_code(member.features.blocks());
  const auto [least, most] =
      series::lengths_near(model.internals().takes_any_length ? Schema() : model.schema());
  const auto& wild_limits = model.internals().wild_limits;
  const std::string work = wild_limits.empty()
                               ? features.work
                               : fmt::format("($_CHANNELS * (length) + {})", features.work);
  const std::string header = fmt::format(
      "/* A shapelet {} of the method {}{}{}. It needs C99 and libm. */\n"
      "#ifndef $_SHAPEJIT_H\n#define $_SHAPEJIT_H\n\n#include <stddef.h>\n\n"
      "#define $_MIN_LENGTH {}ul\n#define $_MAX_LENGTH {}ul\n"
      "#define $_CHANNELS {}\n#define $_CLASSES {}\n#define $_OUTPUTS {}\n#define $_WORK(length) "
      "{}\n{}\n#endif\n",
      model.kind(), model.method(), signature, version(), least, most, model.channels(),
      model.class_names().size(), model.output_count(), work, declarations);
  const bool is_wide = model.internals().precision() == Precision::float64;
  const std::string source =
      fmt::format("{}\n#define GREATEST {:e}\n{}{}{}{}{}{}{}{}{}", header,
                  is_wide ? limits::max_value_float64 : limits::max_value_float32, includes,
                  head_tables(member), head_code, taming_source(wild_limits),
                  trust_source(model.internals().ranges), features.source, entries,
                  label_function(model.class_names()), with_main ? main_function : "");
  return {with_name(header, name), with_name(source, name)};
}

void require_replaceable(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::exists(path, absent) || std::filesystem::file_size(path, absent) == 0)
    return;
  std::array<char, 128> start{};
  if (!absent) std::ifstream(path).getline(start.data(), start.size());
  const std::string_view line = start.data();
  if (!line.starts_with("/* A shapelet ") || line.find(signature) == std::string_view::npos)
    reject("{} is not a file that shapejit exported; move it, or choose another name",
           path.string());
}

}  // namespace
}  // namespace c_export

std::string AnyModel::c_source(std::string_view name, bool with_main) const {
  return c_export::generate(*this, std::string(name), with_main).source;
}

void AnyModel::export_c(const std::filesystem::path& path, bool with_main) const {
  const c_export::Files files = c_export::generate(*this, path.stem(), with_main);
  if (path.extension() != ".c")
    reject("{} must be named as C source is, such as model.c", path.string());
  const auto header_path = std::filesystem::path(path).replace_extension(".h");
  c_export::require_replaceable(path);
  c_export::require_replaceable(header_path);
  AtomicFile source(path);
  AtomicFile header(header_path);
  source.write(files.source);
  header.write(files.header);
  // Two files cannot be replaced at once. A kill then leaves a source without a header, and never
  // one beside another model's.
  std::error_code error;
  std::filesystem::remove(follow_links(header_path), error);
  if (error) fail("cannot write {}: {}", header_path.string(), error.message());
  source.commit();
  header.commit();
}

}  // namespace shapejit
