// menus.cpp: the main window's menus and their keys.
#include <QActionGroup>
#include <QClipboard>
#include <QGuiApplication>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QTabWidget>

#include "models/text.h"
#include "support/version.h"
#include "views/findings_view.h"
#include "window/files.h"
#include "window/filter_bar.h"
#include "window/main_window.h"
#include "window/theme.h"

namespace proflens::gui {
namespace {

constexpr auto keys_help = R"(<table cellspacing="6">
<tr><td><b>Flame graph</b></td><td>Arrows move, Enter or a double-click zooms in, Backspace and Esc zoom out.
+, - and Ctrl+wheel magnify; dragging pans.</td></tr>
<tr><td><b>Trees</b></td><td>Arrows move and open; * follows the hot path.</td></tr>
<tr><td><b>Call graph</b></td><td>Arrows move, Enter or a double-click moves on, Space opens or closes a cycle.
+, - and the wheel magnify; dragging pans.</td></tr>
<tr><td><b>Timeline</b></td><td>Dragging selects. Left and Right move the range, with Shift its end; Esc clears it.</td></tr>
<tr><td><b>Anywhere</b></td><td>A right-click on a function focuses on it, hides it or copies its name.</td></tr>
</table>)";

}  // namespace

QAction* MainWindow::needs_profile(QAction* action) {
  action->setEnabled(false);
  profile_actions_ << action;
  return action;
}

QAction* MainWindow::add_file_menu() {
  QMenu* menu = menuBar()->addMenu("&File");
  QAction* open = menu->addAction(icon_of(Symbol::open), "&Open…", QKeySequence::Open, files_, &Files::ask_to_open);
  QMenu* recent = menu->addMenu("Open &Recent");
  connect(menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : Files::recent()) {
      recent->addAction(shown(path.toStdString()).replace('&', "&&"), this, [this, path] { files_->open({path}); });
    }
    recent->setEnabled(!recent->isEmpty());
  });
  menu->addAction("&Compare Runs…", QKeySequence("Ctrl+D"), files_, &Files::ask_to_compare);
  const auto request = [this] { return session_.analysis()->document->request; };
  needs_profile(menu->addAction("Re&load", QKeySequence("F5"), this, [this, request] { session_.reopen(request()); }));
  needs_profile(menu->addAction("Locate &Binary…", this,
                                [this, request] { locate(Locate::binary, session_, request(), false, this); }));
  menu->addSeparator();
  needs_profile(menu->addAction("&Export Profile…", QKeySequence("Ctrl+E"), files_, &Files::ask_to_export_profile));
  needs_profile(menu->addAction("Export This &View…", QKeySequence("Ctrl+Shift+E"), this,
                                [this] { files_->ask_to_export_view(current_view()); }));
  menu->addSeparator();
  menu->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
  return open;
}

void MainWindow::add_edit_menu() {
  QMenu* menu = menuBar()->addMenu("&Edit");
  needs_profile(menu->addAction("&Copy Function Name", QKeySequence::Copy, this,
                                [this] { copy_name(session_, session_.place().function); }));
  needs_profile(menu->addAction("Copy &View", QKeySequence("Ctrl+Shift+C"), this, [this] {
    if (current_view().text_format() != "csv") return QGuiApplication::clipboard()->setPixmap(current_view().grab());
    std::string text;
    Output out = Output::to_string(text);
    current_view().write(out);
    out.commit();
    QGuiApplication::clipboard()->setText(QString::fromStdString(text));
  }));
  menu->addSeparator();
  const auto edit = [this](const char* name) {
    auto* field = findChild<QLineEdit*>(name);
    field->setFocus();
    field->selectAll();
  };
  needs_profile(menu->addAction("&Search", QKeySequence::Find, this, [edit] { edit("search"); }));
  needs_profile(menu->addAction("&Focus", QKeySequence("Ctrl+Shift+F"), this, [edit] { edit("Focus"); }));
  needs_profile(menu->addAction("&Hide", QKeySequence("Ctrl+Shift+H"), this, [edit] { edit("Hide"); }));
  needs_profile(menu->addAction("C&lear Filters", QKeySequence("Ctrl+0"), this, [this] { filters_->clear_filters(); }));
}

void MainWindow::add_view_menu() {
  QMenu* menu = menuBar()->addMenu("&View");
  back_ =
      menu->addAction(icon_of(Symbol::back), "&Back", QKeySequence("Alt+Left"), this, [this] { session_.step(-1); });
  forward_ = menu->addAction(icon_of(Symbol::forward), "&Forward", QKeySequence("Alt+Right"), this,
                             [this] { session_.step(1); });
  menu->addSeparator();
  for (int tab = 0; tab < tabs_->count(); ++tab) {
    needs_profile(menu->addAction(tabs_->tabText(tab), QKeySequence(QString("Ctrl+%1").arg(tab + 1)), this,
                                  [this, tab] { show_view(view_names[tab]); }));
  }
  menu->addSeparator();
  with_panel_ = menu->addAction("Callers and &Callees", QKeySequence("F9"));
  with_timeline_ = menu->addAction("&Timeline", QKeySequence("F8"));
  for (QAction* toggle : {with_panel_, with_timeline_}) {
    toggle->setCheckable(true);
    toggle->setChecked(true);
  }
  connect(with_panel_, &QAction::toggled, panel_, &QWidget::setVisible);
  connect(with_timeline_, &QAction::toggled, this, &MainWindow::show_timeline);

  QMenu* themes = menu->addMenu("T&heme");
  auto* group = new QActionGroup(this);
  for (const char* title : {"System", "Light", "Dark"}) {
    const QString name = QString(title).toLower();
    QAction* action = group->addAction(themes->addAction(title, this, [name] {
      QSettings().setValue("theme", name);
      apply_theme(name);
    }));
    action->setCheckable(true);
    action->setChecked(QSettings().value("theme", "system") == name);
  }
}

void MainWindow::add_help_menu() {
  QMenu* menu = menuBar()->addMenu("&Help");
  menu->addAction("&Keys and Mouse", QKeySequence("F1"), this,
                  [this] { QMessageBox::about(this, "Keys and mouse", keys_help); });
  menu->addAction("&About", this, [this] {
    QMessageBox::about(this, "About proflens",
                       "<b>proflens " + qt(version()) + "</b><p>Reads, checks and compares profiles, offline.");
  });
}

QList<QAction*> MainWindow::add_menus() {
  QAction* open = add_file_menu();
  add_edit_menu();
  add_view_menu();
  add_help_menu();
  return {open, back_, forward_};
}

}  // namespace proflens::gui
