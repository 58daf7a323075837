// The only file that includes nlohmann/json.
#include "cli/json.hpp"

#include <nlohmann/json.hpp>

namespace shapejit::cli {
namespace {

using Document = nlohmann::ordered_json;

struct ToDocument {
  Document operator()(const Json::Array& items) const {
    Document array = Document::array();
    for (const Json& item : items) array.push_back(std::visit(*this, item.value()));
    return array;
  }
  Document operator()(const Json::Object& members) const {
    Document object = Document::object();
    for (const auto& [key, member] : members) object[key] = std::visit(*this, member.value());
    return object;
  }
  Document operator()(const auto& scalar) const { return scalar; }
};

std::string dump_json(const Json& json, int indent) {
  return std::visit(ToDocument(), json.value())
      .dump(indent, ' ', false, Document::error_handler_t::replace);
}

}  // namespace

Json Json::object(Object members) {
  Json json;
  json.value_ = std::move(members);
  return json;
}

Json Json::array(Array items) {
  Json json;
  json.value_ = std::move(items);
  return json;
}

void Json::set(std::string key, Json value) {
  std::get<Object>(value_).emplace_back(std::move(key), std::move(value));
}

void Json::push(Json item) {
  std::get<Array>(value_).push_back(std::move(item));
}

std::string Json::dump() const {
  return dump_json(*this, 2) + "\n";
}

std::string Json::dump_compact() const {
  return dump_json(*this, -1);
}

}  // namespace shapejit::cli
