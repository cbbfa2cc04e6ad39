#include "readers/perf/event_attr.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace proflens::perf {

EventAttr EventAttr::parse(Bytes bytes, std::endian order) {
  std::array<std::uint8_t, 112> known{};
  std::copy_n(bytes.begin(), std::min(bytes.size(), known.size()), known.begin());
  const auto u32 = [&](std::size_t offset) { return load<std::uint32_t>(&known[offset], order); };
  const auto u64 = [&](std::size_t offset) { return load<std::uint64_t>(&known[offset], order); };
  EventAttr attr{.type = u32(0),
                 .config = u64(8),
                 .period = u64(16),
                 .fields = u64(24),
                 .read_fields = u64(32),
                 .flags = u64(40),
                 .branch_flags = u64(72),
                 .register_mask = u64(80),
                 .dump_bytes = u32(88),
                 .clock_id = static_cast<std::int32_t>(u32(92)),
                 .most_frames = load<std::uint16_t>(&known[108], order)};
  // Big-endian compilers fill bit-fields from the top.
  if (order == std::endian::big) {
    const std::uint64_t reversed = std::exchange(attr.flags, 0);
    for (int bit = 0; bit < 64; ++bit) attr.flags |= (reversed >> (63 - bit) & 1) << bit;
  }
  constexpr std::uint32_t default_max_stack = 127;
  if (attr.most_frames == 0) attr.most_frames = default_max_stack;
  return attr;
}

std::uint32_t EventAttr::size_at(ByteCursor cursor) {
  constexpr std::uint32_t first_published_size = 64;
  cursor.skip(4);
  return std::max(cursor.u32(), first_published_size);
}

std::string EventAttr::generic_name() const {
  static constexpr std::array<const char*, 10> hardware{
      "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
      "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
  static constexpr std::array<const char*, 12> software{
      "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
      "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
      "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
  // On hybrid processors the high half says which kind of core.
  const std::uint32_t hardware_event = config & UINT32_MAX;
  std::string name = type == 0 && hardware_event < hardware.size() ? hardware[hardware_event]
                     : type == 1 && config < software.size()       ? software[config]
                     : is_tracepoint()                             ? fmt::format("tracepoint-{}", config)
                     : type == 4                                   ? fmt::format("r{:x}", config)
                                                                   : fmt::format("event-{}-{:#x}", type, config);
  if (has(Flag::exclude_kernel) != has(Flag::exclude_user)) name += has(Flag::exclude_kernel) ? ":u" : ":k";
  return name;
}

}  // namespace proflens::perf
