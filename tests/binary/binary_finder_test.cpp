// binary_finder_test.cpp: the recorded build is found wherever it is kept, and no other build is ever used.
#include "binary/binary_finder.h"

#include <fmt/core.h>

#include <cstdlib>

#include "builders/catch.h"
#include "builders/scratch.h"

namespace proflens::test {
namespace {

const std::string id = "aabbccddeeff00112233445566778899aabbccdd";
const std::string id_path = ".build-id/aa/" + id.substr(2);

// "app" is the recorded build, "app.debug" and "app.bare" are its two halves, and "other" is another build.
const Scratch& builds() {
  static const Scratch scratch;
  static const std::string built = [] {
    scratch.write("a.c", "int main(void) { return 0; }");
    return scratch.run(fmt::format(
        "gcc -g a.c -o app -Wl,--build-id=0x{} && gcc -O2 a.c -o other && aarch64-linux-gnu-gcc a.c -o foreign && "
        "objcopy --only-keep-debug app app.debug && strip app -o app.bare",
        id));
  }();
  return scratch;
}

struct Machine : Scratch {
  void put(const std::string& build, const std::string& name) const { write(name, read_file(builds().path(build))); }

  Module find(Module module, SearchPaths search = {}) const {
    const auto binary = BinaryFinder(std::move(search), path("profiles/perf.data")).find(module, Architecture::x86_64);
    CHECK((binary != nullptr) == (module.status == BinaryStatus::found || module.status == BinaryStatus::stripped));
    return module;
  }
};

class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    ::setenv(name, value.c_str(), 1);
  }
  ~Variable() { old_ ? ::setenv(name_, old_->c_str(), 1) : ::unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace

TEST_CASE("a binary is found in each place where people keep one") {
  const std::string place =
      GENERATE(as<std::string>(), "root/opt/app", "root/app", "debug/app", "profiles/app",
               "home/.debug/" + id_path + "/elf", "cache/" + id_path + "/elf", "debug/" + id_path + "/elf",
               "root/" + id_path, "profiles/" + id_path + "/elf", "xdg/debuginfod_client/" + id + "/executable");
  const Machine machine;
  const Variable home("HOME", machine.path("home"));
  const Variable cache("PERF_BUILDID_DIR", machine.path("cache"));
  const Variable xdg("XDG_CACHE_HOME", machine.path("xdg"));
  machine.put("other", "root/opt/app");
  machine.put("other", "debug/app");
  const SearchPaths search{.sysroot = machine.path("root"), .debug_dirs = {machine.path("debug")}};
  CHECK(machine.find({"/opt/app", id}, search).status == BinaryStatus::mismatched);

  machine.put("app", place);
  CHECK(machine.find({"/opt/app", id}, search).found_at == machine.path(place));
  CHECK(machine.find({"/opt/app (deleted)", id}, search).status == BinaryStatus::found);
}

TEST_CASE("another build, or another architecture's, is never used") {
  const Machine machine;
  machine.put("other", "app");
  const std::string recorded = machine.path("app");
  const Module rebuilt = machine.find({recorded, id});
  CHECK(rebuilt.status == BinaryStatus::mismatched);
  CHECK(rebuilt.found_at == recorded);
  CHECK(machine.find({recorded, id}, {.binaries = {recorded}}).status == BinaryStatus::mismatched);
  CHECK(machine.find({machine.path("absent"), id}).status == BinaryStatus::missing);
  CHECK(machine.find({builds().path("foreign")}).status == BinaryStatus::mismatched);

  SECTION("with no build-id to go by") {
    CHECK(machine.find({recorded}).status == BinaryStatus::found);
    CHECK(machine.find({recorded + " (deleted)"}).status == BinaryStatus::missing);
    machine.run(fmt::format("mkdir -p root/bin && ln -s {} root/bin/link", recorded));
    const SearchPaths device{.sysroot = machine.path("root")};
    CHECK(machine.find({recorded}, device).status == BinaryStatus::missing);
    CHECK(machine.find({"/bin/link"}, device).status == BinaryStatus::missing);
    machine.put("app", "root" + recorded);
    CHECK(machine.find({"/bin/link"}, device).found_at == machine.path("root" + recorded));
  }
}

TEST_CASE("--binary is matched by build-id, then by name, then stands for the program") {
  const Machine machine;
  const std::string app = builds().path("app");
  const SearchPaths search{.binaries = {builds().path("other"), app}};
  CHECK(machine.find({"/opt/renamed", id}, search).found_at == app);
  CHECK(machine.find({.path = "/opt/app", .is_main = true}, search).found_at == app);
  CHECK(machine.find({.path = "/opt/renamed", .is_main = true}, search).found_at == builds().path("other"));
  CHECK(machine.find({"/opt/library.so"}, search).status == BinaryStatus::missing);
  CHECK_THROWS_WITH(BinaryFinder({.binaries = {builds().path("a.c")}}, ""), builds().path("a.c") + ": not an ELF file");
  CHECK_THROWS_WITH(BinaryFinder({.sysroot = "/no/such"}, ""), "/no/such: no such folder");
  CHECK_THROWS_WITH(BinaryFinder({.kallsyms = "/no/such"}, ""), "/no/such: no such file");
  CHECK_THROWS_WITH(BinaryFinder({.kallsyms = "/dev/null"}, ""),
                    "/dev/null: not a regular file; save the list in one and pass that");
}

TEST_CASE("a build-id that perf padded with zeros still matches") {
  const Machine machine;
  machine.run(fmt::format("gcc {} -o app -Wl,--build-id=0x0123456789abcdef", builds().path("a.c")));
  CHECK(machine.find({machine.path("app"), "0123456789abcdef" + std::string(24, '0')}).status == BinaryStatus::found);
}

TEST_CASE("a debug file is found by build-id") {
  const std::string place = GENERATE(as<std::string>(), "debug/" + id_path + ".debug", "debug/app.debug", "debug/app",
                                     "root/usr/lib/debug/" + id_path + ".debug", "profiles/" + id_path + "/debug",
                                     "xdg/debuginfod_client/" + id + "/debuginfo");
  const Machine machine;
  const Variable xdg("XDG_CACHE_HOME", machine.path("xdg"));
  machine.put("app.bare", "root/opt/app");
  machine.put("other", "debug/app.debug");
  const SearchPaths search{.sysroot = machine.path("root"), .debug_dirs = {machine.path("debug")}};
  CHECK(machine.find({"/opt/app", id}, search).status == BinaryStatus::stripped);

  machine.put("app.debug", place);
  const Module module = machine.find({"/opt/app", id}, search);
  CHECK(module.status == BinaryStatus::found);
  CHECK(module.found_at == machine.path("root/opt/app"));
  CHECK(module.debug_file == machine.path(place));
}

TEST_CASE("a debug link is followed only if its checksum holds") {
  const Machine machine;
  machine.run(
      fmt::format("gcc -g {} -o app -Wl,--build-id=none && mkdir .debug && objcopy --only-keep-debug app "
                  ".debug/symbols && objcopy -S --add-gnu-debuglink=.debug/symbols app",
                  builds().path("a.c")));
  CHECK(machine.find({machine.path("app")}).debug_file == machine.path(".debug/symbols"));
  machine.run("echo >> .debug/symbols");
  CHECK(machine.find({machine.path("app")}).status == BinaryStatus::stripped);
}

TEST_CASE("this process's vdso serves only a recording of the same kernel") {
  const BinaryFinder finder({}, "/none/profile");
  const Architecture own = ElfFile::open("/proc/self/exe")->architecture();
  Module unverified{"[vdso]"};
  const auto vdso = finder.find(unverified, own);
  REQUIRE(vdso);
  CHECK(!vdso->symbols().symbols().empty());
  CHECK(!finder.find(unverified, Architecture::powerpc));
  Module another{"[vdso]", id};
  CHECK(!finder.find(another, own));
  CHECK(another.status == BinaryStatus::missing);
}

}  // namespace proflens::test
