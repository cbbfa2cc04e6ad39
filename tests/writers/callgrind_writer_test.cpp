// callgrind_writer_test.cpp: KCachegrind and callgrind_annotate show exactly our figures, and no cycle.
#include "writers/callgrind_writer.h"

#include "analysis/function_costs.h"
#include "builders/callgrind_oracle.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/locations.h"
#include "builders/perf_file.h"
#include "builders/random_profile.h"
#include "builders/scratch.h"
#include "readers/load_profile.h"
#include "support/text.h"

namespace proflens::test {
namespace {

std::string exported(const Profile& profile, const WriteOptions& options = {}) {
  std::string text;
  Output out = Output::to_string(text);
  write_callgrind(profile, options, out);
  out.commit();
  return text;
}

void check_as_kcachegrind(const Profile& profile) {
  KCachegrindView view(exported(profile));
  CHECK(!view.has_cycle());
  const FunctionCosts costs = function_costs(profile, MetricId(0));
  for (const FunctionId function : by_self_cost(profile, costs)) {
    const KCachegrindView::Function& shown = view.functions[profile.functions[function].name];
    REQUIRE(std::pair(shown.self, shown.inclusive) == std::pair(costs.of[function].self, costs.of[function].inclusive));
  }
  for (const auto& [name, function] : view.functions) REQUIRE(function.inclusive <= profile.metrics.front().total);
}

TEST_CASE("the export of random stacks and arcs has our costs and no cycle") {
  std::mt19937 random(GENERATE(range(0, 40)));
  check_as_kcachegrind(draw_stacks(random_stacks(random, 9, 25)));
  check_as_kcachegrind(draw_arcs(random_arcs(random, 12, 30, false)));
  check_as_kcachegrind(draw_arcs(random_arcs(random, 12, 30, true)));
}

TEST_CASE("the lightest call of a cycle is the one cut") {
  KCachegrindView view(exported(draw_stacks("main;a;b 50 \n main;b;a 5")));
  CHECK(view.functions["a'cut"].inclusive == 5);
  CHECK(view.functions["a'resumed"].inclusive == 5);
  CHECK(!view.functions.contains("b'cut"));
  CHECK(KCachegrindView(exported(draw_stacks("main;a;b 50 \n main;b;a 5"), {.keep_cycles = true})).has_cycle());
}

TEST_CASE("a real recording has its calls at their lines, and callgrind_annotate agrees") {
  const Profile profile = load_profile(testdata("demo/perf.data"));
  check_as_kcachegrind(profile);
  const Scratch scratch;
  scratch.write("out", exported(profile));
  scratch.write("demo.c", read_file(testdata("demo/demo.c")));
  const Finished annotated = scratch.shell("callgrind_annotate --inclusive=yes --threshold=100 out");
  CHECK(annotated.err.empty());
  CHECK(contains(annotated.out, "Profiled target:  ./demo"));
  const std::string cost =
      readable_count(function_costs(profile, MetricId(0)).of[id_of(profile, "parse_product")].inclusive);
  const std::size_t call = annotated.out.find("long sum = parse_product();\n");
  REQUIRE(call != std::string::npos);
  CHECK(contains(annotated.out.substr(call, 150), "\n" + cost + " ("));
}

TEST_CASE("names that look like proxies are read back as they were") {
  const Profile profile = draw_stacks("[root];a'2;b'cut;c'#1;a 7");
  const Profile again = load_bytes(exported(profile));
  for (const Function& function : profile.functions)
    CHECK(function_costs(again, MetricId(0)).of[id_of(again, function.name)].inclusive == 7);
}

TEST_CASE("negative costs are refused") {
  CHECK_THROWS_WITH(exported(draw_stacks("main -4")),
                    Catch::Matchers::StartsWith("drawn: event cost has negative costs"));
}

}  // namespace
}  // namespace proflens::test
