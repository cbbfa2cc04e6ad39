// perf_file.h: writes perf.data files record by record, from the format's description and with none of the reader.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/load_options.h"
#include "model/profile.h"

namespace proflens::test {

namespace perf_bit {
inline constexpr std::uint64_t read = 1 << 4, callchain = 1 << 5, period = 1 << 8, raw = 1 << 10, branches = 1 << 11,
                               registers = 1 << 12, stack = 1 << 13;
}

inline constexpr std::uint64_t kernel_frames = -128, user_frames = -512, deferred_frames = -640;

struct PerfEvent {
  std::string name = "cpu-clock";
  std::uint32_t type = 1;
  std::uint64_t config = 0;
  std::uint64_t period = 1000;
  // Besides the identifier, address, thread, time and CPU, which every sample has.
  std::uint64_t fields = perf_bit::callchain | perf_bit::period;
  std::uint64_t read_format = 0;
  std::uint64_t branch_type = 0;
  std::uint64_t register_mask = 0;
  std::uint32_t dump_bytes = 0;
  std::uint16_t most_frames = 0;
};

struct PerfSample {
  // Leaf first. The first is the sample's address, and goes under a user marker unless it is a marker itself.
  std::vector<std::uint64_t> chain;
  std::uint64_t period = 1;
  std::int32_t pid = 1;
  std::int32_t tid = 0;
  std::size_t event = 0;
  std::uint32_t cpu = 0;
  // Of each event.
  std::vector<std::uint64_t> counters;
  std::vector<std::uint64_t> raw;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> branches;
  // By their bit in the mask.
  std::vector<std::uint64_t> registers;
  std::string stack;
};

class PerfFile {
 public:
  std::vector<PerfEvent> events{{}};
  std::endian order = std::endian::little;
  std::string machine = "x86_64";
  // With a name, the recording is another machine's.
  std::string host;
  bool has_32_bit_registers = false;
  std::uint32_t attr_size = 128;
  std::map<std::string, std::string> build_ids;
  // Of the next record; it goes up by itself.
  std::uint64_t time = 1000;

  void mmap(std::int32_t pid, std::uint64_t start, std::uint64_t size, std::uint64_t offset, const std::string& path);
  void comm(std::int32_t pid, std::int32_t tid, const std::string& name, bool exec = false);
  void fork(std::int32_t pid, std::int32_t tid, std::int32_t parent, bool synthesized = false);
  void sample(const PerfSample& sample);
  // Any record of words. Those of the kernel get a trailer for thread `tid`.
  void record(std::uint32_t type, const std::vector<std::uint64_t>& words = {}, std::uint16_t misc = 0,
              std::int32_t tid = 1);
  // Packs the records so far into compressed ones (type 81 or 83) of `piece` bytes each.
  void compress(std::uint32_t type, std::size_t piece);

  [[nodiscard]] std::string file() const;
  [[nodiscard]] std::string pipe() const;
  [[nodiscard]] const std::string& records() const { return records_; }

 private:
  [[nodiscard]] std::string number(std::uint64_t value, std::size_t size = 8) const;
  [[nodiscard]] std::string framed(std::uint32_t type, std::uint16_t misc, const std::string& body) const;
  [[nodiscard]] std::string attr(const PerfEvent& event) const;
  [[nodiscard]] std::map<unsigned, std::string> features() const;
  void add(std::uint32_t type, std::uint16_t misc, const std::string& body, std::int32_t pid, std::int32_t tid);

  std::string records_;
};

[[nodiscard]] Profile load_bytes(std::string bytes, const LoadOptions& options = {});
// Null if there is none.
[[nodiscard]] const Finding* finding_of(const Profile& profile, std::string_view code);
// The codes of the warnings and errors, joined by spaces.
[[nodiscard]] std::string alarms_of(const Profile& profile);

}  // namespace proflens::test
