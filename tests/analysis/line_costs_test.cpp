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
