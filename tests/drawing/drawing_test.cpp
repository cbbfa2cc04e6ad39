// drawing_test.cpp: labels, flame trees, graph neighbourhoods and timelines, against simple references.
#include <algorithm>
#include <random>

#include "analysis/timeline.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "drawing/flame_tree.h"
#include "drawing/graph_picture.h"
#include "drawing/highlight.h"
#include "support/short_name.h"

namespace proflens::test {
namespace {

constexpr MetricId cost{0};
using Path = std::vector<std::string>;
using Samples = std::vector<std::pair<Path, Cost>>;

Samples random_samples(unsigned seed) {
  std::mt19937 random(seed);
  Samples samples(60);
  for (auto& [path, weight] : samples) {
    path.resize(1 + random() % 7);
    for (std::string& name : path) name = std::string(1, static_cast<char>('a' + random() % 4));
    weight = static_cast<Cost>(1 + random() % 50);
  }
  return samples;
}

Profile draw(const Samples& samples) {
  std::string text;
  for (const auto& [path, weight] : samples) {
    for (const std::string& name : path) text += name + ";";
    text.back() = ' ';
    text += std::to_string(weight) + "\n";
  }
  return draw_stacks(text);
}

std::set<std::string> names_in(const GraphPicture& picture) {
  std::set<std::string> names;
  for (const GraphPicture::Node& node : picture.nodes) names.insert(node.name);
  return names;
}

}  // namespace

TEST_CASE("long names lose their arguments, and keep what tells them apart") {
  const auto [name, expected] = GENERATE(table<std::string, std::string>({
      {"parse(char const*)", "parse(char const*)"},
      {"std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector<…>::push_back(…)"},
      {"unsigned long std::count<char const*, char>(char const*, char)", "std::count<…>(…)"},
      {"(anonymous namespace)::Parser::parse_everything() const", "Parser::parse_everything() const"},
      {"std::ostream& std::operator<< <std::char_traits<char> >(std::ostream&)", "std::operator<<<…>(…)"},
      {"bool std::operator<<char, std::allocator<char>>(int, int)", "std::operator<<…>(…)"},
      {"indexer::read_document[abi:cxx11](unsigned int)", "indexer::read_document(…)"},
      {"Matcher<std::pair<int, int> >::operator()(int) const", "Matcher<…>::operator()(…) const"},
      {"Handle<std::pair<int, int> >::operator->() const", "Handle<…>::operator->() const"},
      {"run_all_the_tasks(int)::{lambda(int, char)#1}::operator()(int, char)",
       "run_all_the_tasks(…)::{lambda(…)#1}::operator()(…)"},
      {"<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop", "<alloc::vec::Vec<…> as core::ops::drop::Drop>::drop"},
      {"core::ptr::drop_in_place<Box<dyn Fn() -> u8>>", "core::ptr::drop_in_place<…>"},
      {"net/http.(*connection).serveTheRequest", "net/http.(*connection).serveTheRequest"},
      {"handle_the_request (server/views.py:12)", "handle_the_request (server/views.py:12)"},
      {"a_name_whose_bracket_never_closes<int, (", "a_name_whose_bracket_never_closes<int, ("},
  }));
  CHECK(short_name(name) == expected);
}

TEST_CASE("text is cut between characters") {
  CHECK(cut_to("größer", 6) == "größer");
  CHECK(cut_to("größer", 4) == "grö…");
  CHECK(cut_to("größer", 0).empty());
}

TEST_CASE("each node of a flame tree has the cost of the stacks that start, or end, with its path") {
  const Direction direction = GENERATE(Direction::top_down, Direction::bottom_up);
  Samples samples = random_samples(GENERATE(range(0U, 5U)));
  const Profile profile = draw(samples);
  std::map<Path, Cost> expected;
  for (auto& [path, weight] : samples) {
    if (direction == Direction::bottom_up) std::ranges::reverse(path);
    for (auto end = path.begin(); end != path.end();) expected[{path.begin(), ++end}] += weight;
  }

  const PathTable paths(build_call_tree(profile, cost));
  FlameTree tree(paths, direction);
  std::map<Path, Cost> found;
  for (const FlameBox& box : tree.lay_out({.to = tree[FlameTree::root].extent.width}).boxes) {
    const FlameNode& node = tree[box.node];
    REQUIRE(box.width == node.figures.inclusive.after);
    REQUIRE((node.extent.height > 0) == (tree.child_count(box.node) > 0));
    if (!node.parent) continue;
    REQUIRE(box.start >= tree[node.parent].start);
    REQUIRE(box.start + box.width <= tree[node.parent].start + tree[node.parent].extent.width);
    REQUIRE(tree.follow(tree.path_to(box.node)) == box.node);
    Path names;
    for (const FunctionId function : tree.path_to(box.node)) names.push_back(profile.functions[function].name);
    found[names] = node.figures.inclusive.after;
  }
  CHECK(found == expected);
}

TEST_CASE("a layout merges narrow siblings, and leaves out what is not in sight") {
  const Profile profile = draw_stacks("main;wide;deep;deeper 90  main;a 4  main;b 3  main;c 3");
  const PathTable paths(build_call_tree(profile, cost));
  FlameTree tree(paths, Direction::top_down);
  const FlameLayout row = tree.lay_out({0, 100, 5, 2, 2});
  REQUIRE(row.boxes.size() == 2);
  const auto narrow = std::ranges::find(row.boxes, 3U, &FlameBox::merged);
  REQUIRE(narrow != row.boxes.end());
  CHECK(narrow->start == 90);
  CHECK(narrow->width == 10);
  CHECK(row.levels == 5);
  const FlameLayout right = tree.lay_out({94, 97, 1});
  CHECK(right.levels == 3);
  CHECK(tree[right.boxes.back().node].figures.function == id_of(profile, "b"));
}

TEST_CASE("negative costs take room in a flame graph") {
  const PathTable paths(build_call_tree(draw_stacks("main;allocate 10  main;free -10"), cost));
  CHECK(paths.extent(PathTable::root).width == 20);
  CHECK(paths.figures(PathTable::root).inclusive.after == 0);
}

TEST_CASE("a search counts a sample once, and takes brackets literally where it can") {
  const Profile profile = draw_stacks("main;Parse;parse_int 30  main;[unknown] 10  main;print 5");
  const PathTable paths(build_call_tree(profile, cost));
  const auto matched = [&](const std::string& text) {
    return paths.cost_through(functions_found_by(profile, text)).after;
  };
  CHECK(matched("parse") == 30);
  CHECK(matched("[unknown]") == 10);
  CHECK(matched("^print$|_int") == 35);
  CHECK(matched("(") == 0);
  CHECK(matched(pattern_for("[unknown]")) == 10);
}

TEST_CASE("the pattern for a name finds it even if it is not UTF-8") {
  const Profile profile = draw_stacks("main;caf\xe9 30  main;cafe_noir 5");
  const PathTable paths(build_call_tree(profile, cost));
  CHECK(paths.cost_through(functions_matching(profile, pattern_for("caf\xe9"))).after == 30);
}

TEST_CASE("a bottom-up comparison gives no verdict on a sum that was not tested") {
  const Profile before = draw_stacks("main;a;x;leaf 1000  main;b;x;leaf 1000  main;y;leaf 1000");
  const Profile after = draw_stacks("main;a;x;leaf 3000  main;b;x;leaf 1000  main;y;leaf 1000");
  const Diff diff = compare_profiles({&before}, {&after});
  const PathTable paths(diff);
  FlameTree tree(paths, Direction::bottom_up);
  const auto figures = [&](const Path& names) {
    std::vector<FunctionId> path;
    for (const std::string& name : names) path.push_back(id_of(diff.profile, name));
    return tree[tree.follow(path)].figures;
  };
  CHECK(figures({"leaf"}).inclusive.verdict == Verdict::worse);
  CHECK(figures({"leaf", "x"}).inclusive.after == 4000);
  CHECK_FALSE(figures({"leaf", "x"}).tested);
  CHECK(figures({"leaf", "x", "a"}).inclusive.verdict == Verdict::worse);
  CHECK(figures({"leaf", "x", "b"}).inclusive.verdict == Verdict::noise);
}

TEST_CASE("a neighbourhood obeys its threshold and depth") {
  const Profile profile = draw_stacks("start;main;work;big;leaf 96  start;main;work;small 1  start;main;other 50");
  const Presenter presenter(profile, cost);
  const CallTable calls(profile, cost);
  const auto around = [&](double threshold, unsigned depth) {
    return names_in(picture_around(presenter, calls, {id_of(profile, "work"), threshold, depth}));
  };
  CHECK(around(0.02, 1) == std::set<std::string>{"main", "work", "big"});
  CHECK(around(0.01, 2) == std::set<std::string>{"start", "main", "work", "big", "leaf", "small"});
}

TEST_CASE("a neighbourhood says all that it leaves out") {
  const auto note_of = [](const std::string& stacks) {
    const Profile profile = draw_stacks(stacks);
    return picture_around(Presenter(profile, cost), CallTable(profile, cost), {id_of(profile, "main"), 0.02}).note;
  };
  std::string stacks = "main;a 200\nmain;b 200\n";
  CHECK(note_of(stacks).empty());
  stacks += "main;a;b 1\n";
  CHECK(note_of(stacks) == "1 light call between these functions is left out.");
  for (int number = 0; number < 30; ++number) stacks += "main;f" + std::to_string(number) + " 100\n";
  CHECK(note_of(stacks) == "Only the heaviest neighbours are drawn. 1 light call between these functions is left out.");
}

TEST_CASE("a cycle is one node until it is opened") {
  const Profile profile = draw_stacks("main;even;odd;even 30  main;odd;even;odd 20");
  const Presenter presenter(profile, cost);
  const CallTable calls(profile, cost);
  const GraphPicture closed = picture_around(presenter, calls, {id_of(profile, "main")});
  REQUIRE(closed.nodes.size() == 2);
  REQUIRE(closed.edges.size() == 1);
  CHECK(closed.edges[0].lines == Path{"50"});
  const GraphPicture open = picture_around(presenter, calls, {.centre = id_of(profile, "main"), .toggled_cycles = {0}});
  CHECK(names_in(open) == std::set<std::string>{"main", "even", "odd"});
  CHECK(open.groups.size() == 1);
  CHECK(picture_around(presenter, calls, {id_of(profile, "odd")}).groups.size() == 1);
}

TEST_CASE("a profile with calls but no time still has a call graph") {
  const Profile profile = draw_arcs("main>often 99\nmain>once 1");
  const GraphPicture picture =
      picture_around(Presenter(profile, cost), CallTable(profile, cost), {id_of(profile, "often")});
  CHECK(names_in(picture) == std::set<std::string>{"main", "often"});
  CHECK(picture.edges.at(0).lines == Path{"99×"});
}

TEST_CASE("a timeline puts each sample in its thread's row and its time's bucket") {
  Profile profile = draw_stacks("a 1  a 2  a 4  a 8");
  profile.has_timeline = true;
  for (const Thread& thread : {Thread{1, 1, "sh"}, {1, 1, "app"}, {1, 2, "idle"}, {1, 3, "worker"}}) {
    Sample& sample = profile.samples[profile.threads.size()];
    sample.time = 33 * profile.threads.size();
    sample.thread = profile.threads.add(thread);
  }
  const Timeline timeline = build_timeline(profile, cost, 2, 3);
  REQUIRE(timeline.rows.size() == 4);
  CHECK(timeline.duration == 99);
  CHECK(timeline.rows[0].buckets == std::vector<Cost>{3, 12});
  CHECK(timeline.rows[1].buckets == std::vector<Cost>{0, 8});
  CHECK(timeline.rows[3].buckets == std::vector<Cost>{3, 0});
  CHECK(profile.threads[timeline.rows[3].thread].name == "app");
  CHECK(build_timeline(profile, cost, 2, 1).rows.back().buckets == std::vector<Cost>{0, 8});
  CHECK(build_timeline(profile, cost, 0, 1).rows.front().buckets == std::vector<Cost>{15});
}

}  // namespace proflens::test
