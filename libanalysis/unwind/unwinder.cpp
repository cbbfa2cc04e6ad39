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

FrameKind failure(const Evaluated& missing) {
  return missing.beyond_dump ? FrameKind::ran_out_of_dump : FrameKind::lacked_unwind_rule;
}

FrameState frame_state(const Registers& registers, const Abi& abi) {
  return {registers.program_counter.value, registers.get(abi.stack_pointer).value_or(0),
          registers.get(abi.frame_pointer).value_or(0),
          abi.has_link_register ? registers.get(abi.return_address).value_or(0) : 0};
}

// Gives the marker if there is no caller.
std::optional<FrameKind> move_to_caller(Registers& registers, const UnwindRule& rule, const Abi& abi,
                                        const StackDump& dump) {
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
  if (stands_still || (after < before && !rule.is_signal_frame)) return FrameKind::lacked_unwind_rule;
  registers = caller;
  return std::nullopt;
}

}  // namespace

Unwinder::Unwinder(const Registers& sampled, const StackDump& dump, const Abi& abi, std::uint64_t code_mask)
    : dump_(dump), code_mask_(code_mask), abi_(abi), registers_(sampled) {
  start();
}

void Unwinder::start() {
  state_ = frame_state(registers_, abi_);
  kind_ = FrameKind::instruction;
  origin_ = Origin::recorded;
  depth_ = 0;
}

void Unwinder::step_by_rule(const UnwindRule* rule) {
  if (!rule) return stop(FrameKind::lacked_unwind_rule);
  end_ = move_to_caller(registers_, *rule, abi_, dump_);
  if (end_) return;
  state_ = frame_state(registers_, abi_);
  if (rule->is_signal_frame) {
    kind_ = FrameKind::instruction;
  } else {
    state_.link_register = 0;
  }
}

void Unwinder::step_without_rule() {
  if (state_.link_register != 0) {
    origin_ = Origin::guessed;
    state_.program_counter = std::exchange(state_.link_register, 0);
    state_.is_stack_pointer_a_bound = abi_.has_frame_records;
  } else {
    origin_ = Origin::recorded;
    const std::uint64_t record = state_.frame_pointer;
    if (!abi_.has_frame_records || record < state_.stack_pointer || record % abi_.word_size != 0)
      return stop(FrameKind::lacked_unwind_rule);
    if (!dump_.holds(record) || !dump_.holds(record + abi_.word_size)) {
      constexpr std::uint64_t largest_frame = 1 << 16;
      return stop(record - state_.stack_pointer < largest_frame ? FrameKind::ran_out_of_dump
                                                                : FrameKind::lacked_unwind_rule);
    }
    state_ = {dump_.word_at(record + abi_.word_size), record + std::uint64_t{2} * abi_.word_size, dump_.word_at(record),
              0, abi_.has_link_register};
  }
  if (tracks_all_) {
    registers_.program_counter = ProcessAddress(state_.program_counter);
    registers_.set(abi_.stack_pointer, state_.stack_pointer);
    registers_.set(abi_.frame_pointer, state_.frame_pointer);
  }
}

}  // namespace proflens
