// callgrind_test.cpp: the callgrind grammar and its dialects, Valgrind's own files, and our export read back.
#include <fmt/core.h>

#include <random>

#include "builders/locations.h"
#include "builders/scratch.h"
#include "readers/callgrind/function_names.h"
#include "readers/reading.h"
#include "writers/callgrind_writer.h"

using namespace proflens;
using namespace proflens::test;

namespace {

const std::string from_valgrind = R"(# callgrind format
version: 1
creator: callgrind-3.19.0
cmd: ./app --fast
positions: instr line
events: Ir Dr
summary: 163 7

ob=(1) /opt/app
fl=(1) app.c
fn=(1) main
0x1000 10 3 1
jcnd=1/2 +8 +1
* *
jfi=(2) inline.h
jfn=(2) café
jump=1 0x2000 40
* *
fi=(2)
+4 +30 10
cfn=(2)
calls=2 0x2000 +5
* * 150 6
fe=(1)
+5 -28 0x0

fl=(2)
fn=(2)
0x2000 45 100 6
fi=(1)
+1 12 50

totals: 163 7
)";

Profile exported_and_read(const Profile& profile, bool keep_cycles = false) {
  std::string text;
  Output out = Output::to_string(text);
  WriteOptions options;
  options.keep_cycles = keep_cycles;
  write_callgrind(profile, options, out);
  out.commit();
  return read_bytes(text);
}

Figures lines_of(const Profile& profile) {
  Figures lines;
  for (std::size_t row = 0; row < profile.graph.self_locations.size(); ++row) {
    const Location& place = profile.locations[profile.graph.self_locations[row]];
    lines[fmt::format("{}:{}", profile.file_name(place.file), place.line)] += profile.graph.self_costs.row(row)[0];
  }
  return lines;
}

}  // namespace

TEST_CASE("compressed names and positions, jumps and inlined files are read") {
  const Profile profile = read_bytes(from_valgrind);
  // The callee has no cfi=, so it is in the current fi= file, and has one row.
  CHECK(profile.functions.size() == 2);
  CHECK(profile.file_name(profile.functions[id_of(profile, "café")].file) == "inline.h");
  CHECK(profile.functions[id_of(profile, "café")].line == 45);
  CHECK(lines_of(profile) == Figures{{"app.c:10", 3}, {"inline.h:40", 10}, {"inline.h:45", 100}, {"app.c:12", 50}});
  CHECK(inclusive_of(profile) == Figures{{"main", 163}, {"café", 150}});
  CHECK(arcs_of(profile) == Figures{{"main>café", 2}});
  CHECK(profile.metrics.back() == Metric{.name = "Dr", .exact = true, .total = 7});
  CHECK(profile.description.command == "./app --fast");
  CHECK(profile.modules.front().is_main);
  CHECK(profile.findings.empty());
  CHECK(self_of(read_bytes(from_valgrind, {.keep_line_costs = false})) == self_of(profile));
}

TEST_CASE("a callgrind file reads the same however it was saved") {
  for (const std::string& form : saved_forms_of(from_valgrind)) {
    const Profile profile = read_bytes(form);
    CHECK(profile.graph == read_bytes(from_valgrind).graph);
    CHECK(self_of(profile) == Figures{{"main", 13}, {"café", 150}});
    CHECK(profile.findings.empty());
  }
}

TEST_CASE("fn= returns to the fl= file") {
  const Profile profile = read_bytes("events: Ir\nfl=a.c\nfn=f\n1 1\nfi=b.h\n2 1\nfn=g\n3 1\nfn=f\n4 1\n");
  CHECK(profile.functions.size() == 2);
  CHECK(lines_of(profile) == Figures{{"a.c:1", 1}, {"b.h:2", 1}, {"a.c:3", 1}, {"a.c:4", 1}});
}

TEST_CASE("parts add up by event name, and formulas become events") {
  const Profile profile = read_bytes(R"(event: Sum = Ir + 2 * Dr : Everything
event: Rest = Sum - 3 Dr
event: Bad = Nothing
events: Ir
fn=(1) f
1 10
totals: 10
part: 2
events: Dr Ir
fn=(1) g
1 3 20
totals: 3 20
)");
  Figures totals;
  for (const Metric& metric : profile.metrics) totals[metric.name] = metric.total;
  CHECK(totals == Figures{{"Ir", 30}, {"Dr", 3}, {"Sum", 36}, {"Rest", 27}});
  CHECK(self_of(profile) == Figures{{"f", 10}, {"g", 20}});
  CHECK(codes_of(profile) == "skipped-records");
}

TEST_CASE("converters that name a callee's file late, or not at all, give one row for it") {
  const std::string python =
      "events: Ticks\nfi=a.py\nfn=f\n1 5\ncfn=g\ncfi=b.py\nperhaps=new\ncalls=2 7\n1 9\nfi=b.py\nfn=g\n7 9\n";
  const std::string xdebug = "events: Time\nfl=b.php\nfn=g\n7 9\nfl=a.php\nfn=f\n1 5\ncfn=g\ncalls=2 0 0\n1 9\n";
  for (const std::string& text : {python, xdebug}) {
    const Profile profile = read_bytes(text);
    CHECK(profile.functions.size() == 2);
    CHECK(inclusive_of(profile) == Figures{{"f", 14}, {"g", 9}});
    CHECK_FALSE(profile.metrics.front().exact);
  }
}

TEST_CASE("suffixes come off a name, and its own apostrophes stay") {
  using namespace callgrind;
  const std::string name = GENERATE(
      "f", "(below main)", "<Iter<'a, T> as Iterator>::next", "call<for<'a> fn(&'a T) -> &'a T>",
      "main::'lambda'(int)::operator()(int) const", "A::operator<(A const&)", "operator<<", "bool operator< <int>(int)",
      "A::operator->() &&", "f<(char)'x'>()", "f<(1<2)>()", "<method 'read' of 'file' objects>");
  INFO(name);
  for (const std::string suffix : {"", "'2", "'main", "'12'g<'a>'(below main)", "'0x0000000000004990'g"}) {
    const std::string full = name + suffix;
    const SplitName split = split_name(full, Suffixes::recursion_and_callers);
    CHECK(split.function == name);
    CHECK((split.role == Role::reentered) == (suffix == "'2" || suffix.starts_with("'12")));
  }
  CHECK(split_name("require::/home/o'neil/a.php", Suffixes::recursion).function == "require::/home/o'neil/a.php");
  CHECK(split_name("foldl'", Suffixes::recursion_and_callers).function == "foldl'");
}

TEST_CASE("Valgrind's options change no function's cost, and its suffixes give exact inclusive costs") {
  const Scratch scratch;
  scratch.write("main.c", R"(volatile long sink;
    void spin(int n) { while (n--) sink++; }
    void odd(int n);
    void even(int n) { spin(100); if (n) odd(n - 1); }
    void odd(int n) { spin(3000); if (n) even(n - 1); }
    int main(void) { even(5); odd(0); even(0); odd(2); return 0; })");
  scratch.run("gcc -g -static main.c -o app");
  const auto record = [&](const std::string& options) {
    scratch.run("valgrind -q --tool=callgrind --callgrind-out-file=out " + options + " ./app");
    return load_profile(scratch.path("out"));
  };
  const Profile plain = record("");
  CHECK(plain.findings.empty());
  CHECK(calls_of(plain)["even"] == 5);
  CHECK(calls_of(plain)["odd"] == 6);
  CHECK_FALSE(function_costs(plain, MetricId(0)).estimated);
  // Collecting only inside a function measures its inclusive cost. A nested entry would toggle again, so only the
  // outermost is counted by Valgrind.
  CHECK(inclusive_of(plain)["even"] == record("--toggle-collect=even").metrics.front().total);

  for (const char* options : {"--dump-instr=yes --collect-jumps=yes --separate-callers=3 --separate-recs=4",
                              "--compress-strings=no --compress-pos=no --combine-dumps=yes --dump-before=odd"}) {
    INFO(options);
    const Profile other = record(options);
    CHECK(codes_of(other).empty());
    for (const char* name : {"main", "even", "odd", "spin"}) {
      CHECK(self_of(other)[name] == self_of(plain)[name]);
      CHECK(inclusive_of(other)[name] == inclusive_of(plain)[name]);
      CHECK(calls_of(other)[name] == calls_of(plain)[name]);
    }
  }
}

TEST_CASE("a graph with no root shows all its cost, none above the total, as an estimate") {
  const Scratch scratch;
  const std::string path =
      scratch.write("out", "events: Time\nfn=a\n1 10\ncfn=b\ncalls=5 1\n1 400\nfn=b\n1 30\ncfn=a\ncalls=4 1\n1 370\n");
  const Profile profile = load_profile(path);
  for (const auto& [name, cost] : inclusive_of(profile)) CHECK(cost <= 40);
  CHECK(function_costs(profile, MetricId(0)).estimated);
  const Profile folded = read_bytes(scratch.proflens({"convert", "out", "--to", "folded", "-o", "-"}).out);
  CHECK(folded.stacks_are_estimated);
  CHECK(self_of(folded) == Figures{{"a", 10}, {"b", 30}});
}

TEST_CASE("costs that contradict each other give a finding and a report") {
  const Profile profile = read_bytes("events: Ticks\nfn=f\n1 10\ncfn=g\ncalls=1 1\n1 900\nfn=g\n1 30\n");
  CHECK(required_finding(profile, "inconsistent-costs").functions == std::vector<std::string>{"g"});
  CHECK(inclusive_of(profile) == Figures{{"f", 40}, {"g", 30}});
  CHECK(codes_of(read_bytes(replaced(from_valgrind, "totals: 163", "totals: 200"))) == "inconsistent-costs");
}

TEST_CASE("a callgrind file cut anywhere gives an error or a finding") {
  for (std::size_t size = 0; size < from_valgrind.find("totals: 163") + 10; ++size) {
    INFO(size);
    try {
      const Profile profile = read_bytes(from_valgrind.substr(0, size));
      CHECK_FALSE(codes_of(profile, Severity::warning).empty());
      CHECK(profile.metrics.front().total <= 163);
    } catch (const Error&) {
      CHECK(size <= from_valgrind.find("summary"));
    }
  }
}

TEST_CASE("a bad callgrind line is refused by its number") {
  for (const char* line : {"1 2x", "1 2 3", "1 1.5", "1 99999999999999999999", "fn=(9)", "calls=1 1", "what is this"}) {
    CHECK(contains(error_of(fmt::format("events: Ir\nfn=f\n{}\n1 1\n", line)), "line 3: "));
  }
  CHECK(contains(error_of("events: Ir\nfn=f\n1 9223372036854775807\n1 1\n"), "64 bits"));
}

TEST_CASE("our export of random stacks reads back with the same costs, no proxy and no counts") {
  std::mt19937 random(11);
  const std::vector<std::string> names{"a", "b", "c", "d", "e", "f'", "<g<'a>>", "(1) h"};
  for (int round = 0; round < 100; ++round) {
    std::string text;
    for (int stack = 0; stack < 8; ++stack) {
      for (unsigned depth = 1 + random() % 6; depth > 0; --depth)
        text += names[random() % names.size()] + (depth > 1 ? ";" : "");
      text += fmt::format(" {}\n", 1 + random() % 100);
    }
    INFO(text);
    const Profile source = read_bytes(text);
    const Profile back = exported_and_read(source);
    REQUIRE(back.functions.size() == source.functions.size());
    REQUIRE(self_of(back) == self_of(source));
    REQUIRE(inclusive_of(back) == inclusive_of(source));
    REQUIRE(calls_of(back).empty());
    REQUIRE(back.metrics == source.metrics);
    REQUIRE(back.findings.empty());
    REQUIRE(self_of(exported_and_read(source, true)) == self_of(source));
  }
}

TEST_CASE("our export of arcs reads back with the same calls") {
  for (const Profile& source : {load_profile(testdata("gmon/known_calls-arm.gmon")), read_bytes(from_valgrind)}) {
    const Profile back = exported_and_read(source);
    CHECK(back.functions.size() == source.functions.size());
    CHECK(arcs_of(back) == arcs_of(source));
    CHECK(self_of(back) == self_of(source));
    CHECK(inclusive_of(back) == inclusive_of(source));
    CHECK(back.metrics == source.metrics);
    CHECK(function_costs(back, MetricId(0)).estimated == function_costs(source, MetricId(0)).estimated);
  }
}
