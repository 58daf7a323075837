#include "registry/registry.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "convolutions/convolution_block.hpp"
#include "pooled/method.hpp"
#include "quantiles/quantile_block.hpp"
#include "rdst/methods.hpp"
#include "stacked/method.hpp"

namespace shapejit {
namespace {

std::vector<const detail::BlockKind*>& all_kinds() {
  static std::vector all{&pooled::block_kind, &detail::rdst_kind, &quantiles::block_kind,
                         &convolutions::block_kind};
  return all;
}

std::vector<const detail::Method*>& all_methods() {
  static std::vector all{&pooled::method(), &stacked::method(), &detail::rdst_method(),
                         &detail::ensemble_method()};
  return all;
}

bool has_option(const detail::Method* method, std::string_view name) {
  return std::ranges::count(method->info.options, name, &Option::name) > 0;
}

}  // namespace

const detail::BlockKind& registry::kind_named(std::string_view name) {
  const auto found = std::ranges::find(all_kinds(), name, &detail::BlockKind::name);
  if (found != all_kinds().end()) return **found;
  reject("the model needs a newer shapejit: this one does not know features of the kind '{}'",
         name);
}

const detail::Method& registry::method_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const detail::Method* method : all_methods()) names.push_back(method->info.name);
  return *all_methods()[index_of_choice("method", names, name)];
}

void registry::add(const detail::BlockKind& kind) {
  all_kinds().push_back(&kind);
}

void registry::add(const detail::Method& method) {
  all_methods().push_back(&method);
}

std::vector<MethodInfo> methods() {
  std::vector<MethodInfo> all;
  for (const detail::Method* method : all_methods()) all.push_back(method->info);
  return all;
}

Recipe::Recipe(std::string_view method, std::string_view options)
    : method_(method.empty() ? all_methods()[0]->info.name : method) {
  const detail::Method& own = registry::method_named(method_);
  const Json given = Json::parse(options, nullptr, false);
  if (!given.is_object()) reject("the options must be a JSON object, not {}", options);
  for (const auto& item : given.items()) {
    if (has_option(&own, item.key())) continue;
    for (const detail::Method* other : all_methods()) {
      if (has_option(other, item.key()))
        reject("the method {} has no option {}; to use it, {} {}", method_,
               option_named(item.key()), method.empty() ? "add" : "give",
               option_named("method", std::string(other->info.name)));
    }
    reject("there is no option {}", option_named(item.key()));
  }
  options_ = own.completed(given).dump();
}

std::uint64_t Recipe::seed() const {
  return Json::parse(options_).at("seed");
}

Recipe Recipe::with_seed(std::uint64_t seed) const {
  Json options = Json::parse(options_);
  options["seed"] = seed;
  return Recipe(method_, options.dump());
}

std::vector<unsigned> Recipe::kernel_ids() const {
  return registry::method_named(method_).kernel_ids(Json::parse(options_));
}

}  // namespace shapejit
