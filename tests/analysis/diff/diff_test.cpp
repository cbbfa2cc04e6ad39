// diff_test.cpp: matching across builds, verdicts, and the rates at which simulated runs are judged wrongly.
#include "analysis/diff/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/diff/simulated_runs.h"
#include "analysis/diff/stable_names.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "model/invariants.h"
#include "support/error.h"

namespace proflens::test {
namespace {

using Names = std::set<std::string>;

Diff compare(const Profile& before, const Profile& after, const DiffOptions& options = {}) {
  return compare_profiles({&before}, {&after}, options);
}
Diff compare(std::string_view before, std::string_view after, const DiffOptions& options = {}) {
  return compare(draw_stacks(before), draw_stacks(after), options);
}

const FunctionChange& row(const Diff& diff, std::string_view name) { return diff.functions[id_of(diff.profile, name)]; }

Names flagged(const Diff& diff) {
  Names names;
  for (const FunctionId id : diff.ranking) {
    if (diff.functions[id].is_real()) names.insert(diff.profile.functions[id].name);
  }
  return names;
}

bool has_finding(const Diff& diff, std::string_view code) {
  return std::ranges::count(diff.findings, code, &Finding::code) > 0;
}

Profile counted(Profile profile) {
  profile.metrics.front().exact = true;
  return profile;
}

struct Placed {
  std::string name;
  std::string module;
  std::string file;
  std::uint32_t samples;
};

// The first function's module is the program.
Profile flat_profile(const std::vector<Placed>& functions) {
  Profile profile = draw_stacks("");
  ProfileBuilder builder(profile);
  for (const Placed& placed : functions) {
    const FunctionId function = builder.function(placed.name, builder.module(placed.module), builder.file(placed.file));
    const StackId stack = profile.stacks.child({}, Frame(builder.location(function)));
    profile.samples.push_back(
        {.weight = placed.samples, .stack = stack, .metric = MetricId(0), .count = placed.samples});
  }
  profile.modules.front().is_main = true;
  check_and_total(profile);
  return profile;
}

// Each sample stands for `period` of the event.
Profile of_event(std::string_view stacks, const std::string& name, const std::string& unit, Cost period = 1) {
  Profile profile = draw_stacks(stacks);
  profile.metrics.front().name = name;
  profile.metrics.front().unit = unit;
  for (Sample& sample : profile.samples) sample.weight *= period;
  check_and_total(profile);
  return profile;
}

TEST_CASE("names lose what differs between builds, and nothing else") {
  for (const char* name : {"parse.isra.0", "parse.constprop.1.isra.0", "parse.part.2", "parse.cold", "parse.cold.7",
                           "parse.llvm.8812345678901234567", "parse.lto_priv.0.cold",
                           "parse [clone .isra.0] [clone .cold]", "parse (.llvm.123)", "parse::h0123456789abcdef",
                           "parse::h0123456789abcdef.llvm.42", "parse@@GLIBC_2.2.5", "parse.__uniq.1234.llvm.5"}) {
    CHECK(stable_function_name(name) == "parse");
  }
  CHECK(stable_function_name("_ZN3app5parse17h0123456789abcdefE") == "_ZN3app5parseE");
  CHECK(stable_function_name("app[4f2a9c0d1e3b5a67]::parse") == "app::parse");
  for (const char* name : {"main.func1.2", "runtime.init.0", "mime.part", "puts@plt", "std::hash<int>", ".cold",
                           "a.coldness", "run (.venv/app.py:12)"}) {
    CHECK(stable_function_name(name) == name);
  }
  for (const char* path :
       {"/lib/libz.so.1.2.13", "/opt/libz.so", "libz-1.3.so", "libz-0123456789abcdef.so", "/x/libz.so.1 (deleted)"}) {
    CHECK(stable_module_name(path) == "libz.so");
  }
  CHECK(stable_module_name("libpython3.11.so.1.0") == stable_module_name("libpython3.12.so.1.0"));
  CHECK(stable_module_name("/tmp/perf-12.map") == stable_module_name("/tmp/perf-345.map"));
  CHECK(stable_module_name("libfoo1.so") != stable_module_name("libfoo2.so"));
}

TEST_CASE("hashes and clone suffixes give one row with no change") {
  const Diff diff = compare("main;app::run::h0123456789abcdef.llvm.111 9000\nmain;lex 4000\nmain;lex;lex.part.0 1000",
                            "main;app::run::hfedcba9876543210.llvm.222 9000\nmain;lex.isra.0 5000");
  CHECK(diff.functions.size() == 3);
  CHECK(row(diff, "app::run").self.difference() == 0);
  CHECK(row(diff, "lex").inclusive.before == 5000);
  CHECK(diff.tree.nodes.size() == 4);
  CHECK(flagged(diff).empty());
}

TEST_CASE("functions match whatever the folder, the program's name and the library's version") {
  const auto build = [](const std::string& root, const std::string& program, const std::string& library,
                        std::uint32_t varied) {
    return flat_profile({{"helper", program, root + "/net/util.c", 1000},
                         {"helper", program, root + "/disk/util.c", varied},
                         {"helper", library, "", 3000},
                         {"moved", program, root + (varied == 2000 ? "/old.c" : "/new.c"), 4000}});
  };
  const Diff diff = compare(build("/ci/base", "/ci/base/app", "/lib/libz.so.1.2", 2000),
                            build("/home/pr/7", "/home/pr/7/app-new", "/usr/lib/libz.so.1.3", 6000));
  REQUIRE(diff.functions.size() == 4);
  CHECK(diff.profile.file_name(diff.profile.functions[diff.ranking[0]].file) == "/home/pr/7/disk/util.c");
  CHECK(diff.functions[diff.ranking[0]].self.difference() == 4000);
  for (const FunctionId id : std::span(diff.ranking).subspan(1)) CHECK(diff.functions[id].self.difference() == 0);
}

TEST_CASE("a function follows a move to a new library, but not one between libraries that both sides have") {
  const Profile before = flat_profile(
      {{"main", "app", "", 10}, {"f", "app", "", 900}, {"init", "liba.so", "", 500}, {"b", "libb.so", "", 9}});
  const Profile after = flat_profile(
      {{"main", "app", "", 10}, {"f", "libnew.so", "", 900}, {"a", "liba.so", "", 1}, {"init", "libb.so", "", 500}});
  CHECK(flagged(compare(before, after)) == Names{"init"});
}

TEST_CASE("a function that only one side knows by its bare name is the same function") {
  CHECK(flagged(compare("main;lex(int) 900", "main;lex 900")).empty());
  CHECK(flagged(compare("main;lex(int) 900", "main;lex(long) 900")) == Names{"lex(int)", "lex(long)"});
}

TEST_CASE("functions that are named by address cannot be matched, and a finding says so") {
  CHECK(has_finding(compare("main;0x1100 900", "main;0x1140 900"), "unnamed-functions"));
  CHECK_FALSE(has_finding(compare("main;0x1100 900", "main;0x1100 2000"), "unnamed-functions"));
}

TEST_CASE("a change is measured against the function's own earlier cost") {
  const Diff diff = compare("main;a 25\nmain;b 75", "main;a 50\nmain;b 75\nmain;c 75");
  CHECK(readable_relative(row(diff, "a").self) == "+100.0%");
  CHECK(row(diff, "c").presence == Presence::added);
  CHECK(readable_relative(row(diff, "c").self, Presence::added) == "new");
  CHECK(has_finding(diff, "single-run"));
}

TEST_CASE("no samples against one is noise, and so is a change under a thousandth of the total") {
  const Diff diff = compare("main;a 100", "main;a 100\nmain;b 1");
  CHECK(flagged(diff).empty());
  for (const DiffNode& node : diff.tree.nodes) CHECK(node.inclusive.verdict == Verdict::noise);
  CHECK(flagged(compare("main;a 9000000\nmain;b 1000", "main;a 9000000\nmain;b 9000")).empty());
}

TEST_CASE("an empty side is a finding") {
  const Profile empty = of_event("", "samples", "count");
  const Profile full = of_event("main 500", "cpu-clock", "ns", 1000);
  for (const bool normalize : {false, true}) {
    for (const Diff& diff :
         {compare(empty, full, {.normalize = normalize}), compare(full, empty, {.normalize = normalize}),
          compare(empty, empty, {.normalize = normalize})}) {
      CHECK(has_finding(diff, "empty-side"));
      CHECK(std::isfinite(diff.total.relative().value_or(0)));
    }
  }
}

TEST_CASE("a parent whose children tripled is worse by inclusive cost, and recursion is charged once") {
  const Diff diff = compare("main;p 100\nmain;p;p;x 300\nmain;p;y 300", "main;p 100\nmain;p;p;x 900\nmain;p;y 900");
  CHECK(row(diff, "p").self.verdict == Verdict::noise);
  CHECK(row(diff, "p").inclusive.verdict == Verdict::worse);
  CHECK(row(diff, "p").inclusive.after == 1900);
  CHECK(row(diff, "x").self.low > 0);
  CHECK(row(diff, "x").self.high > 600);
}

TEST_CASE("removed paths stay in the tree, and add up to the removed cost") {
  const std::vector<Profile> before{draw_stacks("main;keep 500\nmain;old 300\nmain;old;tiny 1"),
                                    draw_stacks("main;keep 501\nmain;old 301\nmain;keep;gone 1"),
                                    draw_stacks("main;keep 500\nmain;old 300\nmain;other 1")};
  const Profile after = draw_stacks("main;keep 500");
  const Diff diff = compare_profiles({&before[0], &before[1], &before[2]}, {&after, &after, &after});
  CHECK(row(diff, "old").presence == Presence::removed);
  CHECK(row(diff, "old").self.after == 0);
  CHECK(row(diff, "old").self.verdict == Verdict::better);
  Cost removed = 0;
  for (const CallNodeId id : diff.tree.nodes.ids()) {
    const DiffNode& node = diff.tree.nodes[id];
    removed += node.presence == Presence::removed ? node.self.before : 0;
    Cost below = node.self.before;
    for (const CallNodeId child : diff.tree.children[id]) below += diff.tree.nodes[child].inclusive.before;
    CHECK(below == node.inclusive.before);
  }
  CHECK(removed == diff.removed_cost);
  CHECK(std::abs(removed - 301) <= 1);
}

TEST_CASE("the path that explains a change is the one that grew") {
  const Diff diff = compare("main;read;copy 1000\nmain;write;copy 1000", "main;read;copy 1010\nmain;write;copy 3000");
  REQUIRE(diff.explaining_paths.size() == 1);
  const DiffNode& caller = diff.tree.nodes[diff.tree.nodes[diff.explaining_paths[0]].parent];
  CHECK(caller.function == id_of(diff.profile, "write"));
  CHECK(caller.inclusive.verdict == Verdict::worse);
}

TEST_CASE("changed inlining is no change, either way") {
  const auto [called, inlined] = GENERATE(table<std::string, std::string>({
      {"main;g 100\nmain;g;f 800\nmain;g;f;h 500", "main;g 910\nmain;g;h 500"},
      {"main;g;f 800\nmain;g;f;e 700\nmain;k 900", "main;g 1480\nmain;k 900"},
      {"main;g;f 800\nmain;k;f 700", "main;g 800\nmain;k;f 700"},
      {"main;g;wrapper;h 900", "main;g;h 900"},
  }));
  for (const Diff& diff : {compare(called, inlined), compare(inlined, called)}) {
    CHECK(flagged(diff).empty());
    CHECK(has_finding(diff, "inlining-changed"));
    for (const DiffNode& node : diff.tree.nodes)
      CHECK((node.self.verdict == Verdict::noise && node.inclusive.verdict == Verdict::noise));
  }
}

TEST_CASE("changed inlining hides no regression") {
  CHECK(row(compare("main;g 100\nmain;g;f 1000", "main;g 1700"), "g").self.verdict == Verdict::worse);
  const Diff outlined = compare("main;g 1100", "main;g 100\nmain;g;f 1600");
  CHECK(row(outlined, "f").self.verdict == Verdict::worse);
  CHECK(row(outlined, "g").self.verdict == Verdict::noise);
  CHECK(flagged(compare("main;g;old 900", "main;g;new 900")) == Names{"old", "new"});
}

TEST_CASE("exact counts need no test, and calls are compared") {
  const Profile before =
      counted(draw_arcs("main 10\nf 100\nf.part.0 50\ng 100\nmain>f 5 150\nf>f.part.0 2 50\nmain>g 1 100"));
  const Profile after = counted(draw_arcs("main 10\nf 151\ng 100\nmain>f 6 151\nmain>g 1 100"));
  const Diff diff = compare(before, after);
  CHECK(flagged(diff) == Names{"f", "main"});
  CHECK(row(diff, "f").self.low == 1);
  CHECK(row(diff, "f").self.high == 1);
  CHECK(row(diff, "f").calls.before == 5);
  CHECK(row(diff, "f").calls.after == 6);
  CHECK(diff.findings.empty());
  CHECK(is_worse_by_more_than(diff, 0.3));
  CHECK_FALSE(is_worse_by_more_than(diff, 0.4));

  const std::vector<DiffEdge> edges = compare_call_graphs({&before}, {&after}, diff);
  REQUIRE(edges.size() == 2);
  CHECK(edges[0].cost.verdict == Verdict::worse);
  CHECK(edges[0].calls.after == 6);
  CHECK(edges[1].cost.verdict == Verdict::noise);
}

TEST_CASE("calls are judged with the same least change as functions") {
  const Profile before = draw_stacks("main;f 1000\nmain;g 9000");
  const Profile after = draw_stacks("main;f 2000\nmain;g 9000\nmain;h 9000");
  const auto verdict_on_f = [&](double least_change) {
    const Diff diff = compare_profiles({&before}, {&after}, {.least_change = least_change});
    const std::vector<DiffEdge> edges = compare_call_graphs({&before}, {&after}, diff);
    const auto edge = std::ranges::find(edges, id_of(diff.profile, "f"), &DiffEdge::callee);
    REQUIRE(edge != edges.end());
    CHECK(edge->cost.verdict == row(diff, "f").inclusive.verdict);
    return edge->cost.verdict;
  };
  CHECK(verdict_on_f(0.001) == Verdict::worse);
  CHECK(verdict_on_f(0.2) == Verdict::noise);
}

TEST_CASE("counts that differ between runs of one side are judged by their spread") {
  std::vector<Profile> runs;
  for (const int racy : {1000, 3000, 2000, 2900, 1200, 2500}) {
    runs.push_back(counted(
        draw_stacks("steady " + std::to_string(runs.size() < 3 ? 5000 : 5020) + "\nracy " + std::to_string(racy))));
  }
  CHECK(flagged(compare_profiles({&runs[0], &runs[1], &runs[2]}, {&runs[3], &runs[4], &runs[5]})) == Names{"steady"});
}

TEST_CASE("inclusive costs from arcs are labelled, and a side without callers gets no inclusive verdict") {
  const Diff arcs = compare(draw_arcs("f 500\nmain>f 1"), draw_arcs("f 1500\nmain>f 1"));
  CHECK(row(arcs, "main").inclusive.after == 1500);
  CHECK(arcs.tree.estimated);
  CHECK(has_finding(arcs, "estimated-inclusive"));
  const Diff flat = compare("f 500", "main;f 500");
  CHECK(flagged(flat).empty());
  CHECK(has_finding(flat, "different-stacks"));
}

TEST_CASE("sampling error follows the number of samples, not the size of their weights") {
  Profile before = of_event("a 100\nb 103\nc 7", "cpu-clock", "ns", 1'001'001);
  Profile after = of_event("a 110\nb 203\nc 9", "cpu-clock", "ns", 1'001'001);
  CHECK(flagged(compare(before, after)) == Names{"b"});
  before.metrics.front().samples = after.metrics.front().samples = std::nullopt;
  const Diff uncounted = compare(before, after);
  CHECK(flagged(uncounted) == Names{"b"});
  CHECK(has_finding(uncounted, "no-sample-counts"));
  CHECK(
      flagged(compare(of_event("a 100", "cpu-clock", "ns", 4000), of_event("a 400", "cpu-clock", "ns", 1000))).empty());
}

TEST_CASE("different events are refused, unless shares are compared") {
  const Profile time = of_event("a 3000\nb 1000", "cpu-clock:u", "ns", 1000);
  const Profile instructions = of_event("a 1000\nb 1000", "Ir", "count");
  CHECK_THROWS_AS(compare(time, instructions), Error);
  const Diff shares = compare(time, instructions, {.normalize = true});
  CHECK(readable_cost(row(shares, "a").self.before, shares) == "75.00%");
  CHECK(row(shares, "b").self.verdict == Verdict::worse);
  CHECK(shares.total.difference() == 0);
  CHECK(has_finding(compare(time, of_event("a 3000\nb 1000", "task-clock", "ns", 1000)), "different-events"));
}

TEST_CASE("an unknown event is refused with the file's name") {
  CHECK_THROWS_WITH(compare("a 1", "a 1", {.event = "cycles"}), "drawn: no event is named 'cycles'. There are: cost");
}

TEST_CASE("costs with different decimals are compared in one unit") {
  Profile fine = counted(draw_stacks("a 12500"));
  fine.metrics.front().decimals = 3;
  const Diff diff = compare(counted(draw_stacks("a 12")), fine);
  CHECK(plain_cost(diff.total.difference(), diff.metric()) == "0.5");
}

TEST_CASE("a side's findings are shown once, with the side") {
  const Profile sound = draw_stacks("main 500");
  Profile broken = sound;
  broken.findings.push_back({"truncated-stacks", Severity::warning, 0.4, "Cut."});
  const Diff diff = compare_profiles({&sound, &sound, &sound}, {&broken, &sound, &broken});
  REQUIRE(diff.findings.size() == 1);
  CHECK(diff.findings[0].message == "After: Cut.");
}

// The simulations' bounds leave room for their own sampling error. `proflens-tests "[rates]"` prints more exact
// figures.
const std::vector<double> twelve_equal(12, 200);

TEST_CASE("the false discovery rate stays under its level with run-to-run noise") {
  const Scenario unchanged{
      .samples = std::vector<double>(12, 2000), .common_noise = 0.05, .own_noise = 0.03, .wild_noise = 0.3};
  const Scenario changed{long_tail(40, 2000), {1.3, 0.7, 1.3, 1.5, 1.3}, 5, 5, 0.1, 0.03, 0.3};
  CHECK(simulate(unchanged, 1000).false_discoveries <= 0.01);
  const Outcome outcome = simulate(changed, 300);
  CHECK(outcome.false_discoveries <= 0.01);
  CHECK(outcome.power > 0.9);
}

TEST_CASE("one slower function of twelve is found, though whole runs vary more than it changed the total") {
  CHECK(simulate({.samples = twelve_equal, .factors = {1.3}, .common_noise = 0.1, .own_noise = 0.02}, 200).all_found >
        0.85);
}

TEST_CASE("a program that is slower everywhere is worse everywhere") {
  const Outcome outcome = simulate({twelve_equal, std::vector<double>(12, 1.5), 5, 5, 0.05, 0.03}, 100);
  CHECK(outcome.all_found > 0.98);
  CHECK(outcome.total_flagged > 0.98);
}

TEST_CASE("the table of rates in docs/comparing.md", "[.][rates]") {
  const std::vector<std::pair<std::string, Scenario>> programs{
      {"12 functions, unchanged", {twelve_equal}},
      {"12 functions, one +30%", {twelve_equal, {1.3}}},
      {"12 functions, all +50%", {twelve_equal, std::vector<double>(12, 1.5)}},
      {"12 functions, ten -15%", {twelve_equal, std::vector<double>(10, 0.85)}},
      {"100 functions, unchanged", {long_tail(100, 2000)}},
      {"100 functions, five changed", {long_tail(100, 2000), {1.3, 0.7, 1.3, 1.5, 1.3}}}};
  std::string table;
  for (auto [name, scenario] : programs) {
    table += "\n| " + name;
    for (const auto& [common, own, wild] : {std::array{0.03, 0.02, 0.0}, {0.1, 0.03, 0.0}, {0.05, 0.03, 0.3}}) {
      scenario.common_noise = common;
      scenario.own_noise = own;
      scenario.wild_noise = wild;
      const Outcome outcome = simulate(scenario, 2000);
      table += fmt::format(" | {:.1f}%", 100 * outcome.false_discoveries);
      if (!scenario.factors.empty()) table += fmt::format(", {:.0f}%", 100 * outcome.power);
    }
    table += " |";
  }
  WARN(table);
}

}  // namespace
}  // namespace proflens::test
