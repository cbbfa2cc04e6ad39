#include "unwind/frame_program.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace proflens {
namespace {

using namespace llvm::dwarf;
using enum Recovery::Kind;

constexpr std::size_t most_remembered_states = 64;

class FrameProgram {
 public:
  FrameProgram(const FrameDescription& description, Address wanted, const ElfFile& file)
      : description_(description), wanted_(wanted), location_(description.range.start), file_(file) {}

  UnwindRule run() && {
    if (description_.return_column >= register_count) throw file_error(file_.path(), "unknown return address register");
    rule_.return_column = description_.return_column;
    rule_.is_signal_frame = description_.is_signal_frame;
    run(description_.initial_instructions);
    initial_ = rule_.registers;
    run(description_.instructions);
    return rule_;
  }

 private:
  void run(Bytes instructions) {
    ByteCursor cursor(instructions, file_.byte_order(), file_.path());
    while (!cursor.at_end() && location_ <= wanted_) {
      const std::uint8_t opcode = cursor.u8();
      const std::uint8_t operand = opcode & 0x3f;
      switch (opcode & 0xc0) {
        case DW_CFA_advance_loc:
          advance(operand);
          break;
        case DW_CFA_offset:
          set(operand, {at_cfa, 0, scaled(cursor.uleb128())});
          break;
        case DW_CFA_restore:
          restore(operand);
          break;
        default:
          if (!run_on_state(opcode, cursor)) run_on_register(opcode, cursor.uleb128(), cursor);
      }
    }
  }

  bool run_on_state(std::uint8_t opcode, ByteCursor& cursor) {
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
        remembered_.push_back(rule_);
        break;
      case DW_CFA_restore_state:
        if (remembered_.empty()) throw cursor.error("no state to restore");
        rule_ = remembered_.back();
        remembered_.pop_back();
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

  void run_on_register(std::uint8_t opcode, std::uint64_t number, ByteCursor& cursor) {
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

  void advance(std::uint64_t units) { location_ = location_ + units * description_.code_alignment; }
  [[nodiscard]] std::int64_t scaled(std::uint64_t units) const {
    return static_cast<std::int64_t>(units * static_cast<std::uint64_t>(description_.data_alignment));
  }
  void set(std::uint64_t number, const Recovery& recovery) {
    if (number < register_count) rule_.registers[number] = recovery;
  }
  void restore(std::uint64_t number) {
    if (number < register_count) rule_.registers[number] = initial_[number];
  }

  const FrameDescription& description_;
  Address wanted_;
  Address location_;
  const ElfFile& file_;
  UnwindRule rule_;
  std::array<Recovery, register_count> initial_;
  std::vector<UnwindRule> remembered_;
};

}  // namespace

UnwindRule run_frame_program(const FrameDescription& description, Address address, const ElfFile& file) {
  return FrameProgram(description, address, file).run();
}

}  // namespace proflens
