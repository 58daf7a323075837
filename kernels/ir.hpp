#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace llvm {
class Module;
class Value;
}  // namespace llvm

// Typed values with operators, and control flow from lambdas, over LLVM's IR. Integers are signed
// and wrap. A scalar that meets a vector is broadcast, and a C++ number takes the other side's
// type.
namespace shapejit::kernels::ir {

enum class Scalar { i1, i8, i16, i32, i64, f32, f64 };

unsigned bits_of(Scalar scalar);

struct Type {
  Scalar scalar = Scalar::i64;
  unsigned lanes = 1;
};

/// A value of the function that is being defined on this thread, or a number that has no type yet.
class Value {
 public:
  template <class Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  Value(Number number) : number_(static_cast<double>(number)) {}
  Value(llvm::Value* value, Type type) : value_(value), type_(type) {}

  /// i64 for a bare number.
  Type type() const { return type_; }
  bool is_number() const { return value_ == nullptr; }
  /// As `type`, which differs from its own at most by a broadcast.
  llvm::Value* as(Type type) const;
  llvm::Value* get() const { return as(type_); }

 private:
  llvm::Value* value_ = nullptr;
  Type type_;
  double number_ = 0;
};

Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator&(Value a, Value b);
Value operator|(Value a, Value b);
Value operator~(Value a);
Value operator<<(Value a, Value b);
Value operator>>(Value a, Value b);
Value operator<(Value a, Value b);
Value equal(Value a, Value b);
Value min(Value a, Value b);
Value max(Value a, Value b);
Value min_unsigned(Value a, Value b);
Value max_unsigned(Value a, Value b);
Value shift_right_unsigned(Value a, Value b);
/// Fused, so only for CPUs that can, and for results whose last bits do not matter.
Value multiply_add(Value a, Value b, Value c);
Value abs(Value a);
Value sqrt(Value a);
Value count_ones(Value a);
/// `a` is not zero.
Value lowest_set_bit(Value a);
/// Never becomes a branch.
Value select(Value condition, Value yes, Value no);

/// Keeps a vector from being regrouped with the sums around it, which takes more registers.
Value fenced(Value a);

/// Gives a number a type, or broadcasts a scalar.
Value typed(Value a, Type type);
/// Converts each lane. True becomes -1.
Value convert(Value a, Scalar to);
/// To a wider integer, with zeros in front.
Value widen_unsigned(Value a, Scalar to);
/// The same bits. The lane count follows from the sizes.
Value reinterpret(Value a, Scalar to);
/// Bit i of the result, an i64, is lane i of the conditions.
Value mask_of(Value conditions);
/// Lane i of the result is lane `index(i)` of `a` followed by `b`.
Value shuffle(Value a, Value b, unsigned lanes, const std::function<unsigned(unsigned)>& index);
/// The vectors or scalars of `parts`, end to end. The number of vectors is a power of two.
Value concatenate(std::span<const Value> parts);
Value lane(Value a, unsigned index);
/// 0, 1, 2, …
Value lane_indices(Type type);
/// Combines the lanes by halves: lane i with lane i + lanes / 2, and so on down to `lanes`.
Value fold(Value a, Value (*combine)(Value, Value), unsigned lanes = 1);

class Array {
 public:
  Array(llvm::Value* address, Scalar element, bool writable = true)
      : address_(address), element_(element), writable_(writable) {}

  Array operator+(Value index) const;
  Value operator[](Value index) const { return (*this + index).load(1); }
  Value load(unsigned lanes) const;
  void store(Value value) const;

 private:
  llvm::Value* address_;
  Scalar element_;
  bool writable_;
};

/// A value that can be assigned to in loops. It ends up in a register.
class Variable {
 public:
  Variable(Value initial, Type type);
  explicit Variable(Value initial) : Variable(initial, initial.type()) {}

  operator Value() const { return slot_.load(type_.lanes); }
  void set(Value value) const { slot_.store(typed(value, type_)); }

 private:
  Type type_;
  Array slot_;
};

/// The field at `offset` of the block that one of the function's parameters points to.
Value argument(unsigned parameter, std::size_t offset, Scalar scalar);
Array array_argument(unsigned parameter, std::size_t offset, Scalar element, bool writable);

/// Calls `body` with 0, step, 2 · step, … while that is below `end`, and at least once.
void loop(Value end, unsigned step, const std::function<void(Value)>& body);

/// Runs `body` if the scalar condition holds.
void when(Value condition, const std::function<void()>& body);

/// Adds `int64_t name(void*, …)` to the module. `body` emits its code and gives its result.
void define_function(llvm::Module& module, const char* name, std::size_t parameters,
                     const std::function<Value()>& body);

}  // namespace shapejit::kernels::ir
