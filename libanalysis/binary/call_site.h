// call_site.h: decodes the calls, jumps and returns in a binary's code.
#pragma once

#include <optional>
#include <vector>

#include "binary/binary.h"

namespace proflens {

struct Transfer {
  enum class Action : std::uint8_t { call, jump, leave };
  enum class Target : std::uint8_t {
    // `address` is the target, with no Thumb bit.
    direct,
    // `address` is a GOT slot or another fixed place that holds the target.
    slot,
    unknown,
  };

  Action action = Action::call;
  Target target = Target::unknown;
  Address address;
  // The instruction, and the one after it.
  Address start;
  Address end;
};

// Whether there is a decoder for the binary, and code to decode.
[[nodiscard]] bool can_decode(const Binary& binary);

// The call that `return_address` follows, if there is one. On ARM, bit 0 of the address says that the code is Thumb;
// if it is clear, the symbol table decides.
[[nodiscard]] std::optional<Transfer> call_before(const Binary& binary, Address return_address);

// The same for many addresses, in rising order.
[[nodiscard]] std::vector<std::optional<Transfer>> calls_before(const Binary& binary,
                                                                std::span<const Address> return_addresses);

// On AArch64, whose unwind rules do not show it: the instruction that points x29 at the function's frame record.
[[nodiscard]] std::optional<Address> aarch64_frame_setup(const Binary& binary, Address start, Address end);

// Every transfer in a function's code but the jumps within it. Where instructions vary in length, each possible start
// is tried, so bytes that only look like a transfer are included. Direct targets always lie in code.
[[nodiscard]] std::vector<Transfer> transfers_in(const Binary& binary, Address start, Address end,
                                                 std::optional<Transfer::Action> only = {});

}  // namespace proflens
