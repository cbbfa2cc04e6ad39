// kernel_and_jit_test.cpp: names for code that is not in a process's own files.
#include <fmt/core.h>

#include <random>

#include "builders/catch.h"
#include "builders/scratch.h"
#include "sampled_binary.h"
#include "support/text.h"
#include "symbolize/jit_symbols.h"
#include "symbolize/kernel_symbols.h"

namespace proflens::test {
namespace {

const std::string kernel_id = "1122334455667788990011223344556677889900";
// Loaded 0x4000000 above where the list below has it.
const KernelMapping moved_kernel{ProcessAddress(0xffffffff85000000), 0x1000000, "_text",
                                 ProcessAddress(0xffffffff85000000)};

constexpr std::string_view kallsyms =
    "0000000000000000 A fixed_percpu_data\n"
    "ffffffff81000000 T _text\n"
    "ffffffff81000000 T startup_64\n"
    "ffffffff810000f0 T __pfx_schedule\n"
    "ffffffff81000100 T __sched_text_start\n"
    "ffffffff81000100 T schedule\n"
    "ffffffff81000200 T _etext\n"
    "ffffffff82000000 D jiffies\n"
    "ffffffffc0001080 t dm_second\t[dm_mod]\n"
    "ffffffffc0001010 t dm_first\t[dm_mod]\n";

std::string name_at(const KernelCode& kernel, std::uint64_t address) {
  const SymbolTable* table = kernel.code.symbol_table();
  const Symbol* symbol = table ? table->find(Address(address - kernel.bias)) : nullptr;
  return symbol ? std::string(symbol->name()) : "";
}

struct Device : Scratch {
  SearchPaths search;
  Module module;

  KernelCode load(Module wanted, const KernelMapping& mapping) {
    module = std::move(wanted);
    const BinaryFinder finder(search, path("perf.data"));
    const KernelSymbols symbols(finder, search, "0.1-device", kernel_id);
    return module.path == "[kernel.kallsyms]" ? symbols.kernel(module, mapping)
                                              : symbols.kernel_module(module, mapping);
  }
  KernelCode kernel(const KernelMapping& mapping = moved_kernel) { return load({"[kernel.kallsyms]"}, mapping); }
};

std::string name_at(const JitSymbols& jit, std::uint64_t address, std::optional<std::uint64_t> time = {}) {
  const std::optional<Address> found = jit.address_at(ProcessAddress(address), time);
  return found ? std::string(jit.code().symbols->find(*found)->name()) : "";
}

class Dump {
 public:
  explicit Dump(std::uint32_t padding = 0) {
    bytes = "DTiJ" + words<std::uint32_t>({1, 40, 62, padding, 7}) + words({0, 0});
  }

  void load(std::uint64_t time, std::uint64_t address, std::uint64_t size, std::uint64_t index,
            const std::string& name) {
    record(0, time, words({0, address, address, size, index}) + name + std::string(size + 1, '\0'));
  }
  void move(std::uint64_t time, std::uint64_t from, std::uint64_t to, std::uint64_t size, std::uint64_t index) {
    record(1, time, words({0, to, from, to, size, index}));
  }
  void lines(std::uint64_t address, const std::vector<std::tuple<std::uint64_t, std::uint32_t, std::string>>& rows) {
    std::string body = words({address, rows.size()});
    for (const auto& [at, line, file] : rows) body += words({at}) + words<std::uint32_t>({line, 0}) + file + '\0';
    record(2, 0, body);
  }
  void record(std::uint32_t type, std::uint64_t time, const std::string& body) {
    bytes += words<std::uint32_t>({type, static_cast<std::uint32_t>(16 + body.size())}) + words({time}) + body;
  }
  [[nodiscard]] std::shared_ptr<const JitSymbols> read() const {
    const Scratch scratch;
    Module module{scratch.write("jit-7.dump", bytes)};
    return JitSymbols::from_jitdump(module, {}, "/none/perf.data");
  }

  std::string bytes;

 private:
  template <class Word = std::uint64_t>
  static std::string words(std::initializer_list<std::type_identity_t<Word>> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(Word)};
  }
};

}  // namespace

TEST_CASE_METHOD(Device, "kallsyms from another boot is shifted to the recorded addresses") {
  CHECK(!kernel().code.symbols);
  CHECK(module.status == BinaryStatus::missing);

  SECTION("given") { search.kallsyms = write("kallsyms", kallsyms); }
  SECTION("given with CRLF and a BOM, out of order, and compressed") {
    write("clean", kallsyms);
    run(R"((printf '\357\273\277'; sort -k3 clean | sed 's/$/ \r/') | gzip > kallsyms)");
    search.kallsyms = path("kallsyms");
  }
  SECTION("in an unpacked perf archive") { write(".build-id/11/" + kernel_id.substr(2) + "/kallsyms", kallsyms); }

  const KernelCode code = kernel();
  CHECK(module.status == BinaryStatus::found);
  CHECK(name_at(code, 0xffffffff85000010) == "startup_64");
  CHECK(name_at(code, 0xffffffff850001ff) == "schedule");
  CHECK(name_at(code, 0xffffffff85000200).empty());

  const KernelCode driver =
      load({"/lib/modules/0.1-device/dm-mod.ko.xz"}, {ProcessAddress(0xffffffffc0700000), 0x1000});
  CHECK(name_at(driver, 0xffffffffc0700010) == "dm_first");
  CHECK(name_at(driver, 0xffffffffc0700090) == "dm_second");
  CHECK(!load({"[absent]"}, {ProcessAddress(0xffffffffc0800000), 0x1000}).code.symbols);
}

TEST_CASE_METHOD(Device, "hidden kernel addresses give no names") {
  SECTION("in kallsyms") {
    search.kallsyms = write("kallsyms", "0000000000000000 T _text\n0000000000000000 T schedule\n");
    CHECK(!kernel().code.symbols);
    CHECK(module.status == BinaryStatus::stripped);
  }
  SECTION("in the recording, unless the user supplies that boot's list") {
    const std::string saved = write(".build-id/11/" + kernel_id.substr(2) + "/kallsyms", kallsyms);
    CHECK(!kernel({.reference_symbol = "_text"}).code.symbols);
    CHECK(module.status == BinaryStatus::stripped);
    search.kallsyms = saved;
    CHECK(name_at(kernel({.reference_symbol = "_text"}), 0xffffffff81000100) == "schedule");
  }
  SECTION("and a file that is no list is refused") {
    search.kallsyms = write("notes", "some text\n");
    CHECK_THROWS_WITH(kernel(), search.kallsyms + ": not a kallsyms file");
  }
}

TEST_CASE_METHOD(Device, "vmlinux is used at the recorded address, if it is the recorded build") {
  write("kernel.c", "void _text(void) {}\nvoid schedule(void) {}\n");
  const std::string build = "gcc -g -static -nostdlib -Wl,-e,_text,-Ttext=0x1000000 kernel.c -o vmlinux";
  run(build);
  CHECK(!kernel().code.binary);
  CHECK(module.status == BinaryStatus::mismatched);

  run(build + " -Wl,--build-id=0x" + kernel_id);
  const KernelCode code = kernel();
  REQUIRE(code.code.binary);
  const std::uint64_t offset = code.code.binary->addresses_of("schedule").at(0).value - 0x1000000;
  CHECK(name_at(code, moved_kernel.start.value + offset) == "schedule");
}

TEST_CASE_METHOD(Device, "a compressed kernel module gives names and lines where the kernel laid out its code") {
  const std::string compiler = GENERATE("gcc", "arm-linux-gnueabihf-gcc", "powerpc-linux-gnu-gcc");
  write("driver.c", R"(__attribute__((section(".init.text"))) int setup(void) { return 1; }
    __attribute__((aligned(256))) int first(int x) { return x + 1; }
    __attribute__((section(".text.unlikely"), aligned(256))) int second(int x) { return x + 2; })");
  run(fmt::format("mkdir -p root/lib && {} -g -c driver.c -o root/lib/driver.ko && zstd --rm root/lib/driver.ko",
                  compiler));
  search.sysroot = path("root");
  const KernelCode code = load({"/lib/driver.ko.zst"}, {ProcessAddress(0xbf000000), 0x1000});
  CHECK(name_at(code, 0xbf000000) == "first");
  CHECK(name_at(code, 0xbf000100) == "second");

  const Profile profile = SampledBinary(module, code.code, {}).profile;
  REQUIRE(profile.functions.size() == 2);
  for (const Location& location : profile.locations) {
    CHECK(base_name(profile.file_name(location.file)) == "driver.c");
    CHECK(location.line == (profile.functions[location.function].name == "first" ? 2 : 3));
  }
}

TEST_CASE_METHOD(Device, "a module whose stubs precede its code is named from kallsyms") {
  write("driver.s",
        ".section .plt, \"ax\"\n.byte 0\n.section .text.main, \"ax\"\n.type first, @function\nfirst: nop\n");
  run("aarch64-linux-gnu-gcc -c driver.s -o driver.ko");
  search.kallsyms = write("kallsyms", "ffff800080000000 T _text\nffff800001001400 t first\t[driver]\n");
  const KernelCode code = load({"/lib/driver.ko"}, {ProcessAddress(0xffff800001000000), 0x4000});
  CHECK(name_at(code, 0xffff800001001400) == "first");
  CHECK(name_at(code, 0xffff800001000400).empty());
}

TEST_CASE("in a perf map, later lines win") {
  const Scratch scratch;
  Module module{"/tmp/perf-0.map"};
  CHECK(!JitSymbols::from_perf_map(module, {}, scratch.path("perf.data")));
  CHECK(module.status == BinaryStatus::missing);

  scratch.write("perf-0.map",
                "1000 100 JS:~old one.js:1\r\n\n0x1040 0x20 JS:*nëw two.js:2\nnonsense\n2000\t10\tlast\n20");
  const auto jit = JitSymbols::from_perf_map(module, {}, scratch.path("perf.data"));
  REQUIRE(jit);
  CHECK(module.found_at == scratch.path("perf-0.map"));
  CHECK(name_at(*jit, 0xfff).empty());
  CHECK(name_at(*jit, 0x103f) == "JS:~old one.js:1");
  CHECK(name_at(*jit, 0x1040) == "JS:*nëw two.js:2");
  CHECK(name_at(*jit, 0x1060) == "JS:~old one.js:1");
  CHECK(name_at(*jit, 0x1100).empty());
  CHECK(name_at(*jit, 0x200f) == "last");
  CHECK(!jit->was_reused(ProcessAddress(0x1040)));
}

TEST_CASE("a jitdump follows code that moves or is replaced, and gives its lines") {
  const bool from_v8 = GENERATE(false, true);
  const std::uint64_t shift = from_v8 ? 0x40 : 0;
  Dump dump(from_v8 ? 0xdeadbeef : 0);
  dump.lines(0x1000, {{0x1000 + shift, 5, "a.js"}, {0x1010 + shift, 6, "\xff"}});
  dump.load(10, 0x1000, 0x20, 1, "first");
  dump.record(99, 15, "unknown!");
  dump.move(20, 0x1000, 0x2000, 0x20, 1);
  dump.lines(0x1000, {{0x1000 + shift, 1, "t\1\2"}});
  dump.load(30, 0x1000, 0x40, 2, "second");
  dump.load(40, 0x3000, 0x40, 3, "cut");
  dump.bytes.resize(dump.bytes.size() - 70);
  const auto jit = dump.read();
  REQUIRE(jit);
  CHECK(name_at(*jit, 0x1010, 15) == "first");
  CHECK(name_at(*jit, 0x1010, 30) == "second");
  CHECK(name_at(*jit, 0x1010) == "second");
  CHECK(jit->address_at(ProcessAddress(0x2010), 25) == jit->address_at(ProcessAddress(0x1010), 15));
  CHECK(name_at(*jit, 0x3000).empty());

  const SampledBinary sampled({"jit-7.dump"}, jit->code(), {});
  const auto place = [&](std::size_t sample) {
    const Location& location = sampled.profile.locations[sampled.frames(sample).at(0).location()];
    return fmt::format("{}:{}", sampled.profile.file_name(location.file), location.line);
  };
  CHECK(place(0xf) == "a.js:5");
  CHECK(place(0x10) == "a.js:6");
  CHECK(place(0x20) == ":0");
}

TEST_CASE("a jitdump agrees with a search through all its loads") {
  std::mt19937 random(1);
  Dump dump;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> loads;
  for (std::uint64_t time = 0; time < 60; ++time) {
    const auto [start, size] = loads.emplace_back(random() % 1000, random() % 50 + 1);
    dump.load(time, start, size, time, std::to_string(time));
  }
  const auto jit = dump.read();
  for (std::uint64_t address = 0; address < 1100; ++address) {
    const std::uint64_t now = random() % 60;
    std::vector<std::uint64_t> covering;
    for (std::uint64_t time = 0; time < 60; ++time) {
      if (address - loads[time].first < loads[time].second) covering.push_back(time);
    }
    REQUIRE(jit->was_reused(ProcessAddress(address)) == (covering.size() > 1));
    if (covering.size() > 1) std::erase_if(covering, [&](std::uint64_t time) { return time > now; });
    REQUIRE(name_at(*jit, address, now) == (covering.empty() ? "" : std::to_string(covering.back())));
  }
}

}  // namespace proflens::test
