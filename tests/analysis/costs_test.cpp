// costs_test.cpp: inclusive costs, cycles and selections, against simple reference algorithms.
#include <sstream>

#include "analysis/call_tree.h"
#include "analysis/cycle_solver.h"
#include "analysis/cycles.h"
#include "analysis/expand_arcs.h"
#include "analysis/function_search.h"
#include "analysis/selection.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/random_profile.h"
#include "model/invariants.h"
#include "support/text.h"

namespace proflens::test {
namespace {

constexpr MetricId first(0);

Cost inclusive_of(const Profile& profile, std::string_view name) {
  return function_costs(profile, first).of[id_of(profile, name)].inclusive;
}

Cost cost_of_stacks_with(const Profile& profile, const std::string& frames) {
  Cost sum = 0;
  for (const auto& [stack, cost] : stacks_of(profile))
    sum += contains(";" + stack + ";", ";" + frames + ";") ? cost : 0;
  return sum;
}

TEST_CASE("with stacks, a function or a call counts once in each sample") {
  std::mt19937 random(GENERATE(range(0, 20)));
  const Profile profile = draw_stacks(random_stacks(random, 6, 30));
  const CallGraph graph = build_call_graph(profile, first);
  for (const FunctionId function : profile.functions.ids()) {
    CHECK(graph.functions.of[function].inclusive == cost_of_stacks_with(profile, profile.functions[function].name));
  }
  for (const CallEdge& edge : graph.edges) {
    CHECK(edge.cost == cost_of_stacks_with(
                           profile, profile.functions[edge.caller].name + ";" + profile.functions[edge.callee].name));
  }
  CHECK(build_call_tree(profile, first).nodes[CallTree::root].inclusive == profile.metrics.front().total);
}

TEST_CASE("nothing recurses on a stack of 200,000 frames") {
  std::string stack;
  for (int depth = 0; depth < 100000; ++depth) stack += "even;odd;";
  const Profile profile = draw_stacks(stack + "leaf 5");
  CHECK(inclusive_of(profile, "odd") == 5);
  CHECK(build_call_tree(profile, first).nodes.size() == 200002);
  CHECK(find_cycles(profile, first, build_call_graph(profile, first)).size() == 1);
}

TEST_CASE("stacks tell recursion from an artefact of merging") {
  const Profile profile = draw_stacks(R"(main;a;b 50
                                         main;b;a 5
                                         main;even;odd;even 30
                                         main;self;self 1
                                         main;[unknown];c;[unknown] 9)");
  const CallGraph graph = build_call_graph(profile, first);
  const std::vector<Cycle> cycles = find_cycles(profile, first, graph);
  REQUIRE(cycles.size() == 3);
  CHECK(std::pair(cycles[0].kind, cycles[0].inclusive) == std::pair(CycleKind::artefact, Cost{55}));
  REQUIRE(cycles[0].closing_edges.size() == 1);
  CHECK(graph.edges[cycles[0].closing_edges[0]].cost == 5);
  CHECK(std::pair(cycles[1].kind, cycles[1].inclusive) == std::pair(CycleKind::recursion, Cost{30}));
  CHECK(cycles[2].members == std::vector{id_of(profile, "self")});
}

TEST_CASE("without cycles, callers share a cost by their calls, as in gprof") {
  const Profile profile =
      draw_arcs("a 10 \n b 20 \n leaf 400 \n main>a 1 \n main>b 1 \n a>leaf 1 \n b>leaf 3 \n leaf>leaf 99");
  CHECK(inclusive_of(profile, "a") == 110);
  CHECK(inclusive_of(profile, "b") == 320);
  CHECK(inclusive_of(profile, "main") == 430);
  CHECK(function_costs(profile, first).estimated);
  CHECK(function_costs(profile, first).of[id_of(profile, "leaf")].calls == 103);
}

TEST_CASE("in a cycle, a function has the cost that ever passes through it") {
  // All of b's cost passes a. Of a's own, the three quarters whose caller is b pass b.
  const Profile profile = draw_arcs("a 400 \n b 100 \n main>a 1 \n a>b 3 \n b>a 3");
  CHECK(inclusive_of(profile, "a") == 500);
  CHECK(inclusive_of(profile, "b") == 400);
  CHECK(inclusive_of(profile, "main") == 500);
  const Cycle cycle = find_cycles(profile, first, build_call_graph(profile, first)).at(0);
  CHECK(std::pair(cycle.kind, cycle.inclusive) == std::pair(CycleKind::unknown, Cost{500}));
}

TEST_CASE("arcs with costs and no cycle are measured") {
  const Profile profile = draw_arcs("main 1 \n a 10 \n leaf 100 \n main>a 1 17 \n a>leaf 50 7 \n main>leaf 1 63");
  CHECK(inclusive_of(profile, "a") == 17);
  // The remaining 30 have no caller in the file, as in a thread's first function.
  CHECK(inclusive_of(profile, "main") == 81);
  CHECK(!function_costs(profile, first).estimated);
}

TEST_CASE("the number of calls that cost nothing is not taken for a cost") {
  CHECK_FALSE(function_costs(draw_arcs("main 5 \n main>free 1000 0"), first).estimated);
  // Here the file does contradict itself.
  CHECK(function_costs(draw_arcs("main 5 \n f 1000 \n main>f 1000 0"), first).estimated);
}

TEST_CASE("on random arcs every inclusive cost lies between self and the total, and expansion keeps self costs") {
  const unsigned seed = GENERATE(range(0U, 60U));
  std::mt19937 random(seed);
  const unsigned functions = seed % 10 == 0 ? 900 : 2 + random() % 25;
  const Profile profile = draw_arcs(random_arcs(random, functions, functions * (1 + seed % 4), seed % 3 == 0));
  const FunctionCosts costs = function_costs(profile, first);
  Profile expanded = expand_arcs(profile);
  check_and_total(expanded);
  const FunctionCosts expanded_costs = function_costs(expanded, first);
  int out_of_bounds = 0;
  int changed = 0;
  for (const FunctionId function : profile.functions.ids()) {
    const FunctionCost& cost = costs.of[function];
    out_of_bounds += cost.inclusive < cost.self || cost.inclusive > profile.metrics.front().total;
    changed += expanded_costs.of[function].self != cost.self || expanded_costs.of[function].calls != cost.calls;
  }
  CHECK(out_of_bounds == 0);
  CHECK(changed == 0);
  CHECK(expanded.stacks_are_estimated);
  CHECK(expanded.stacks.size() < 3'000'000);
}

TEST_CASE("random walks agree with the exact solution within their stated error") {
  std::mt19937 random(4);
  constexpr std::size_t size = 120;
  CycleChain chain{.exit_probability = IdVector<MemberId, double>(size, 0.1)};
  std::vector<MemberId> callers;
  for (std::size_t member = 0; member < size; ++member) {
    chain.source.add(static_cast<double>(random() % 1000));
    callers.insert(callers.end(), {MemberId((member + 1) % size), MemberId(random() % 5), MemberId(random() % size)});
  }
  chain.steps = {size, [&](auto add) {
                   for (std::size_t at = 0; at < callers.size(); ++at)
                     add(MemberId(at / 3), CycleChain::Step{callers[at], 0.3});
                 }};
  const CycleSolution exact = solve_exactly(chain);
  const CycleSolution walked = solve_by_walks(chain, 400000);
  double largest = 0;
  for (const MemberId member : chain.source.ids())
    largest = std::max(largest, std::abs(exact.passing[member] - walked.passing[member]));
  CHECK(largest < 4 * walked.error);
  CHECK(walked.error < 0.004 * 500 * size);
}

TEST_CASE("expansion is proportional") {
  const Profile profile = expand_arcs(draw_arcs("leaf 400000 \n main>a 1 \n main>b 1 \n a>leaf 1 \n b>leaf 3"));
  CHECK(stacks_of(profile) == Stacks{{"main;a;leaf", 100000}, {"main;b;leaf", 300000}});
}

TEST_CASE("focus keeps stacks, and hide gives cost to the caller") {
  const Profile profile = draw_stacks("main;parse;alloc 3 \n main;print;alloc;grow 5 \n alloc 7");
  CHECK(stacks_of(select(profile, {.focus = "^par"})) == Stacks{{"main;parse;alloc", 3}});
  CHECK(select(profile, {.focus = "^p"}).metrics.front().total == 8);
  CHECK(stacks_of(select(profile, {.hide = "alloc"})) ==
        Stacks{{"main;parse", 3}, {"main;print;grow", 5}, {"[hidden]", 7}});
  CHECK(select(draw_arcs("leaf 4000 \n a>leaf 1 \n b>leaf 3"), {.focus = "^a$"}).metrics.front().total ==
        Approx(1000).margin(1));
  CHECK_THROWS_WITH(select(profile, {.focus = "("}), "'(' is not a regular expression: missing ): (");
  CHECK_THROWS_WITH(select(profile, {.pids = {1}}), "drawn: this profile has no processes or threads to select by");
}

TEST_CASE("a function is found by its whole name first") {
  const Profile profile = draw_stacks("parse(int);parse.isra.0;reparse;print 1");
  CHECK(functions_named(profile, "parse").size() == 2);
  CHECK(functions_named(profile, "pars").size() == 3);
  CHECK(functions_named(profile, "parse(int)").size() == 1);
  CHECK_THROWS_WITH(functions_named(profile, "lex"), "drawn: no function has 'lex' in its name");
}

}  // namespace
}  // namespace proflens::test
