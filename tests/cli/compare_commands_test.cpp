// compare_commands_test.cpp: `diff`, `merge` and `annotate`, run as a user runs them.
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "builders/catch.h"
#include "builders/locations.h"
#include "builders/perf_file.h"
#include "builders/scratch.h"
#include "support/text.h"

namespace proflens::test {
namespace {

using nlohmann::json;

struct Folder : Scratch {
  Folder() {
    write("a.folded", "main;parse 2500\nmain;old 1000\nmain;print 6500\n");
    write("b.folded", "main;parse 5000\nmain;new|`x` 1000\nmain;print 6500\n");
  }
  [[nodiscard]] json json_of(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Finished finished = proflens(arguments);
    INFO(finished.err);
    REQUIRE(finished.status == 0);
    return json::parse(finished.out);
  }
};

json function_named(const json& report, const std::string& name) {
  for (const json& function : report["functions"]) {
    if (function["name"] == name) return function;
  }
  FAIL("no function named " << name);
  return {};
}

TEST_CASE("diff prints JSON, text, CSV and Markdown") {
  const Folder folder;
  const json diff = folder.json_of({"diff", "a.folded", "b.folded"});
  CHECK(diff["total"]["before"] == 10000);
  CHECK(diff["total"]["verdict"] == "worse");
  CHECK(diff["functions"][0]["name"] == "parse");
  CHECK(diff["functions"][0]["self"]["percent"] == 100);
  CHECK(function_named(diff, "old")["self"]["after"] == 0);
  CHECK(function_named(diff, "new|`x`")["self"]["percent"].is_null());
  CHECK(diff["paths"][0]["path"] == json{"main", "parse"});
  CHECK(diff["removed_paths_cost"] == 1000);

  const Finished text = folder.proflens({"diff", "a.folded", "b.folded"});
  CHECK(contains(text.out, "+100.0%"));
  CHECK(contains(text.out, "main > parse"));
  CHECK(contains(text.err, "[single-run]"));
  CHECK(contains(folder.proflens({"diff", "a.folded", "b.folded", "--format", "csv"}).out,
                 "\nparse,,,both,2500,5000,2500,100.00,"));
  CHECK(contains(folder.proflens({"diff", "a.folded", "b.folded", "--format", "markdown"}).out,
                 "| **worse** | `` new\\|`x` `` |"));
}

TEST_CASE("diff takes several runs a side, and gives their means") {
  const json diff = Folder().json_of({"diff", "--before", "a.folded", "b.folded", "--after", "b.folded", "b.folded"});
  CHECK(function_named(diff, "parse")["self"]["before"] == 3750);
  CHECK(diff["after"]["files"].size() == 2);
}

TEST_CASE("--fail-above trips only on a real change that is large enough") {
  const Folder folder;
  folder.write("few-a.folded", "main 10\n");
  folder.write("few-b.folded", "main 15\n");
  folder.write("zero.folded", "main 0\n");
  const auto status = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "diff");
    return folder.proflens(arguments).status;
  };
  CHECK(status({"a.folded", "b.folded"}) == 0);
  CHECK(status({"a.folded", "b.folded", "--fail-above", "20"}) == 1);
  CHECK(status({"a.folded", "b.folded", "--fail-above", "30"}) == 0);
  CHECK(status({"b.folded", "a.folded", "--fail-above", "0"}) == 0);
  CHECK(status({"few-a.folded", "few-b.folded", "--fail-above", "5"}) == 0);
  CHECK(status({"a.folded", "b.folded", "--fail-above", "50", "--focus", "parse"}) == 1);
  CHECK(status({"a.folded", "b.folded", "--fail-above", "5", "--focus", "print"}) == 0);
  CHECK(status({"a.folded", "b.folded", "--fail-above", "5", "--focus", "old"}) == 0);
  CHECK(status({"a.folded", "b.folded", "--fail-above", "5", "--focus", "misspelt"}) == 2);
  CHECK(status({"a.folded", "zero.folded", "--fail-above", "5"}) == 2);
  CHECK(status({"a.folded", "b.folded", "--fail-above", "5", "--normalize"}) == 2);
  CHECK(status({"a.folded"}) == 2);
}

TEST_CASE("diff writes files, but never over an input") {
  const Folder folder;
  for (const char* name : {"d.folded", "d.svg", "d.html"}) {
    CHECK(folder.proflens({"diff", "a.folded", "b.folded", "-o", name}).status == 0);
    CHECK(contains(read_file(folder.path(name)), "old"));
  }
  CHECK(contains(read_file(folder.path("d.folded")), "main;old 1000 0\n"));
  const std::string input = read_file(folder.path("b.folded"));
  CHECK(folder.proflens({"diff", "a.folded", "b.folded", "-o", "b.folded"}).status == 2);
  CHECK(folder.proflens({"merge", "a.folded", "b.folded", "-o", "b.folded"}).status == 2);
  CHECK(read_file(folder.path("b.folded")) == input);
}

TEST_CASE("merge writes a snapshot unless the name says otherwise") {
  const Folder folder;
  REQUIRE(folder.proflens({"merge", "a.folded", "b.folded", "-o", "sum"}).status == 0);
  CHECK(read_file(folder.path("sum")).starts_with("\x89proflens"));
  CHECK(function_named(folder.json_of({"report", "sum"}), "parse")["self"] == 7500);
  REQUIRE(folder.proflens({"merge", "sum", "a.folded", "-o", "more.folded"}).status == 0);
  CHECK(contains(read_file(folder.path("more.folded")), "main;parse 10000\n"));
}

constexpr std::string_view program = R"(volatile long sink;
static __attribute__((noinline)) void work(long n) {
  for (long i = 0; i < n; ++i) sink += i;
}
int main(void) {
  for (int i = 0; i < CALLS; ++i) work(1000);
  work(500000);
  return 0;
}
)";

TEST_CASE("load addresses matter to neither diff nor merge, and a snapshot outlives its binary") {
  const Folder folder;
  folder.write("app.c", program);
  folder.run("gcc -O1 -g -fPIE -pie -DCALLS=3 app.c -o app");
  const std::uint64_t work = std::stoull(folder.run("nm app | grep ' work$'"), nullptr, 16);
  for (const std::uint64_t base : {0x550000000000, 0x560000123000}) {
    PerfFile recording;
    recording.mmap(1, base, 0x4000, 0, folder.path("app"));
    for (int sample = 0; sample < 300; ++sample) recording.sample({.chain = {base + work}, .period = 1000});
    folder.write(base == 0x550000000000 ? "a.data" : "b.data", recording.file());
  }
  const json diff = folder.json_of({"diff", "a.data", "b.data"});
  CHECK(function_named(diff, "work")["self"]["before"] == 300'000);
  for (const json& function : diff["functions"]) CHECK(function["inclusive"]["change"] == 0);

  const json report = folder.json_of({"report", "a.data"});
  REQUIRE(folder.proflens({"merge", "a.data", "b.data", "-o", "sum"}).status == 0);
  REQUIRE(folder.proflens({"convert", "a.data", "-o", "a.snapshot"}).status == 0);
  folder.run("rm app");
  CHECK(function_named(folder.json_of({"report", "sum"}), "work")["self"] == 600'000);
  CHECK(folder.json_of({"report", "a.snapshot"}) == report);
}

TEST_CASE("each side's gmon.out is read with its own binary") {
  const Folder folder;
  for (const std::string calls : {"3", "8"}) {
    folder.write(calls + "/app.c", program);
    folder.run(fmt::format("cd {0} && gcc -O0 -g -pg -DCALLS={0} app.c -o app{0} && ./app{0}", calls));
  }
  const json diff =
      folder.json_of({"diff", "3/gmon.out", "8/gmon.out", "--before-binary", "3/app3", "--after-binary", "8/app8"});
  CHECK(function_named(diff, "work")["calls"] == json{{"before", 4}, {"after", 9}});
  REQUIRE(folder.proflens({"merge", "3/app3", "3/gmon.out", "3/gmon.out", "-o", "sum"}).status == 0);
  CHECK(function_named(folder.json_of({"report", "sum"}), "work")["calls"] == 8);
}

TEST_CASE("annotate gives callgrind's cost and calls by line, and finds sources that moved") {
  const Folder folder;
  folder.write("built/src/app.c", program);
  folder.run(
      "cd built && gcc -O1 -g -DCALLS=3 src/app.c -o app && valgrind -q --tool=callgrind --callgrind-out-file=../out "
      "./app");
  const json report = folder.json_of({"report", "out"});
  const json main = folder.json_of({"annotate", "out", "main"});
  CHECK(main["cost"]["self"] == function_named(report, "main")["self"]);
  CHECK(main["cost"]["inclusive"] == function_named(report, "main")["inclusive"]);
  std::map<int, json> lines;
  for (const json& line : main["lines"]) lines[line["line"]] = line;
  CHECK(lines[6]["callees"][0]["calls"] == 3);
  CHECK(lines[7]["source"] == "  work(500000);");
  CHECK(lines[7]["inclusive"] > 100 * lines[6]["inclusive"].get<long>());

  folder.run("mv built moved");
  const Finished lost = folder.proflens({"annotate", "out", "work"});
  CHECK(lost.status == 0);
  CHECK(contains(lost.err, "[missing-source]"));
  CHECK(contains(folder.proflens({"annotate", "out", "work", "--source-dir", "moved"}).out, "sink += i"));
  CHECK(contains(
      folder.proflens({"annotate", "out", "work", "--format", "csv", "--source-map", folder.path("built") + "=moved"})
          .out,
      "sink += i"));
  CHECK(folder.proflens({"annotate", "out", "no_such_function"}).status == 2);
}

}  // namespace
}  // namespace proflens::test
