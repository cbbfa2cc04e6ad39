#include "readers/perf/sampled_registers.h"

#include <span>

namespace proflens::perf {
namespace {

constexpr std::int8_t unused = -1;
constexpr std::int8_t pc = -2;

// The DWARF number for each bit of the mask.
constexpr std::int8_t x86_64[] = {0,      3,      2,      1,      4, 5, 6,  7,  pc, unused, unused, unused,
                                  unused, unused, unused, unused, 8, 9, 10, 11, 12, 13,     14,     15};
constexpr std::int8_t x86[] = {0, 3, 1, 2, 6, 7, 5, 4, pc};
constexpr std::int8_t arm[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, pc};
constexpr std::int8_t aarch64[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                                   17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, pc};

std::span<const std::int8_t> numbering(Architecture kernel, Architecture user) {
  if (kernel == Architecture::aarch64) return aarch64;
  if (kernel == Architecture::arm) return arm;
  if (user == Architecture::x86_64) return x86_64;
  if (user == Architecture::x86) return x86;
  return {};
}

}  // namespace

Architecture user_architecture(Architecture kernel, bool is_32_bit) {
  if (is_32_bit && kernel == Architecture::x86_64) return Architecture::x86;
  if (is_32_bit && kernel == Architecture::aarch64) return Architecture::arm;
  return kernel;
}

Registers sampled_registers(Words values, std::uint64_t mask, Architecture kernel, Architecture user) {
  const std::span<const std::int8_t> numbers = numbering(kernel, user);
  const std::uint64_t width = abi_of(user).word_size == 4 ? UINT32_MAX : UINT64_MAX;
  Registers registers;
  for (std::size_t slot = 0; slot < values.size(); ++slot, mask &= mask - 1) {
    const auto bit = static_cast<std::size_t>(std::countr_zero(mask));
    if (bit >= numbers.size()) break;
    if (numbers[bit] == pc) registers.program_counter = ProcessAddress(values[slot] & width);
    if (numbers[bit] >= 0) registers.set(numbers[bit], values[slot] & width);
  }
  return registers;
}

}  // namespace proflens::perf
