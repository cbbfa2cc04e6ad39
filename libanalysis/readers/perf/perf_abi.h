// perf_abi.h: the numbers of the perf.data format. The build machine's own headers may be older than the recorder's.
#pragma once

#include <cstdint>
#include <string_view>

namespace proflens::perf {

enum class RecordType : std::uint32_t {
  mmap = 1,
  lost = 2,
  comm = 3,
  throttle = 5,
  unthrottle = 6,
  fork = 7,
  sample = 9,
  mmap2 = 10,
  lost_samples = 13,
  context_switch = 14,
  context_switch_cpu_wide = 15,
  ksymbol = 17,
  deferred_callchain = 22,
  // From here on, records are written by perf itself and have no trailer.
  attr = 64,
  event_type = 65,
  tracing_data = 66,
  build_id = 67,
  finished_round = 68,
  auxtrace = 71,
  event_update = 78,
  time_conversion = 79,
  feature = 80,
  compressed = 81,
  compressed2 = 83,
  // simpleperf's own.
  simpleperf_kernel_symbols = 32769,
  simpleperf_event_ids = 32774,
  simpleperf_last = 32778,
};

// Bits of attr.sample_type.
enum class Field : std::uint8_t {
  ip = 0,
  tid = 1,
  time = 2,
  addr = 3,
  read = 4,
  callchain = 5,
  id = 6,
  cpu = 7,
  period = 8,
  stream_id = 9,
  raw = 10,
  branch_stack = 11,
  user_registers = 12,
  user_stack = 13,
  identifier = 16,
};

// Bits of attr.read_format.
enum class ReadField : std::uint8_t { time_enabled, time_running, id, group, lost };

// Bits of attr.branch_sample_type.
enum class BranchFlag : std::uint8_t { call_stack = 11, hardware_index = 17, counters = 19 };

// Bit-fields of the attr, in their order of declaration.
enum class Flag : std::uint8_t {
  inherit = 1,
  exclude_user = 4,
  exclude_kernel = 5,
  frequency = 10,
  sample_id_all = 18,
  use_clock_id = 25,
};

enum class CpuMode : std::uint8_t { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

// Bits of a record's `misc`, whose meaning depends on its type.
namespace misc {
inline constexpr std::uint16_t data_mapping = 1 << 13;
inline constexpr std::uint16_t exec = 1 << 13;
inline constexpr std::uint16_t synthesized_fork = 1 << 13;
inline constexpr std::uint16_t switch_out = 1 << 13;
inline constexpr std::uint16_t has_build_id = 1 << 14;
inline constexpr std::uint16_t has_build_id_size = 1 << 15;
inline constexpr std::uint16_t filtered_by_bpf = 1 << 15;
}  // namespace misc

// Call chain entries that select the address space of what follows.
namespace context {
inline constexpr std::uint64_t lowest = -std::uint64_t{4095};
inline constexpr std::uint64_t hypervisor = -std::uint64_t{32};
inline constexpr std::uint64_t kernel = -std::uint64_t{128};
inline constexpr std::uint64_t user = -std::uint64_t{512};
// A cookie follows, and the user frames come in a later record.
inline constexpr std::uint64_t user_deferred = -std::uint64_t{640};
}  // namespace context

inline constexpr std::size_t record_header_size = 8;
inline constexpr std::string_view kernel_name = "[kernel.kallsyms]";

}  // namespace proflens::perf
