// perf_test.cpp: layouts, weights, order, processes and damage in perf.data.
#include <filesystem>
#include <random>

#include "analysis/function_costs.h"
#include "binary/binary_finder.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/locations.h"
#include "builders/perf_file.h"
#include "builders/scratch.h"
#include "readers/load_profile.h"
#include "readers/perf/address_space.h"
#include "support/error.h"
#include "support/text.h"

namespace proflens::test {
namespace {

const LoadOptions as_recorded{.inlines = false, .repair = false};
constexpr std::uint64_t base = 0x10000000;

// The demo program's code, mapped as a library is.
class Demo {
 public:
  void map(PerfFile& file, std::int32_t pid = 1, std::uint64_t at = base) const {
    file.mmap(pid, at, 0x3000, 0, path_);
    file.build_ids[path_] = binary_->image().build_id();
  }
  // A byte into the function, which serves as a return address too.
  std::uint64_t operator()(std::string_view function, std::uint64_t at = base) const {
    return at + (binary_->addresses_of(function).at(0) - *binary_->image().address_of_offset(0)) + 1;
  }

 private:
  std::string path_ = testdata("demo/demo");
  std::shared_ptr<const Binary> binary_ = BinaryFinder({}, "").open(path_);
};

PerfFile two_samples(std::endian order = std::endian::little) {
  const Demo demo;
  PerfFile file;
  file.order = order;
  file.comm(1, 1, "demo", true);
  demo.map(file);
  file.sample({{demo("generate"), demo("main")}, 1});
  file.sample({{demo("parse_sum"), demo("main")}, 99});
  return file;
}
const Stacks two_stacks{{"main;generate", 1}, {"main;parse_sum", 99}};

Stacks stacks_in(const std::string& bytes, MetricId metric = MetricId(0)) {
  return stacks_of(load_bytes(bytes, as_recorded), metric);
}

TEST_CASE("samples are weighted by their period, and counted apart") {
  const Profile profile = load_bytes(two_samples().file(), as_recorded);
  CHECK(stacks_of(profile) == two_stacks);
  CHECK(profile.metrics.front() == Metric{.name = "cpu-clock", .unit = "ns", .total = 100, .samples = 2});
  CHECK(profile.description.command == "./app");
}

TEST_CASE("every layout gives the same profile") {
  PerfFile file = two_samples(GENERATE(std::endian::little, std::endian::big));
  file.attr_size = GENERATE(64, 112, 136, 256);
  if (const std::uint32_t compression = GENERATE(0, 81, 83)) file.compress(compression, 23);
  CHECK(stacks_in(file.file()) == two_stacks);
  CHECK(stacks_in(file.pipe()) == two_stacks);
}

TEST_CASE("a long recording is the same from a file, a pipe, gzip and a folder") {
  const Demo demo;
  const Scratch scratch;
  PerfFile whole;
  demo.map(whole);
  PerfFile head = whole;
  std::array<PerfFile, 2> parts;
  std::mt19937 random(1);
  Cost total = 0;
  for (int index = 0; index < 30000; ++index) {
    const PerfSample sample{
        {demo(random() % 2 ? "generate" : "sort_values"), demo("main")}, random() % 1000, 1, 1 + index % 40};
    parts[index % 2].time = whole.time;
    parts[index % 2].sample(sample);
    whole.sample(sample);
    if (index % 1000 == 0) whole.record(68);
    total += sample.period;
  }
  scratch.write("file.data", whole.file());
  scratch.write("pipe.data", whole.pipe());
  // As a killed recorder leaves it: the size of the data is 0, and no feature follows.
  std::string unfinished = head.file();
  unfinished.resize(unfinished.find(head.records()) + head.records().size());
  scratch.write("folder/data", unfinished.replace(48, 8, 8, '\0'));
  scratch.write("folder/data.0", parts[0].records());
  scratch.write("folder/data.1", parts[1].records());
  const std::string convert = proflens_program() + " convert --to folded -o - ";
  const std::string expected = scratch.run(convert + "file.data");
  CHECK(load_profile(scratch.path("file.data"), {.keep_timeline = false}).metrics.front().total == total);
  for (const std::string& command :
       {"cat pipe.data | " + convert + "-", "cat file.data | " + convert + "-", "gzip -1 <pipe.data | " + convert + "-",
        convert + "folder", convert + "file.data --jobs 1", convert + "file.data --jobs 7"}) {
    INFO(command);
    CHECK(scratch.run(command) == expected);
  }
}

TEST_CASE("events keep their own weights") {
  const Demo demo;
  PerfFile file;
  SECTION("with a fixed period, which the sample then lacks") {
    file.events = {{"cycles", 0, 0, 5000, perf_bit::callchain}, {"dummy:u", 1, 9}, {"page-faults", 1, 2}};
    demo.map(file);
    file.sample({.chain = {demo("main")}});
    file.sample({.chain = {demo("generate")}, .period = 7, .event = 2});
    CHECK(stacks_in(file.file()) == Stacks{{"main", 5000}});
    CHECK(stacks_in(file.file(), MetricId(1)) == Stacks{{"generate", 7}});
  }
  SECTION("in a group, where the values are running totals") {
    file.events.assign(
        2, {.fields = perf_bit::callchain | perf_bit::period | perf_bit::read, .read_format = 1 << 2 | 1 << 3});
    demo.map(file);
    file.sample({.chain = {demo("main")}, .counters = {10, 4}});
    file.sample({.chain = {demo("generate")}, .counters = {25, 4}});
    file.sample({.chain = {demo("parse_sum")}, .counters = {26, 9}});
    CHECK(stacks_in(file.file()) == Stacks{{"main", 10}, {"generate", 15}, {"parse_sum", 1}});
    CHECK(stacks_in(file.file(), MetricId(1)) == Stacks{{"main", 4}, {"parse_sum", 5}});
  }
}

TEST_CASE("a mapping applies by its time, even a round after the sample") {
  const Demo demo;
  PerfFile file;
  file.time = 2000;
  file.sample({{demo("main")}});
  file.record(68);
  file.time = 1500;
  demo.map(file);
  file.record(68);
  CHECK(stacks_in(file.file()) == Stacks{{"main", 1}});
}

TEST_CASE("mappings follow fork, exec and replacement") {
  const Demo demo;
  PerfFile file;
  demo.map(file);
  const auto named_at = [&](std::int32_t pid, std::uint64_t address, std::int32_t tid = 0) {
    file.sample({{0x10, address}, 1, pid, tid});
    const Profile profile = load_bytes(file.file(), as_recorded);
    const Function& function =
        profile.functions[profile.function_of(profile.stacks.parent(profile.samples.back().stack))];
    return function.name + " " + std::string(base_name(profile.module_path(function.module)));
  };
  file.fork(2, 2, 1);
  file.fork(1, 3, 1);
  CHECK(named_at(2, demo("main")) == "main demo");
  CHECK(named_at(1, demo("main"), 3) == "main demo");
  SECTION("exec drops them") {
    file.comm(2, 2, "other", true);
    CHECK(named_at(2, demo("main")) == "[unknown] ");
    CHECK(named_at(1, demo("main")) == "main demo");
  }
  SECTION("a made-up fork does not") {
    file.fork(1, 1, 9, true);
    CHECK(named_at(1, demo("main")) == "main demo");
  }
  SECTION("a new one takes only what it covers, and only in its process") {
    file.mmap(1, demo("generate") - 1, 4, 0, "/absent/late.so");
    CHECK(named_at(1, demo("generate")) == "[unknown] late.so");
    CHECK(named_at(1, demo("generate") + 8) == "generate demo");
    CHECK(named_at(2, demo("generate")) == "generate demo");
  }
}

TEST_CASE("each sample sees the latest of thousands of overlapping mappings") {
  constexpr std::uint64_t slots = 3000, slot_size = 16;
  std::vector<std::string> owners(slots);
  std::vector<std::string> expected;
  std::mt19937 random(3);
  PerfFile file;
  for (int round = 0; round < 8000; ++round) {
    const std::uint64_t first = random() % slots;
    const std::uint64_t count = std::min<std::uint64_t>(1 + random() % (round % 50 == 0 ? 200 : 4), slots - first);
    const std::string path = "/absent/" + std::to_string(random() % 3);
    file.mmap(1, base + first * slot_size, count * slot_size, first * slot_size, path);
    std::fill_n(owners.begin() + first, count, path);
    for (const std::uint64_t slot : {first + count - 1, std::uint64_t{random() % slots}}) {
      file.sample({{base + slot * slot_size}});
      expected.push_back(owners[slot]);
    }
  }
  const Profile profile = load_bytes(file.file(), as_recorded);
  std::vector<std::string> found;
  found.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples)
    found.emplace_back(profile.module_path(profile.functions[profile.function_of(sample.stack)].module));
  CHECK((found == expected));
}

TEST_CASE("a new version of many mappings copies only a few") {
  std::uint32_t last_version = 0;
  perf::AddressSpace space(last_version);
  std::size_t most_copied = 0;
  for (std::uint64_t function = 0; function < 20000; ++function) {
    const ProcessAddress start(base + 256 * function);
    space.map({start, start + 128});
    most_copied = std::max(most_copied, space.freeze()->recent.size());
  }
  CHECK(most_copied < 200);
}

TEST_CASE("the vdso of a 32-bit process is not the 64-bit one") {
  PerfFile file;
  file.mmap(1, 0xf7f00000, 0x2000, 0, "[vdso]");
  file.sample({{0xf7f00a00}});
  const auto module = [&] { return load_bytes(file.file()).modules.front(); };
  CHECK(module().status == BinaryStatus::missing);
  file.build_ids["[vdso]"] = std::string(40, '6');
  // As from a perf that is a 32-bit program.
  CHECK(module().build_id == std::string(40, '6'));
  file.build_ids["[vdso32]"] = std::string(40, '3');
  CHECK(module().build_id == std::string(40, '3'));
}

TEST_CASE("a folder of hundreds of streams is still read in time order") {
  const Demo demo;
  const Scratch scratch;
  std::string head = PerfFile().file();
  scratch.write("folder/data", head.substr(0, load<std::uint64_t>(&as_bytes(head)[40], std::endian::little)) +
                                   std::string("\x44\0\0\0\0\0\x08\0", 8));
  constexpr int streams = 200;
  for (int stream = 0; stream < streams; ++stream) {
    PerfFile part;
    if (stream == streams - 1) {
      demo.map(part);
    } else {
      part.time += 1 + stream;
      part.sample({{demo("main")}});
    }
    // A hardware trace, as a hole in the file, fills the stream's block.
    constexpr std::uint64_t trace_bytes = 2 << 20;
    part.record(71, {trace_bytes});
    std::filesystem::resize_file(scratch.write("folder/data." + std::to_string(stream), part.records()),
                                 part.records().size() + trace_bytes);
  }
  CHECK(stacks_of(load_profile(scratch.path("folder"), as_recorded)) == Stacks{{"main", streams - 1}});
}

TEST_CASE("a return address is looked up one byte back, and the sampled address is not") {
  PerfFile file;
  const Scratch scratch;
  LoadOptions options;
  options.search.sysroot = scratch.path();
  scratch.write("tmp/perf-1.map", "5000 10 ends_in_a_call\n5010 10 next\n");
  file.mmap(1, 0x5000, 0x1000, 0, "//anon");
  file.sample({{0x5010, 0x5010}});
  CHECK(stacks_of(load_bytes(file.file(), options)) == Stacks{{"ends_in_a_call;next", 1}});
}

TEST_CASE("kernel frames go below user frames, which may come later") {
  const Demo demo;
  const Scratch scratch;
  constexpr std::uint64_t kernel = 0xffffffff81000000;
  LoadOptions options = as_recorded;
  options.search.kallsyms = scratch.write(
      "kallsyms",
      "ffffffff81000000 T _text\nffffffff81000100 T enter\nffffffff81000200 T work\nffffffff81000300 T _etext\n");
  PerfFile file;
  file.mmap(-1, kernel, 0x1000, kernel, "[kernel.kallsyms]_text");
  demo.map(file);
  file.sample({{kernel_frames, kernel + 0x210, kernel + 0x110, user_frames, demo("generate"), demo("main")}, 1});
  file.sample({{kernel_frames, kernel + 0x210, deferred_frames, 77}, 10});
  file.sample({{kernel_frames, kernel + 0x110, deferred_frames, 77}, 100});
  file.record(22, {77, 2, demo("parse_sum"), demo("main")});
  file.sample({{kernel_frames, kernel + 0x210, deferred_frames, 78}, 1000});
  CHECK(stacks_of(load_bytes(file.file(), options)) == Stacks{{"main;generate;enter;work", 1},
                                                              {"main;parse_sum;work", 10},
                                                              {"main;parse_sum;enter", 100},
                                                              {"work", 1000}});
}

TEST_CASE("branch records give a call stack or call counts") {
  const Demo demo;
  PerfFile file;
  file.events[0].fields |= perf_bit::branches;
  const bool is_call_stack = GENERATE(true, false);
  file.events[0].branch_type = is_call_stack ? 1 << 11 : 1 << 3;
  demo.map(file);
  file.sample({.chain = {demo("parse_product")},
               .branches = {{demo("parse_sum"), demo("parse_product") - 1}, {demo("main"), demo("parse_sum") - 1}}});
  const Profile profile = load_bytes(file.file(), as_recorded);
  CHECK(stacks_of(profile) == Stacks{{is_call_stack ? "main;parse_sum;parse_product" : "parse_product", 1}});
  CHECK(function_costs(profile, MetricId(0)).of[id_of(profile, "parse_sum")].calls == (is_call_stack ? 0U : 1U));
}

TEST_CASE("time off the CPU goes to the stack that left it") {
  const Demo demo;
  PerfFile file;
  file.events = {{"context-switches", 1, 3, 1}};
  demo.map(file);
  file.sample({{demo("generate"), demo("main")}});
  file.time = 5000;
  file.record(14, {}, 1 << 13);
  file.time = 12000;
  file.record(14);
  const Profile profile = load_bytes(file.file(), as_recorded);
  CHECK(profile.metrics.back().name == "off-cpu");
  CHECK(stacks_of(profile, MetricId(1)) == Stacks{{"main;generate", 7000}});
}

TEST_CASE("perf's own off-CPU event has its thread, time and stack in the raw field") {
  const Demo demo;
  PerfFile file;
  file.events = {{"offcpu-time", 1, 10, 1, perf_bit::raw}};
  demo.map(file);
  file.time = 0xffffffff00000001;
  file.sample({.chain = {0}, .pid = 9, .raw = {0x100000001, 7000, 3, user_frames, demo("generate"), demo("main")}});
  const Profile profile = load_bytes(file.file(), as_recorded);
  CHECK(stacks_of(profile) == Stacks{{"main;generate", 7000}});
  CHECK(profile.metrics.front().unit == "ns");
  CHECK(profile.samples.front().time == 0);
}

TEST_CASE("a binary that a thousand processes map at different addresses is one module") {
  const Demo demo;
  PerfFile file;
  for (std::int32_t pid = 1; pid <= 1000; ++pid) {
    demo.map(file, pid, base * pid);
    file.sample({{demo("generate", base * pid), demo("main", base * pid)}, 1, pid});
  }
  const Profile profile = load_bytes(file.file(), as_recorded);
  CHECK(profile.modules.size() == 1);
  CHECK(profile.stacks.size() == 2);
  CHECK(stacks_of(profile) == Stacks{{"main;generate", 1000}});
}

TEST_CASE("another machine's file with no build-id is not named from ours, unless it was mapped alike") {
  const auto status_with = [](std::uint64_t size, const LoadOptions& options) {
    PerfFile file;
    file.host = "device";
    file.mmap(1, base, size, 0x1000, testdata("demo/demo"));
    file.sample({{base + 1}});
    return load_bytes(file.file(), options).modules.front().status;
  };
  CHECK(status_with(0x1000, {}) == BinaryStatus::found);
  CHECK(status_with(0x5000, {}) == BinaryStatus::mismatched);
  CHECK(status_with(0x5000, {.search = {.binaries = {testdata("demo/demo")}}}) == BinaryStatus::found);
}

TEST_CASE("with no build-id, a named program does not stand for a launcher that was mapped otherwise") {
  const auto first_module = [](std::uint64_t size, const std::string& path) {
    PerfFile file;
    file.mmap(1, base, size, 0x1000, path);
    file.sample({{base + 1}});
    return load_bytes(file.file(), {.search = {.binaries = {testdata("demo/demo")}}}).modules.front();
  };
  CHECK(first_module(0x1000, "/gone/renamed").status == BinaryStatus::found);
  CHECK(first_module(0x5000, "/gone/launcher").status == BinaryStatus::mismatched);
  CHECK(first_module(0x5000, "/bin/sh").found_at == "/bin/sh");
}

TEST_CASE("converting starts no other program") {
  const Scratch scratch;
  for (const std::string tool : {"perf", "addr2line", "llvm-symbolizer", "nm", "c++filt", "python3"})
    scratch.write("bin/" + tool, "#!/bin/sh\n: >started\n");
  CHECK(scratch.run("chmod +x bin/*; PATH=$PWD/bin " + proflens_program() + " convert " + testdata("demo/perf.data") +
                    " -o out; ls; grep -c demo.c out") == "bin\nout\n1\n");
}

TEST_CASE("what was skipped, lost or not recorded is said") {
  PerfFile file = two_samples();
  file.record(50, {1, 2, 3});
  file.record(200, {4});
  file.record(2, {100, 6});
  file.record(13, {6});
  file.record(5, {10, 100, 100});
  file.record(6, {110, 100, 100});
  const Profile profile = load_bytes(file.file(), as_recorded);
  CHECK(stacks_of(profile) == two_stacks);
  CHECK(contains(finding_of(profile, "skipped-records")->message, ": 2."));
  CHECK(finding_of(profile, "lost-samples")->share == Approx(0.75));
  CHECK(finding_of(profile, "throttled")->share == Approx(0.5));
  CHECK(finding_of(profile, "few-samples"));
  CHECK(!finding_of(profile, "no-call-graph"));

  PerfFile flat;
  flat.events[0].fields = perf_bit::period;
  flat.mmap(1, base, 0x1000, 0, "/absent/app");
  flat.sample({{base}});
  const Profile without_stacks = load_bytes(flat.file());
  CHECK(finding_of(without_stacks, "no-call-graph"));
  CHECK(contains(finding_of(without_stacks, "missing-binary")->message, "/absent/app"));
}

TEST_CASE("a cut file gives a sound prefix with a finding, or an error with the offset") {
  PerfFile file = two_samples();
  if (GENERATE(false, true)) file.compress(81, 40);
  const std::string whole = file.file();
  for (std::size_t size = 8; size < whole.size(); ++size) {
    INFO(size);
    try {
      const Profile profile = load_bytes(whole.substr(0, size), as_recorded);
      REQUIRE(finding_of(profile, "unfinished-file"));
      for (const auto& [stack, cost] : stacks_of(profile)) REQUIRE(two_stacks.at(stack) == cost);
    } catch (const Error& error) {
      REQUIRE(contains(error.what(), "built.data: offset "));
    }
  }
}

TEST_CASE("a compressed record with a false size keeps the samples before it") {
  PerfFile file = two_samples();
  file.record(83, {1000});
  const Profile profile = load_bytes(file.file(), as_recorded);
  CHECK(stacks_of(profile) == two_stacks);
  CHECK(finding_of(profile, "unfinished-file"));
}

TEST_CASE("damage never crashes, and never passes in silence") {
  const PerfFile file = two_samples();
  const std::string whole = file.file();
  // The length of the last sample's chain.
  std::string absurd = whole;
  absurd.replace(whole.find(file.records()) + file.records().size() - 32, 8, 8, '\x7f');
  CHECK(contains(finding_of(load_bytes(absurd), "damaged-records")->example, "built.data: offset "));

  std::mt19937 random(2);
  for (int round = 0; round < 1500; ++round) {
    std::string damaged = whole;
    damaged[8 + random() % (whole.size() - 8)] = static_cast<char>(random());
    try {
      static_cast<void>(load_bytes(damaged, {.inlines = false, .lines = false, .jobs = 1}));
    } catch (const Error& error) {
      REQUIRE(contains(error.what(), "built.data: "));
    }
  }
}

}  // namespace
}  // namespace proflens::test
