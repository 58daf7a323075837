#include "model_file/service_chunks.hpp"

#include <array>

#include "model/recollection.hpp"
#include "model/typicality.hpp"

namespace shapejit::model_file {
namespace {

void encode_typicality(ChunkWriter& out, const model::Typicality& own) {
  out.counted_indices(own.columns);
  out.counted_numbers(own.centers);
  out.counted_numbers(own.factors);
  out.text({reinterpret_cast<const char*>(own.prototypes.data()), own.prototypes.size()});
  out.counted_indices(own.classes);
  out.counted_numbers(own.held_out);
  out.integer(own.bounds.size());
  for (const model::ChannelBounds& one : own.bounds) {
    out.integer(one.channel);
    out.numbers(
        std::array{one.least_level, one.greatest_level, one.least_spread, one.greatest_spread});
  }
}

model::Typicality decode_typicality(ChunkReader in) {
  model::Typicality own;
  own.columns = in.counted_indices();
  own.centers = in.counted_numbers();
  own.factors = in.counted_numbers();
  const std::string bytes = in.text();
  own.prototypes.assign(bytes.begin(), bytes.end());
  own.classes = in.counted_indices();
  own.held_out = in.counted_numbers();
  own.bounds.resize(in.count(5 * sizeof(double)));
  for (model::ChannelBounds& one : own.bounds)
    one = {in.small_integer(), in.number(), in.number(), in.number(), in.number()};
  in.finish();
  return own;
}

void encode_recollection(ChunkWriter& out, const model::Recollection& own) {
  out.counted_numbers(own.class_sizes);
  out.number(own.distinct_share);
  out.counted_numbers(own.class_weights);
  out.counted_indices(own.held_out.classes);
  out.counted_numbers(own.held_out.weights);
  for (const sketch::Sketch& one : own.sketches) {
    out.chunk("SKCH", [&] {
      out.numbers(std::array{one.alpha, one.weight, one.lost});
      out.counted_numbers(one.means);
      out.counted_numbers(one.steps);
      out.counted_levels(one.levels);
    });
  }
  for (const Matrix& scores : own.held_out.scores)
    out.chunk("HELD", [&] { out.counted_numbers(scores.values()); });
}

model::Recollection decode_recollection(ChunkReader in) {
  model::Recollection own{.class_sizes = in.counted_numbers(),
                          .distinct_share = in.number(),
                          .class_weights = in.counted_numbers(),
                          .held_out = {{}, in.counted_indices(), in.counted_numbers()}};
  while (auto one = in.take("SKCH")) {
    own.sketches.push_back({one->number(), one->number(), one->number(), one->counted_numbers(),
                            one->counted_numbers(), one->counted_levels()});
    one->finish();
  }
  while (auto held = in.take("HELD")) {
    const std::size_t rows = own.held_out.classes.size();
    const std::size_t columns = own.class_weights.size();
    const std::size_t count = held->count(sizeof(double));
    if (columns == 0 || count % columns != 0 || count / columns != rows)
      held->damaged("has the wrong number of scores");
    held->numbers(own.held_out.scores.emplace_back(rows, columns).values());
    held->finish();
  }
  in.finish();
  return own;
}

}  // namespace

void encode_service(ChunkWriter& out, const model::Parts& parts) {
  if (!parts.costs.values.empty() || !parts.costs.metric.empty()) {
    out.chunk("COST", [&] {
      out.counted_numbers(parts.costs.values);
      out.text(parts.costs.metric);
    });
  }
  if (parts.typicality) out.chunk("prot", [&] { encode_typicality(out, *parts.typicality); });
  if (parts.recollection) out.chunk("updt", [&] { encode_recollection(out, *parts.recollection); });
}

void decode_service(ChunkReader& in, model::Parts& parts) {
  if (auto costs = in.take("COST")) {
    parts.costs = {costs->counted_numbers(), costs->text()};
    costs->finish();
  }
  if (auto own = in.take("prot"))
    parts.typicality = std::make_shared<model::Typicality>(decode_typicality(std::move(*own)));
  if (auto own = in.take("updt"))
    parts.recollection =
        std::make_shared<model::Recollection>(decode_recollection(std::move(*own)));
}

}  // namespace shapejit::model_file
