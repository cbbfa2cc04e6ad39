// event_attr.h: what was sampled, and which fields its records have.
#pragma once

#include <bit>
#include <string>

#include "readers/perf/perf_abi.h"
#include "support/byte_cursor.h"

namespace proflens::perf {

struct EventAttr {
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  // A frequency if that flag is set.
  std::uint64_t period = 0;
  std::uint64_t fields = 0;
  std::uint64_t read_fields = 0;
  std::uint64_t flags = 0;
  std::uint64_t branch_flags = 0;
  std::uint64_t register_mask = 0;
  std::uint32_t dump_bytes = 0;
  std::int32_t clock_id = 0;
  std::uint32_t most_frames = 0;

  // `bytes` is as long as the recorder's attr: missing members are zero, and later ones are ignored.
  [[nodiscard]] static EventAttr parse(Bytes bytes, std::endian order);
  // The size that an attr at the cursor gives for itself.
  [[nodiscard]] static std::uint32_t size_at(ByteCursor cursor);

  [[nodiscard]] bool has(Field field) const { return bit(fields, field); }
  [[nodiscard]] bool has(ReadField field) const { return bit(read_fields, field); }
  [[nodiscard]] bool has(BranchFlag flag) const { return bit(branch_flags, flag); }
  [[nodiscard]] bool has(Flag flag) const { return bit(flags, flag); }
  // The bytes that those of these one-word fields take which are there.
  template <class... Fields>
  [[nodiscard]] std::size_t size_of(Fields... listed) const {
    return (std::size_t{0} + ... + (has(listed) ? 8 : 0));
  }

  [[nodiscard]] bool is_tracepoint() const { return type == 2; }
  [[nodiscard]] bool is_software(std::uint64_t which) const { return type == 1 && config == which; }
  [[nodiscard]] bool counts_time() const { return is_software(0) || is_software(1); }
  [[nodiscard]] bool counts_switches() const { return is_software(3); }
  [[nodiscard]] bool is_dummy() const { return is_software(9); }
  // For a file that stores no names.
  [[nodiscard]] std::string generic_name() const;

 private:
  template <class Bit>
  static bool bit(std::uint64_t word, Bit which) {
    return (word >> static_cast<unsigned>(which) & 1) != 0;
  }
};

}  // namespace proflens::perf
