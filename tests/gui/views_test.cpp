// views_test.cpp: each view, driven by mouse and keyboard.
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QTableView>
#include <QTreeView>
#include <nlohmann/json.hpp>
#include <random>

#include "builders/drawn_profile.h"
#include "gui/viewer.h"
#include "support/text.h"
#include "views/graph_canvas.h"
#include "views/timeline_view.h"

namespace proflens::test {
namespace {

constexpr std::string_view stacks = "main;parse;lex 50\nmain;parse 10\nmain;print;lex 15\nmain;print 25\n";
const QPoint out_of_sight(-1, -1);

QWidget& flame(Viewer& viewer) { return *viewer.find<QAbstractScrollArea>("flame").viewport(); }

gui::GraphCanvas& graph(Viewer& viewer) { return static_cast<gui::GraphCanvas&>(viewer.find<QWidget>("graph")); }

// The middle of the node whose name starts so.
QPoint graph_node(Viewer& viewer, std::string_view name) {
  const gui::DrawnGraph& drawn = *graph(viewer).graph();
  for (std::size_t node = 0; node < drawn.picture.nodes.size(); ++node) {
    if (drawn.picture.nodes[node].name.starts_with(name))
      return graph(viewer).transform().map(drawn.layout.nodes[node].center()).toPoint();
  }
  return out_of_sight;
}

// Ten seconds: `early` runs in the first five and `late` in the rest, beside a second thread and a second event.
std::string two_threads() {
  std::string text;
  const auto add = [&](const char* thread, int second, const char* event, const char* function) {
    text += std::string(thread) + " [000] " + std::to_string(100 + second) + ".000000: 1000 " + event + ":\n\t1000 " +
            function + "+0x1 (/opt/app)\n\t2000 main+0x1 (/opt/app)\n\n";
  };
  for (int second = 0; second <= 10; ++second) {
    add("app 7/7", second, "cycles", second < 5 ? "early" : "late");
    if (second % 2 == 0) add("helper 7/8", second, "cycles", "assist");
    if (second % 5 == 0) add("app 7/7", second, "faults", "touch");
  }
  return text;
}

}  // namespace

TEST_CASE("the flame graph selects, zooms, and goes back and forward") {
  Viewer viewer;
  viewer.drop({viewer.scratch.write("a.folded", stacks)});
  CHECK(viewer.selected() == "lex");

  viewer.click(flame(viewer), viewer.frame({"main", "print"}));
  CHECK(viewer.selected() == "print");
  CHECK(viewer.label("function costs") == "Inclusive: 40 (40.00%)\nSelf: 25 (25.00%)");
  CHECK(viewer.column("callees", "Cost %") == Strings{"15.00%"});

  viewer.double_click(flame(viewer), viewer.frame({"main", "parse"}));
  CHECK(viewer.frame({"main", "parse"}).x() == viewer.frame({"main"}).x());
  CHECK(viewer.frame({"main", "print"}) == out_of_sight);
  CHECK(contains(viewer.label("breadcrumbs"), "main</a> › <b>parse"));

  viewer.press("Alt+Left");
  CHECK(viewer.frame({"main", "print"}) != out_of_sight);
  viewer.press("Alt+Left");
  CHECK(viewer.selected() == "print");
  viewer.press("Alt+Right");
  CHECK(viewer.selected() == "parse");

  viewer.click(viewer.find<QWidget>("Bottom up"));
  CHECK(viewer.frame({"lex", "parse"}).x() < viewer.frame({"lex", "print"}).x());
}

TEST_CASE("the flame graph works by keys alone") {
  Viewer viewer;
  viewer.drop({viewer.scratch.write("a.folded", stacks)});
  viewer.press("Down, Down, Right, Return");
  CHECK(viewer.selected() == "print");
  CHECK(viewer.frame({"main", "parse"}) == out_of_sight);
  viewer.press("Ctrl+C");
  CHECK(QGuiApplication::clipboard()->text().toStdString() == "print");
  viewer.press("Esc");
  CHECK(viewer.frame({"main", "parse"}) != out_of_sight);
  viewer.press("Alt+Left, Alt+Left, Alt+Left");
  CHECK(viewer.selected() == "lex");
}

TEST_CASE("a search gives its share, fades other frames and narrows the table") {
  Viewer viewer;
  viewer.drop({viewer.scratch.write("a.folded", stacks)});
  const auto colour = [&](const Strings& path) { return flame(viewer).grab().toImage().pixel(viewer.frame(path)); };
  const std::array plain{colour({"main", "parse"}), colour({"main", "print"})};
  viewer.press("Ctrl+F");
  viewer.type("PARSE|lex");
  CHECK(viewer.label("matches") == "2 functions: 75.00%");
  CHECK(colour({"main", "parse"}) == plain[0]);
  CHECK(colour({"main", "print"}) != plain[1]);
  viewer.press("Return");
  CHECK(viewer.selected() == "parse");
  viewer.press("Ctrl+4");
  CHECK(viewer.column("functions", "Function") == Strings{"lex", "parse"});
  viewer.press("Esc");
  CHECK(viewer.column("functions", "Function").size() == 4);
}

TEST_CASE("tables and trees share one selection") {
  Viewer viewer;
  viewer.drop({viewer.scratch.write("a.folded", stacks)});
  viewer.press("Ctrl+4, Down");
  CHECK(viewer.selected() == "print");
  auto& callees = viewer.find<QTableView>("callees");
  viewer.double_click(*callees.viewport(), callees.visualRect(callees.model()->index(0, 0)).center());
  CHECK(viewer.column("callers", "Callers") == Strings{"parse", "print"});

  QHeaderView& header = *viewer.find<QTableView>("functions").horizontalHeader();
  viewer.click(*header.viewport(), {20, 5});
  CHECK(viewer.column("functions", "Function") == Strings{"lex", "main", "parse", "print"});
  CHECK(viewer.find<QTableView>("functions").currentIndex().row() == 0);

  viewer.press("Ctrl+2");
  CHECK(viewer.find<QTreeView>("top-down").currentIndex().siblingAtColumn(2).data().toString().toStdString() == "50");
  viewer.press("Ctrl+3");
  CHECK(viewer.column("bottom-up", "Cost") == Strings{"65", "25", "10"});
  viewer.press("Down");
  CHECK(viewer.selected() == "parse");
  viewer.press("Ctrl+Shift+C");
  CHECK(contains(QGuiApplication::clipboard()->text().toStdString(), "1,lex,65.00%,65,\n2,parse,50.00%,50,\n"));
}

TEST_CASE("the call graph moves on by a double-click, and opens a cycle") {
  Viewer viewer;
  viewer.drop({viewer.scratch.write("a.folded", "main;work 60\nmain;even;odd;even 40\n")});
  viewer.press("Ctrl+5");
  CHECK(graph_node(viewer, "main").y() < graph_node(viewer, "work").y());
  viewer.double_click(graph(viewer), graph_node(viewer, "main"));
  CHECK(viewer.selected() == "main");
  CHECK(graph_node(viewer, "odd") == out_of_sight);
  viewer.double_click(graph(viewer), graph_node(viewer, "Cycle 1"));
  const QPoint odd = graph_node(viewer, "odd");
  REQUIRE(odd != out_of_sight);
  viewer.drag(graph(viewer), {5, 5}, {45, 25});
  CHECK(graph_node(viewer, "odd") == odd + QPoint(40, 20));
  viewer.press("Down, Return");
  CHECK(viewer.selected() != "main");
}

TEST_CASE("Graphviz places every node of tangled graphs, with cycles open and closed, apart from the others") {
  std::mt19937 random(GENERATE(range(0U, 12U)));
  std::string text;
  for (int sample = 0; sample < 40; ++sample) {
    // Calls mostly lead to higher numbers, so that there are several cycles and not one.
    for (unsigned function = 2, depth = 0; depth < 6; ++depth)
      text += "f" + std::to_string(function += random() % 9 - 1) + ";";
    text += "leaf 1\n";
  }
  const Profile profile = draw_stacks(text);
  const Presenter presenter(profile, MetricId(0));
  const CallTable calls(profile, MetricId(0));
  const FunctionId centre = calls.ranking()[random() % calls.ranking().size()];
  const GraphPicture picture = picture_around(presenter, calls, {centre, 0.01, 4, {random() % 3}});
  const gui::GraphLayout layout = gui::lay_out_graph(picture, gui::measure_graph(picture, {}));
  REQUIRE(layout.nodes.size() == picture.nodes.size());
  for (const QRectF& node : layout.nodes) {
    CHECK(std::ranges::count_if(layout.nodes, [&](const QRectF& other) { return other.intersects(node); }) == 1);
  }
  CHECK(std::ranges::none_of(layout.edges, [](const gui::GraphLayout::Edge& edge) { return edge.curve.empty(); }));
}

TEST_CASE("every filter gives the figures of the same option on the command line") {
  Viewer viewer;
  const std::string file = viewer.scratch.write("a.perf", two_threads());
  viewer.drop({file});
  viewer.check_against_report({file});

  auto& timeline = static_cast<gui::TimelineView&>(viewer.find<QWidget>("timeline"));
  const QRect plot = timeline.plot_area();
  const auto at = [&](int percent) { return QPoint(plot.left() + plot.width() * percent / 100, plot.top() + 4); };
  viewer.drag(*timeline.viewport(), at(15), at(65));
  viewer.check_against_report({file, "--time", "1.5,6.5"});
  viewer.click(*timeline.viewport(), {20, plot.bottom() - 12});
  viewer.check_against_report({file, "--time", "1.5,6.5", "--tid", "8"});
  viewer.press("Ctrl+0, Ctrl+Shift+F");
  viewer.type("late|assist\r");
  viewer.press("Ctrl+Shift+H");
  viewer.type("late\r");
  viewer.check_against_report({file, "--focus", "late|assist", "--hide", "late"});
  viewer.press("Alt+Left");
  viewer.check_against_report({file, "--focus", "late|assist"});

  viewer.press("Ctrl+0");
  viewer.find<QWidget>("Process or thread").setFocus();
  viewer.press("Down");
  viewer.check_against_report({file, "--tid", "7"});
  viewer.find<QWidget>("Event").setFocus();
  viewer.press("Down");
  viewer.check_against_report({file, "--tid", "7", "--event", "faults"});

  viewer.press("Ctrl+Shift+F");
  viewer.type("(\r");
  CHECK_FALSE(viewer.label("error").empty());
  viewer.check_against_report({file, "--tid", "7", "--event", "faults"});
}

TEST_CASE("a process is chosen with all of its threads, and no others") {
  Viewer viewer;
  const std::string file = viewer.scratch.write(
      "a.perf", two_threads() + "tool 9/9 [000] 110.000000: 3000 cycles:\n\t1000 other+0x1 (/opt/tool)\n\n");
  viewer.drop({file});
  auto& choice = viewer.find<QComboBox>("Process or thread");
  Strings entries;
  for (int row = 0; row < choice.count(); ++row) entries.push_back(choice.itemText(row).toStdString());
  CHECK(entries == Strings{"All threads", "app (process 7)  85.00%", "    app (7)  55.00%", "    helper (8)  30.00%",
                           "tool (process 9)  15.00%"});

  const auto choose = [&](const char* keys, int entry) {
    choice.setFocus();
    viewer.press(keys);
    CHECK(choice.currentIndex() == entry);
  };
  choose("Down", 1);
  viewer.check_against_report({file, "--pid", "7"});
  CHECK(contains(viewer.label("summary"), "filtered to 85.00%"));
  choose("End", 4);
  viewer.check_against_report({file, "--pid", "9"});
  CHECK(viewer.column("functions", "Function") == Strings{"other"});
  choose("Up", 3);
  viewer.check_against_report({file, "--tid", "8"});
  viewer.press("Alt+Left");
  CHECK(choice.currentIndex() == 4);
  choose("Home", 0);
  viewer.check_against_report({file});
}

TEST_CASE("a comparison has the verdicts of the diff command, and keeps what was removed") {
  Viewer viewer;
  const std::string before =
      viewer.scratch.write("before.folded", "main;steady 5000\nmain;slower 1000\nmain;gone 900\n");
  const std::string after = viewer.scratch.write("after.folded", "main;steady 5010\nmain;slower 3000\n");
  viewer.drop({before, after});
  CHECK(viewer.selected() == "slower");
  viewer.click(flame(viewer), viewer.frame({"main", "gone"}));
  CHECK(contains(viewer.label("function costs"), "900 → 0 (removed), better"));

  viewer.press("Ctrl+4");
  const nlohmann::json diff = viewer.cli({"diff", before, after});
  for (const auto& [heading, key] :
       {std::pair{"Self before", "before"}, {"Self after", "after"}, {"Self verdict", "verdict"}}) {
    Strings expected;
    for (const nlohmann::json& function : diff["functions"]) {
      const nlohmann::json& value = function["self"][key];
      expected.push_back(value.is_string() ? value.get<std::string>() : value.dump());
    }
    CHECK(viewer.column("functions", heading, true) == expected);
  }
  viewer.press("Ctrl+5");
  CHECK(graph(viewer).graph()->picture.nodes.front().fill == colours::better);
  viewer.press("Ctrl+2, Ctrl+3, Ctrl+6, Ctrl+7");
  viewer.click(viewer.find<QWidget>("Shares"));
  CHECK(contains(viewer.label("summary"), "100.00% → 100.00%"));
  CHECK(viewer.selected() == "gone");
}

TEST_CASE("a stack of 100,000 frames is drawn in every view") {
  Viewer viewer(false);
  Strings path(100'000, "f");
  path.back() = "leaf";
  std::string text;
  for (const std::string& name : path) text += name + ";";
  text.back() = ' ';
  viewer.drop({viewer.scratch.write("deep.folded", text + "1\n")});
  viewer.press("End");
  viewer.double_click(flame(viewer), viewer.frame(path));
  CHECK(viewer.session.place().zoom.size() == path.size());
  viewer.press("Ctrl+2");
  auto& tree = viewer.find<QTreeView>("top-down");
  CHECK(tree.currentIndex().data().toString().toStdString() == "leaf");
  CHECK(tree.viewport()->rect().contains(tree.visualRect(tree.currentIndex())));
  viewer.press("Ctrl+3, *");
  CHECK(viewer.selected() == "f");
  viewer.press("Ctrl+5");
  CHECK(graph_node(viewer, "leaf") != out_of_sight);
}

}  // namespace proflens::test
