#include "unwind/signal_frames.h"

#include <span>

namespace proflens {
namespace {

using namespace std::string_view_literals;

constexpr std::int8_t other = -1;
// The DWARF number of each saved word. The program counter comes last.
constexpr std::int8_t x86_64_context[] = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16};
constexpr std::int8_t x86_context[] = {other, other, other, other, 7, 6, 5, 4, 3, 2, 1, 0, other, other, 8};
// x0 is no help in unwinding, so its column carries the program counter.
constexpr std::int8_t aarch64_context[] = {other, 1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                                           17,    18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 0};

struct Trampoline {
  Architecture architecture;
  // It makes the system call sigreturn or rt_sigreturn.
  std::string_view code;
  // From the stack pointer to the saved registers.
  std::int64_t context_offset;
  std::span<const std::int8_t> context;
};

constexpr Trampoline trampolines[] = {
    {Architecture::x86_64, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"sv, 40, x86_64_context},
    {Architecture::x86, "\x58\xb8\x77\x00\x00\x00\xcd\x80"sv, 4, x86_context},
    {Architecture::x86, "\xb8\xad\x00\x00\x00\xcd\x80"sv, 12 + 128 + 20, x86_context},
    {Architecture::aarch64, "\x68\x11\x80\xd2\x01\x00\x00\xd4"sv, 128 + 176 + 8, aarch64_context},
};

}  // namespace

std::optional<UnwindRule> signal_frame_rule(const ElfFile& file, Address address) {
  for (const Trampoline& trampoline : trampolines) {
    if (trampoline.architecture != file.architecture()) continue;
    const auto begins_at = [&](Address start) { return as_text(file.bytes_at(start)).starts_with(trampoline.code); };
    if (!begins_at(address + 1) && !begins_at(address)) continue;
    const Abi abi = abi_of(trampoline.architecture);
    UnwindRule rule{.cfa = {Recovery::Kind::register_plus, abi.stack_pointer},
                    .return_column = static_cast<std::uint8_t>(trampoline.context.back()),
                    .is_signal_frame = true};
    std::int64_t offset = trampoline.context_offset;
    for (const std::int8_t number : trampoline.context) {
      if (number != other) rule.registers[number] = {Recovery::Kind::at_cfa, 0, offset};
      offset += abi.word_size;
    }
    return rule;
  }
  return std::nullopt;
}

}  // namespace proflens
