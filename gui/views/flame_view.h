// flame_view.h: the flame graph with its direction switch, breadcrumbs and legend.
#pragma once

#include "views/view.h"

class QButtonGroup;

namespace proflens::gui {

class FlameCanvas;
class Legend;

class FlameView : public View {
 public:
  explicit FlameView(Session& session);

  [[nodiscard]] QString text_format() const override { return "svg"; }
  void write(Output& out) const override;

 private:
  void show_highlight() override;
  void show_place() override;
  void show_breadcrumbs(FlameNodeId zoomed);

  FlameCanvas* canvas_;
  QButtonGroup* directions_;
  QLabel* breadcrumbs_;
  QLabel* note_;
  Legend* legend_;
};

}  // namespace proflens::gui
