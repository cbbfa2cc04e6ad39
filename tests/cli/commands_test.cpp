// commands_test.cpp: the commands, their output formats and their exit statuses, as a script sees them.
#include <nlohmann/json.hpp>

#include "builders/catch.h"
#include "builders/locations.h"
#include "builders/perf_file.h"
#include "builders/scratch.h"
#include "support/text.h"
#include "writers/export_formats.h"

namespace proflens::test {
namespace {

using nlohmann::json;

json json_of(const Scratch& scratch, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Finished finished = scratch.proflens(arguments);
  INFO(finished.err);
  REQUIRE(finished.status <= 1);
  return json::parse(finished.out);
}

TEST_CASE("the demo recording has the self costs that perf gives") {
  const Scratch scratch;
  scratch.write("perf.data", read_file(testdata("demo/perf.data")));
  scratch.write("root/tmp/example/demo", read_file(testdata("demo/demo")));
  std::map<std::string, Cost> by_perf;
  std::istringstream lines(scratch.run("perf script -i perf.data --symfs root -G -F period,ip,sym"));
  Cost period = 0;
  Cost total = 0;
  for (std::string address, name; lines >> period >> address >> name; total += period) by_perf[name] += period;

  const json report = json_of(scratch, {"report", "perf.data", "--sysroot", "root", "--no-inline"});
  std::map<std::string, Cost> ours;
  for (const json& function : report["functions"]) {
    if (function["self"] != 0) ours[function["name"]] = function["self"];
    CHECK(function["calls"].is_null());
  }
  CHECK(ours == by_perf);
  CHECK(report["events"][0]["total"] == total);
  CHECK(report["inclusive"] == "measured");
  CHECK(json_of(scratch, {"info", "perf.data"})["events"] == report["events"]);
}

TEST_CASE("reports come as text, JSON and CSV") {
  const Scratch scratch;
  scratch.write("p", "main;even;odd;even 30\nmain;print 10\n");
  const auto out_of = [&](const std::vector<std::string>& arguments) { return scratch.proflens(arguments).out; };
  CHECK(out_of({"report", "p", "--top", "1", "--format", "csv"}) ==
        "self,inclusive,calls,name,object,file\n30,30,,even,,\n");
  CHECK(contains(out_of({"report", "p"}), "  30  75.00%         30   75.00%  even\n"));
  CHECK(contains(out_of({"report", "p", "--tree"}), "30   75.00%     0   0.00%    odd\n"));
  CHECK(contains(out_of({"report", "p", "--tree", "--top", "2", "--format", "csv"}), "\n1,30,0,even,,\n"));
  CHECK(json_of(scratch, {"report", "p", "--tree"})["tree"][3]["depth"] == 3);
  CHECK(contains(out_of({"report", "p", "--callees", "main"}), "10  25.00%  print\n"));
  CHECK(out_of({"report", "p", "--callers", "print", "--format", "csv"}) ==
        "cost,calls,caller,callee\n10,,main,print\n");
  CHECK(json_of(scratch, {"report", "p", "--callers", "even"})["functions"][0]["callers"].size() == 2);
  CHECK(contains(out_of({"cycles", "p"}), "real recursion"));
  CHECK(contains(out_of({"cycles", "p", "--format", "csv"}), "1,recursion,30,30,even"));
  const json cycle = json_of(scratch, {"cycles", "p"})["cycles"][0];
  CHECK(cycle["kind"] == "recursion");
  CHECK(cycle["members"].size() == 2);
  CHECK(contains(out_of({"info", testdata("demo/perf.data")}), "found at:   " + testdata("demo/demo")));
}

TEST_CASE("a shortened tree keeps its heaviest paths") {
  const Scratch scratch;
  scratch.write("ties", "main;a;x 10\nmain;a;y 10\nmain;a;z 10\nmain;b 25\n");
  scratch.write("cancelling", "main;a;x 100\nmain;a;y -100\nmain;b 5\n");
  const auto names = [&](const std::string& file, const std::string& option, const std::string& value) {
    const json report = json_of(scratch, {"report", file, "--tree", option, value});
    std::string listed;
    for (const json& node : report["tree"]) listed += node["name"].get<std::string>() + " ";
    return listed;
  };
  CHECK(names("ties", "--top", "0").empty());
  CHECK(names("ties", "--top", "4") == "main a x b ");
  CHECK(names("ties", "--top", "6") == "main a x y z b ");
  CHECK(names("ties", "--min-percent", "20%") == "main a b ");
  CHECK(names("cancelling", "--min-percent", "1") == "main b a x y ");
}

TEST_CASE("a note explains an empty selection, and a format that the file's name does not suggest") {
  const Scratch scratch;
  scratch.write("p", "main 1000\n");
  const auto [arguments, is_noted] =
      GENERATE(table<std::string, bool>({{"report p --focus absent", true},
                                         {"merge p p --focus absent -o sum", true},
                                         {"report p --focus main", false},
                                         {"convert p -o graph.png", true},
                                         {"merge p p -o callgrind.out", true},
                                         {"convert p -o callgrind.out.7", false},
                                         {"convert p -o graph.svg", false},
                                         {"convert p -o graph.txt --to folded", false}}));
  const Finished finished = scratch.shell(proflens_program() + " " + arguments);
  INFO(arguments << "\n" << finished.err);
  CHECK(finished.status == 0);
  CHECK(finished.err.starts_with("note: ") == is_noted);
}

TEST_CASE("help is also a command") {
  const Scratch scratch;
  CHECK(contains(scratch.proflens({"help"}).out, "Commands"));
  CHECK(contains(scratch.proflens({"help", "convert"}).out, ".pb.gz"));
}

TEST_CASE("samples are selected by process, thread, name, CPU and time") {
  const Scratch scratch;
  PerfFile file;
  file.comm(1, 1, "one");
  file.comm(1, 2, "worker");
  file.comm(3, 3, "three");
  for (std::uint32_t index = 0; index < 3; ++index) {
    file.time = (100 + index) * 1'000'000'000ULL;
    file.sample({{0x10}, 1U << index, index == 2 ? 3 : 1, static_cast<std::int32_t>(index + 1), 0, index % 2});
  }
  scratch.write("p", file.file());
  const auto [option, value, total] = GENERATE(table<std::string, std::string, int>({{"--pid", "1", 3},
                                                                                     {"--tid", "2,3", 6},
                                                                                     {"--comm", "worker", 2},
                                                                                     {"--cpu", "0", 5},
                                                                                     {"--time", "0.5,1.5", 2},
                                                                                     {"--time", "1.5,", 4},
                                                                                     {"--time", "100.5,101.5", 2}}));
  INFO(option << " " << value);
  CHECK(json_of(scratch, {"report", option, value, "p"})["events"][0]["total"] == total);
}

TEST_CASE("check exits 1 for a warning, and every command shows it") {
  const Scratch scratch;
  const std::string broken = testdata("stacks/crypto_tcp.data");
  CHECK(scratch.proflens({"check", testdata("demo/perf.data")}).status == 0);
  CHECK(scratch.proflens({"check", broken}).status == 1);
  CHECK(json_of(scratch, {"check", broken})["findings"][0]["code"] == "no-frame-pointers");
  CHECK(contains(scratch.proflens({"check", broken, "--format", "csv"}).out, "\nno-frame-pointers,warning,"));
  for (const std::string command : {"report", "cycles", "info", "convert -o out"}) {
    const Finished finished = scratch.shell(proflens_program() + " " + command + " " + broken);
    CHECK(finished.status == 0);
    CHECK(contains(finished.err, "[no-frame-pointers]"));
  }
}

TEST_CASE("a failure exits 2 with its cause, and leaves the output as it was") {
  const Scratch scratch;
  scratch.write("p", "main 1\n");
  scratch.write("negative", "main -1\n");
  scratch.write("junk", "\x01\x02\x03 no profile");
  scratch.write("out", "old");
  const auto [arguments, message] =
      GENERATE(table<std::string, std::string>({{"convert junk -o out", "junk: offset 0: not a profile"},
                                                {"convert absent -o out", "absent: cannot open"},
                                                {"convert negative -o out", "negative costs"},
                                                {"convert p -o p", "p: this is an input"},
                                                {"convert - -o p <p", "p: this is an input"},
                                                {"convert p -o out --event cycles", "no event is named 'cycles'"},
                                                {"convert p -o out --to pdf", "pdf"},
                                                {"convert p -o absent/out", "absent/out: cannot create"},
                                                {"convert p -o /dev/full", "No space left"},
                                                {"report p --time soon", "FROM,TO"},
                                                {"report p --binary absent", "absent: cannot open"},
                                                {"report gmon.out", "normal exit"},
                                                {"report p --top -1", "--top"},
                                                {"report p --top ''", "'' is not a whole number"},
                                                {"report p --pid 1,x", "'x' is not a whole number"},
                                                {"report p --pid ''", "'' is not a whole number"},
                                                {"report p --callers ''", "must not be empty"},
                                                {"convert p -o ''", "must not be empty"},
                                                {"diff p p --fail-above ''", "'' is not a percentage"},
                                                {"report", "FILE is required"},
                                                {"explain p", "explain"},
                                                {"", "Commands"}}));
  const Finished finished = scratch.shell(proflens_program() + " " + arguments);
  INFO(arguments << "\n" << finished.err);
  CHECK(finished.status == 2);
  CHECK(contains(finished.err, message));
  CHECK(scratch.run("cat out p") == "oldmain 1\n");
}

TEST_CASE("an output survives a file size limit, and a closed pipe gives no message") {
  const Scratch scratch;
  scratch.write("out", "old");
  CHECK(scratch
            .shell("trap '' XFSZ; ulimit -f 1; " + proflens_program() + " convert " + testdata("demo/perf.data") +
                   " -o out")
            .status != 0);
  CHECK(scratch.run("cat out; ls -A | grep -c proflens- || true") == "old0\n");
  scratch.run("seq 50000 | sed 's/.*/main;f& 1/' >p");
  CHECK(scratch.shell(proflens_program() + " report p | head -n 1").err.empty());
}

TEST_CASE("hostile names stay text in every output") {
  const Scratch scratch;
  scratch.write("p", "main;=cmd(\"a\");</script><b>;\x1b[31mred\xff 5\n");
  for (const ExportFormat& format : export_formats()) {
    if (format.name == "pprof" || format.name == "snapshot") continue;
    const std::string text = scratch.proflens({"convert", "p", "--to", std::string(format.name), "-o", "-"}).out;
    INFO(format.name);
    CHECK(contains(text, "red"));
    CHECK(text.find_first_of("\x1b\xff") == std::string::npos);
    if (format.name == "svg" || format.name == "html") CHECK(!contains(text, "</script><b>"));
  }
  CHECK(scratch.proflens({"report", "p", "--tree"}).out.find_first_of("\x1b\xff") == std::string::npos);
  CHECK(contains(scratch.proflens({"report", "p", "--format", "csv"}).out, "\"'=cmd(\"\"a\"\")\""));
  CHECK(json_of(scratch, {"report", "p"})["functions"][0]["name"] == "\x1b[31mred\xef\xbf\xbd");
}

}  // namespace
}  // namespace proflens::test
