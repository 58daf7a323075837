#include "kernels/emitter.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace shapejit::kernels {

OrderedSum::OrderedSum(ir::Type type) {
  // Adding to -0.0 changes nothing, so the first addition is compiled away.
  for (std::size_t i = 0; i < partial_sums; ++i) partial_.emplace_back(-0.0, type);
}

void OrderedSum::add(const Term& term, Value value) const {
  const Variable& sum = partial_[term.unrolled % partial_sums];
  sum.set(sum + value);
}

Value OrderedSum::total() const {
  return (partial_[0] + partial_[2]) + (partial_[1] + partial_[3]);
}

Emitter::Emitter(const Signature& signature, unsigned vector_bits,
                 std::vector<Parameter> parameters)
    : parameters_(std::move(parameters)),
      signature_(signature),
      vector_bits_(vector_bits),
      length_(signature.looped ? integer(&Terms::length) : typed(signature.unrolled, ir::Type{})),
      channel_count_(signature.multivariate ? integer(&Terms::channel_count) : 1),
      channels_(array(&Terms::channels, Scalar::i32)) {}

unsigned Emitter::parameter(std::type_index part) const {
  const auto found = std::ranges::find(parameters_, part, &Parameter::part);
  if (found == parameters_.end()) fail("internal error: a routine does not list {}", part.name());
  return static_cast<unsigned>(found - parameters_.begin());
}

Value Emitter::padded_length() const {
  return (length_ + (partial_sums - 1)) & -static_cast<int>(partial_sums);
}

void Emitter::for_each_channel(const std::function<void(const Channel&)>& body) const {
  if (!signature_.multivariate) return body({0, 0});
  ir::loop(channel_count_, 1,
           [&](Value rank) { body({rank, convert(channels_[rank], Scalar::i64)}); });
}

void Emitter::for_each_quad(const std::function<void(const Term&, unsigned)>& body) const {
  const Value looped_terms = length_ - signature_.unrolled;
  if (signature_.looped) {
    ir::loop(looped_terms, partial_sums, [&](Value j) { body({j, 0}, partial_sums); });
  }
  for (unsigned j = 0; j < signature_.unrolled; j += partial_sums) {
    body({looped_terms + j, j}, std::min<unsigned>(partial_sums, signature_.unrolled - j));
  }
}

void Emitter::for_each_term(const std::function<void(const Term&)>& body) const {
  for_each_quad([&](const Term& first, unsigned count) {
    for (unsigned i = 0; i < count; ++i) body({first.j + i, first.unrolled + i});
  });
}

Emitter::PerTerm Emitter::remembered(const PerTerm& value) const {
  if (signature_.looped) return value;
  std::vector<Value> values;
  for_each_term([&](const Term& term) { values.push_back(value(term)); });
  return [values](const Term& term) { return values[term.unrolled]; };
}

ResultsView::ResultsView(const Emitter& e, Value origin)
    : least_(e.array(&Results::least, e.real()) + origin),
      position_(e.array(&Results::position, Scalar::i32) + origin),
      count_(e.array(&Results::count, Scalar::i32) + origin),
      first_position_(convert(e.integer(&Results::first_position), Scalar::i32)) {}

void ResultsView::offer(Value first_shapelet, Value distance, Value window) const {
  const unsigned lanes = distance.type().lanes;
  const Array least = least_ + first_shapelet;
  const Array position = position_ + first_shapelet;
  const Value before = least.load(lanes);
  const Value offered = convert(window, Scalar::i32) + first_position_;
  position.store(select(distance < before, offered, position.load(lanes)));
  least.store(min(distance, before));
}

void ResultsView::count(Value first_shapelet, Value close_windows) const {
  const Array count = count_ + first_shapelet;
  count.store(count.load(close_windows.type().lanes) + convert(close_windows, Scalar::i32));
}

}  // namespace shapejit::kernels
