// hostile_files_test.cpp: files that are not what a profile says, that change while read, or that a failure could harm.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/locations.h"
#include "builders/perf_file.h"
#include "builders/scratch.h"
#include "readers/load_profile.h"
#include "support/error.h"
#include "support/output.h"
#include "support/text.h"
#include "symbolize/jit_code.h"
#include "symbolize/kallsyms.h"
#include "symbolize/sampled_binary.h"

namespace proflens::test {
namespace {

// A test that blocks on a FIFO fails, and does not hang.
std::string proflens_with(const std::string& arguments) { return "timeout 60 " + proflens_program() + " " + arguments; }

TEST_CASE("a FIFO, a device, a folder, a huge file or a link to itself is passed over wherever a profile names it") {
  const std::string make = GENERATE("mkfifo $f", "ln -s /dev/zero $f", "mkdir $f", "truncate -s 64G $f", "ln -s $f $f");
  INFO(make);
  const Scratch scratch;
  scratch.write("main.c", "int main(void) { return 0; }\n");
  scratch.run(
      "gcc -g -gsplit-dwarf main.c -o split && gcc -g main.c -o linked && objcopy --only-keep-debug linked debug && "
      "objcopy -g --add-gnu-debuglink=debug linked && rm debug main.c *.dwo && "
      "for f in app perf-1.map jit-1.dump main.c debug split-main.dwo split.dwp a.out; do " +
      make + "; done");
  PerfFile file;
  std::uint64_t start = 0;
  for (const std::string& path : {scratch.path("app"), scratch.path("split"), scratch.path("linked"),
                                  scratch.path("jit-1.dump"), std::string("//anon")}) {
    file.mmap(1, start += 0x10000, 0x2000, 0, path);
    file.sample({{start + 0x112a}});
  }
  scratch.write("perf.data", file.file());
  CHECK(scratch.run(proflens_with("convert perf.data --sysroot . --to folded -o -")) == "[unknown] 3\nmain 2\n");
  CHECK(contains(scratch.shell(proflens_with("check perf.data")).out, "missing-binary"));

  scratch.write("callgrind.out", "events: Ir\nfl=" + scratch.path("main.c") + "\nfn=main\n1 12345\n");
  CHECK(contains(scratch.run(proflens_with("annotate callgrind.out main")), "12,345"));
  scratch.run("cp " + testdata("gmon/known_calls-x86_64.gmon") + " gmon.out");
  CHECK(contains(scratch.shell(proflens_with("check gmon.out")).out, "missing-binary"));
}

TEST_CASE("debug information that is absent or damaged gives a note") {
  const auto [flags, loss, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"-gsplit-dwarf", "rm *.dwo", "app-seed_program.dwo was not found"},
       {"&& cp app twin && dwz -m common app twin", "rm common", "common, which dwz made, was not found"},
       {"", "echo junk >junk && objcopy --update-section .debug_abbrev=junk app", "cannot be read"}}));
  const Scratch scratch;
  scratch.run("gcc -O2 -g " + source_file("tests/fuzz/seed_program.c") + " -o app " + flags);
  CHECK(SampledBinary(scratch.path("app")).profile.findings.empty());
  scratch.run(loss);
  const Profile profile = SampledBinary(scratch.path("app")).profile;
  REQUIRE(profile.findings.size() == 1);
  CHECK(profile.findings[0].code == "incomplete-debug-info");
  CHECK(profile.findings[0].share == 1);
  CHECK(contains(profile.findings[0].message, cause));
}

TEST_CASE("a perf map or kallsyms whose lines end in CR alone is read line by line") {
  CHECK(parse_perf_map("10 4 first\r20 4 second\r").symbols.at(1).name() == "second");
  CHECK(Kallsyms("c0001000 T _text\rc0002000 T work\r", nullptr).address_of("work") == Address(0xc0002000));
}

TEST_CASE("a recording that grows while it is read gives what was there, and one that shrinks a message") {
  PerfFile file;
  for (int count = 0; count < 5000; ++count) file.sample({{0x1000}});
  std::string folded;
  for (int count = 0; count < 5000; ++count) folded += "main;work 1\n";
  const std::string bytes = GENERATE_REF(file.file(), file.pipe(), folded);
  const Scratch scratch;
  const std::string path = scratch.path("input");
  const auto load_resized = [&](std::size_t size) {
    Input input = Input::open(scratch.write("input", bytes));
    std::filesystem::resize_file(path, size);
    return load_profile(std::move(input));
  };
  CHECK(load_resized(2 * bytes.size()).metrics.front().total == 5000);
  for (const std::size_t size : std::array<std::size_t, 4>{0, 8192, bytes.size() / 2, bytes.size() - 24})
    CHECK_THROWS_WITH(load_resized(size), path + ": the file shrank while it was read");
}

TEST_CASE("Ctrl-C or a kill in the middle of writing leaves the output as it was, and nothing else") {
  const Scratch scratch;
  scratch.write("folder/out", "old");
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
  const pid_t child = ::fork();
  if (child == 0) {
    std::signal(signal, SIG_DFL);
    Output out = Output::to_file(scratch.path("folder/out"));
    out << std::string(1 << 20, 'x');
    std::raise(signal);
    ::_exit(1);
  }
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  CHECK(WTERMSIG(status) == signal);
  CHECK(scratch.run("ls -A folder; cat folder/out") == "out\nold");
}

TEST_CASE("no command writes over an input, under any of its names") {
  const Scratch scratch;
  scratch.run("cp " + testdata("demo/perf.data") + " a && cp a b && cp " + testdata("demo/demo") +
              " . && cp demo other && echo 'ffffffff81000000 T _text' >kallsyms && "
              "ln -s a soft.folded && ln b hard.folded && ln demo demo.folded && ln other other.folded && "
              "ln kallsyms kallsyms.folded");
  const std::string before = scratch.run("cksum a b demo other kallsyms");
  for (const std::string command : {"convert a b", "merge a b", "diff a b", "diff --before a --after a b"}) {
    for (const std::string output :
         {"soft.folded", "hard.folded", "demo.folded", "other.folded --binary demo --binary other",
          "kallsyms.folded --kallsyms kallsyms"}) {
      INFO(command << " -o " << output);
      const Finished finished = scratch.shell(proflens_with(fmt::format("{} -o {}", command, output)));
      CHECK(finished.status == 2);
      CHECK(contains(finished.err, "this is an input"));
    }
  }
  CHECK(scratch.run("cksum a b demo other kallsyms") == before);
}

}  // namespace
}  // namespace proflens::test
