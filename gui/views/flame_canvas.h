// flame_canvas.h: draws the part of a flame graph that is in sight, and takes the mouse and the keys.
#pragma once

#include <QAbstractScrollArea>
#include <QVariantAnimation>

#include "session/session.h"
#include "views/frame_painter.h"

namespace proflens::gui {

class FlameCanvas : public QAbstractScrollArea {
 public:
  explicit FlameCanvas(Session& session);

  void show_tree(std::shared_ptr<OpenTree> tree, FlameNodeId zoomed);
  void zoom_to(FlameNodeId node);

  // Null until a tree is shown.
  [[nodiscard]] OpenTree* open_tree() const { return open_.get(); }
  [[nodiscard]] bool is_moving() const { return animation_.state() == QAbstractAnimation::Running; }
  // In the viewport; empty if the node is not drawn.
  [[nodiscard]] QRect rectangle_of(FlameNodeId node) const;

 private:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  bool viewportEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

  // False while a new tree is being built: until then the old one is shown, but its ids must not be used.
  [[nodiscard]] bool is_current() const;
  [[nodiscard]] int row_height() const;
  [[nodiscard]] int rows_in_sight() const;
  [[nodiscard]] QRect rectangle_of(const FlameBox& box) const;
  [[nodiscard]] const FlameBox* box_at(const QPoint& position) const;

  void lay_out();
  void paint_box(QPainter& painter, const FlameBox& box);
  void show_range(double from, double width);
  void glide_to(double from, double width, int first_row);
  void magnify(double factor, double fixed_part);
  void move_cursor(int key);
  void zoom_out();

  Session& session_;
  std::shared_ptr<OpenTree> open_;
  // The span of cost in sight.
  double from_ = 0;
  double width_ = 1;
  FlameLayout layout_;
  FlameNodeId zoomed_ = FlameTree::root;
  FlameNodeId cursor_ = FlameTree::root;
  FlameNodeId hovered_;
  // Where the mouse went down, and what was in sight then.
  QPoint pressed_at_;
  double pressed_from_ = 0;
  int pressed_row_ = 0;
  bool is_dragging_ = false;

  FrameLabels labels_;
  QVariantAnimation animation_;
};

}  // namespace proflens::gui
