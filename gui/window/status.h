// status.h: the window's messages: the banners above the views, and the status bar below them.
#pragma once

#include <QFrame>
#include <QStatusBar>
#include <QTimer>

#include "session/session.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace proflens::gui {

class Banner : public QFrame {
 public:
  // The banner's button calls `action`.
  Banner(const char* name, const QString& button_text, std::function<void()> action);

  void show_message(Severity severity, const QString& message, bool with_button);

 private:
  QLabel* message_;
  QPushButton* button_;
};

// The event's total, and the progress of loading.
class StatusBar : public QStatusBar {
 public:
  explicit StatusBar(Session& session);

 private:
  void refresh();

  Session& session_;
  QLabel* summary_;
  QLabel* stage_;
  QProgressBar* progress_;
  QPushButton* cancel_;
  QTimer poll_;
};

}  // namespace proflens::gui
