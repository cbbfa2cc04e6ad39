#include "unwind/unwinder.h"

#include "unwind/dwarf_expression.h"

namespace proflens {
namespace {

Evaluated recover(const Recovery& recovery, std::optional<std::uint64_t> current, std::optional<std::uint64_t> cfa,
                  const Registers& registers, const StackDump& dump) {
  const auto plus_offset = [&](std::optional<std::uint64_t> base) {
    return base ? Evaluated{*base + recovery.offset} : Evaluated{};
  };
  const auto loaded = [&](const Evaluated& address) {
    if (!address.value) return address;
    // A slot below the stack pointer was popped in an epilogue, so the register has the value.
    return *address.value < dump.start ? Evaluated{current} : read_stack(dump, *address.value);
  };
  switch (recovery.kind) {
    case Recovery::Kind::unchanged:
      return {current};
    case Recovery::Kind::at_cfa:
      return loaded(plus_offset(cfa));
    case Recovery::Kind::cfa_plus:
      return plus_offset(cfa);
    case Recovery::Kind::register_plus:
      return plus_offset(registers.get(recovery.source_register));
    case Recovery::Kind::at_expression:
      return loaded(evaluate(recovery.expression, cfa, registers, dump));
    case Recovery::Kind::expression:
      return evaluate(recovery.expression, cfa, registers, dump);
    default:
      return {};
  }
}

Step failure(const Evaluated& missing) {
  return {missing.beyond_dump ? FrameKind::ran_out_of_dump : FrameKind::lacked_unwind_rule};
}

}  // namespace

FrameState frame_state(const Registers& registers, const Abi& abi) {
  return {registers.program_counter.value, registers.get(abi.stack_pointer).value_or(0),
          registers.get(abi.frame_pointer).value_or(0),
          abi.has_link_register ? registers.get(abi.return_address).value_or(0) : 0};
}

void update_registers(Registers& registers, const FrameState& state, const Abi& abi) {
  registers.program_counter = ProcessAddress(state.program_counter);
  registers.set(abi.stack_pointer, state.stack_pointer);
  registers.set(abi.frame_pointer, state.frame_pointer);
}

Step step_by_rule(Registers& registers, const UnwindRule& rule, const Abi& abi, const StackDump& dump) {
  if (!abi.has_link_register) registers.set(abi.return_address, registers.program_counter.value);
  const Evaluated cfa = recover(rule.cfa, std::nullopt, std::nullopt, registers, dump);
  if (!cfa.value) return failure(cfa);

  Registers caller;
  for (unsigned number = 0; number < register_count; ++number) {
    const Evaluated value = recover(rule.registers[number], registers.get(number), cfa.value, registers, dump);
    if (number == rule.return_column && !value.value) return failure(value);
    caller.set(number, value.value);
  }
  if (rule.registers[abi.stack_pointer].kind == Recovery::Kind::unchanged) caller.set(abi.stack_pointer, cfa.value);
  caller.program_counter = ProcessAddress(*caller.get(rule.return_column));

  // A signal handler may run on a stack of its own. Any other frame must lie further up, or have another address.
  const auto before = registers.get(abi.stack_pointer);
  const auto after = caller.get(abi.stack_pointer);
  const bool stands_still = after == before && caller.program_counter == registers.program_counter;
  if (stands_still || (after < before && !rule.is_signal_frame)) return {FrameKind::lacked_unwind_rule};
  registers = caller;
  return {.kind = rule.is_signal_frame ? FrameKind::instruction : FrameKind::return_address};
}

Step step_without_rule(FrameState& state, const Abi& abi, const StackDump& dump) {
  if (state.link_register != 0) {
    state.program_counter = std::exchange(state.link_register, 0);
    state.is_stack_pointer_a_bound = abi.has_frame_records;
    return {.origin = Origin::guessed};
  }
  const std::uint64_t record = state.frame_pointer;
  if (!abi.has_frame_records || record < state.stack_pointer || record % abi.word_size != 0)
    return {FrameKind::lacked_unwind_rule};
  if (!dump.holds(record) || !dump.holds(record + abi.word_size)) {
    constexpr std::uint64_t largest_frame = 1 << 16;
    return {record - state.stack_pointer < largest_frame ? FrameKind::ran_out_of_dump : FrameKind::lacked_unwind_rule};
  }
  state = {dump.word_at(record + abi.word_size), record + std::uint64_t{2} * abi.word_size, dump.word_at(record), 0,
           abi.has_link_register};
  return {.origin = Origin::recorded};
}

}  // namespace proflens
