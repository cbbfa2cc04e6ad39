#include "unwind/dwarf_expression.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <vector>

#include "support/byte_cursor.h"

namespace proflens {
namespace {

using namespace llvm::dwarf;

// Branches can loop.
constexpr int most_operations = 1000;

std::optional<std::uint64_t> constant(std::uint8_t opcode, ByteCursor& cursor) {
  if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) return opcode - DW_OP_lit0;
  switch (opcode) {
    case DW_OP_const1u:
      return cursor.u8();
    case DW_OP_const1s:
      return cursor.read<std::int8_t>();
    case DW_OP_const2u:
      return cursor.u16();
    case DW_OP_const2s:
      return cursor.read<std::int16_t>();
    case DW_OP_const4u:
      return cursor.u32();
    case DW_OP_const4s:
      return cursor.read<std::int32_t>();
    case DW_OP_const8u:
    case DW_OP_const8s:
      return cursor.u64();
    case DW_OP_constu:
      return cursor.uleb128();
    case DW_OP_consts:
      return cursor.sleb128();
    default:
      return std::nullopt;
  }
}

std::optional<std::uint64_t> combine(std::uint8_t opcode, std::uint64_t left, std::uint64_t right) {
  const auto order = static_cast<std::int64_t>(left) <=> static_cast<std::int64_t>(right);
  switch (opcode) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_or:
      return left | right;
    case DW_OP_xor:
      return left ^ right;
    case DW_OP_shl:
      return left << (right & 63);
    case DW_OP_shr:
      return left >> (right & 63);
    case DW_OP_shra:
      return static_cast<std::int64_t>(left) >> (right & 63);
    case DW_OP_eq:
      return std::is_eq(order);
    case DW_OP_ne:
      return std::is_neq(order);
    case DW_OP_lt:
      return std::is_lt(order);
    case DW_OP_le:
      return std::is_lteq(order);
    case DW_OP_gt:
      return std::is_gt(order);
    case DW_OP_ge:
      return std::is_gteq(order);
    default:
      return std::nullopt;
  }
}

class Machine {
 public:
  Machine(Bytes expression, const Registers& registers, const StackDump& dump)
      : cursor_(expression, dump.byte_order, "expression"), registers_(registers), dump_(dump) {}

  Evaluated run(std::optional<std::uint64_t> pushed) {
    if (pushed) push(pushed);
    for (int count = 0; !cursor_.at_end() && !failed_; ++count) {
      step(cursor_.u8());
      failed_ = failed_ || count == most_operations;
    }
    const std::uint64_t result = pop();
    return failed_ ? Evaluated{std::nullopt, beyond_dump_} : Evaluated{result};
  }

 private:
  void step(std::uint8_t opcode) {
    if (const auto value = constant(opcode, cursor_)) {
      push(value);
    } else if (opcode == DW_OP_bregx || (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31)) {
      push(registers_.get(opcode == DW_OP_bregx ? cursor_.uleb128() : opcode - DW_OP_breg0));
      push(pop() + cursor_.sleb128());
    } else if (opcode == DW_OP_skip || opcode == DW_OP_bra) {
      const auto distance = cursor_.read<std::int16_t>();
      if (opcode == DW_OP_skip || pop() != 0) cursor_ = cursor_.at(cursor_.position() + distance);
    } else if (opcode != DW_OP_nop) {
      operate(opcode, pop());
    }
  }

  void operate(std::uint8_t opcode, std::uint64_t top) {
    switch (opcode) {
      case DW_OP_drop:
        break;
      case DW_OP_dup:
        push(top);
        push(top);
        break;
      case DW_OP_swap:
      case DW_OP_over: {
        const std::uint64_t second = pop();
        if (opcode == DW_OP_over) push(second);
        push(top);
        push(second);
        break;
      }
      case DW_OP_deref: {
        const Evaluated loaded = read_stack(dump_, top);
        beyond_dump_ = loaded.beyond_dump;
        push(loaded.value);
        break;
      }
      case DW_OP_plus_uconst:
        push(top + cursor_.uleb128());
        break;
      case DW_OP_neg:
      case DW_OP_not:
        push(opcode == DW_OP_neg ? 0 - top : ~top);
        break;
      default:
        push(combine(opcode, pop(), top));
    }
  }

  void push(std::optional<std::uint64_t> value) {
    failed_ = failed_ || !value;
    stack_.push_back(value.value_or(0) & (dump_.word_size == 8 ? UINT64_MAX : UINT32_MAX));
  }
  std::uint64_t pop() {
    if (stack_.empty()) push(std::nullopt);
    const std::uint64_t top = stack_.back();
    stack_.pop_back();
    return top;
  }

  ByteCursor cursor_;
  const Registers& registers_;
  const StackDump& dump_;
  std::vector<std::uint64_t> stack_;
  bool failed_ = false;
  bool beyond_dump_ = false;
};

}  // namespace

Evaluated evaluate(Bytes expression, std::optional<std::uint64_t> pushed, const Registers& registers,
                   const StackDump& dump) {
  try {
    return Machine(expression, registers, dump).run(pushed);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace proflens
