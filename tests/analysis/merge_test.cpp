// merge_test.cpp: sums of profiles of every kind.
#include "analysis/merge.h"

#include "analysis/function_costs.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "model/invariants.h"
#include "support/error.h"

namespace proflens::test {
namespace {

FunctionCost cost_of(const Profile& profile, std::string_view name) {
  return function_costs(profile, MetricId(0)).of[id_of(profile, name)];
}

Profile in_module(std::string_view stacks, Module module) {
  Profile profile = draw_stacks(stacks);
  const ModuleId id = profile.modules.add(std::move(module));
  for (Function& function : profile.functions) function.module = id;
  return profile;
}

TEST_CASE("stacks, totals and sample counts add up, in one row for each stack") {
  const Profile sum =
      merge_profiles({draw_stacks("main;a 3\nmain;b 4"), draw_stacks("main;c 1\nmain;a 10"), draw_stacks("")});
  CHECK(stacks_of(sum) == Stacks{{"main;a", 13}, {"main;b", 4}, {"main;c", 1}});
  CHECK(sum.samples.size() == 3);
  CHECK(sum.metrics.front().samples == 18);
  CHECK(sum.findings.empty());
}

TEST_CASE("arcs add up with their calls and costs, and stay arcs") {
  const std::string counts = "f 10\nmain>f 2";
  const Profile sum = merge_profiles({draw_arcs(counts), draw_arcs("g 5\nf 1\nmain>g 1\nmain>f 3"), draw_arcs(counts)});
  CHECK_FALSE(sum.has_stacks);
  CHECK(sum.graph.arcs.size() == 2);
  CHECK(cost_of(sum, "f").calls == 7);
  CHECK(cost_of(sum, "main").inclusive == 26);

  const Profile costed = merge_profiles({draw_arcs("f 10\na>f 9 1\nb>f 1 9"), draw_arcs("f 10\nb>f 1 10")});
  CHECK(cost_of(costed, "b").inclusive == 19);
}

TEST_CASE("inclusive costs that the parts know in a cycle are known in the sum") {
  Profile cyclic = draw_arcs("a 10\nb 10\nmain>a 1 20\na>b 2 15\nb>a 1 8");
  cyclic.graph.known_functions = {id_of(cyclic, "a"), id_of(cyclic, "b")};
  cyclic.graph.known_inclusive = CostMatrix(1);
  for (const Cost inclusive : {20, 12}) cyclic.graph.known_inclusive.add_row()[0] = inclusive;
  CHECK(cost_of(merge_profiles({cyclic, draw_arcs("b 7\nmain>b 1 7"), cyclic}), "b").inclusive == 31);
}

TEST_CASE("different kinds give estimated stacks with exact self costs") {
  const Profile stacks = draw_stacks("main;f 5");
  const Profile counts = draw_arcs("f 10\nmain>f 2");
  const Profile costs = draw_arcs("f 20\nmain>f 4 20");
  for (const Profile& sum : {merge_profiles({stacks, counts, costs}), merge_profiles({costs, counts, stacks})}) {
    CHECK(sum.stacks_are_estimated);
    CHECK(stacks_of(sum) == Stacks{{"main;f", 35}});
    CHECK_FALSE(sum.graph.has_call_counts);
  }
  CHECK(cost_of(merge_profiles({counts, costs, counts}), "f").calls == 8);
}

TEST_CASE("costs are brought to the most decimals, and overflow is an error") {
  Profile fine = draw_stacks("a 1250");
  fine.metrics.front().decimals = 3;
  const Profile sum = merge_profiles({draw_stacks("a 2"), fine, draw_stacks("a 1")});
  CHECK(plain_cost(sum.metrics.front().total, sum.metrics.front()) == "4.25");
  const Profile huge = draw_stacks("a 9000000000000000000");
  CHECK_THROWS_AS(merge_profiles({huge, huge}), Error);
  CHECK_THROWS_AS(merge_profiles({huge, fine}), Error);
}

TEST_CASE("events of other names stay apart, and another unit is refused") {
  const Profile first = draw_arcs("f 10\nmain>f 2 10");
  Profile other = draw_arcs("f 7\nmain>f 1 7");
  other.metrics.front().name = "other";
  const Profile sum = merge_profiles({first, other});
  CHECK(sum.metrics.front().total == 10);
  CHECK(sum.metrics.back().total == 7);
  CHECK(findings_for(sum, MetricId(0)).at(0).code == "different-events");
  other.metrics.front() = {.name = "cost", .unit = "ns"};
  CHECK_THROWS_AS(merge_profiles({first, other}), Error);
}

TEST_CASE("a new event with decimals leaves the costs of the others alone") {
  Profile fine = draw_arcs("f 125");
  fine.metrics.front().name = "fine";
  fine.metrics.front().decimals = 2;
  const Profile sum = merge_profiles({draw_arcs("f 10\ng 20\nh 30"), fine});
  CHECK(sum.metrics.front().total == 60);
  CHECK(plain_cost(sum.metrics.back().total, sum.metrics.back()) == "1.25");
}

TEST_CASE("a binary is the same under another path, and JIT code under another process id") {
  CHECK(merge_profiles({in_module("f 1", {"/lib/libz.so", "ab"}), in_module("f 1", {"/opt/z.so", "ab"})})
            .functions.size() == 1);
  CHECK(
      merge_profiles({in_module("f 1", {"/tmp/perf-1.map"}), in_module("f 1", {"/tmp/perf-2.map"})}).functions.size() ==
      1);
  CHECK(merge_profiles({in_module("f 1", {"/lib/liba.so"}), in_module("f 1", {"/lib/libb.so"})}).functions.size() == 2);
  const Profile rebuilt = merge_profiles({in_module("f 1", {"/app", "ab"}), in_module("f 1", {"/app", "cd"})});
  CHECK(rebuilt.functions.size() == 1);
  CHECK(rebuilt.findings.at(0).code == "different-builds");
}

TEST_CASE("a finding's share is of the sum, and enough samples together are enough") {
  Profile broken = draw_stacks("a 60");
  broken.findings = {{"truncated-stacks", Severity::warning, 0.5, "Cut."}, {"few-samples", Severity::warning, 1}};
  const Profile sum = merge_profiles({broken, draw_stacks("a 2940")});
  REQUIRE(sum.findings.size() == 1);
  CHECK(sum.findings[0].share == Approx(0.01));
  CHECK(sum.findings[0].severity == Severity::note);
}

TEST_CASE("one profile's findings of the same code stay apart") {
  Profile odd = draw_stacks("a 1");
  odd.findings = {{.code = "skipped-records", .message = "Lines."}, {.code = "skipped-records", .message = "Events."}};
  const Profile sum = merge_profiles({odd, draw_stacks("a 1")});
  REQUIRE(sum.findings.size() == 2);
  CHECK(sum.findings[0].message == "In drawn: Lines.");
  CHECK(sum.findings[1].message == "In drawn: Events.");
}

TEST_CASE("timelines are kept only if every profile has one") {
  Profile timed = draw_stacks("a 1\na 1");
  timed.has_timeline = true;
  timed.samples[1].time = 50;
  const Profile both = merge_profiles({timed, timed});
  CHECK(both.has_timeline);
  CHECK(both.samples.at(1).time == 0);
  CHECK(both.samples.at(2).time == 50);
  CHECK_FALSE(merge_profiles({timed, draw_stacks("a 1")}).has_timeline);
}

}  // namespace
}  // namespace proflens::test
