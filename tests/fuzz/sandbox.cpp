#include "fuzz/sandbox.h"

#include <filesystem>
#include <fstream>

namespace proflens::fuzz {

namespace fs = std::filesystem;

Sandbox::Sandbox() : TemporaryFolder("proflens-fuzz") {
  const fs::path testdata = PROFLENS_TESTDATA;
  for (const char* name : {"tmp", "proc", "gmon"}) fs::create_directory(path(name));
  fs::copy(testdata / "gmon", path("gmon"));
  fs::copy(testdata / "demo/demo", folder());
  fs::copy(testdata / "stacks/crypto_tcp", folder());
  write("tmp/perf-1.map", "5000 10 compiled\n5010 10 JS:*run app.js:3\n");
  write("proc/kallsyms",
        "ffffffff81000000 T _text\nffffffff81000100 T enter\nffffffff81000200 T work\nffffffff81000300 T _etext\n"
        "ffffffffc0000000 t probe\t[driver]\n");
  for (const char* name : {"program.dwo", "program.dwp", "program.debug"}) fs::create_symlink("companion", path(name));
}

bool Sandbox::holds(const char* path) const {
  return std::string_view(path).starts_with(folder()) &&
         (fs::path(path) / "").lexically_normal().native().starts_with(folder() + "/");
}

std::string Sandbox::write(std::string_view name, std::string_view contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

LoadOptions Sandbox::options(std::size_t variant) const {
  return {.search = {.sysroot = folder()},
          .inlines = variant % 11 != 1,
          .lines = variant % 13 != 1,
          .demangle = variant % 17 != 1,
          .repair = variant % 19 != 1,
          .stitch = variant % 5 == 1,
          .keep_timeline = variant % 3 != 1,
          .keep_recorded_stacks = variant % 7 != 1,
          .keep_line_costs = variant % 7 != 2,
          .keep_functions = variant % 23 != 1,
          .accept_wrong_binary = true,
          .jobs = 1};
}

}  // namespace proflens::fuzz
