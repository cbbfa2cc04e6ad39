// perf_seeds.cpp: small recordings with every layout and most kinds of record.
#include <array>

#include "binary/binary_finder.h"
#include "builders/locations.h"
#include "builders/perf_file.h"
#include "builders/scratch.h"
#include "fuzz/seeds.h"

namespace proflens::fuzz {
namespace {

using namespace test;

constexpr std::uint64_t base = 0x400000;
constexpr std::uint64_t kernel = 0xffffffff81000000;

PerfFile perf_with(const std::vector<PerfEvent>& events, std::endian order = std::endian::little) {
  PerfFile file;
  file.events = events;
  file.order = order;
  file.comm(1, 1, "demo", true);
  file.mmap(1, base, 0x3000, 0, "/demo");
  file.mmap(1, 0x5000, 0x1000, 0, "//anon");
  file.mmap(-1, kernel, 0x1000, kernel, "[kernel.kallsyms]_text");
  file.fork(2, 2, 1);
  const std::array<std::uint64_t, 6> words{0x7020, in_demo("parse_sum"), 1, 2, 0, in_demo("main")};
  PerfSample sample{.chain = {in_demo("generate"), in_demo("main")},
                    .period = 7,
                    .counters = {10, 4},
                    .branches = {{in_demo("main"), in_demo("parse_sum") - 5}},
                    .registers = std::vector<std::uint64_t>(9, 0x7000),
                    .stack = {reinterpret_cast<const char*>(words.data()), sizeof words}};
  sample.registers[8] = in_demo("generate");
  file.sample(sample);
  file.record(14, {}, 1 << 13);
  file.record(68);
  file.record(14);
  sample.event = events.size() - 1;
  sample.counters = {25, 9};
  sample.chain = {kernel_frames, kernel + 0x210, user_frames, 0x5004, in_demo("main")};
  file.sample(sample);
  sample.chain = {kernel_frames, kernel + 0x110, deferred_frames, 77};
  file.sample(sample);
  file.record(22, {77, 2, in_demo("parse_sum"), in_demo("main")});
  file.record(2, {100, 6});
  file.record(5, {10, 100, 100});
  file.record(6, {110, 100, 100});
  return file;
}

}  // namespace

std::uint64_t in_demo(std::string_view function) {
  static const auto demo = BinaryFinder({}, "").open(testdata("demo/demo"));
  return base + (demo->addresses_of(function).at(0) - *demo->image().address_of_offset(0)) + 5;
}

std::vector<Seed> perf_seeds() {
  using namespace perf_bit;
  const PerfEvent group{.fields = callchain | period | perf_bit::read, .read_format = 1 << 2 | 1 << 3};
  const PerfEvent dumps{.fields = period | callchain | registers | stack, .register_mask = 0x1ff, .dump_bytes = 64};
  PerfFile packed = perf_with({{}});
  packed.compress(81, 100);
  return {{"perf", "two-events", perf_with({{}, {"page-faults", 1, 2}}).file()},
          {"perf", "pipe", perf_with({{}}).pipe()},
          {"perf", "big-endian", perf_with({{}}, std::endian::big).file()},
          {"perf", "compressed", packed.file()},
          {"perf", "group", perf_with({group, group}).file()},
          {"perf", "dumps", perf_with({dumps}).file()},
          {"perf", "switches", perf_with({{"context-switches", 1, 3, 1}}).file()},
          {"perf", "branches", perf_with({{.fields = callchain | branches, .branch_type = 1 << 3}}).file()},
          {"perf", "branch-stack", perf_with({{.fields = callchain | branches, .branch_type = 1 << 11}}).file()},
          {"perf", "recorded", read_file(testdata("stacks/crypto_tcp.data"))}};
}

}  // namespace proflens::fuzz
