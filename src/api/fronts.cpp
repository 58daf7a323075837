// What the typed classes need beyond AnyModel.
#include "model/parts.hpp"
#include "rdst/rdst_block.hpp"
#include "shapejit/model_file.hpp"

namespace shapejit {
namespace {

AnyModel rdst_transform(TransformParts parts) {
  const auto block = detail::rdst_block(std::move(parts));
  return AnyModel({.method = std::string(ShapeletTransform::method_name),
                   .schema = {block->channels()},
                   .members = {{detail::FeatureSet({{{}, block}})}}});
}

template <class Front, class... Others>
SavedModel as_front(const AnyModel& model, const std::variant<Front, Others...>* /*choices*/) {
  if constexpr (sizeof...(Others) > 0) {
    if (model.method() != Front::method_name || model.kind() != Front::kind_name)
      return as_front(model, static_cast<std::variant<Others...>*>(nullptr));
  }
  return {Front(model)};
}

}  // namespace

ShapeletTransform::ShapeletTransform(TransformParts parts)
    : TypedModel(rdst_transform(std::move(parts))) {}

const TransformParts& ShapeletTransform::parts() const {
  return detail::parts_of(*internals().members[0].features.blocks()[0].block);
}

void save_model(const SavedModel& saved, const std::filesystem::path& path) {
  std::visit([&](const AnyModel& model) { model.save(path); }, saved.model);
}

SavedModel load_model(const std::filesystem::path& path) {
  return as_front(AnyModel::load(path), static_cast<decltype(SavedModel::model)*>(nullptr));
}

}  // namespace shapejit
