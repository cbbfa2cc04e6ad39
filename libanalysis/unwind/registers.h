// registers.h: a thread's registers and stack as sampled, and what each architecture uses them for.
#pragma once

#include <array>
#include <optional>

#include "binary/architecture.h"
#include "support/address.h"
#include "support/bytes.h"

namespace proflens {

// Registers go by their DWARF numbers. Higher ones hold no addresses, and are ignored.
inline constexpr unsigned register_count = 32;

// All that the unwinder knows of an architecture.
struct Abi {
  std::uint8_t word_size = 0;
  std::uint8_t stack_pointer = 0;
  std::uint8_t frame_pointer = 0;
  // The link register, or a number that stands for the return address on the stack.
  std::uint8_t return_address = 0;
  bool has_link_register = false;
  // A frame pointer points at the saved frame pointer, which the return address follows.
  bool has_frame_records = false;

  explicit operator bool() const { return word_size != 0; }
};

[[nodiscard]] constexpr Abi abi_of(Architecture architecture) {
  switch (architecture) {
    case Architecture::x86_64:
      return {8, 7, 6, 16, false, true};
    case Architecture::x86:
      return {4, 4, 5, 8, false, true};
    case Architecture::aarch64:
      return {8, 31, 29, 30, true, true};
    case Architecture::arm:
      return {4, 13, 11, 14, true, false};
    default:
      return {};
  }
}

class Registers {
 public:
  ProcessAddress program_counter;

  [[nodiscard]] std::optional<std::uint64_t> get(std::uint64_t number) const {
    if (number >= register_count || (known_ >> number & 1) == 0) return std::nullopt;
    return values_[number];
  }
  void set(unsigned number, std::optional<std::uint64_t> value) {
    known_ = value ? known_ | 1U << number : known_ & ~(1U << number);
    values_[number] = value.value_or(0);
  }

 private:
  std::array<std::uint64_t, register_count> values_{};
  std::uint32_t known_ = 0;
};

// The copied top of a thread's stack.
struct StackDump {
  std::uint64_t start = 0;
  Bytes bytes;
  std::size_t word_size = 8;
  std::endian byte_order = std::endian::native;

  [[nodiscard]] bool holds(std::uint64_t address) const {
    return address - start < bytes.size() && bytes.size() - (address - start) >= word_size;
  }
  // The dump must hold the address.
  [[nodiscard]] std::uint64_t word_at(std::uint64_t address) const {
    const std::uint8_t* at = bytes.data() + (address - start);
    return word_size == 8 ? load<std::uint64_t>(at, byte_order) : load<std::uint32_t>(at, byte_order);
  }
};

}  // namespace proflens
