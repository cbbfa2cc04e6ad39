// filter_bar.h: the toolbar's controls for event, process, thread, time, focus, hide and repair.
#pragma once

#include <QToolBar>

#include "session/session.h"

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace proflens::gui {

class FilterBar : public QToolBar {
 public:
  // `leading` come before the filters.
  FilterBar(Session& session, const QList<QAction*>& leading);

  // Keeps the event and the repair switch.
  void clear_filters();

 private:
  QLineEdit* add_pattern(const char* name, const QString& help, std::string Selection::* member);
  void list_choices();
  void show_filter();
  void choose_thread(int index);

  Session& session_;
  AnalysisPointer listed_;
  Selection shown_;
  QComboBox* events_;
  QComboBox* threads_;
  QLineEdit* focus_;
  QLineEdit* hide_;
  QCheckBox* repair_;
  QCheckBox* normalize_;
  QAction* events_slot_;
  QAction* threads_slot_;
  QAction* repair_slot_;
  QAction* normalize_slot_;
  QAction* time_;
  QAction* clear_;
};

// Whether it leaves anything out.
[[nodiscard]] bool narrows(const Selection& selection);

}  // namespace proflens::gui
