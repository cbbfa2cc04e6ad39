// viewer.h: a real window for one test, and the steps by which a user drives it.
#pragma once

#include <QAbstractItemView>
#include <nlohmann/json_fwd.hpp>

#include "builders/catch.h"
#include "builders/scratch.h"
#include "window/main_window.h"

namespace proflens::test {

using Strings = std::vector<std::string>;

// Every item model of the window is under a QAbstractItemModelTester. Each step waits until the window is at rest.
class Viewer {
 public:
  // The tester recurses through every row, which a very large tree cannot afford.
  explicit Viewer(bool test_models = true);

  template <class Widget>
  Widget& find(const char* name) {
    auto* widget = window.findChild<Widget*>(name);
    REQUIRE(widget);
    return *widget;
  }

  void settle();
  // Drops the files on the window.
  void drop(const Strings& paths);
  std::string save(const Profile& profile, const std::string& name = "saved.proflens");

  // To the widget that has the focus: "Ctrl+F", "Return".
  void press(const char* keys);
  void type(const char* text);
  void click(QWidget& widget, QPoint position = {});
  void double_click(QWidget& widget, QPoint position);
  void drag(QWidget& widget, QPoint from, QPoint to);
  // Chooses `path` in the next file dialog.
  void will_choose(const std::string& path);

  // The middle of a frame of the flame graph.
  QPoint frame(const Strings& path);
  std::string label(const char* name);
  std::string selected();
  // The cells under that heading, as shown or as exact figures.
  Strings column(const char* table, const char* heading, bool exact = false);
  // The output of `proflens ARGUMENTS --format json`.
  nlohmann::json cli(Strings arguments);
  // Opens the table of functions, and compares it with `proflens report ARGUMENTS`.
  void check_against_report(Strings arguments);

  Scratch scratch;
  gui::Session session;
  gui::MainWindow window{session};
};

}  // namespace proflens::test
