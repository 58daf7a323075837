#pragma once

#include <cstddef>
#include <functional>
#include <typeindex>
#include <vector>

#include "kernels/abi.hpp"
#include "kernels/ir.hpp"
#include "kernels/signature.hpp"

namespace shapejit::kernels {

using ir::Array;
using ir::Scalar;
using ir::Value;
using ir::Variable;

/// One of a shapelet's channels.
struct Channel {
  Value rank;   ///< Its place among the shapelet's channels.
  Value index;  ///< Its place among the series' channels.
};

/// One value of a window.
struct Term {
  Value j;
  unsigned unrolled;  ///< Which of the written-out terms it is. Equal to j modulo 4.
};

/// Rows, inside a kernel.
struct RowsView {
  Array first;
  Value term_stride;
  Value channel_stride;

  /// This term of every window.
  Array row(Value channel, Value j) const {
    return first + channel * channel_stride + j * term_stride;
  }
};

/// A sum in the reference's order.
class OrderedSum {
 public:
  explicit OrderedSum(ir::Type type);
  void add(const Term& term, Value value) const;
  Value total() const;

 private:
  std::vector<Variable> partial_;
};

/// One of the parts that a routine takes.
struct Parameter {
  std::type_index part;
  bool writable;
};

/// What the routines of one kernel share: the types, the arguments, and the loops over channels and
/// terms. Make one at the start of each function.
class Emitter {
 public:
  Emitter(const Signature& signature, unsigned vector_bits, std::vector<Parameter> parameters);

  template <class Part>
  Value integer(std::int64_t Part::* field) const {
    return ir::argument(parameter(typeid(Part)), offset_of(field), Scalar::i64);
  }
  template <class Part>
  Value real(double Part::* field) const {
    return real(field, real());
  }
  template <class Part>
  Value real(double Part::* field, Scalar as) const {
    return convert(ir::argument(parameter(typeid(Part)), offset_of(field), Scalar::f64), as);
  }
  template <class Part, class T>
  Array array(T* Part::* field, Scalar element) const {
    const unsigned index = parameter(typeid(Part));
    return ir::array_argument(index, offset_of(field), element,
                              parameters_[index].writable && !std::is_const_v<T>);
  }
  template <std::derived_from<Scratch> Part>
  Array array(Scalar element) const {
    return array<Part, void>(&Scratch::first, element);
  }
  template <std::derived_from<Rows> Part>
  RowsView rows(Scalar element) const {
    return {array<Part, const void>(&Rows::first, element), integer<Part>(&Rows::term_stride),
            integer<Part>(&Rows::channel_stride)};
  }

  const Signature& signature() const { return signature_; }
  Scalar real() const { return signature_.float32 ? Scalar::f32 : Scalar::f64; }
  Scalar level() const {
    if (signature_.family == Family::pool8) return Scalar::i8;
    return signature_.family == Family::screen32 ? Scalar::i32 : Scalar::i16;
  }
  unsigned vector_bits() const { return vector_bits_; }
  /// A full vector.
  ir::Type vector_of(Scalar scalar) const { return {scalar, vector_bits_ / bits_of(scalar)}; }

  Value length() const { return length_; }
  /// The distance between two channels of a shapelet in Shapelets::values.
  Value padded_length() const;
  Value channel_count() const { return channel_count_; }

  void for_each_channel(const std::function<void(const Channel&)>& body) const;
  /// Calls `body` with the first term of each group of four, and the number of terms in the group.
  void for_each_quad(const std::function<void(const Term&, unsigned)>& body) const;
  void for_each_term(const std::function<void(const Term&)>& body) const;

  using PerTerm = std::function<Value(const Term&)>;
  /// Evaluates `value` here, once for each term, if all terms are written out; else at each use.
  PerTerm remembered(const PerTerm& value) const;

 private:
  unsigned parameter(std::type_index part) const;
  template <class Part, class T>
  static std::size_t offset_of(T Part::* field) {
    const Part part;
    return reinterpret_cast<const char*>(&(part.*field)) - reinterpret_cast<const char*>(&part);
  }

  std::vector<Parameter> parameters_;
  Signature signature_;
  unsigned vector_bits_;
  Value length_;
  Value channel_count_;
  Array channels_;
};

// The routines, as abi.hpp describes them. Each returns the routine's result.
Value emit_normalize(const Emitter& e);
Value emit_normalize_roughly(const Emitter& e);
Value emit_sum_windows(const Emitter& e);
Value emit_profile(const Emitter& e);
Value emit_scan(const Emitter& e);
Value emit_refine(const Emitter& e, bool normalized);
Value emit_lay_out(const Emitter& e, bool normalized);
Value emit_refine_laid_out(const Emitter& e);
Value emit_refine_firsts(const Emitter& e);
Value emit_estimate(const Emitter& e, Layout layout, bool normalized);
Value emit_estimate_few_normalized(const Emitter& e);
Value emit_estimate_few_raw(const Emitter& e);
Value emit_choose(const Emitter& e, bool normalized);
Value emit_sift(const Emitter& e, Layout layout, bool weighted);
Value emit_tally(const Emitter& e, Layout layout);
Value emit_pool(const Emitter& e);
Value emit_trace(const Emitter& e);

/// Updates the results from `first_shapelet` on. An earlier window wins a
/// tie, as long as the updates come in the order of the windows.
class ResultsView {
 public:
  /// Shapelets count from `origin`.
  explicit ResultsView(const Emitter& e, Value origin = 0);
  void offer(Value first_shapelet, Value distance, Value window) const;
  void count(Value first_shapelet, Value close_windows) const;

 private:
  Array least_;
  Array position_;
  Array count_;
  Value first_position_;
};

}  // namespace shapejit::kernels
