// perf_seeds.cpp: small recordings with every layout and most kinds of record.
#include <array>

#include "binary/binary_finder.h"
#include "builders/locations.h"
#include "builders/perf_file.h"
#include "builders/scratch.h"
#include "fuzz/seeds.h"
#include "readers/reading.h"

namespace proflens::fuzz {
namespace {

using namespace test;
using namespace std::string_literals;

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

std::string record(std::uint32_t type, const std::string& body) {
  return ByteWriter{}.put(4, {type}).put(2, {1, 8 + body.size()}).bytes + body;
}

std::string sized(std::size_t size_bytes, const std::string& body) {
  return ByteWriter{}.put(size_bytes, {body.size()}).bytes + body;
}

// A pipe with one sample, and `more` in front of the mapping that it falls in.
std::string piped(const PerfEvent& event, const std::string& more, const std::vector<std::uint64_t>& chain) {
  PerfFile file;
  file.events = {event};
  const std::string head = file.pipe();
  file.mmap(1, base, 0x1000, 0, "/data/app.so");
  file.sample({chain});
  return head + more + file.records();
}

// simpleperf keeps the symbols in the recording, in one of two forms.
std::string simpleperf(bool as_protobuf) {
  const std::string plain = "/data/app.so\0"s +
                            ByteWriter{}.put(4, {2}).put(8, {0}).put(4, {1}).put(8, {16}).put(4, {32}).bytes +
                            "draw\0"s + ByteWriter{}.put(8, {0}).bytes;
  const std::string protobuf =
      "\x0a\x0c/data/app.so\x10\x02\x18\x00\x22\x0a\x08\x10\x10\x20\x1a\x04"
      "draw\x32\x02\x08\x00"s;
  const auto feature = [](std::uint64_t number, const std::string& body) {
    return record(80, ByteWriter{}.put(8, {number}).bytes + body);
  };
  return piped({"raw", 4},
               feature(129,
                       "simpleperf_version\0"
                       "1\0event_type_info\0raw-retired,4,0\0"s) +
                   feature(as_protobuf ? 132 : 128, sized(4, as_protobuf ? protobuf : plain)),
               {base + 20});
}

// A tracepoint that only the tracing data names, hit in a BPF program.
std::string tracepoint() {
  const std::string empty = sized(8, "");
  const std::string data = "\x17\x08\x44tracing0.6\0\0\x08\0\x10\0\0header_page\0"s + empty + "header_event\0"s +
                           empty + ByteWriter{}.put(4, {0, 1}).bytes + "net\0\x01\0\0\0"s +
                           sized(8, "name: receive\nID: 7\n");
  const std::string symbol = ByteWriter{}.put(8, {kernel + 0x5000}).put(4, {64, 1}).bytes + "bpf_prog_filter\0"s +
                             ByteWriter{}.put(8, {0, 1, 0, 100}).bytes;
  return piped({"", 2, 7}, record(66, ByteWriter{}.put(8, {data.size()}).bytes) + data + record(17, symbol),
               {kernel_frames, kernel + 0x5010});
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
          {"perf", "pipe-simpleperf", simpleperf(false)},
          {"perf", "pipe-simpleperf-protobuf", simpleperf(true)},
          {"perf", "pipe-tracepoint", tracepoint()},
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
