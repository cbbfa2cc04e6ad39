// graph_canvas.h: draws a laid-out call graph, with pan and zoom.
#pragma once

#include <QWidget>

#include "session/session.h"
#include "views/graph_layout.h"

namespace proflens::gui {

struct DrawnGraph {
  AnalysisPointer analysis;
  FunctionId centre;
  GraphPicture picture;
  GraphLayout layout;
};

[[nodiscard]] GraphSizes measure_graph(const GraphPicture& picture, const QFont& font);

class GraphCanvas : public QWidget {
 public:
  GraphCanvas(Session& session, std::function<void(std::size_t cycle)> toggle_cycle);

  // Null clears the canvas.
  void show_graph(std::shared_ptr<const DrawnGraph> graph);
  // Scales the graph to the canvas, but no smaller than `least_scale`.
  void fit(double least_scale);

  [[nodiscard]] const DrawnGraph* graph() const { return graph_.get(); }
  // From the layout to the canvas.
  [[nodiscard]] QTransform transform() const;

 private:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

  [[nodiscard]] bool is_current() const { return graph_ && graph_->analysis == session_.analysis(); }
  [[nodiscard]] std::optional<std::size_t> index_at(const std::vector<QRectF>& areas, const QPointF& position) const;
  void paint_edge(QPainter& painter, std::size_t index) const;
  void paint_node(QPainter& painter, std::size_t index) const;
  void magnify(double factor, const QPointF& fixed);
  void move_cursor(const QPointF& direction);
  void enter(std::size_t node);

  Session& session_;
  std::function<void(std::size_t)> toggle_cycle_;
  std::shared_ptr<const DrawnGraph> graph_;
  double scale_ = 1;
  // The point of the layout that is in the middle of the canvas.
  QPointF middle_;
  // Until the user pans or zooms, the graph follows the size of the canvas.
  std::optional<double> fitted_;
  QPointF dragged_from_;
  std::size_t cursor_ = 0;
};

}  // namespace proflens::gui
