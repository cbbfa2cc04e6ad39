// gmon_test.cpp: gmon.out of every layout and architecture, against known counts and against gprof.
#include <fmt/core.h>

#include <random>
#include <sstream>

#include "binary/binary_finder.h"
#include "builders/locations.h"
#include "builders/scratch.h"
#include "readers/built_gmon.h"

using namespace proflens;
using namespace proflens::test;

namespace {

constexpr Cost tick = 10'000'000;

const Figures known_arcs{{"main>middle", 1000}, {"main>leaf", 1000},    {"middle>leaf", 2000}, {"main>hot.isra.0", 10},
                         {"main>is_even", 1},   {"is_even>is_odd", 50}, {"is_odd>is_even", 50}};

Address address_of(const std::string& program, std::string_view function) {
  return BinaryFinder({}, program).open(program)->addresses_of(function).at(0);
}

}  // namespace

TEST_CASE("each architecture gives the known counts, and its time lands on the clone") {
  const std::string architecture = GENERATE("x86_64", "i386", "aarch64", "arm", "powerpc");
  const bool keeps_lines = GENERATE(true, false);
  INFO(architecture);
  // The programs of all five lie beside the file.
  const std::string program = testdata("gmon/known_calls-" + architecture);
  const Profile profile = load_profile(program + ".gmon", {.keep_line_costs = keeps_lines});
  CHECK(profile.modules.front().found_at == program);
  CHECK(arcs_of(profile) == known_arcs);
  const Metric& time = profile.metrics.front();
  CHECK(time.total == tick * static_cast<Cost>(*time.samples));
  CHECK(self_of(profile)["hot.isra.0"] > time.total * 95 / 100);
  CHECK(inclusive_of(profile)["main"] == time.total);
  CHECK(codes_of(profile).empty());
  if (!keeps_lines) return;

  const std::string source = read_file(testdata("gmon/known_calls.c"));
  const auto line_of = [&](std::string_view text) {
    return 1U + static_cast<unsigned>(std::count(source.begin(), source.begin() + source.find(text), '\n'));
  };
  for (const Arc& arc : profile.graph.arcs) {
    if (profile.functions[arc.callee].name == "middle")
      CHECK(profile.locations[arc.site].line == line_of("    middle();"));
  }
  CHECK(base_name(profile.file_name(profile.functions[id_of(profile, "leaf")].file)) == "known_calls.c");
}

TEST_CASE("every way to build a program gives the same counts and no warning") {
  const std::string compiler = GENERATE("gcc", "gcc -no-pie -fno-pie", "gcc -static", "gcc -mfentry", "gcc -fno-plt",
                                        "gcc -mcmodel=large -no-pie -fno-pie", "gcc -falign-functions=1",
                                        "gcc -fuse-ld=gold", "gcc -fuse-ld=mold", "clang-19 -fuse-ld=lld");
  INFO(compiler);
  const Scratch scratch;
  scratch.run(fmt::format("{} -O2 -pg {} -o program && ./program 3000000", compiler, testdata("gmon/known_calls.c")));
  const Profile profile = load_profile(scratch.path("gmon.out"));
  Figures arcs = arcs_of(profile);
  for (const char* arc : {"main>middle", "main>leaf", "middle>leaf", "main>is_even", "is_even>is_odd"}) {
    CHECK(arcs[arc] == known_arcs.at(arc));
  }
  CHECK(codes_of(profile, Severity::warning, "few-samples") ==
        (*profile.metrics.front().samples ? "" : "no-time-samples"));
}

TEST_CASE("self and inclusive times of an acyclic program are gprof's, to within a tick") {
  std::mt19937 random(7);
  constexpr int functions = 30;
  std::string source = "volatile long sink;\n";
  for (int number = functions - 1; number >= 0; --number) {
    source +=
        fmt::format("void f{}(void) {{ for (int i = 0; i < {}; i++) sink += i;", number, 20000 + random() % 200000);
    for (int call = 0; call < 2 && number + 1 < functions; ++call) {
      source += fmt::format(" f{}();", number + 1 + random() % (functions - number - 1));
    }
    source += "}\n";
  }
  const Scratch scratch;
  scratch.write("tree.c", source + "long clock(void); int main(void) { while (clock() < 500000) f0(); }\n");
  scratch.run("gcc -w -pg tree.c -o tree && ./tree");
  const Profile profile = load_profile(scratch.path("gmon.out"));
  Figures self = self_of(profile);
  Figures inclusive = inclusive_of(profile);
  Figures calls = calls_of(profile);

  std::istringstream rows(scratch.run("gprof -b -q tree gmon.out | awk '/^\\[/ && NF == 7 { print $3, $4, $5, $6 }'"));
  int compared = 0;
  double own = 0;
  double children = 0;
  std::int64_t count = 0;
  for (std::string name; rows >> own >> children >> count >> name; ++compared) {
    INFO(name);
    CHECK(self[name] == Approx(own * 1e9).margin(tick));
    CHECK(inclusive[name] == Approx((own + children) * 1e9).margin(tick));
    CHECK(calls[name] == count);
  }
  CHECK(compared >= 8);
}

TEST_CASE("a call is charged to its own function when its rounded address lies in the one before") {
  std::string source = "volatile int sink; __attribute__((noinline)) void leaf(void) { sink++; }\n";
  std::string calls;
  for (int number = 0; number < 20; ++number) {
    source += fmt::format("__attribute__((noinline)) void f{}(void) {{ leaf(); sink++; }}\n", number);
    calls += fmt::format("f{}();", number);
  }
  const Scratch scratch;
  scratch.write("tight.c", source + "int main(void) {" + calls + " return 0; }");
  scratch.run("gcc -O1 -pg -mfentry -no-pie -fno-pie tight.c -o tight && ./tight");
  const bool keeps_lines = GENERATE(true, false);
  Figures arcs = arcs_of(load_profile(scratch.path("gmon.out"), {.keep_line_costs = keeps_lines}));
  for (int number = 0; number < 20; ++number) CHECK(arcs[fmt::format("f{}>leaf", number)] == 1);
}

TEST_CASE("a cold part has its own row, and counts towards its function") {
  const Scratch scratch;
  scratch.write("cold.c", R"(volatile long sink;
    __attribute__((cold, noinline)) void rare(void) { for (long i = 0; i < 100000000; i++) sink += i; }
    __attribute__((noinline)) void work(int odd) { if (odd) { rare(); sink = 2; } sink++; }
    int main(int argc, char** argv) { work(argc); return 0; })");
  scratch.run("gcc -O2 -pg cold.c -o cold && ./cold");
  const Profile profile = load_profile(scratch.path("gmon.out"));
  CHECK(arcs_of(profile) == Figures{{"main>work", 1}, {"work>work.cold", 0}, {"work.cold>rare", 1}});
  CHECK(inclusive_of(profile)["work"] == profile.metrics.front().total);
}

TEST_CASE("every layout, pointer size and byte order gives the same totals with no binary") {
  BuiltGmon built{.pointer_size = GENERATE(4U, 8U), .order = GENERATE(std::endian::little, std::endian::big)};
  built.bins[3] = 300;
  built.bins[15] = 7;
  built.arcs = {{0x1010, 0x1024, 5}, {0x1020, 0x1034, 70000}};
  for (const std::string& file : {built.gnu(), built.bsd(true), built.bsd(false)}) {
    const Profile profile = read_bytes(file);
    CHECK(profile.description.format == "gmon.out");
    CHECK(self_of(profile) == Figures{{"[unknown]", 307 * tick}});
    CHECK(calls_of(profile) == Figures{{"[unknown]", 70005}});
    CHECK(codes_of(profile) == "missing-binary");
  }
}

TEST_CASE("the file's own rate holds, and several histograms add up") {
  BuiltGmon first{.rate = 1000};
  first.bins[0] = 60;
  BuiltGmon second = first;
  second.low += 0x100;
  second.high += 0x100;
  CHECK(read_bytes(first.gnu() + second.gnu_records() + first.gnu_records()).metrics.front().total == 180'000'000);
  second.low = first.low + 8;
  CHECK(contains(error_of(first.gnu() + second.gnu_records()), "overlap"));
}

TEST_CASE("opgprof's file counts samples, not seconds or calls") {
  const std::string program = testdata("gmon/known_calls-powerpc");
  const std::uint64_t leaf = address_of(program, "leaf").value;
  const std::uint64_t middle = address_of(program, "middle").value;
  // Little-endian, as a desktop writes it for a big-endian device.
  BuiltGmon built{.pointer_size = 4, .low = leaf, .high = middle + 8, .rate = 1, .unit = "samples"};
  built.bins.assign((built.high - built.low) / 2, 0);
  built.bins.front() = 90;
  built.bins[(middle - leaf) / 2] = 10;
  built.arcs = {{middle + 4, leaf, 90}};
  const Profile profile = read_bytes(built.gnu(), {.search = {.binaries = {program}}});
  CHECK(profile.metrics.front().unit == "samples");
  CHECK(self_of(profile) == Figures{{"leaf", 90}, {"middle", 10}});
  CHECK(inclusive_of(profile)["middle"] == 100);
  CHECK_FALSE(profile.graph.has_call_counts);
  CHECK(codes_of(profile).empty());
}

TEST_CASE("a bin that spans two functions is shared with nothing lost") {
  const std::string program = testdata("gmon/known_calls-aarch64");
  const std::uint64_t leaf = address_of(program, "leaf").value;
  const BuiltGmon built{.low = leaf, .high = address_of(program, "middle").value + 12, .rate = 60, .bins = {77}};
  const Profile profile = read_bytes(built.gnu(), {.search = {.binaries = {program}}});
  Figures self = self_of(profile);
  CHECK(self["middle"] > 0);
  CHECK(self["leaf"] + self["middle"] == 77 * Cost{16'666'667});
}

TEST_CASE("an old C library's run-time addresses are moved back into the program") {
  const std::string program = testdata("gmon/known_calls-x86_64");
  std::string file = read_file(program + ".gmon");
  const auto move = [&](std::size_t offset) { file[offset + 5] = file[offset + 13] = 0x55; };
  move(21);
  for (std::size_t arc = 61 + 2 * load<std::uint32_t>(as_bytes(file).data() + 37, std::endian::little);
       arc < file.size(); arc += 21) {
    move(arc + 1);
  }
  CHECK(arcs_of(read_bytes(file, {.search = {.binaries = {program}}})) == known_arcs);
}

TEST_CASE("a file cut inside a record says so, and damage names its offset") {
  const std::string program = testdata("gmon/known_calls-arm");
  const std::string whole = read_file(program + ".gmon");
  const LoadOptions options{.search = {.binaries = {program}}};
  const Cost total = read_bytes(whole, options).metrics.front().total;
  for (const std::size_t size : {std::size_t{30}, std::size_t{54}, whole.size() / 2, whole.size() - 1}) {
    const Profile profile = read_bytes(whole.substr(0, size), options);
    CHECK(codes_of(profile, Severity::warning, "few-samples") == "unfinished-file");
    CHECK(profile.metrics.front().total <= total);
  }
  CHECK(contains(error_of(whole + "\x07"), fmt::format("offset {}: no record has the tag 7", whole.size())));
  CHECK(contains(error_of(whole.substr(0, 10)), "offset 8"));
}

TEST_CASE("a file cut in or after its counts of basic blocks says so") {
  const std::string program = testdata("gmon/known_calls-x86_64");
  const LoadOptions options{.search = {.binaries = {program}}};
  ByteWriter file{.bytes = read_file(program + ".gmon")};
  const std::size_t count_size = GENERATE(4, 8);
  file.put(1, {2}).put(count_size, {2}).put(8, {0x1000, 5, 0x1010, 6});
  CHECK(codes_of(read_bytes(file.bytes, options)) == "skipped-records");
  for (const std::size_t lost : {1, 16, 32}) {
    const Profile profile = read_bytes(file.bytes.substr(0, file.bytes.size() - lost), options);
    CHECK(codes_of(profile, Severity::warning) == "unfinished-file");
    CHECK(arcs_of(profile) == known_arcs);
  }
  CHECK(codes_of(read_bytes(file.put(1, {1}).put(8, {0x1000}).bytes, options), Severity::warning) == "unfinished-file");
}

TEST_CASE("the command line takes gprof's argument order and the files of GMON_OUT_PREFIX") {
  const Scratch scratch;
  scratch.run(fmt::format("gcc -O2 -pg {} -o program && export GMON_OUT_PREFIX=run && ./program && ./program",
                          testdata("gmon/known_calls.c")));
  CHECK(contains(scratch.run(proflens_program() + " report program run.*"), " 6,000  leaf"));
  scratch.run("rm program");
  CHECK(contains(scratch.run(proflens_program() + " info $(ls run.* | head -1)"), "GNU, 64-bit"));
}

TEST_CASE("gmon.sum, in which gprof gives the starts of functions or lines, has the sum of the counts") {
  const Scratch scratch;
  scratch.run(fmt::format("gcc -pg {} {} && ./a.out && gprof -s a.out gmon.out gmon.out", GENERATE("", "-g", "-g -Og"),
                          testdata("gmon/known_calls.c")));
  Figures twice = arcs_of(load_profile(scratch.path("gmon.out")));
  for (auto& [arc, calls] : twice) calls *= 2;
  CHECK(twice["middle>leaf"] == 4000);
  CHECK(arcs_of(load_profile(scratch.path("gmon.sum"))) == twice);
  scratch.run(fmt::format("gprof -s {0} {0}.gmon && mv gmon.sum clone.sum", testdata("gmon/known_calls-x86_64")));
  const LoadOptions options{.search = {.binaries = {testdata("gmon/known_calls-x86_64")}}};
  CHECK(codes_of(load_profile(scratch.path("clone.sum"), options)) == "summed-by-gprof");

  scratch.run("gprof -s a.out gmon.out && strip a.out");
  CHECK(load_profile(scratch.path("gmon.sum")).modules.front().status == BinaryStatus::stripped);
}

TEST_CASE("a missing or empty gmon.out is explained") {
  const Scratch scratch;
  scratch.write("empty/gmon.out", "");
  for (const char* path : {"gmon.out", "empty/gmon.out"}) {
    const Finished finished = scratch.proflens({"report", path});
    CHECK(finished.status == 2);
    CHECK(contains(finished.err, "normal exit"));
  }
}
