// pictures_test.cpp: SVG read by an XML parser, DOT by Graphviz and, with the tag [browser], SVG and HTML by Chromium.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>

#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/scratch.h"
#include "drawing/colour.h"
#include "support/escape.h"
#include "support/text.h"
#include "writers/diff_picture.h"
#include "writers/dot_writer.h"
#include "writers/html_writer.h"
#include "writers/svg_writer.h"

namespace proflens::test {
namespace {

template <class Write, class... Arguments>
std::string written(Write write, const Arguments&... arguments) {
  std::string text;
  Output out = Output::to_string(text);
  write(arguments..., out);
  out.commit();
  return text;
}

pugi::xml_document parsed(const std::string& svg) {
  pugi::xml_document document;
  REQUIRE(document.load_string(svg.c_str()));
  return document;
}

pugi::xml_node box_of(const pugi::xml_document& svg, const std::string& name) {
  for (const pugi::xpath_node& box : svg.select_nodes("//g[@id='boxes']/g")) {
    if (std::string_view(box.node().child_value("title")).starts_with(name + "\n")) return box.node();
  }
  FAIL("no box for " << name);
  return {};
}

std::string fill_of(const pugi::xml_node& box) { return box.child("rect").attribute("fill").value(); }

constexpr std::array<std::string_view, 8> hostile_names{
    "</script><script>x()", "a\"b'c\\",     "two\nlines", "\x1b[31mred",
    "bad\xff\xfe",          "<b>&amp;</b>", "]]><!--",    "\\N\\l"};

Profile hostile_profile() {
  Profile profile = draw_stacks("main;0 9  main;1 9  main;2 9  main;3 9  main;4 9  main;5 9  main;6 9  main;7 9");
  for (std::size_t index = 0; index < hostile_names.size(); ++index) {
    profile.functions[id_of(profile, std::to_string(index))].name = hostile_names[index];
  }
  const std::string markup = "</title></script><b>";
  profile.description.source = profile.description.command = profile.metrics.front().name = "<b>" + markup + "<b>";
  profile.findings.push_back({markup, Severity::warning, 1, markup, markup, markup});
  return profile;
}

// Runs `script` after the file's own, and returns what it passes to done().
nlohmann::json in_browser(const std::string& name, std::string picture, const std::string& script) {
  const bool is_svg = name.ends_with(".svg");
  const std::string driver = R"(
    const all = (selector) => Array.from(document.querySelectorAll(selector)), byId = (id) => document.getElementById(id);
    const box = (name) => all("#boxes g").find((g) => g.firstChild.textContent.startsWith(name + "\n"));
    const search = (text) => { byId("search").value = text; byId("search").dispatchEvent(new Event("input")); };
    const done = (result) => byId("flame").setAttribute("result", encodeURIComponent(JSON.stringify(result)));)" +
                             script;
  picture.insert(picture.rfind(is_svg ? "</svg>" : "</body>"),
                 is_svg ? "<script><![CDATA[" + driver + "]]></script>" : "<script>" + driver + "</script>");
  const Scratch scratch;
  const std::string page = scratch.run(
      "chromium --headless --no-sandbox --disable-background-networking "
      "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom file://" +
      scratch.write(name, picture));
  const std::size_t start = page.find("result=\"");
  REQUIRE(start != std::string::npos);
  std::string json;
  for (std::size_t at = start + 8; page[at] != '"'; at += page[at] == '%' ? 3 : 1) {
    json += page[at] == '%' ? static_cast<char>(*parse_integer<int>(page.substr(at + 1, 2), 16)) : page[at];
  }
  return nlohmann::json::parse(json);
}

}  // namespace

TEST_CASE("a flame graph's boxes are as wide as their costs") {
  const auto svg = parsed(written(write_svg, draw_stacks("main;parse 75  main;print 25"), WriteOptions{}));
  const auto width = [&](const std::string& name) {
    return box_of(svg, name).child("rect").attribute("width").as_double() + 1;
  };
  CHECK(width("parse") == Approx(0.75 * width("main")));
  CHECK(box_of(svg, "print").child_value("title") == std::string("print\nInclusive: 25 (25.00%)\nSelf: 25 (25.00%)"));
}

TEST_CASE("pictures of arcs say that they are estimates, and pictures of stacks do not") {
  const auto write = GENERATE(write_svg, write_html, write_dot);
  CHECK(contains(written(write, draw_arcs("leaf 10\nmain>leaf 2"), WriteOptions{}), "stimate"));
  CHECK_FALSE(contains(written(write, draw_stacks("main;leaf 10"), WriteOptions{}), "stimate"));
}

TEST_CASE("an empty profile and a stack of 100,000 frames both give a picture") {
  CHECK(parsed(written(write_svg, draw_stacks(""), WriteOptions{})).select_nodes("//g[@id='boxes']/g").empty());
  std::string deep;
  for (int frame = 0; frame < 100'000; ++frame) deep += "f;";
  CHECK(
      parsed(written(write_svg, draw_stacks(deep + "g 1"), WriteOptions{})).select_nodes("//g[@id='boxes']/g").size() ==
      100'002);
}

TEST_CASE("hostile names stay text in SVG, HTML and DOT") {
  const Profile profile = hostile_profile();
  const auto svg = parsed(written(write_svg, profile, WriteOptions{}));
  CHECK(svg.select_nodes("//script").size() == 1);
  CHECK(svg.select_nodes("//b").empty());
  const auto tree = nlohmann::json::parse(svg.select_node("//metadata").node().child_value());
  std::set<std::string> embedded;
  for (const auto& function : tree["functions"]) embedded.insert(function[0].get<std::string>());

  const Scratch scratch;
  scratch.write("graph.dot", written(write_dot, profile, WriteOptions{}));
  const auto graph = nlohmann::json::parse(scratch.run("dot -Tjson graph.dot"));
  std::set<std::string> drawn;
  for (const auto& node : graph["objects"]) {
    for (const auto& operation : node["_ldraw_"]) drawn.insert(operation.value("text", ""));
  }
  for (const std::string_view name : hostile_names) {
    CHECK(box_of(svg, printable(name)));
    CHECK(embedded.contains(printable(name)));
    CHECK(drawn.contains(printable(name)));
  }
  const std::string page = written(write_html, profile, WriteOptions{});
  CHECK_FALSE(contains(page, "</script><script>x"));
  CHECK_FALSE(contains(page, "</script><b>"));
  CHECK(page.find_first_of("\x1b\xff") == std::string::npos);
}

TEST_CASE("a large graph's DOT says how much of the cost it shows") {
  std::string stacks;
  for (int leaf = 0; leaf < 200; ++leaf) stacks += fmt::format("main;f{} 1\n", leaf);
  CHECK(contains(written(write_dot, draw_stacks(stacks), WriteOptions{}),
                 "120 of 201 functions, with a self cost of 119 (59.50%)"));
}

TEST_CASE("a differential flame graph shows all that was removed, and leaves noise grey") {
  std::string earlier = "main;steady 50000  main;slower 10000  main;gone;inner 9000  main;gone 1000  main;once 1\n";
  for (int small = 0; small < 40; ++small) earlier += fmt::format("main;narrow;gone{} 1\n", small);
  const Profile before = draw_stacks(earlier + "main;narrow 1");
  const Profile after = draw_stacks("main;steady 50020  main;slower 20000  main;added 5000  main;narrow 1");
  const Diff diff = compare_profiles({&before}, {&after});
  const auto svg = parsed(written(write_diff_svg, diff));

  Cost removed = 0;
  for (const pugi::xpath_node& box : svg.select_nodes("//g[@data-removed]"))
    removed += box.node().attribute("data-removed").as_llong();
  CHECK(removed == 10041);
  CHECK(diff.removed_cost == removed);
  CHECK(box_of(svg, "inner").select_nodes("rect[@fill='url(#hatch)']").size() == 1);
  CHECK(fill_of(box_of(svg, "steady")) == colours::neutral.hex());
  CHECK(fill_of(box_of(svg, "slower")) == colours::worse.hex());
  CHECK(fill_of(box_of(svg, "gone")) == colours::better.hex());
  CHECK(contains(written(write_diff_html, diff), "+100.0%, worse"));
}

TEST_CASE("in a browser, the flame graph zooms, and a search also counts what is too narrow to draw", "[.browser]") {
  std::string stacks = "main;parse;lex 6000  main;print 3000\n";
  for (int small = 0; small < 1000; ++small) stacks += fmt::format("main;many;tiny{} 1\n", small);
  const bool as_page = GENERATE(false, true);
  const auto result = in_browser(as_page ? "p.html" : "p.svg",
                                 written(as_page ? write_html : write_svg, draw_stacks(stacks), WriteOptions{}), R"(
    const width = (name) => box(name) ? Number(box(name).children[1].getAttribute("width")) + 1 : 0;
    const whole = width("print") / width("main");
    box("print").onclick();
    const zoomed = [width("print") / width("main"), width("lex")];
    byId("reset").click();
    search("TINY");
    done({whole, zoomed, reset: width("print") / width("main"), matched: byId("matched").textContent, rows: all("tbody tr").length});)");
  CHECK(result["whole"].get<double>() == Approx(0.3));
  CHECK(result["zoomed"][0].get<double>() == Approx(1));
  CHECK(result["zoomed"][1] == 0);
  CHECK(result["reset"].get<double>() == Approx(0.3));
  CHECK(result["matched"] == "Matched: 10.00% of the total");
  CHECK(result["rows"] == (as_page ? 100 : 0));
}

TEST_CASE("in a browser, hostile names stay text", "[.browser]") {
  const auto result = in_browser("p.html", written(write_html, hostile_profile(), WriteOptions{}), R"(
    done({scripts: all("script").length, bold: all("b").length, rows: all("tbody tr").map((row) => row.cells[0].textContent),
          boxes: all("#boxes title").map((title) => title.textContent.split("\n")[0])});)");
  CHECK(result["scripts"] == 4);
  CHECK(result["bold"] == 1);
  for (const std::string_view name : hostile_names) {
    CHECK(result["rows"].get<std::set<std::string>>().contains(printable(name)));
    CHECK(result["boxes"].get<std::set<std::string>>().contains(printable(name)));
  }
}

}  // namespace proflens::test
