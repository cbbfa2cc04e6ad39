// built_gmon.h: gmon.out files put together from numbers.
#pragma once

#include <array>

#include "readers/reading.h"

namespace proflens::test {

struct BuiltGmon {
  std::size_t pointer_size = 8;
  std::endian order = std::endian::little;
  std::uint64_t low = 0x1000;
  std::uint64_t high = 0x1040;
  std::uint32_t rate = 100;
  std::string unit = "seconds";
  std::vector<std::uint16_t> bins = std::vector<std::uint16_t>(16);
  // From, self and count.
  std::vector<std::array<std::uint64_t, 3>> arcs;

  [[nodiscard]] std::string gnu() const {
    ByteWriter out{order, "gmon"};
    return out.put(4, {1, 0, 0, 0}).bytes + gnu_records();
  }

  [[nodiscard]] std::string gnu_records() const {
    ByteWriter out{order};
    out.put(1, {0}).put(pointer_size, {low, high}).put(4, {bins.size(), rate});
    out.bytes += unit + std::string(15 - unit.size(), '\0') + (unit == "seconds" ? 's' : '1');
    for (const std::uint16_t ticks : bins) out.put(2, {ticks});
    for (const auto& [from, self, count] : arcs) out.put(1, {1}).put(pointer_size, {from, self}).put(4, {count});
    return out.bytes;
  }

  [[nodiscard]] std::string bsd(bool has_version) const {
    ByteWriter out{order};
    out.put(pointer_size, {low, high}).put(4, {2 * pointer_size + (has_version ? 24 : 4) + 2 * bins.size()});
    if (has_version) out.put(4, {0x51879, rate, 0, 0, 0});
    for (const std::uint16_t ticks : bins) out.put(2, {ticks});
    for (const auto& [from, self, count] : arcs) out.put(pointer_size, {from, self, count});
    return out.bytes;
  }
};

}  // namespace proflens::test
