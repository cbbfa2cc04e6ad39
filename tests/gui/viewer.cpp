#include "gui/viewer.h"

#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <QtWidgets/qtestsupport_widgets.h>

#include <QAbstractItemModelTester>
#include <QDeadlineTimer>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QSettings>
#include <QTimer>
#include <nlohmann/json.hpp>

#include "builders/drawn_profile.h"
#include "models/cells.h"
#include "views/flame_canvas.h"
#include "writers/export_formats.h"

namespace proflens::test {
namespace {

Strings model_faults;

void note_model_faults(QtMsgType /*type*/, const QMessageLogContext& context, const QString& message) {
  if (context.category && std::string_view(context.category) == "qt.modeltest")
    model_faults.push_back(message.toStdString());
}

}  // namespace

Viewer::Viewer(bool test_models) {
  QSettings().clear();
  qInstallMessageHandler(note_model_faults);
  for (QAbstractItemModel* model : window.findChildren<QAbstractItemModel*>()) {
    if (test_models)
      new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::Warning, model);
  }
  window.show();
  window.activateWindow();
  REQUIRE(QTest::qWaitForWindowActive(&window));
}

void Viewer::settle() {
  const auto& canvas = static_cast<gui::FlameCanvas&>(find<QWidget>("flame"));
  const QDeadlineTimer deadline(60'000);
  QTest::qWait(1);
  while ((gui::Worker::any_busy() || canvas.is_moving()) && !deadline.hasExpired()) QTest::qWait(1);
  REQUIRE_FALSE(deadline.hasExpired());
  QApplication::processEvents();
  const Strings faults = std::exchange(model_faults, {});
  CAPTURE(faults);
  CHECK(faults.empty());
}

void Viewer::drop(const Strings& paths) {
  QList<QUrl> urls;
  for (const std::string& path : paths) urls << QUrl::fromLocalFile(QString::fromStdString(path));
  QMimeData data;
  data.setUrls(urls);
  QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(&window, &enter);
  QDropEvent release({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(&window, &release);
  settle();
}

std::string Viewer::save(const Profile& profile, const std::string& name) {
  export_profile(profile, export_format_named("snapshot"), {}, scratch.path(name));
  return scratch.path(name);
}

void Viewer::press(const char* keys) {
  // A dialog may have taken the activation, and no window manager gives it back.
  window.activateWindow();
  REQUIRE(QTest::qWaitForWindowActive(&window));
  for (const QString& key : QString(keys).split(", ")) {
    QTest::keySequence(window.focusWidget() ? window.focusWidget() : &window, QKeySequence(key));
    settle();
  }
}

void Viewer::type(const char* text) {
  QTest::keyClicks(window.focusWidget(), text);
  settle();
}

void Viewer::click(QWidget& widget, QPoint position) {
  REQUIRE(widget.isVisible());
  QTest::mouseClick(&widget, Qt::LeftButton, {}, position);
  settle();
}

void Viewer::double_click(QWidget& widget, QPoint position) {
  QTest::mouseClick(&widget, Qt::LeftButton, {}, position);
  QTest::mouseDClick(&widget, Qt::LeftButton, {}, position);
  settle();
}

void Viewer::drag(QWidget& widget, QPoint from, QPoint to) {
  QTest::mousePress(&widget, Qt::LeftButton, {}, from);
  QTest::mouseMove(&widget, to);
  QTest::mouseRelease(&widget, Qt::LeftButton, {}, to);
  settle();
}

void Viewer::will_choose(const std::string& path) {
  auto* poll = new QTimer(&window);
  QObject::connect(poll, &QTimer::timeout, poll, [poll, path] {
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    if (!dialog) return;
    poll->stop();
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(QString::fromStdString(path));
    static_cast<QDialog*>(dialog)->accept();
  });
  poll->start(5);
}

QPoint Viewer::frame(const Strings& path) {
  const auto& canvas = static_cast<gui::FlameCanvas&>(find<QWidget>("flame"));
  std::vector<FunctionId> functions;
  for (const std::string& name : path) functions.push_back(id_of(session.analysis()->presenter->profile(), name));
  FlameTree& tree = canvas.open_tree()->tree;
  REQUIRE(tree.path_to(tree.follow(functions)) == functions);
  const QRect box = canvas.rectangle_of(tree.follow(functions));
  return box.isEmpty() ? QPoint(-1, -1) : box.center();
}

std::string Viewer::label(const char* name) {
  auto& widget = find<QWidget>(name);
  auto* text = widget.inherits("QLabel") ? static_cast<QLabel*>(&widget) : widget.findChild<QLabel*>();
  return text->isVisible() ? text->text().toStdString() : "";
}

std::string Viewer::selected() { return label("function name"); }

Strings Viewer::column(const char* table, const char* heading, bool exact) {
  const QAbstractItemModel& model = *find<QAbstractItemView>(table).model();
  int section = 0;
  while (section < model.columnCount() && model.headerData(section, Qt::Horizontal, gui::csv_role) != heading)
    ++section;
  REQUIRE(section < model.columnCount());
  Strings cells;
  const int role = exact ? int{gui::csv_role} : int{Qt::DisplayRole};
  for (int row = 0; row < model.rowCount(); ++row)
    cells.push_back(model.index(row, section).data(role).toString().toStdString());
  return cells;
}

nlohmann::json Viewer::cli(Strings arguments) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Finished finished = scratch.proflens(arguments);
  INFO(finished.err);
  REQUIRE(finished.status == 0);
  return nlohmann::json::parse(finished.out);
}

void Viewer::check_against_report(Strings arguments) {
  press("Ctrl+4");
  arguments.insert(arguments.begin(), "report");
  const nlohmann::json report = cli(arguments);
  Strings names, self, inclusive, calls;
  for (const nlohmann::json& function : report["functions"]) {
    names.push_back(function["name"]);
    self.push_back(function["self"].dump());
    inclusive.push_back(function["inclusive"].dump());
    if (!function["calls"].is_null()) calls.push_back(function["calls"].dump());
  }
  REQUIRE_FALSE(names.empty());
  CHECK(column("functions", "Function", true) == names);
  CHECK(column("functions", "Self", true) == self);
  CHECK(column("functions", "Inclusive", true) == inclusive);
  if (!calls.empty()) CHECK(column("functions", "Calls", true) == calls);
}

}  // namespace proflens::test
