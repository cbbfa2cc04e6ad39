// address.h: addresses in a binary and in a running process, which must not be mixed up.
#pragma once

#include <compare>
#include <cstdint>
#include <utility>

namespace proflens {

template <class Space>
struct AddressIn {
  std::uint64_t value = 0;

  constexpr AddressIn() = default;
  constexpr explicit AddressIn(std::uint64_t number) : value(number) {}

  constexpr auto operator<=>(const AddressIn&) const = default;
  constexpr AddressIn operator+(std::uint64_t bytes) const { return AddressIn(value + bytes); }
  constexpr AddressIn operator-(std::uint64_t bytes) const { return AddressIn(value - bytes); }
  constexpr std::uint64_t operator-(AddressIn other) const { return value - other.value; }

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, AddressIn address) {
    return Hash::combine(std::move(hash), address.value);
  }
};

// An address as a binary's own symbols and debug information give it.
using Address = AddressIn<struct BinarySpace>;
// An address at run time, after loading.
using ProcessAddress = AddressIn<struct ProcessSpace>;

}  // namespace proflens
