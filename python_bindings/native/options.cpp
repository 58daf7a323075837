#include "options.hpp"

#include <string>
#include <type_traits>

namespace shapejit::python {
namespace {

/// Every field but `precision`, which Python spells as text.
template <class Options, class Visitor>
void visit_options(Options& options, const Visitor& visitor) {
  visitor("max_shapelets", options.max_shapelets);
  visitor("shapelet_lengths", options.shapelet_lengths);
  visitor("shapelet_lengths_bounds", options.shapelet_lengths_bounds);
  visitor("lengths_bounds_reduction", options.lengths_bounds_reduction);
  visitor("proba_normalization", options.proba_normalization);
  visitor("threshold_percentiles", options.threshold_percentiles);
  visitor("alpha_similarity", options.alpha_similarity);
  visitor("use_prime_dilations", options.use_prime_dilations);
  visitor("phase_invariance", options.phase_invariance);
  visitor("max_channels", options.max_channels);
  visitor("n_samples", options.n_samples);
  visitor("min_length", options.min_length);
  visitor("normalize_output", options.normalize_output);
  visitor("seed", options.seed);
}

}  // namespace

TransformOptions options_from(const py::dict& fields) {
  TransformOptions options;
  visit_options(options, [&](const char* name, auto& field) {
    field = py::cast<std::remove_reference_t<decltype(field)>>(fields[name]);
  });
  options.precision = parse_precision(py::cast<std::string>(fields["precision"]));
  options.validate();
  return options;
}

py::dict to_dict(const TransformOptions& options) {
  py::dict fields;
  visit_options(options, [&](const char* name, const auto& field) { fields[name] = field; });
  fields["precision"] = to_string(options.precision);
  return fields;
}

}  // namespace shapejit::python
