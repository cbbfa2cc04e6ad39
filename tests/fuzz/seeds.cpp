#include "fuzz/seeds.h"

#include <zstd.h>

#include <filesystem>

#include "builders/locations.h"
#include "builders/scratch.h"
#include "fuzz/targets.h"
#include "readers/built_gmon.h"
#include "readers/snapshot/snapshot_format.h"
#include "support/byte_cursor.h"
#include "support/escape.h"
#include "support/line_reader.h"
#include "writers/export_formats.h"

namespace proflens::fuzz {
namespace {

using namespace test;
using Seeds = std::vector<Seed>;

constexpr std::array gmon_machines{"x86_64", "i386", "aarch64", "arm", "powerpc"};

void add_gmon_and_gperftools(Seeds& seeds) {
  for (const std::string machine : gmon_machines)
    seeds.push_back({"gmon", machine, read_file(testdata("gmon/known_calls-" + machine + ".gmon"))});
  const BuiltGmon built{.bins = {1, 0, 7, 0, 0, 3, 0, 0}, .arcs = {{0x1010, 0x1024, 3}}};
  seeds.insert(seeds.end(), {{"gmon", "bsd", built.bsd(true)}, {"gmon", "old-bsd", built.bsd(false)}});
  seeds.push_back({"gperftools", "java",
                   ByteWriter{}.put(8, {0, 3, 1, 1000, 0, 5, 2, 1, 2, 0, 1, 0}).bytes +
                       "0x1 App.run (App.java:7)\n0x2 App.main (App.java:3)\n"});
  for (const std::size_t slot : {4, 8}) {
    ByteWriter file{slot == 4 ? std::endian::big : std::endian::little};
    file.put(slot, {0, 3, 0, 1000, 0, 70, 1, in_demo("main"), 30, 2, in_demo("generate"), in_demo("main"), 0, 1, 0});
    seeds.push_back({"gperftools", std::to_string(slot),
                     file.bytes + "build=/demo\n00400000-00403000 r-xp 00000000 00:00 12    /demo\n"});
  }
}

std::string exported(const Profile& profile, std::string_view format) {
  std::string bytes;
  Output out = Output::to_string(bytes);
  export_format_named(format).write(profile, {}, out);
  out.commit();
  return bytes;
}

void add_exports(Seeds& seeds) {
  const Sandbox sandbox;
  const Profile stacks = read_bytes(perf_seeds().front().bytes, sandbox.options());
  const Profile arcs = draw_arcs("main 1\na 20\nb 30\nmain>a 1 50\na>b 4 45\nb>a 3 15\n");
  const Profile cycles = draw_stacks("main;a;b;a 3\nmain;b;a 4\n");
  seeds.insert(seeds.end(),
               {{"callgrind", "export", exported(stacks, "callgrind")},
                {"callgrind", "proxies", exported(cycles, "callgrind")},
                {"callgrind", "xdebug", read_file(testdata("xdebug/calls.cachegrind"))},
                {"snapshot", "stacks", exported(stacks, "snapshot")},
                {"snapshot", "arcs", exported(arcs, "snapshot")},
                {"pprof", "export", std::string(Input::from_memory(exported(stacks, "pprof"), "export").text())}});
}

std::string bare_sections(const std::string& snapshot_file) {
  ByteCursor file(as_bytes(snapshot_file), std::endian::little, "snapshot");
  file.skip(snapshot::magic.size() + 4);
  std::string sections;
  for (int index = 0; index < snapshot::section_count; ++index) {
    std::string section(file.u64(), '\0');
    const Bytes stored = file.take(file.u64());
    ZSTD_decompress(section.data(), section.size(), stored.data(), stored.size());
    sections += section.append(part_separator);
  }
  return sections;
}

void add_programs(Seeds& seeds) {
  const Scratch scratch;
  scratch.run("cp " + shell_word(source_file("tests/fuzz/seed_program.c")) + " program.c");
  const std::string flags = " -O2 -nostdlib -shared -fPIC -Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16 ";
  const auto build = [&](const std::string& compiler, const std::string& then = "true") {
    scratch.run(fmt::format(": >companion && {0}{1}-c program.c && {2}{1}program.o -o program && {3}", compiler, flags,
                            replaced(compiler, "-xc++", ""), then));
    return read_file(scratch.path("program")).append(part_separator);
  };
  const auto add = [&](const char* target, const std::string& bytes) {
    seeds.push_back({target, std::to_string(seeds.size()), bytes});
  };
  for (const auto& [compiler, then] : std::initializer_list<std::pair<const char*, const char*>>{
           {"gcc -g", "true"},
           {"gcc -xc++ -gdwarf-4", "true"},
           {"gcc -g -gdwarf64 -gz", "true"},
           {"clang-19 -xc++ -g -ffunction-sections -gdwarf-aranges", "true"},
           {"powerpc-linux-gnu-gcc -gdwarf-2", "true"},
           {"arm-linux-gnueabihf-gcc -g", "true"},
           {"gcc -g", "cp program.o program"},
           {"gcc -g -gsplit-dwarf", "mv program.dwo companion"},
           {"clang-19 -g -gsplit-dwarf", "llvm-dwp-19 program.dwo -o companion"},
           {"gcc -g", "cp program other && dwz -m companion -M companion program other"},
           {"gcc -g", "objcopy --only-keep-debug program companion && strip program"},
           {"gcc", "xz <program >mini && objcopy -S --add-section .gnu_debugdata=mini program"}}) {
    const std::string program = build(compiler, then);
    add("elf", program + read_file(scratch.path("companion")));
  }
  const std::string stack = ByteWriter{}.put(8, {0x7010, 0x400, 0x7030, 0x380, 0x40000000390, 0x3a0, 0, 0x3c0}).bytes;
  for (const char* compiler : {"gcc -mstackrealign", "gcc -g1 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer",
                               "i686-linux-gnu-gcc", "aarch64-linux-gnu-gcc -mbranch-protection=standard",
                               "arm-linux-gnueabihf-gcc -funwind-tables", "arm-linux-gnueabihf-gcc -marm"}) {
    const std::string program = build(compiler);
    add("unwinder", fmt::format("{0}{1}{1}{1}", program, stack));
    add("call-sites", program);
  }
  for (const std::string machine : gmon_machines) add("call-sites", read_file(testdata("gmon/known_calls-" + machine)));
}

std::string jitdump() {
  ByteWriter dump{.bytes = "DTiJ"};
  dump.put(4, {1, 40, 62, 0, 7}).put(8, {0, 0});
  dump.put(4, {2, 53}).put(8, {1, 0x5000, 1, 0x5002}).put(4, {12, 0}).bytes.append("a.js", 5);
  dump.put(4, {0, 64}).put(8, {2, 0, 0x5000, 0x5000, 4, 1}).bytes.append("run\0code", 8);
  return dump.put(4, {1, 64}).put(8, {3, 0, 0x5002, 0x5000, 0x5002, 4, 1}).bytes;
}

}  // namespace

Seeds stored_inputs(const std::string& folder) {
  Seeds seeds;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_file("tests/fuzz/" + folder))) {
    const std::filesystem::path& path = entry.path();
    if (entry.is_regular_file()) seeds.push_back({path.parent_path().filename(), path.filename(), read_file(path)});
  }
  std::ranges::sort(seeds, {}, &Seed::name);
  return seeds;
}

Seeds profile_seeds() {
  Seeds seeds = stored_inputs("seeds");
  std::erase_if(seeds, [](const Seed& seed) { return seed.target == "symbol-lists" || seed.target == "demangler"; });
  std::ranges::move(perf_seeds(), std::back_inserter(seeds));
  add_gmon_and_gperftools(seeds);
  add_exports(seeds);
  return seeds;
}

Seeds all_seeds() {
  Seeds seeds{{"symbol-lists", "jitdump", jitdump()}};
  for (const Seed& seed : profile_seeds()) {
    seeds.push_back(seed);
    if (seed.target == "snapshot") seeds.push_back({seed.target, seed.name + "-bare", bare_sections(seed.bytes)});
  }
  for (const Seed& seed : stored_inputs("seeds")) {
    if (seed.target == "symbol-lists") seeds.push_back(seed);
    if (seed.target != "demangler") continue;
    for (LineReader names(seed.bytes, seed.name); const auto name = names.next();)
      seeds.push_back({seed.target, std::to_string(names.line_number()), std::string(*name)});
  }
  add_programs(seeds);
  return seeds;
}

}  // namespace proflens::fuzz
