// source_frames_test.cpp: lines and inline frames agree with llvm-symbolizer, however the debug information is packed.
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include "builders/catch.h"
#include "builders/scratch.h"
#include "model/invariants.h"
#include "sampled_binary.h"
#include "support/text.h"
#include "symbolize/demangle.h"

namespace proflens::test {
namespace {

constexpr std::string_view shared_header = R"(#pragma once
extern volatile int sink;
#define ALWAYS __attribute__((always_inline)) inline
ALWAYS void leaf(int x) { sink = sink + x; }
template <class T> struct Box {
  T value;
  ALWAYS void spin(int n) {
    for (int i = 0; i < n; ++i) leaf(i * value);
  }
};
static ALWAYS void in_header(int x) { sink = x * 7; }
void second(int n);
)";

constexpr std::string_view first_source = R"(#include "../include/shared.h"
volatile int sink;
namespace {
struct Left { ALWAYS void run(int x) { sink = x + 1; } };
struct Right { ALWAYS void run(int x) { sink = x + 2; } };
}
static ALWAYS void both(int x) { sink = x * 5; }
__attribute__((noinline, used)) static void same(int x) { sink = x * 11; }
void (*volatile pointers[])(int) = {both, same, in_header, leaf};
void discarded(int n) { for (int i = 0; i < n; ++i) Box<long>{3}.spin(i); }
int main(int count, char**) {
  auto one = [&](int x) __attribute__((noinline)) { Box<int>{count}.spin(x); };
  auto two = [&](int x) __attribute__((always_inline)) { sink = x ^ count; };
  auto three = [&](int x) __attribute__((always_inline)) { sink = x | count; };
  one(count), two(sink), three(sink);
  Left().run(sink);
  Right().run(sink);
  both(sink);
  if (__builtin_expect(count > 9, 0)) __builtin_trap();
  second(count);
}
)";

constexpr std::string_view second_source = R"(#include "shared.h"
__attribute__((noinline, used)) static void same(int x) { sink = x * 17; }
void second(int n) {
  Box<int>{2}.spin(n);
  in_header(sink);
  same(n);
}
)";

struct Project : Scratch {
  Project() {
    write("include/shared.h", shared_header);
    write("src/first.cpp", first_source);
    write("src/second.cpp", second_source);
  }
  void build(std::string_view compiler) const {
    run(fmt::format("{} -Iinclude src/first.cpp src/second.cpp -o app", compiler));
  }
};

// For each address "FILE:LINE" of each frame, outermost first, with the name of an inlined function if it is mangled.
using Description = std::vector<std::string>;

std::vector<Description> describe(const SampledBinary& sampled) {
  const Profile& profile = sampled.profile;
  std::vector<Description> all(sampled.addresses.size());
  for (std::size_t sample = 0; sample < all.size(); ++sample) {
    for (const Frame frame : sampled.frames(sample)) {
      const Location& location = profile.locations[frame.location()];
      CHECK(frame.inlined() == !all[sample].empty());
      all[sample].push_back(location.line == 0 ? "-"
                                               : fmt::format("{}:{}", profile.file_name(location.file), location.line));
      if (frame.inlined()) all[sample].back() += " " + profile.functions[location.function].name;
    }
  }
  return all;
}

// Returns how many inline frames there were.
std::size_t compare_with_llvm(const Scratch& scratch, const SampledBinary& sampled, const std::string& reference) {
  std::string addresses;
  for (const Address address : sampled.addresses) addresses += fmt::format("{:#x}\n", address.value);
  scratch.write("addresses", addresses);
  std::istringstream answer(
      scratch.run("llvm-symbolizer-19 --no-debuginfod --no-demangle --obj " + reference + " < addresses"));
  std::size_t inlined = 0;
  std::size_t sample = 0;
  for (const Description& ours : describe(sampled)) {
    std::vector<std::pair<std::string, std::string>> frames;
    for (std::string name, place; std::getline(answer, name) && !name.empty() && std::getline(answer, place);) {
      place.resize(place.rfind(':'));
      frames.emplace(frames.begin(), name,
                     place.ends_with(":0") ? "-" : std::filesystem::path(place).lexically_normal());
    }
    CAPTURE(sampled.addresses[sample++].value, ours);
    REQUIRE(ours.size() == frames.size());
    REQUIRE(ours.front() == frames.front().second);
    for (std::size_t depth = 1; depth < ours.size(); ++depth, ++inlined) {
      const auto& [name, place] = frames[depth];
      REQUIRE(ours[depth].starts_with(place + " "));
      // Where LLVM has only a bare name, ours has its scope too.
      REQUIRE(contains(ours[depth], demangle(name)));
    }
  }
  return inlined;
}

std::multiset<std::string> rows_of(const Profile& profile, std::string_view part) {
  std::multiset<std::string> rows;
  for (const Function& function : profile.functions) {
    if (contains(function.name, part))
      rows.insert(fmt::format("{} {}", function.name, base_name(profile.file_name(function.file))));
  }
  return rows;
}

using Rows = std::multiset<std::string>;

}  // namespace

TEST_CASE("lines and inline frames are those of llvm-symbolizer") {
  const std::string compiler =
      GENERATE("g++ -O2 -g", "g++ -O2 -gdwarf-4", "g++ -O0 -gdwarf-2", "g++ -O2 -g -gdwarf64", "g++ -O2 -g -flto",
               "g++ -O2 -g -ffunction-sections -Wl,--gc-sections", "g++ -O2 -g -fuse-ld=mold", "clang++-19 -O2 -g",
               "clang++-19 -O2 -gdwarf-4 -ffunction-sections -fuse-ld=lld -Wl,--gc-sections",
               "clang++-19 -O2 -gline-tables-only", "clang++-19 -O2 -g -flto -fuse-ld=lld",
               "clang-19 -O2 -g -fno-exceptions --target=powerpc-linux-gnu",
               "clang-19 -O2 -gdwarf-4 -fno-exceptions --target=arm-linux-gnueabihf");
  CAPTURE(compiler);
  const Project project;
  project.build(compiler);
  CHECK(compare_with_llvm(project, SampledBinary(project.path("app")), "app") > 40);
}

TEST_CASE("packing the debug information changes no frame") {
  const std::string compiler = GENERATE("g++ -O2 -gdwarf-4", "g++ -O2 -gdwarf-5", "clang++-19 -O2 -gdwarf-5");
  CAPTURE(compiler);
  const Project project;
  project.build(compiler);
  const auto expected = describe(SampledBinary(project.path("app")));
  const auto check_after = [&](const std::string& command, const std::string& file) {
    CAPTURE(command);
    project.run(command);
    CHECK((describe(SampledBinary(project.path(file))) == expected));
  };
  for (const std::string method : {"zlib", "zlib-gnu", "zstd"}) {
    check_after(fmt::format("mkdir {0} && objcopy --compress-debug-sections={0} app {0}/packed", method),
                method + "/packed");
  }
  check_after(
      "mkdir apart && cd apart && objcopy --only-keep-debug ../app info && objcopy -S --add-gnu-debuglink=info ../app "
      "bare",
      "apart/bare");
  // dwz does not read Clang's DWARF 5.
  if (compiler.starts_with("g++")) {
    check_after("cp app one && cp app two && dwz -m common one two && test -s common", "one");
    check_after("cp app three && cp app four && dwz -5 -m common5 three four && test -s common5", "three");
    // Without the shared file, inlined code stays with its caller.
    project.run("rm common");
    CHECK(rows_of(SampledBinary(project.path("one")).profile, pseudo::unknown).empty());
  }
  project.build(compiler + " -gsplit-dwarf");
  check_after("ls *.dwo", "app");
  // GNU's packer does not read DWARF 5, and LLVM's does not read GCC's.
  if (compiler != "g++ -O2 -gdwarf-5") {
    check_after(fmt::format("{} *.dwo -o app.dwp && rm *.dwo", compiler.starts_with("g++") ? "dwp" : "llvm-dwp-19"),
                "app");
  }
}

TEST_CASE("a function has one row, inlined or not, and different functions have their own") {
  const std::string compiler = GENERATE("g++ -O2 -g", "g++ -O2 -g -flto", "clang++-19 -O2 -g");
  const bool lines = GENERATE(true, false);
  CAPTURE(compiler, lines);
  const Project project;
  project.build(compiler);
  const Profile profile = SampledBinary(project.path("app"), {.lines = lines}).profile;
  CHECK(rows_of(profile, "both") == Rows{"both(int) first.cpp"});
  CHECK(rows_of(profile, "leaf") == Rows{"leaf(int) shared.h"});
  CHECK(rows_of(profile, "in_header") == Rows{"in_header(int) shared.h"});
  CHECK(rows_of(profile, "same(int)").size() == 2);
  CHECK(rows_of(profile, "(anonymous namespace)::Left::run").size() == 1);
  CHECK(rows_of(profile, "(anonymous namespace)::Right::run").size() == 1);
  CHECK(rows_of(profile, "::operator()").size() == 3);
  for (const Location& location : profile.locations) CHECK((lines || location.line == 0));
}

TEST_CASE("a function has one row however its header is spelled, and where a copy has no debug information") {
  const Project project;
  project.write("src/plain.cpp", "#include \"shared.h\"\nvoid (*volatile plain)(int) = leaf;");
  project.run(
      "ln -s include linked && g++ -O2 -Iinclude -c src/plain.cpp && g++ -O2 -g -Ilinked plain.o src/first.cpp "
      "src/second.cpp -o app");
  const Profile profile = SampledBinary(project.path("app")).profile;
  CHECK(rows_of(profile, "leaf") == Rows{"leaf(int) shared.h"});
  CHECK(rows_of(profile, "Box<int>::spin") == Rows{"Box<int>::spin(int) shared.h"});
}

TEST_CASE("a section too large for memory is inflated to a file") {
  const std::string method = GENERATE("zlib", "zstd");
  const Project project;
  project.build("g++ -O2 -g");
  const auto expected = describe(SampledBinary(project.path("app")));
  project.run(
      "objcopy --dump-section .debug_str=text app && truncate -s 50M text && objcopy --update-section "
      ".debug_str=text app && objcopy app --compress-debug-sections=" +
      method);
  CHECK(ElfFile::open(project.path("app"))->contents(".debug_str").size() == 50 << 20);
  CHECK((describe(SampledBinary(project.path("app"))) == expected));
}

TEST_CASE("an inlined function takes the name of its symbol's best alias") {
  const Scratch scratch;
  scratch.write("a.c", R"(volatile int sink;
    __attribute__((always_inline)) inline void __libc_take(int x) { sink = x * 3; }
    extern void __libc_take(int);
    void take(int) __attribute__((alias("__libc_take")));
    int main(int count, char** words) { __libc_take(count); return 0; })");
  scratch.run("gcc -O2 -g a.c -o app");
  CHECK(rows_of(SampledBinary(scratch.path("app")).profile, "take") == Rows{"take a.c"});
}

TEST_CASE("GCC's name for an unnamed type is no clone's suffix, and is local to its file") {
  const Scratch scratch;
  const std::string common = R"(enum { one };
    extern volatile int sink;
    template <class T> __attribute__((always_inline)) inline void take(T) { sink = sink * 3; }
    __attribute__((used)) static void (*copy)(decltype(one)) = take;
  )";
  scratch.write("a.cpp", common + "volatile int sink; int main() { take(one); }");
  scratch.write("b.cpp", common);
  scratch.run("g++ -O2 -g a.cpp b.cpp -o app");
  CHECK(rows_of(SampledBinary(scratch.path("app")).profile, "take") ==
        Rows{"void take<._anon_0>(._anon_0) a.cpp", "void take<._anon_0>(._anon_0) b.cpp"});
}

TEST_CASE("options leave out detail, and the number of jobs changes nothing") {
  const Project project;
  project.build("g++ -O2 -g");
  const std::string app = project.path("app");
  const Profile full = SampledBinary(app, {.jobs = 1}).profile;
  const Profile parallel = SampledBinary(app, {.jobs = 4}).profile;
  CHECK((full.functions == parallel.functions && full.locations == parallel.locations &&
         full.samples == parallel.samples));

  const Profile bare = SampledBinary(app, {.inlines = false, .lines = false}).profile;
  CHECK(rows_of(bare, "same") == Rows{"same(int) first.cpp", "same(int) second.cpp"});
  CHECK(rows_of(bare, "spin").empty());
  CHECK(rows_of(SampledBinary(app, {.demangle = false}).profile, "both") == Rows{"_ZL4bothi first.cpp"});

  const Profile summed = SampledBinary(app, {.keep_line_costs = false}).profile;
  CHECK(summed.functions == full.functions);
  CHECK(summed.locations.size() == summed.functions.size());

  const auto binary = BinaryFinder({}, app).open(app);
  Profile profile;
  ProfileBuilder builder(profile);
  const Address second = binary->addresses_of("_Z6secondi").at(0);
  const Address asked[] = {second, Address(1), second};
  const auto located = locate_addresses(builder, builder.module(app), {.binary = binary}, asked, {});
  CHECK(profile.functions[profile.locations[located[0]].function] ==
        Function{"second(int)", "_Z6secondi", ModuleId(0), builder.file(project.path("src/second.cpp")), 3});
  CHECK(profile.functions[profile.locations[located[1]].function].name == pseudo::unknown);
  CHECK(located[2] == located[0]);
}

TEST_CASE("a damaged binary gives an error or a sound profile") {
  const Project project;
  project.build(GENERATE("g++ -O2 -g", "clang++-19 -O2 -g"));
  const std::string whole = read_file(project.path("app"));
  std::mt19937 random(1);
  int sound = 0;
  for (int round = 0; round < 200; ++round) {
    std::string damaged = whole.substr(0, round % 10 == 0 ? random() % whole.size() + 1 : whole.size());
    for (int count = 0; count < 20; ++count) damaged[random() % damaged.size()] = static_cast<char>(random());
    std::shared_ptr<const ElfFile> file;
    try {
      file = ElfFile::from_memory(damaged, "damaged");
    } catch (const Error& error) {
      CHECK(std::string(error.what()).starts_with("damaged: "));
      continue;
    }
    SampledBinary sampled({"damaged"}, {.binary = std::make_shared<Binary>(file, nullptr)}, {.jobs = 1});
    check_and_total(sampled.profile);
    CHECK(sampled.profile.metrics.front().total == static_cast<Cost>(sampled.addresses.size()));
    ++sound;
  }
  CHECK(sound > 150);
}

}  // namespace proflens::test
