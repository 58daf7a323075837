#include "kernels/ir.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <algorithm>
#include <vector>

#include "base/fail.hpp"

namespace shapejit::kernels::ir {
namespace {

/// Set by define_function, so that operators need no builder as an operand.
thread_local llvm::IRBuilder<>* builder = nullptr;

bool is_real(Type type) {
  return type.scalar == Scalar::f32 || type.scalar == Scalar::f64;
}

llvm::Type* to_llvm(Type type) {
  llvm::Type* scalar = type.scalar == Scalar::f32   ? builder->getFloatTy()
                       : type.scalar == Scalar::f64 ? builder->getDoubleTy()
                                                    : builder->getIntNTy(bits_of(type.scalar));
  return type.lanes == 1 ? scalar : llvm::FixedVectorType::get(scalar, type.lanes);
}

Type common_type(Value a, Value b) {
  return {(a.is_number() ? b : a).type().scalar, std::max(a.type().lanes, b.type().lanes)};
}

using Opcode = llvm::Instruction::BinaryOps;

Value binary(Opcode on_integers, Opcode on_reals, Value a, Value b) {
  const Type type = common_type(a, b);
  return {builder->CreateBinOp(is_real(type) ? on_reals : on_integers, a.as(type), b.as(type)),
          type};
}

Value compare(llvm::CmpInst::Predicate on_integers, llvm::CmpInst::Predicate on_reals, Value a,
              Value b) {
  const Type type = common_type(a, b);
  return {builder->CreateCmp(is_real(type) ? on_reals : on_integers, a.as(type), b.as(type)),
          {Scalar::i1, type.lanes}};
}

Value intrinsic(llvm::Intrinsic::ID id, Value a) {
  return {builder->CreateUnaryIntrinsic(id, a.get()), a.type()};
}

Value intrinsic(llvm::Intrinsic::ID id, Value a, Value b) {
  const Type type = common_type(a, b);
  return {builder->CreateBinaryIntrinsic(id, a.as(type), b.as(type)), type};
}

llvm::Function* current_function() {
  return builder->GetInsertBlock()->getParent();
}

llvm::BasicBlock* new_block() {
  return llvm::BasicBlock::Create(builder->getContext(), "", current_function());
}

llvm::Value* load_argument(unsigned parameter, std::size_t offset, llvm::Type* type) {
  return builder->CreateLoad(
      type, builder->CreateConstGEP1_64(builder->getInt8Ty(), current_function()->getArg(parameter),
                                        offset));
}

llvm::Value* allocate(Type type) {
  llvm::BasicBlock& entry = current_function()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(to_llvm(type));
}

void promote_variables(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) variables.push_back(slot);
  }
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
}

}  // namespace

unsigned bits_of(Scalar scalar) {
  switch (scalar) {
    case Scalar::i1:
      return 1;
    case Scalar::i8:
      return 8;
    case Scalar::i16:
      return 16;
    case Scalar::i32:
    case Scalar::f32:
      return 32;
    default:
      return 64;
  }
}

llvm::Value* Value::as(Type type) const {
  if (!is_number()) {
    return type.lanes == type_.lanes ? value_ : builder->CreateVectorSplat(type.lanes, value_);
  }
  if (is_real(type)) return llvm::ConstantFP::get(to_llvm(type), number_);
  return llvm::ConstantInt::getSigned(to_llvm(type), static_cast<std::int64_t>(number_));
}

// clang-format off
Value operator+(Value a, Value b) { return binary(Opcode::Add, Opcode::FAdd, a, b); }
Value operator-(Value a, Value b) { return binary(Opcode::Sub, Opcode::FSub, a, b); }
Value operator*(Value a, Value b) { return binary(Opcode::Mul, Opcode::FMul, a, b); }
Value operator/(Value a, Value b) { return binary(Opcode::SDiv, Opcode::FDiv, a, b); }
Value operator&(Value a, Value b) { return binary(Opcode::And, Opcode::And, a, b); }
Value operator|(Value a, Value b) { return binary(Opcode::Or, Opcode::Or, a, b); }
Value operator<<(Value a, Value b) { return binary(Opcode::Shl, Opcode::Shl, a, b); }
Value operator>>(Value a, Value b) { return binary(Opcode::AShr, Opcode::AShr, a, b); }
Value shift_right_unsigned(Value a, Value b) { return binary(Opcode::LShr, Opcode::LShr, a, b); }
Value min_unsigned(Value a, Value b) { return intrinsic(llvm::Intrinsic::umin, a, b); }
Value max_unsigned(Value a, Value b) { return intrinsic(llvm::Intrinsic::umax, a, b); }
Value operator~(Value a) { return {builder->CreateNot(a.get()), a.type()}; }
Value abs(Value a) { return intrinsic(llvm::Intrinsic::fabs, a); }
Value sqrt(Value a) { return intrinsic(llvm::Intrinsic::sqrt, a); }
Value count_ones(Value a) { return intrinsic(llvm::Intrinsic::ctpop, a); }
Value typed(Value a, Type type) { return {a.as(type), type}; }
// clang-format on

Value operator<(Value a, Value b) {
  return compare(llvm::CmpInst::ICMP_SLT, llvm::CmpInst::FCMP_OLT, a, b);
}

Value equal(Value a, Value b) {
  return compare(llvm::CmpInst::ICMP_EQ, llvm::CmpInst::FCMP_OEQ, a, b);
}

Value min(Value a, Value b) {
  return is_real(common_type(a, b)) ? select(a < b, a, b) : intrinsic(llvm::Intrinsic::smin, a, b);
}

Value max(Value a, Value b) {
  return is_real(common_type(a, b)) ? select(b < a, a, b) : intrinsic(llvm::Intrinsic::smax, a, b);
}

Value multiply_add(Value a, Value b, Value c) {
  const Type type = a.type();
  return {builder->CreateIntrinsic(llvm::Intrinsic::fma, {to_llvm(type)},
                                   {a.get(), b.as(type), c.as(type)}),
          type};
}

Value lowest_set_bit(Value a) {
  return {builder->CreateBinaryIntrinsic(llvm::Intrinsic::cttz, a.get(), builder->getTrue()),
          a.type()};
}

Value select(Value condition, Value yes, Value no) {
  Type type = common_type(yes, no);
  type.lanes = std::max(type.lanes, condition.type().lanes);
  llvm::Value* result = builder->CreateSelect(condition.get(), yes.as(type), no.as(type));
  if (auto* instruction = llvm::dyn_cast<llvm::SelectInst>(result)) {
    instruction->setMetadata(llvm::LLVMContext::MD_unpredictable,
                             llvm::MDBuilder(builder->getContext()).createUnpredictable());
  }
  return {result, type};
}

Value convert(Value a, Scalar to) {
  const Type type{to, a.type().lanes};
  const auto opcode = llvm::CastInst::getCastOpcode(a.get(), true, to_llvm(type), true);
  return {builder->CreateCast(opcode, a.get(), to_llvm(type)), type};
}

Value widen_unsigned(Value a, Scalar to) {
  const Type type{to, a.type().lanes};
  return {builder->CreateZExt(a.get(), to_llvm(type)), type};
}

Value reinterpret(Value a, Scalar to) {
  const Type type{to, a.type().lanes * bits_of(a.type().scalar) / bits_of(to)};
  return {builder->CreateBitCast(a.get(), to_llvm(type)), type};
}

Value fenced(Value a) {
  // LLVM has a fence for reals only.
  const Value reals = reinterpret(a, Scalar::f32);
  return reinterpret(
      {builder->CreateArithmeticFence(reals.get(), reals.get()->getType()), reals.type()},
      a.type().scalar);
}

Value mask_of(Value conditions) {
  llvm::Value* bits =
      builder->CreateBitCast(conditions.get(), builder->getIntNTy(conditions.type().lanes));
  return {builder->CreateZExt(bits, builder->getInt64Ty()), {}};
}

Value shuffle(Value a, Value b, unsigned lanes, const std::function<unsigned(unsigned)>& index) {
  std::vector<int> indices(lanes);
  for (unsigned i = 0; i < lanes; ++i) indices[i] = static_cast<int>(index(i));
  return {builder->CreateShuffleVector(a.get(), b.as(a.type()), indices), {a.type().scalar, lanes}};
}

Value concatenate(std::span<const Value> parts) {
  if (parts.size() == 1) return parts[0];
  const Type type{parts[0].type().scalar,
                  parts[0].type().lanes * static_cast<unsigned>(parts.size())};
  if (parts[0].type().lanes > 1) {
    const Value front = concatenate(parts.first(parts.size() / 2));
    const Value back = concatenate(parts.last(parts.size() / 2));
    return shuffle(front, back, type.lanes, [](unsigned i) { return i; });
  }
  llvm::Value* vector = llvm::PoisonValue::get(to_llvm(type));
  for (unsigned i = 0; i < type.lanes; ++i) {
    vector = builder->CreateInsertElement(vector, parts[i].as({type.scalar}), i);
  }
  return {vector, type};
}

Value lane(Value a, unsigned index) {
  return {builder->CreateExtractElement(a.get(), index), {a.type().scalar}};
}

Value lane_indices(Type type) {
  std::vector<Value> indices;
  indices.reserve(type.lanes);
  for (unsigned i = 0; i < type.lanes; ++i) indices.push_back(typed(i, {type.scalar}));
  return concatenate(indices);
}

Value fold(Value a, Value (*combine)(Value, Value), unsigned lanes) {
  for (unsigned half = a.type().lanes / 2; half >= std::max(lanes, 2U); half /= 2) {
    const Value front = shuffle(a, a, half, [](unsigned i) { return i; });
    a = combine(front, shuffle(a, a, half, [half](unsigned i) { return half + i; }));
  }
  if (lanes > 1) return a;
  const Value first = lane(a, 0);
  return combine(first, lane(a, 1));
}

Array Array::operator+(Value index) const {
  return {builder->CreateGEP(to_llvm({element_}), address_, index.get()), element_, writable_};
}

Value Array::load(unsigned lanes) const {
  const Type type{element_, lanes};
  return {
      builder->CreateAlignedLoad(to_llvm(type), address_, llvm::Align((bits_of(element_) + 7) / 8)),
      type};
}

void Array::store(Value value) const {
  if (!writable_) fail("internal error: a routine writes to an argument that it may only read");
  builder->CreateAlignedStore(value.as({element_, value.type().lanes}), address_,
                              llvm::Align((bits_of(element_) + 7) / 8));
}

Variable::Variable(Value initial, Type type) : type_(type), slot_(allocate(type), type.scalar) {
  set(initial);
}

Value argument(unsigned parameter, std::size_t offset, Scalar scalar) {
  return {load_argument(parameter, offset, to_llvm({scalar})), {scalar}};
}

Array array_argument(unsigned parameter, std::size_t offset, Scalar element, bool writable) {
  return {load_argument(parameter, offset, builder->getPtrTy()), element, writable};
}

void loop(Value end, unsigned step, const std::function<void(Value)>& body) {
  const Variable index(0, {Scalar::i64});
  llvm::BasicBlock* start = new_block();
  builder->CreateBr(start);
  builder->SetInsertPoint(start);
  body(index);
  index.set(index + step);
  llvm::Value* again = (index < end).get();
  llvm::BasicBlock* after = new_block();
  builder->CreateCondBr(again, start, after);
  builder->SetInsertPoint(after);
}

void when(Value condition, const std::function<void()>& body) {
  llvm::BasicBlock* inside = new_block();
  llvm::BasicBlock* after = new_block();
  builder->CreateCondBr(condition.get(), inside, after);
  builder->SetInsertPoint(inside);
  body();
  builder->CreateBr(after);
  builder->SetInsertPoint(after);
}

void define_function(llvm::Module& module, const char* name, std::size_t parameters,
                     const std::function<Value()>& body) {
  llvm::IRBuilder<> own_builder(module.getContext());
  builder = &own_builder;
  auto* function = llvm::Function::Create(
      llvm::FunctionType::get(builder->getInt64Ty(),
                              std::vector<llvm::Type*>(parameters, builder->getPtrTy()), false),
      llvm::Function::ExternalLinkage, name, module);
  builder->SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  own_builder.CreateRet(body().get());
  promote_variables(*function);
  builder = nullptr;
}

}  // namespace shapejit::kernels::ir
