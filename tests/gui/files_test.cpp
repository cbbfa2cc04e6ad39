// files_test.cpp: opening, findings, locating what is missing, exports, settings and the command line.
#include <QImage>
#include <QPushButton>
#include <QTableView>
#include <filesystem>

#include "builders/drawn_profile.h"
#include "builders/locations.h"
#include "gui/viewer.h"
#include "support/text.h"
#include "views/view.h"
#include "window/files.h"

namespace proflens::test {
namespace {

constexpr std::string_view callgrind = R"(events: Ir
fl=/gone/src/app.c
fn=main
2 10
cfn=work
calls=3 5
3 90
fn=work
6 20
7 70
)";

QWidget& button(Viewer& viewer, const QString& text) {
  for (QPushButton* candidate : viewer.window.findChildren<QPushButton*>()) {
    if (candidate->text() == text && candidate->isVisible()) return *candidate;
  }
  throw std::runtime_error("no button " + text.toStdString());
}

}  // namespace

TEST_CASE("a bad file gives a message, and a cancelled one nothing; both leave the open profile") {
  Viewer viewer;
  const std::string file = viewer.scratch.write("app.callgrind", callgrind);
  viewer.will_choose(file);
  viewer.press("Ctrl+O");
  CHECK(contains(viewer.window.current_view().findChild<QWidget*>("note")->property("text").toString().toStdString(),
                 "Estimate"));

  viewer.drop({viewer.scratch.write("junk", "\x01\x02\x03")});
  CHECK(contains(viewer.label("error"), "junk: offset 0: not a profile"));
  viewer.check_against_report({file});

  viewer.window.files().open({QString::fromStdString(viewer.scratch.write("other.folded", "a;b 1\n"))});
  viewer.click(button(viewer, "Cancel"));
  viewer.check_against_report({file});
  CHECK(gui::Files::recent() == QStringList{QString::fromStdString(file)});
}

TEST_CASE("a wrong binary is announced, and the right one can be located") {
  Viewer viewer;
  const std::string gmon = viewer.scratch.write("gmon.out", read_file(testdata("gmon/known_calls-x86_64.gmon")));
  const std::string binary = testdata("gmon/known_calls-x86_64");
  viewer.drop({gmon, testdata("gmon/known_calls-aarch64")});
  CHECK(viewer.label("trust").starts_with("These figures cannot be trusted."));
  viewer.click(button(viewer, "Details"));
  viewer.will_choose(binary);
  viewer.click(button(viewer, "Locate binary…"));
  CHECK_FALSE(contains(viewer.label("trust"), "cannot be trusted"));
  viewer.check_against_report({gmon, "--binary", binary});
}

TEST_CASE("a program among the files is a binary of both sides, after those of each side") {
  const std::string binary = testdata("gmon/known_calls-x86_64");
  gui::Request request;
  request.before.search.binaries = {"old"};
  gui::add_files(request, {"first.gmon", binary, "second.gmon"});
  CHECK(request.before.files == Strings{"first.gmon"});
  CHECK(request.after.files == Strings{"second.gmon"});
  CHECK(request.before.search.binaries == Strings{"old", binary});
  CHECK(request.after.search.binaries == Strings{binary});
}

TEST_CASE("a finding leads to its frames, and repair can be switched off") {
  Profile profile = draw_stacks("main;restored;leaf 30  main;other 70  main;leaf 0");
  profile.samples[0].recorded_stack = profile.samples[2].stack;
  profile.samples.pop_back();
  profile.findings.push_back({.code = "no-frame-pointers",
                              .severity = Severity::warning,
                              .share = 0.3,
                              .message = "Callers were lost.",
                              .functions = {"leaf"}});
  Viewer viewer;
  const std::string file = viewer.save(profile);
  viewer.drop({file});
  CHECK(viewer.label("trust") == "These figures may mislead. Callers were lost.");
  viewer.press("Ctrl+7");
  viewer.click(button(viewer, "Show frames"));
  CHECK(viewer.find<QWidget>("flame").isVisible());
  CHECK(viewer.label("matches") == "no-frame-pointers: 30.00%");
  viewer.press("Esc");
  viewer.check_against_report({file});
  viewer.click(viewer.find<QWidget>("Repair"), {8, 10});
  viewer.check_against_report({file, "--no-repair"});
  CHECK(viewer.column("functions", "Function") == Strings{"other", "leaf", "main"});
}

TEST_CASE("sources that have moved can be located, and a line leads to its callee") {
  Viewer viewer;
  viewer.drop({viewer.scratch.write("app.callgrind", callgrind)});
  viewer.press("Ctrl+6");
  CHECK(viewer.column("source", "Line") == Strings{"6", "7"});
  viewer.scratch.write("moved/src/app.c", "int main() {\n  setup();\n  work();\n}\nvoid work() {\n  a();\n  b();\n}\n");
  viewer.will_choose(viewer.scratch.path("moved"));
  viewer.click(button(viewer, "Locate sources…"));
  CHECK(viewer.column("source", "Self %") == Strings{"", "", "", "", "", "20.00%", "70.00%", ""});
  CHECK(viewer.find<QTableView>("source").currentIndex().data().toString().toStdString() == "  b();");
  viewer.press("Ctrl+4, Down, Ctrl+6");
  CHECK(viewer.selected() == "main");
  viewer.press("Return");
  CHECK(viewer.selected() == "work");
}

TEST_CASE("the filtered profile and each view can be exported") {
  Viewer viewer;
  viewer.drop({viewer.scratch.write("a.folded", "main;parse 3\nmain;print 1\n")});
  viewer.press("Ctrl+Shift+F");
  viewer.type("parse\r");
  viewer.will_choose(viewer.scratch.path("out.folded"));
  viewer.press("Ctrl+E");
  CHECK(read_file(viewer.scratch.path("out.folded")) == "main;parse 3\n");

  const auto exported = [&](const char* view, const std::string& name) {
    viewer.press(view);
    viewer.will_choose(viewer.scratch.path(name));
    viewer.press("Ctrl+Shift+E");
    return read_file(viewer.scratch.path(name));
  };
  CHECK(exported("Ctrl+1", "view.svg").starts_with("<svg"));
  CHECK(exported("Ctrl+4", "view.csv")
            .starts_with("Function,Self %,Self,Inclusive %,Inclusive,Module\nparse,100.00%,3,"));
  CHECK(contains(exported("Ctrl+5", "view.dot"), "n1 -> n0"));
  CHECK(exported("Ctrl+7", "view.png").starts_with("\x89PNG"));
}

TEST_CASE("a profile with no cost shows every view") {
  Viewer viewer;
  viewer.drop({viewer.save(draw_stacks(""))});
  for (const char* view : {"Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+6", "Ctrl+7", "Ctrl+1"}) {
    viewer.press(view);
    viewer.press("Down, Right, Return, *");
    CHECK(viewer.selected() == "No function");
  }
}

TEST_CASE("the layout is remembered") {
  Viewer viewer;
  const std::string file = viewer.scratch.write("a.folded", "main 1\n");
  viewer.drop({file});
  viewer.press("Ctrl+4, F9, Ctrl+Q");
  gui::MainWindow next(viewer.session);
  next.restore_layout();
  CHECK(next.current_view().findChild<QWidget*>("functions"));
  CHECK(next.findChild<QWidget*>("function name")->parentWidget()->isHidden());
}

TEST_CASE("--screenshot saves the window with no display, or exits 2 and says why") {
  const Scratch scratch;
  scratch.write("app.callgrind", callgrind);
  const auto view = [&](const std::string& arguments) {
    return scratch.shell("env -u DISPLAY -u WAYLAND_DISPLAY -u QT_QPA_PLATFORM " + proflens_program() + " view " +
                         arguments);
  };
  CHECK(view("app.callgrind --screenshot flame.png").status == 0);
  CHECK(view("app.callgrind app.callgrind --view graph --theme dark --focus work --screenshot graph.png").status == 0);
  CHECK(QImage(QString::fromStdString(scratch.path("flame.png"))).pixelColor(500, 600).lightness() > 200);
  CHECK(QImage(QString::fromStdString(scratch.path("graph.png"))).pixelColor(20, 600).lightness() < 60);

  for (const auto& [arguments, message] : {std::pair{"absent.data --screenshot no.png", "absent.data"},
                                           {"app.callgrind --event none --screenshot no.png", "no event is named"},
                                           {"app.callgrind --screenshot absent/no.png", "absent/no.png"},
                                           {"app.callgrind --view none --screenshot no.png", "--view"},
                                           {"app.callgrind", "no display"}}) {
    const Finished finished = view(arguments);
    CHECK(finished.status == 2);
    INFO(finished.err);
    CHECK(contains(finished.err, message));
  }
  CHECK_FALSE(std::filesystem::exists(scratch.path("no.png")));
}

}  // namespace proflens::test
