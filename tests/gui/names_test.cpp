// names_test.cpp: whatever a profile calls things, Qt paints the name as it is, and obeys none of it.
#include <QApplication>
#include <QComboBox>
#include <QHelpEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPaintEngine>
#include <QPushButton>
#include <QStatusBar>
#include <QToolTip>
#include <QWindow>
#include <algorithm>

#include "builders/drawn_profile.h"
#include "gui/viewer.h"
#include "support/text.h"
#include "views/graph_canvas.h"
#include "views/view.h"

namespace proflens::test {
namespace {

// Keeps the text that is drawn on it, which is after Qt has taken out markup and mnemonics.
class TextRecorder : public QPaintDevice, public QPaintEngine {
 public:
  TextRecorder() : QPaintEngine(AllFeatures) {}

  QString text;

 private:
  void drawTextItem(const QPointF& /*position*/, const QTextItem& item) override { text += item.text(); }
  void drawPixmap(const QRectF& /*area*/, const QPixmap& /*pixmap*/, const QRectF& /*part*/) override {}
  void drawPath(const QPainterPath& /*path*/) override {}
  void drawPolygon(const QPointF* /*points*/, int /*count*/, PolygonDrawMode /*mode*/) override {}
  void updateState(const QPaintEngineState& /*state*/) override {}
  bool begin(QPaintDevice* /*device*/) override { return true; }
  bool end() override { return true; }
  [[nodiscard]] Type type() const override { return User; }
  [[nodiscard]] QPaintEngine* paintEngine() const override { return const_cast<TextRecorder*>(this); }
  [[nodiscard]] int metric(PaintDeviceMetric which) const override {
    if (which == PdmDevicePixelRatioScaled) return static_cast<int>(devicePixelRatioFScale());
    return which == PdmDevicePixelRatio ? 1 : which == PdmWidth || which == PdmHeight ? 4000 : 96;
  }
};

QString painted(QWidget& widget) {
  TextRecorder recorder;
  widget.render(&recorder);
  return recorder.text;
}

QString painted_list(QComboBox& choice) {
  choice.showPopup();
  const QString text = painted(*choice.view());
  choice.hidePopup();
  return text;
}

QString painted_tooltip(QWidget& widget, QPoint position) {
  QHelpEvent event(QEvent::ToolTip, position, widget.mapToGlobal(position));
  QToolTip::showText({}, "none");
  QApplication::sendEvent(&widget, &event);
  QLabel label(QToolTip::text());
  QToolTip::hideText();
  return painted(label);
}

// Stands between two marks, by which it is found wherever it is painted. No temporary folder has the first in its name.
struct Name {
  Name(const std::string& given, const std::string& expected)
      : raw("~J" + given + "ZZ"), plain(QString::fromStdString("~J" + expected + "ZZ")) {}
  explicit Name(const std::string& given) : Name(given, given) {}

  // A slash would end a folder's name.
  [[nodiscard]] std::string file_name() const {
    std::string name = raw;
    std::ranges::replace(name, '/', '|');
    return name;
  }

  // How often `text` has it. Fails the test where it is changed, other than by being cut short.
  [[nodiscard]] int times_in(QString text) const {
    text.replace('|', '/');
    INFO(text.toStdString());
    int times = 0;
    for (qsizetype at = text.indexOf("~J"); at >= 0; at = text.indexOf("~J", at + 2), ++times) {
      CHECK(plain.startsWith(text.mid(at, plain.size()).section("…", 0, 0)));
    }
    return times;
  }

  std::string raw;
  QString plain;
};

const std::vector<Name> hostile_names{Name("<b>x</b>"),
                                      Name("<img src=x>"),
                                      Name("</script>"),
                                      Name("</p><!--"),
                                      Name("a&b&&&lt;"),
                                      Name(R"("'\N\l{\)"),
                                      Name("%1%2%s[*]"),
                                      Name("\n\t\x1b[1m", R"(\x0a\x09\x1b[1m)"),
                                      Name("a\u009cb", R"(a\x9cb)"),
                                      Name("a\u2028b", R"(a\x{2028}b)"),
                                      Name("\u202eab", R"(\x{202e}ab)"),
                                      Name("a\xff", "a\ufffd")};

// Two processes and two events, so that both lists are shown.
Profile profile_named(const Name& name, const std::string& source_file) {
  Profile profile = draw_stacks("main;leaf 3  main;other 1");
  const FileId file = profile.files.add(source_file);
  const ModuleId module = profile.modules.add({.path = "/" + name.file_name(), .status = BinaryStatus::missing});
  profile.functions[id_of(profile, "leaf")] = {name.raw, "", module, file, 1};
  for (Location& location : profile.locations) location = {location.function, file, 1};
  profile.has_timeline = true;
  std::int32_t pid = 0;
  for (Sample& sample : profile.samples) {
    ++pid;
    sample.thread = profile.threads.add({pid, pid, name.raw});
    sample.time = pid;
  }
  profile.metrics.front().name = profile.metrics.front().unit = profile.description.command = name.raw;
  profile.metrics.add({.name = "second"});
  profile.description.details = {{name.raw, name.raw}};
  profile.findings.push_back({name.raw, Severity::error, 1, name.raw, name.raw, name.raw, {}, {name.raw}});
  return profile;
}

// A QString cannot hold every file name, so this goes around the dialog.
void open(Viewer& viewer, const Strings& files) {
  gui::Request request;
  gui::add_files(request, files);
  viewer.session.open(request);
  viewer.settle();
}

}  // namespace

TEST_CASE("hostile names are painted as plain text in every part of the window") {
  const Name name = GENERATE(from_range(hostile_names));
  CAPTURE(name.plain.toStdString());
  Viewer viewer(false);
  // A tab in a source file is expanded.
  const std::string line = contains(name.raw, "\t") ? name.plain.toStdString() : name.raw;
  const std::string source = viewer.scratch.write(name.file_name() + ".c", line + "\n");
  const std::string file = viewer.save(profile_named(name, source), name.file_name());
  open(viewer, {file});
  REQUIRE(viewer.label("error").empty());
  const auto times_on = [&](const char* widget) { return name.times_in(painted(viewer.find<QWidget>(widget))); };
  const auto times_in_view = [&](const char* keys) {
    viewer.press(keys);
    return name.times_in(painted(viewer.window.current_view()));
  };

  CHECK(name.times_in(viewer.window.windowHandle()->title()) == 1);
  CHECK(name.times_in(painted(*viewer.window.statusBar())) == 1);
  CHECK(times_on("trust") == 1);
  CHECK(times_on("timeline") == 2);
  CHECK(times_on("Event") == 1);
  CHECK(name.times_in(painted_list(viewer.find<QComboBox>("Event"))) == 1);
  CHECK(name.times_in(painted_list(viewer.find<QComboBox>("Process or thread"))) == 2);
  auto& heading = viewer.find<QWidget>("function name");
  CHECK(name.times_in(painted(*heading.parentWidget())) == 3);
  CHECK(name.times_in(painted_tooltip(heading, {})) == 1);

  // The frame, the breadcrumb and the legend.
  CHECK(times_in_view("Down, Down, Return") == 3);
  CHECK(name.times_in(painted_tooltip(*viewer.find<QAbstractScrollArea>("flame").viewport(),
                                      viewer.frame({"main", name.raw}))) == 2);
  for (const auto& [keys, table] :
       {std::pair{"Ctrl+2", "top-down"}, {"Ctrl+3", "bottom-up"}, {"Ctrl+4", "functions"}}) {
    CHECK(times_in_view(keys) == 2);
    auto& rows = viewer.find<QAbstractItemView>(table);
    CHECK(name.times_in(painted_tooltip(*rows.viewport(), rows.visualRect(rows.currentIndex()).center())) == 2);
  }
  CHECK(times_in_view("Ctrl+5") == 1);
  auto& graph = static_cast<gui::GraphCanvas&>(viewer.find<QWidget>("graph"));
  const QPointF node = graph.transform().map(graph.graph()->layout.nodes.front().center());
  CHECK(name.times_in(painted_tooltip(graph, node.toPoint())) == 2);
  // The file's name and its line.
  CHECK(times_in_view("Ctrl+6") == 2);
  // Four texts of the finding, four of the description, and two of the binary.
  CHECK(times_in_view("Ctrl+7") == 10);
  viewer.click(viewer.find<QWidget>("Show frames"));
  CHECK(times_on("matches") == 1);

  // The caller has the name as a callee, in the panel and beside its source line.
  viewer.press("Esc, Ctrl+4, Ctrl+End, Ctrl+6");
  CHECK(times_on("callees") == 1);
  CHECK(times_on("source") == 2);
  auto& lines = viewer.find<QAbstractItemView>("source");
  CHECK(name.times_in(painted_tooltip(*lines.viewport(), {5, 5})) == 1);

  open(viewer, {file, file});
  CHECK(name.times_in(viewer.window.windowHandle()->title()) == 2);
  for (const char* keys : {"Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+6", "Ctrl+7"}) {
    viewer.press(keys);
    CHECK(name.times_in(painted(viewer.window)) > 0);
  }
  open(viewer, {file + ".absent"});
  CHECK(times_on("error") == 1);
}

TEST_CASE("the name of a recent file is plain text in the menu and on its button") {
  const Name name("<b>&a\t\u202e", R"(<b>&a\x09\x{202e})");
  Viewer viewer;
  viewer.drop({viewer.scratch.write(name.raw, "main 1\n")});
  int times = 0;
  for (QMenu* menu : viewer.window.findChildren<QMenu*>()) emit menu->aboutToShow();
  for (QMenu* menu : viewer.window.findChildren<QMenu*>()) times += name.times_in(painted(*menu));
  CHECK(times == 1);

  gui::Session empty;
  gui::MainWindow next(empty);
  CHECK(name.times_in(painted(next)) == 1);
  for (QPushButton* button : next.findChildren<QPushButton*>()) {
    if (button->isFlat()) CHECK(name.times_in(painted_tooltip(*button, {})) == 1);
  }
}

TEST_CASE("a name is searched for, focused on and exported as it is shown") {
  Viewer viewer;
  viewer.drop({viewer.scratch.write("a.folded", "main;a\x1b\u202e 3\nmain;b 1\n")});
  viewer.press("Ctrl+4, Ctrl+F");
  viewer.type(R"(a\x1b\x{202e})");
  CHECK(viewer.label("matches") == "1 function: 75.00%");
  CHECK(viewer.column("functions", "Function", true) == Strings{R"(a\x1b\x{202e})"});

  gui::show_function_menu(viewer.session, viewer.session.place().function, &viewer.window, {});
  QApplication::activePopupWidget()->actions().front()->trigger();
  viewer.settle();
  CHECK(viewer.find<QLineEdit>("Focus").text().toStdString() == R"(^a\x1b\x{202e}$)");
  CHECK(contains(viewer.label("summary"), "filtered to 75.00%"));
}

}  // namespace proflens::test
