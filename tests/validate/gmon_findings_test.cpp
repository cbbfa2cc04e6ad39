// gmon_findings_test.cpp: each way in which a gmon.out goes wrong is reproduced, and its true cause is named.
#include <fmt/core.h>

#include "builders/locations.h"
#include "builders/scratch.h"
#include "readers/built_gmon.h"

using namespace proflens;
using namespace proflens::test;

namespace {

constexpr std::string_view spinner = R"(
  #include <time.h>
  volatile long sink;
  void spin(void) { for (int i = 0; i < 1000000; i++) sink += i; }
  void work(void) { while (clock() < 150000) spin(); }
)";

Profile run_program(const Scratch& scratch, std::string_view source, std::string_view build = "gcc -pg main.c") {
  scratch.write("main.c", source);
  scratch.run(fmt::format("{} -o program && ./program", build));
  return load_profile(scratch.path("gmon.out"));
}

std::string first_cause(const Finding& finding) {
  const std::size_t start = finding.message.find("(1)");
  return finding.message.substr(start, finding.message.find("(2)") - start);
}

// Keeps the header and the calls of a little-endian, 64-bit file.
std::string without_ticks(std::string file) {
  const std::size_t size = 2 * load<std::uint32_t>(as_bytes(file).data() + 37, std::endian::little);
  return file.replace(61, size, size, '\0');
}

}  // namespace

TEST_CASE("a server that never exits is not reported from another program's gmon.out") {
  const Scratch scratch;
  scratch.run(fmt::format("gcc -pg {} -o server && gcc -pg {} -o check_config && ./check_config",
                          testdata("gmon/coroutine_server.c"), testdata("gmon/check_config.c")));
  CHECK(scratch.shell("timeout 0.1 ./server").status == 124);

  const Finished report = scratch.proflens({"report", "server", "gmon.out"});
  CHECK(report.status == 2);
  CHECK(report.out.empty());
  CHECK(contains(report.err, "It fits check_config"));
  const Finished check = scratch.proflens({"check", "gmon.out", "--binary", "server", "--format", "json"});
  CHECK(check.status == 1);
  CHECK(contains(check.out, "wrong-binary"));
  CHECK_FALSE(contains(check.out, "no-time-samples"));
  CHECK_FALSE(contains(check.out, "parse_request"));

  // The coroutines were never at fault.
  scratch.run("./server 700");
  const Profile profile = load_profile(scratch.path("gmon.out"));
  CHECK(codes_of(profile, Severity::note, "few-samples").empty());
  CHECK(inclusive_of(profile)["serve_connection"] > profile.metrics.front().total * 9 / 10);
}

TEST_CASE("a program rebuilt with one more function is the wrong binary, wherever the function goes") {
  const std::string compiler =
      GENERATE("gcc", "gcc -s", "aarch64-linux-gnu-gcc", "arm-linux-gnueabihf-gcc", "powerpc-linux-gnu-gcc");
  INFO(compiler);
  const std::string target = compiler.substr(0, compiler.rfind('-'));
  const std::string emulator =
      compiler.starts_with("gcc")
          ? ""
          : fmt::format("qemu-{} -L /usr/{}", replaced(target.substr(0, target.find('-')), "powerpc", "ppc"), target);
  const Scratch scratch;
  const std::string source = read_file(testdata("gmon/known_calls.c"));
  const auto build = [&](const std::string& text) {
    scratch.write("main.c", text);
    scratch.run(compiler + " -O2 -pg main.c");
  };
  build(source);
  scratch.run(emulator + " ./a.out");
  CHECK(load_profile(scratch.path("gmon.out")).modules.front().status != BinaryStatus::mismatched);
  for (const std::string& changed : {"void added(void) {}\n" + source, source + "void added(void) {}\n"}) {
    build(changed);
    CHECK_THROWS_AS(load_profile(scratch.path("gmon.out")), Error);
    const Profile profile = load_profile(scratch.path("gmon.out"), {.accept_wrong_binary = true});
    CHECK(codes_of(profile) == "wrong-binary");
    CHECK(profile.functions.size() == 1);
  }
}

TEST_CASE("functions that only changed places are caught by their calls of mcount") {
  const Scratch scratch;
  const std::string small = "void small(void) { sink++; }";
  const std::string large = "void large(void) { sink++; sink++; sink++; }";
  const std::string main = "int main(void) { small(); large(); return 0; }";
  run_program(scratch, "volatile int sink;" + small + large + main);
  scratch.write("main.c", "volatile int sink;" + large + small + main);
  scratch.run("gcc -pg main.c -o program");
  CHECK(contains(
      required_finding(load_profile(scratch.path("gmon.out"), {.accept_wrong_binary = true}), "wrong-binary").message,
      "no call of mcount"));
}

TEST_CASE("addresses that fit no code, and another architecture, are the wrong binary") {
  BuiltGmon built{.low = 0x70001000, .high = 0x70001100};
  built.bins[2] = 100;
  built.arcs = {{0x70001010, 0x70001024, 5}};
  for (const std::string& file : {built.gnu(), built.bsd(true), read_file(testdata("gmon/known_calls-arm.gmon")),
                                  read_file(testdata("gmon/known_calls-aarch64.gmon"))}) {
    const LoadOptions options{.search = {.binaries = {testdata("gmon/known_calls-x86_64")}},
                              .accept_wrong_binary = true};
    CHECK(codes_of(read_bytes(file, options)) == "wrong-binary");
  }
}

TEST_CASE("a program's own SIGPROF handler is named as the cause of missing time") {
  const std::string source = testdata("gmon/own_sigprof.c");
  const Scratch scratch;
  const std::string build = GENERATE("gcc -O2 -pg {} && ./a.out", "gcc -static -pg {} && ./a.out",
                                     "i686-linux-gnu-gcc -O2 -pg {} && qemu-i386 -L /usr/i686-linux-gnu a.out",
                                     "arm-linux-gnueabihf-gcc -O2 -pg {} && qemu-arm -L /usr/arm-linux-gnueabihf a.out",
                                     "aarch64-linux-gnu-gcc -O2 -pg {} && qemu-aarch64 -L /usr/aarch64-linux-gnu a.out",
                                     "powerpc-linux-gnu-gcc -O2 -pg {} && qemu-ppc -L /usr/powerpc-linux-gnu a.out");
  INFO(build);
  scratch.run(replaced(build, "{}", source));
  const Profile profile = load_profile(scratch.path("gmon.out"));
  CHECK(calls_of(profile)["filter_block"] == 1000);
  // A tick can come before the handler is set.
  const Finding finding =
      required_finding(profile, profile.metrics.front().total == 0 ? "no-time-samples" : "timer-conflict");
  CHECK(contains(first_cause(finding), "start_watchdog passes it to sigaction"));
}

TEST_CASE("a handler that is set late leaves some ticks, and a warning") {
  const Scratch scratch;
  const Profile profile =
      run_program(scratch, std::string(spinner) +
                               "#include <signal.h>\nint main(void) { work(); signal(SIGPROF, SIG_IGN); spin(); }");
  CHECK(required_finding(profile, "timer-conflict").functions == std::vector<std::string>{"main"});
}

TEST_CASE("with no ticks, the counts stay and the causes follow the evidence") {
  const auto [body, cause] = GENERATE(table<std::string, std::string>(
      {{"signal(SIGINT, SIG_IGN); usleep(1000); step();", "too short, or blocked"},
       {"struct itimerval off = {0}; setitimer(ITIMER_PROF, &off, 0); step();", "resets ITIMER_PROF"},
       {"sigset_t set = {0}; sigaddset(&set, SIGPROF); sigprocmask(SIG_BLOCK, &set, 0); step();", "blocks SIGPROF"},
       {"if (fork()) { wait(0); _exit(0); } for (int i = 0; i < 6000000; i++) step();", "forked child"},
       {"for (int i = 0; i < 6000000; i++) step();", "does not deliver the profiling timer"}}));
  const Scratch scratch;
  run_program(scratch,
              "#include <signal.h>\n#include <sys/time.h>\n#include <sys/wait.h>\n#include <unistd.h>\nvoid step(void) "
              "{} int main(void) {" +
                  body + "}");
  scratch.write("gmon.out", without_ticks(read_file(scratch.path("gmon.out"))));
  const Finding finding = required_finding(load_profile(scratch.path("gmon.out")), "no-time-samples");
  CHECK(finding.severity == Severity::error);
  CHECK(contains(first_cause(finding), cause));
  const std::string report = scratch.proflens({"report", "gmon.out"}).out;
  CHECK(contains(report, "step"));
  CHECK_FALSE(contains(report, "%"));
}

TEST_CASE("-pg given only when linking is named, as are both things that are absent") {
  const Scratch scratch;
  run_program(scratch, "void step(void) {} int main(void) { step(); }", "gcc -c main.c && gcc -pg main.o");
  scratch.write("gmon.out", without_ticks(read_file(scratch.path("gmon.out"))));
  const Profile profile = load_profile(scratch.path("gmon.out"));
  CHECK(codes_of(profile) == "no-call-arcs no-time-samples");
  CHECK(contains(required_finding(profile, "no-call-arcs").message, "none of its code was compiled with it"));
}

TEST_CASE("code built partly without -pg is named, with its share") {
  const Scratch scratch;
  scratch.write("plain.c", spinner);
  const Profile profile =
      run_program(scratch, "void work(void); void start(void) { work(); } int main(void) { start(); }",
                  "gcc -c plain.c && gcc -pg main.c plain.o");
  const Finding finding = required_finding(profile, "partly-instrumented");
  CHECK(finding.severity == Severity::warning);
  CHECK(finding.share > 0.8);
  CHECK(finding.functions.front() == "spin");
}

TEST_CASE("a shared library built with -pg does not make the binary wrong") {
  const Scratch scratch;
  scratch.write("library.c", "void in_library(void) {}");
  const Profile profile = run_program(scratch, "void in_library(void); int main(void) { in_library(); }",
                                      "gcc -pg -shared -fPIC library.c -o libsmall.so && gcc -pg main.c ./libsmall.so");
  CHECK(arcs_of(profile) == Figures{{"main>in_library@plt", 1}});
}

TEST_CASE("threads, tail calls and a stripped binary each get their finding") {
  const Scratch scratch;
  const Profile threaded = run_program(scratch, R"(#include <pthread.h>
    void step(void) {}
    void* run(void* unused) { step(); return unused; }
    int main(void) { pthread_t thread; pthread_create(&thread, 0, run, 0); pthread_join(thread, 0); })");
  CHECK(required_finding(threaded, "threads-lose-calls").severity == Severity::warning);

  const std::string source = R"(volatile int sink;
    __attribute__((noinline)) void last(void) { sink++; }
    __attribute__((noinline)) void first(void) { sink++; last(); }
    int main(void) { first(); return 0; })";
  CHECK(required_finding(run_program(scratch, source, "gcc -O2 -pg main.c"), "tail-calls").functions.front() ==
        "first");
  CHECK(required_finding(run_program(scratch, source, "gcc -s -pg main.c"), "missing-symbols").severity ==
        Severity::note);
}

TEST_CASE("counters near their limits, and few ticks, are reported") {
  BuiltGmon built;
  built.arcs = {{0x1010, 0x1024, 5}};
  const auto codes = [&] { return codes_of(read_bytes(built.gnu()), Severity::note, "missing-binary"); };
  built.bins[1] = 9;
  CHECK(codes() == "few-samples");
  built.bins[1] = 40'000;
  CHECK(codes().empty());
  built.arcs.resize(48, built.arcs.front());
  CHECK(codes() == "arc-table-nearly-full");
  built.arcs = {{0x1010, 0x1024, 4'000'000'000}};
  built.bins[1] = 64'000;
  CHECK(codes() == "call-count-overflow histogram-overflow");
}

TEST_CASE("the program is found in a build folder, and a second build that fits is mentioned") {
  const Scratch scratch;
  scratch.write("main.c", "void STEP(void) {} int main(void) { STEP(); }");
  scratch.run("mkdir build && gcc -pg -DSTEP=step main.c -o build/program && build/program");
  CHECK(calls_of(load_profile(scratch.path("gmon.out"))) == Figures{{"step", 1}});
  scratch.run("gcc -pg -DSTEP=renamed main.c -o build/other");
  CHECK(contains(codes_of(load_profile(scratch.path("gmon.out"))), "ambiguous-binary"));
}
