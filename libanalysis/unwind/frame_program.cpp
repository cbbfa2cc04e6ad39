#include "unwind/frame_program.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <algorithm>

namespace proflens {
namespace {

using namespace llvm::dwarf;
using enum Recovery::Kind;

constexpr std::size_t most_remembered_states = 64;

}  // namespace

FrameProgram::FrameProgram(const FrameDescription& description, const ElfFile& file)
    : description_(description),
      file_(file),
      instructions_(description.instructions, file.byte_order(), file.path()),
      location_(description.range.start) {
  if (description.return_column >= register_count) throw file_error(file.path(), "unknown return address register");
  rule_.return_column = description.return_column;
  rule_.is_signal_frame = description.is_signal_frame;
  for (ByteCursor common = file.cursor(description.initial_instructions); !common.at_end();) step(common);
  for (std::uint64_t number = 0; number < register_count; ++number) {
    if (rule_.registers[number].kind != unchanged) initial_.push_back({number, rule_.registers[number]});
  }
}

[[gnu::flatten]] const UnwindRule& FrameProgram::run_to(Address address) {
  // A copy can stay in registers.
  ByteCursor cursor = instructions_;
  while (!cursor.at_end() && location_ <= address) step(cursor);
  instructions_ = cursor;
  return rule_;
}

void FrameProgram::step(ByteCursor& cursor) {
  const std::uint8_t opcode = cursor.u8();
  const std::uint8_t operand = opcode & 0x3f;
  switch (opcode & 0xc0) {
    case DW_CFA_advance_loc:
      return advance(operand);
    case DW_CFA_offset:
      return set(operand, {at_cfa, 0, scaled(cursor.uleb128())});
    case DW_CFA_restore:
      return restore(operand);
    default:
      if (!run_on_state(opcode, cursor)) run_on_register(opcode, cursor.uleb128(), cursor);
  }
}

Recovery FrameProgram::initial(std::uint64_t number) const {
  const auto found = std::ranges::find(initial_, number, &Saved::number);
  return found == initial_.end() ? Recovery() : found->recovery;
}

void FrameProgram::restore_state() {
  for (; overwritten_.size() > remembered_.back().earlier_changes; overwritten_.pop_back())
    rule_.registers[overwritten_.back().number] = overwritten_.back().recovery;
  rule_.cfa = remembered_.back().cfa;
  remembered_.pop_back();
}

bool FrameProgram::run_on_state(std::uint8_t opcode, ByteCursor& cursor) {
  switch (opcode) {
    case DW_CFA_nop:
    // Signatures are stripped from every return address, so whether one is signed does not matter.
    case DW_CFA_AARCH64_negate_ra_state:
      break;
    case DW_CFA_set_loc:
      location_ = Address(cursor.word(file_.pointer_size()));
      break;
    case DW_CFA_advance_loc1:
      advance(cursor.u8());
      break;
    case DW_CFA_advance_loc2:
      advance(cursor.u16());
      break;
    case DW_CFA_advance_loc4:
      advance(cursor.u32());
      break;
    case DW_CFA_remember_state:
      if (remembered_.size() == most_remembered_states) throw cursor.error("too many remembered states");
      remembered_.push_back({rule_.cfa, overwritten_.size()});
      break;
    case DW_CFA_restore_state:
      if (remembered_.empty()) throw cursor.error("no state to restore");
      restore_state();
      break;
    case DW_CFA_def_cfa_offset:
      rule_.cfa.offset = static_cast<std::int64_t>(cursor.uleb128());
      break;
    case DW_CFA_def_cfa_offset_sf:
      rule_.cfa.offset = scaled(cursor.sleb128());
      break;
    case DW_CFA_def_cfa_expression:
      rule_.cfa.kind = expression;
      rule_.cfa.expression = cursor.take(cursor.uleb128());
      break;
    case DW_CFA_GNU_args_size:
      cursor.uleb128();
      break;
    default:
      return false;
  }
  return true;
}

void FrameProgram::run_on_register(std::uint8_t opcode, std::uint64_t number, ByteCursor& cursor) {
  const auto source = static_cast<std::uint32_t>(number);
  switch (opcode) {
    case DW_CFA_def_cfa:
      rule_.cfa = {register_plus, source, static_cast<std::int64_t>(cursor.uleb128())};
      break;
    case DW_CFA_def_cfa_sf:
      rule_.cfa = {register_plus, source, scaled(cursor.sleb128())};
      break;
    case DW_CFA_def_cfa_register:
      rule_.cfa = {register_plus, source, rule_.cfa.offset};
      break;
    case DW_CFA_offset_extended:
    case DW_CFA_val_offset:
      set(number, {opcode == DW_CFA_val_offset ? cfa_plus : at_cfa, 0, scaled(cursor.uleb128())});
      break;
    case DW_CFA_offset_extended_sf:
    case DW_CFA_val_offset_sf:
      set(number, {opcode == DW_CFA_val_offset_sf ? cfa_plus : at_cfa, 0, scaled(cursor.sleb128())});
      break;
    case DW_CFA_restore_extended:
      restore(number);
      break;
    case DW_CFA_undefined:
      set(number, {undefined});
      break;
    case DW_CFA_same_value:
      set(number, {unchanged});
      break;
    case DW_CFA_register:
      set(number, {register_plus, static_cast<std::uint32_t>(cursor.uleb128())});
      break;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
      set(number, {opcode == DW_CFA_expression ? at_expression : expression, 0, 0, cursor.take(cursor.uleb128())});
      break;
    default:
      throw cursor.error("unknown call frame instruction");
  }
}

}  // namespace proflens
