// function_views.h: the table of all functions, and the panel with the selected one's callers and callees.
#pragma once

#include "views/view.h"

class QTableView;

namespace proflens::gui {

class FiguresModel;

class FunctionsView : public View {
 public:
  explicit FunctionsView(Session& session);

  [[nodiscard]] QString text_format() const override { return "csv"; }
  void write(Output& out) const override;

 private:
  void show_highlight() override;
  void show_place() override;

  FiguresModel* model_;
  QTableView* table_;
  QLabel* note_;
};

class FunctionPanel : public View {
 public:
  explicit FunctionPanel(Session& session);

 private:
  void show_place() override;
  void resizeEvent(QResizeEvent* event) override;
  void show_name();

  QLabel* name_;
  QLabel* origin_;
  QLabel* costs_;
  std::array<FiguresModel*, 2> models_{};
  std::array<QTableView*, 2> tables_{};
};

}  // namespace proflens::gui
