// unit_finder.h: which unit describes each address.
#pragma once

#include <span>
#include <vector>

#include "symbolize/dwarf/debug_info.h"

namespace proflens::dwarf {

struct UnitAddresses {
  std::uint64_t unit_offset = 0;
  // Into the addresses that were asked for, in rising order.
  std::vector<std::uint32_t> indexes;
};

// `addresses` are sorted. The units come in the order of the file.
[[nodiscard]] std::vector<UnitAddresses> find_units(const DebugInfo& info, std::span<const Address> addresses);

}  // namespace proflens::dwarf
