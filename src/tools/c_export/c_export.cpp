#include "c_export/c_export.hpp"

#include <algorithm>

#include "base/atomic_file.hpp"
#include "base/fail.hpp"
#include "c_export/runtime.hpp"
#include "kernels/reference.hpp"
#include "pooled/parts.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::c_export {
namespace {

constexpr std::array exported_views{View::raw, View::difference, View::hilbert};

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

std::string with_name(std::string_view text, const std::filesystem::path& path) {
  std::string name = path.stem().string();
  std::ranges::replace_if(name, std::not_fn(is_plain), '_');
  if (name.empty() || !is_letter(name[0])) name = path == "-" ? "model" : "model_" + name;
  std::string capitals = name;
  for (char& c : capitals) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  std::string result;
  for (const char c : text)
    result += c == '@' ? name : c == '$' ? capitals : std::string_view(&c, 1);
  return result;
}

/// A constant array of C. Numbers are in hexadecimal, which every compiler reads exactly.
class Table {
 public:
  Table(std::string_view type, std::string_view name)
      : text_(fmt::format("\nstatic const {} {}[] = {{", type, name)) {}

  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    const std::string item = fmt::format(format, std::forward<Args>(args)...);
    if (size_++ == 0 || text_.size() - line_ + item.size() > 97)
      line_ = text_.append("\n ").size() - 1;
    text_ += " " + item + ",";
  }

  void number(double value) { add("{:a}", value); }
  std::size_t size() const { return size_; }
  std::string text() const { return text_ + "\n};\n"; }

 private:
  std::string text_;
  std::size_t size_ = 0;
  std::size_t line_ = 0;
};

struct ShapeletTables {
  void add(const Shapelet& shape, std::size_t length, std::size_t view, double threshold,
           double steps) {
    shapelets.add("{{{}, {}, {}, {}, {}, {:d}, {:d}, {}, {:a}, {:a}}}", values.size(),
                  channels.size(), shape.channels.size(), length, shape.dilation, shape.normalized,
                  shape.padding > 0, view, threshold, steps);
    for (const std::uint32_t channel : shape.channels) channels.add("{}", channel);
    longest = std::max(longest, length);
  }

  std::string text() const {
    return fmt::format("\n#define LONGEST {}\n", longest) + shapelets.text() + channels.text() +
           values.text();
  }

  Table values;
  Table shapelets{"shapelet", "shapelets"};
  Table channels{"uint32_t", "channels"};
  std::size_t longest = 0;
};

std::string rdst_tables(const ShapeletTransform& transform) {
  const TransformParts& parts = transform.parts();
  const bool single = parts.precision != Precision::float64;
  const auto real = [=](double x) -> double { return single ? static_cast<float>(x) : x; };
  ShapeletTables tables{{"real", "values"}};
  const auto grids = detail::grid_scales_of(transform);
  for (const Shapelet& one : parts.shapelets) {
    tables.add(one, one.length(), 0, real(one.threshold),
               one.normalized && !grids.empty() ? grids.at(one.length()) : 0);
    for (const double value : one.values) tables.values.number(real(value));
  }
  Table flat_limits("real", "flat_limits");
  for (const double limit : parts.flat_limits)
    flat_limits.number(single ? kernels::reference::flat_limit_from<float>(limit)
                              : kernels::reference::flat_limit_from<double>(limit));
  return fmt::format("#define MIN_LENGTH {}u\n#define WRAPS {:d}\n#define BY_WINDOWS {:d}\n",
                     parts.min_length, parts.phase_invariance, parts.normalize_output) +
         tables.text() + flat_limits.text();
}

std::string pooled_tables(const model::FeatureSet& set) {
  ShapeletTables tables{{"int16_t", "values"}};
  std::array<std::vector<pooled::ChannelScale>, exported_views.size()> by_view;
  for (const auto& [seen, block] : set.blocks()) {
    const std::size_t view = std::ranges::find(exported_views, seen.kind) - exported_views.begin();
    if (view == exported_views.size() || !by_view[view].empty())
      reject("the model cannot be exported: the C code lacks its {} view", to_string(seen.kind));
    by_view[view] = pooled::parts_of(*block).scales;
    for (const pooled::Panel& panel : pooled::parts_of(*block).panels) {
      const Shapelet shape{.channels = panel.channels,
                           .dilation = panel.dilation,
                           .normalized = panel.normalized,
                           .padding = panel.padding()};
      for (std::size_t lane = 0; lane < panel.size(); ++lane) {
        tables.add(shape, panel.length, view, panel.thresholds[lane],
                   static_cast<float>(panel.steps));
        for (std::size_t j = 0; j < panel.terms(); ++j)
          tables.values.add("{}", panel.levels[lane * panel.terms() + j]);
      }
    }
  }
  Table scales("double", "scales");
  for (auto& own : by_view) {
    own.resize(set.first().channels());
    for (const auto& [center, unit] : own) scales.add("{:a}, {:a}", center, unit);
  }
  return tables.text() + scales.text();
}

std::string head_tables(const model::Head& head) {
  const LinearModel& linear = head.linear;
  Table intercepts("double", "intercepts");
  Table means("double", "means");
  Table slopes("double", "slopes");
  for (const double value : linear.intercepts) intercepts.number(value);
  for (std::size_t j = 0; j < linear.means.size(); ++j) {
    means.number(linear.means[j]);
    for (std::size_t k = 0; k < linear.weights.rows(); ++k)
      slopes.number(linear.weights(k, j) / linear.scales[j]);
  }
  return fmt::format("\n#define ROWS {}\n#define TEMPERATURE {:a}\n", linear.weights.rows(),
                     head.temperature) +
         intercepts.text() + means.text() + slopes.text();
}

/// A switch, since a table of pointers would be data that the loader writes.
std::string label_function(std::span<const std::string> names) {
  std::string text = "\nconst char *@_label(int index) {\n  switch (index) {\n";
  for (std::size_t k = 0; k < names.size(); ++k)
    text += fmt::format("    case {}: return {};\n", k, c_string(names[k]));
  return text + "    default: return NULL;\n  }\n}\n";
}

}  // namespace

Files generate(const model::Pipeline& model, const std::filesystem::path& path, bool with_main) {
  if (model.task() == model::Task::transform)
    reject("the model cannot be exported: it is only a transform, which predicts nothing");
  if (model.method() == Method::ensemble)
    reject(
        "the model cannot be exported: an ensemble needs the periodogram, which the C code lacks; "
        "use the method pooled or rdst");
  const bool is_pooled = model.method() == Method::pooled;
  const bool narrow_input = model.first().precision() != Precision::float64;
  const bool single = is_pooled || narrow_input;
  const model::Member& member = model.members()[0];
  const std::string header = fmt::format(
      "/* A shapelet {} of the method {}, exported by shapejit {}. It needs C99 and libm. */\n"
      "#ifndef $_SHAPEJIT_H\n#define $_SHAPEJIT_H\n\n#include <stddef.h>\n\n"
      "#define $_CHANNELS {}\n#define $_CLASSES {}\n#define $_OUTPUTS {}\n#define $_WORK(length) "
      "{}\n{}\n#endif\n",
      model.kind(), name_of(model.method()), version(), model.first().channels(),
      model.class_names().size(), model.output_count(),
      is_pooled ? "(($_CHANNELS + 5) * ((length) + 4))" : "1", declarations);
  std::string source =
      header + fmt::format(
                   "\ntypedef {} real;\n#define REAL(function) function{}\n#define GREATEST "
                   "{:e}\n#define SHAPELETS {}\n{}",
                   single ? "float" : "double", single ? "##f" : "",
                   narrow_input ? limits::max_value_float32 : limits::max_value_float64,
                   model.shapelet_count(), includes);
  source += is_pooled ? pooled_tables(member.features) : rdst_tables(transform_of(model.first()));
  source += head_tables(*member.head);
  for (const std::string_view code : {common, is_pooled ? pooled_code : rdst_code, entries})
    source += code;
  source += label_function(model.class_names());
  if (with_main) source += main_function;
  return {with_name(source, path), with_name(header, path)};
}

std::filesystem::path header_path(const std::filesystem::path& source) {
  if (source.extension() != ".c")
    reject("{} must be named as C source is, such as model.c", source.string());
  return std::filesystem::path(source).replace_extension(".h");
}

void save(const model::Pipeline& model, const std::filesystem::path& path, bool with_main) {
  const Files files = generate(model, path, with_main);
  AtomicFile header(header_path(path));
  AtomicFile source(path);
  header.write(files.header);
  source.write(files.source);
  header.commit();
  source.commit();
}

}  // namespace shapejit::c_export
