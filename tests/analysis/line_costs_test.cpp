// line_costs_test.cpp: cost by source line, and the search for sources.
#include "analysis/line_costs.h"

#include "analysis/source_lookup.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/scratch.h"
#include "support/text.h"

namespace proflens::test {
namespace {

// Frames are drawn as "f:LINE". All those of one name become one function.
Profile with_lines(std::string_view stacks) {
  Profile profile = draw_stacks(stacks);
  const FileId file = profile.files.add("app.c");
  std::map<std::string, FunctionId> functions;
  for (Location& location : profile.locations) {
    std::string& name = profile.functions[location.function].name;
    const std::uint32_t line = *parse_integer<std::uint32_t>(name.substr(name.find(':') + 1));
    name.erase(name.find(':'));
    location = {functions.try_emplace(name, location.function).first->second, file, line};
  }
  return profile;
}

TEST_CASE("a line is charged once for a sample, however deep the recursion") {
  const Profile profile = with_lines(R"(main:1;f:11 5
                                        main:1;f:12;f:12;f:11 30
                                        main:1;f:12;f:13;g:20 7
                                        main:2;g:20 100)");
  const LineCosts costs = line_costs(profile, MetricId(0), std::vector{id_of(profile, "f")});
  CHECK(costs.self == 35);
  CHECK(costs.inclusive == 42);
  std::vector<std::tuple<int, Cost, Cost>> lines;
  lines.reserve(costs.lines.size());
  for (const LineCost& line : costs.lines) lines.emplace_back(line.line, line.self, line.inclusive);
  CHECK(lines == decltype(lines){{11, 35, 35}, {12, 0, 37}, {13, 0, 7}});
  CHECK(costs.lines[1].calls.at(0).cost == 37);
  CHECK(costs.lines[2].calls.at(0).callee == id_of(profile, "g"));
}

TEST_CASE("with arcs, functions that count as one are charged once where one leads to another") {
  const Profile profile = draw_arcs("main 1000\nf 1\nx 10\ng 100\nmain>f 1 111\nf>x 1 110\nx>g 1 100");
  const auto together = [&](std::string_view one, std::string_view other) {
    return line_costs(profile, MetricId(0), std::vector{id_of(profile, one), id_of(profile, other)});
  };
  CHECK(together("f", "g").inclusive == 111);
  CHECK(together("f", "x").inclusive == 111);
  CHECK_FALSE(together("f", "x").estimated);
}

TEST_CASE("with arcs, a line that instances share is charged once where one calls another from it") {
  const auto shared_line = [](std::string_view arcs, std::initializer_list<std::string_view> on_line_7) {
    Profile profile = draw_arcs(arcs);
    const FileId file = profile.files.add("app.h");
    std::vector<FunctionId> instances;
    for (const std::string_view name : on_line_7) instances.push_back(id_of(profile, name));
    // All their calls are on that line, and their self costs on none.
    for (Arc& arc : profile.graph.arcs) {
      const FunctionId caller = profile.locations[arc.site].function;
      if (std::ranges::count(instances, caller) > 0) arc.site = profile.locations.add({caller, file, 7});
    }
    const LineCosts costs = line_costs(profile, MetricId(0), instances);
    REQUIRE(costs.lines.at(0).line == 7);
    return std::pair(costs.lines[0].inclusive, costs.estimated);
  };
  const std::string self = "main 1000\nf2 500\nf1 10\nleaf 100\n";
  CHECK(shared_line(self + "main>f2 1 610\nf2>f1 1 110\nf1>leaf 1 100", {"f2", "f1"}) == std::pair(Cost{110}, false));
  CHECK(shared_line(self + "x 5\nmain>f2 1 615\nf2>x 1 115\nx>f1 1 110\nf1>leaf 1 100", {"f2", "f1"}).first == 115);
  // Half of f1 is called from elsewhere, so half of its call is not yet counted.
  CHECK(shared_line(self + "main>f2 1 555\nmain>f1 1 55\nf2>f1 1 55\nf1>leaf 1 100", {"f2", "f1"}) ==
        std::pair(Cost{105}, true));
  CHECK(shared_line(self + "main>f2 1 540\nmain>f1 1 70\nf2>leaf 1 40\nf1>leaf 1 60", {"f2", "f1"}) ==
        std::pair(Cost{100}, false));
  CHECK(
      shared_line("main 1000\nleaf 100\nmain>f2 1 100\nf2>f1 2 200\nf1>f2 1 100\nf1>leaf 1 100", {"f2", "f1"}).first ==
      100);
}

TEST_CASE("a moved source is found by its longest tail, and only text files are read") {
  const Scratch scratch;
  scratch.write("tree/util.c", "wrong\n");
  scratch.write("tree/net/util.c", "\xEF\xBB\xBFone\r\n\ttwo\x1b");
  scratch.write("tree/blob.c", std::string_view("a\0b", 3));
  scratch.run("mkfifo tree/pipe.c");
  const SourcePaths folder{.folders = {scratch.path("tree")}};
  const auto source = find_source("/ci/build/../src/net/util.c", folder);
  REQUIRE(source);
  CHECK(source->lines == std::vector<std::string>{"one", "\ttwo\x1b"});
  CHECK(printable_source(source->lines[1]) == "        two\\x1b");
  CHECK_FALSE(find_source("/ci/blob.c", folder));
  CHECK_FALSE(find_source("/ci/pipe.c", folder));

  CHECK(find_source("/net/util.c", {.sysroot = scratch.path("tree")}));
  CHECK(find_source("/ci/src/util.c", {.prefix_maps = {{"/ci/src/", scratch.path("tree")}}}));
  CHECK_FALSE(find_source("/ci/srcutil.c", {.prefix_maps = {{"/ci/src", scratch.path("tree")}}}));
}

}  // namespace
}  // namespace proflens::test
