#include "views/view.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QMenu>

#include "drawing/highlight.h"
#include "models/text.h"

namespace proflens::gui {

View::View(Session& session)
    : session_(session),
      rows_(new QVBoxLayout(this)),
      worker_([&session](const QString& message) { emit session.failed(message); }) {
  rows_->setContentsMargins({});
  rows_->setSpacing(0);
  connect(&session, &Session::changed, this, &View::catch_up);
}

void View::showEvent(QShowEvent* /*event*/) { catch_up(); }

void View::catch_up() {
  if (!isVisible() || !session_.analysis()) return;
  const bool is_new = std::exchange(analysis_, session_.analysis()) != session_.analysis();
  const bool highlight_changed = std::exchange(highlight_, session_.highlight()) != session_.highlight();
  const bool place_changed = std::exchange(place_, session_.place()) != session_.place();
  if (is_new) show_analysis();
  if (is_new || highlight_changed) show_highlight();
  if (is_new || place_changed) show_place();
}

QBoxLayout* View::add_bar() {
  auto* bar = new QHBoxLayout;
  bar->setContentsMargins(8, 5, 8, 5);
  bar->setSpacing(8);
  rows_->addLayout(bar);
  return bar;
}

QLabel* plain_label(const QString& text, const char* object_name) {
  auto* label = new QLabel;
  label->setObjectName(object_name);
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setMinimumWidth(1);
  return label;
}

void set_note(QLabel* label, const QString& text) {
  label->setText(text);
  label->setVisible(!text.isEmpty());
}

void copy_name(const Session& session, FunctionId function) {
  if (function)
    QGuiApplication::clipboard()->setText(shown(session.analysis()->presenter->profile().functions[function].name));
}

void show_function_menu(Session& session, FunctionId function, QWidget* parent, const QPoint& global_position) {
  if (!function) return;
  // The name, not the id: the analysis may change while the menu is open.
  const std::string name = session.analysis()->presenter->profile().functions[function].name;
  auto* menu = new QMenu(parent);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction("&Focus on stacks with this function", menu, [&session, name] {
    session.change_selection([&](Selection& selection) { selection.focus = pattern_for(name); });
  });
  menu->addAction("&Hide this function", menu, [&session, name] {
    session.change_selection(
        [&](Selection& selection) { selection.hide += (selection.hide.empty() ? "" : "|") + pattern_for(name); });
  });
  menu->addSeparator();
  menu->addAction("&Copy name", menu, [name] { QGuiApplication::clipboard()->setText(shown(name)); });
  menu->popup(global_position);
}

}  // namespace proflens::gui
