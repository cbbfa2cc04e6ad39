// view.h: a widget that follows the session while it is in sight, and catches up when it comes back.
#pragma once

#include <QWidget>

#include "session/session.h"
#include "support/output.h"

class QBoxLayout;
class QLabel;

namespace proflens::gui {

class View : public QWidget {
 public:
  // The extension of what write() gives; empty if the view can only be saved as an image.
  [[nodiscard]] virtual QString text_format() const { return {}; }
  virtual void write(Output& /*out*/) const {}

 protected:
  explicit View(Session& session);

  // Each is called when its part has changed. A new analysis calls all three, in this order.
  virtual void show_analysis() {}
  virtual void show_highlight() {}
  virtual void show_place() {}

  void showEvent(QShowEvent* event) override;

  [[nodiscard]] Session& session() const { return session_; }
  // What the view shows. Null until it has been in sight with an open file.
  [[nodiscard]] const AnalysisPointer& analysis() const { return analysis_; }
  [[nodiscard]] Worker& worker() { return worker_; }
  // The view's own layout, from top to bottom.
  [[nodiscard]] QBoxLayout* rows() const { return rows_; }
  // Adds a row for controls.
  QBoxLayout* add_bar();

 private:
  void catch_up();

  Session& session_;
  QBoxLayout* rows_;
  AnalysisPointer analysis_;
  std::shared_ptr<const Highlight> highlight_;
  Place place_;
  Worker worker_;
};

inline constexpr auto estimated_inclusive_note = "Inclusive costs are estimated: this profile has calls but no stacks.";

// Never takes its text for markup, and never makes the window wider.
[[nodiscard]] QLabel* plain_label(const QString& text = {}, const char* object_name = "");
// Hides the label while it has no text.
void set_note(QLabel* label, const QString& text);

void show_function_menu(Session& session, FunctionId function, QWidget* parent, const QPoint& global_position);
void copy_name(const Session& session, FunctionId function);

}  // namespace proflens::gui
