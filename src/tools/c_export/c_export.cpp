// Putting the exported files together, and writing them.
#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "base/fail.hpp"
#include "c_export/predict_text.hpp"
#include "c_export/scoring.hpp"
#include "c_export/spelling.hpp"
#include "c_export/stream.hpp"
#include "model/decisions.hpp"
#include "shapejit/atomic_file.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace c_export {
namespace {

using detail::CSource;

/// In the first line of each file that any release exported.
constexpr std::string_view signature = ", exported by shapejit ";

detail::CCode features_of(const AnyModel& model, std::size_t window) {
  if (model.internals().votes)
    reject(
        "the model cannot be exported: an ensemble needs the periodogram, which the C code lacks; "
        "use the method pooled or rdst");
  if (model.internals().stacks)
    reject("the model cannot be exported: the C code lacks a stack's members; prune it first");
  const auto blocks = model.internals().members[0].features.blocks();
  const detail::BlockKind& kind = blocks[0].block->kind();
  for (const auto& [view, block] : blocks) {
    if (&block->kind() != &kind || kind.c_code == nullptr)
      reject("the model cannot be exported: the C code lacks its {} features", block->kind().name);
  }
  return kind.c_code(blocks, window);
}

/// A switch, since a table of pointers would be data that the loader writes.
void add_labels(const AnyModel& model, CSource& out) {
  std::vector<std::string_view> labels(model.class_names().begin(), model.class_names().end());
  if (!labels.empty()) labels.push_back(model.unknown_label());
  out.code("\nconst char *@_label(int index) {\n  switch (index) {\n", 32);
  for (std::size_t k = 0; k < labels.size(); ++k) {
    if (labels[k].find('\0') != std::string_view::npos)
      reject(
          "the model cannot be exported: a label holds the character NUL, which ends a string in "
          "C");
    out.code(fmt::format("    case {}: return {};\n", k, c_string(labels[k])),
             labels[k].size() + 12);
  }
  out.code("    default: return NULL;\n  }\n}\n");
}

std::string sample_macros(const Schema& schema) {
  std::string names;
  for (std::size_t c = 0; c < schema.channels; ++c) {
    names += fmt::format(
        "{} \\\n  {}", c > 0 ? "," : "",
        c_string(schema.channel_names.empty() ? std::to_string(c) : schema.channel_names[c]));
  }
  return fmt::format(
      "\n/* The channels in their order. Their values have the units of the training data. */\n"
      "#define $_CHANNELS {}\n#define $_CHANNEL_NAMES{}\n\n"
      "/* The rows a second of the training data, or 0 if it did not say. Nothing is resampled. "
      "*/\n"
      "#define $_RATE_HZ {:#.7g}f\n",
      schema.channels, names, has_seconds(schema) ? 1 / schema.time_step : 0.0);
}

/// The text of a model's files, with placeholders for its name.
class Export {
 public:
  /// A model that cannot have model_push goes without, unless that or one of its options is asked
  /// for.
  Export(const AnyModel& model, const ExportOptions& options, bool needs_stream = false)
      : model_(model), parts_(model.internals()), with_main_(options.with_main) {
    if (model.task() == Task::transform)
      reject("the model cannot be exported: it is only a transform, which predicts nothing");
    const bool classifies = model.task() == Task::classify;
    if (options.reject.value_or(0) > 0 && !classifies)
      reject("{} needs a classifier, but the model is a regressor", option_named("reject"));
    if (options.reject.value_or(0) > 0 && !parts_.typicality)
      reject("{} needs prototypes of the training series, which this model lacks; fit it again",
             option_named("reject"));
    const double stream_limit = model::Rejection(parts_, options.reject).limit();
    if (options.reject) predict_limit_ = stream_limit;

    needs_stream =
        needs_stream || options.window > 0 || options.step > 0 || !options.min_duration.empty();
    std::optional<StreamShape> shape;
    if (!classifies) {
      lack_ = "a regressor has no events";
    } else if (options.window > 0 || model.schema().length() > 1 ||
               model.schema().reading.contains("window")) {
      shape.emplace(model, options);
    } else {
      lack_ = "its training series have no common length of 2 or more, and no window was given";
    }
    features_ = features_of(model, shape ? shape->window : 1);
    if (shape) stream_.emplace(model, *shape, features_, stream_limit);
    if (stream_ && stream_->source.overflows()) {
      stream_.reset();
      lack_ = "its data is too large or too small for floats, and must be scaled";
    }
    if (needs_stream && !stream_) reject("the model's C has no model_push, as {}", lack_);
    add_shared_tables(parts_, !std::isinf(stream_ ? stream_limit : predict_limit_), shared_);
    shared_.append(features_.shared);
    add_labels(model, shared_);
  }

  Footprint footprint() const {
    return stream_ ? Footprint{shared_.bytes() + stream_->source.bytes(), stream_->ram}
                   : Footprint();
  }

  std::string header() const {
    const auto [least, most] =
        series::lengths_near(parts_.takes_any_length ? Schema() : model_.schema());
    const auto [flash, ram] = footprint();
    const std::string needs =
        stream_
            ? fmt::format("On a Cortex-M4, @_push takes at most {} bytes of flash and {} of RAM.",
                          flash, ram)
            : fmt::format("It has no @_push, as {}.", lack_);
    const std::string predict = fmt::format(
        "\n#define $_MIN_LENGTH {}ul\n#define $_MAX_LENGTH {}ul\n"
        "#define $_WORK(length) ((length) + {})\n{}",
        least, most, features_.work, predict_declarations);
    return fmt::format(
        "/* A shapelet {} of the method {}{}{}. It needs C99 and libm.\n * {} */\n"
        "#ifndef $_SHAPEJIT_H\n#define $_SHAPEJIT_H\n\n#include <stddef.h>\n#include <stdint.h>\n\n"
        "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{}\n"
        "#define $_CLASSES {}\n#define $_UNKNOWN $_CLASSES\n#define $_OUTPUTS {}\n\n"
        "/* The label of a class or of $_UNKNOWN in UTF-8, or NULL if there is none. */\n"
        "const char *@_label(int index);\n{}{}\n"
        "#ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
        model_.kind(), model_.method(), signature, version(), needs, sample_macros(model_.schema()),
        model_.class_names().size(), model_.output_count(), stream_ ? stream_->declarations : "",
        unless_left_out(predict));
  }

  std::string source() const {
    CSource doubles(CSource::Build::doubles);
    const double greatest = parts_.precision() == Precision::float64 ? limits::max_value_float64
                                                                     : limits::max_value_float32;
    // Some compilers' doubles are floats.
    doubles.code(fmt::format(
        "\n#if DBL_MANT_DIG > FLT_MANT_DIG\n#define GREATEST {:e}\n#else\n#define GREATEST "
        "{:e}\n#endif\n",
        greatest, limits::max_value_float32));
    doubles.code(predict_job);
    add_scoring(parts_, features_.doubles, predict_limit_, doubles);
    if (std::vector<double> starts = parts_.costs.values; !starts.empty()) {
      // Adding these to the scores multiplies the probabilities by the costs.
      for (double& start : starts)
        start = parts_.members[0].head->temperature * std::log(std::max(start, 1e-300));
      doubles.numbers("head_starts`", starts);
    }
    doubles.code(predict_entries);
    return header() + shared_.text() + (stream_ ? stream_->source.text() : "") +
           unless_left_out(doubles.text() + std::string(with_main_ ? main_function : ""));
  }

 private:
  std::string unless_left_out(const std::string& doubles) const {
    return stream_ ? fmt::format("\n#ifndef $_NO_DOUBLE\n{}\n#endif\n", doubles) : doubles;
  }

  const AnyModel& model_;
  const model::Parts& parts_;
  bool with_main_;
  double predict_limit_ = INFINITY;
  detail::CCode features_;
  CSource shared_{CSource::Build::shared};
  std::optional<Stream> stream_;
  std::string_view lack_;  ///< Why there is no stream.
};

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

Footprint AnyModel::footprint(const ExportOptions& options) const {
  return c_export::Export(*this, options, true).footprint();
}

std::string AnyModel::c_source(std::string_view name, const ExportOptions& options) const {
  return c_export::with_name(c_export::Export(*this, options).source(), std::string(name));
}

std::string AnyModel::c_source(std::string_view name, bool with_main) const {
  return c_source(name, ExportOptions{.with_main = with_main});
}

void AnyModel::export_c(const std::filesystem::path& path, bool with_main) const {
  export_c(path, ExportOptions{.with_main = with_main});
}

void AnyModel::export_c(const std::filesystem::path& path, const ExportOptions& options) const {
  const c_export::Export text(*this, options);
  if (path.extension() != ".c")
    reject("{} must be named as C source is, such as model.c", path.string());
  const auto header_path = std::filesystem::path(path).replace_extension(".h");
  c_export::require_replaceable(path);
  c_export::require_replaceable(header_path);
  AtomicFile source(path);
  AtomicFile header(header_path);
  source.write(c_export::with_name(text.source(), path.stem()));
  header.write(c_export::with_name(text.header(), path.stem()));
  // Two files cannot be replaced at once. A kill then leaves a source without a header, and never
  // one beside another model's.
  std::error_code error;
  std::filesystem::remove(follow_links(header_path), error);
  if (error) fail("cannot write {}: {}", header_path.string(), error.message());
  source.commit();
  header.commit();
}

}  // namespace shapejit
