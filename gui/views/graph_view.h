// graph_view.h: the call graph around the selected function, with its threshold and depth.
#pragma once

#include "drawing/graph_picture.h"
#include "views/view.h"

namespace proflens::gui {

class GraphCanvas;

class GraphView : public View {
 public:
  explicit GraphView(Session& session);

  [[nodiscard]] QString text_format() const override { return "dot"; }
  void write(Output& out) const override;

 private:
  void show_analysis() override;
  void show_place() override;
  void redraw();

  Neighbourhood around_;
  GraphCanvas* canvas_;
  QLabel* hint_;
  QLabel* note_;
};

}  // namespace proflens::gui
