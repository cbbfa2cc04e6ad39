// timeline_view.h: each thread's cost over time. Dragging selects a time range, and a click on a name a thread.
#pragma once

#include <QAbstractScrollArea>

#include "session/session.h"

namespace proflens::gui {

class TimelineView : public QAbstractScrollArea {
 public:
  explicit TimelineView(Session& session);

  [[nodiscard]] QSize sizeHint() const override;
  [[nodiscard]] QSize minimumSizeHint() const override;
  // Where the costs are drawn, in the viewport.
  [[nodiscard]] QRect plot_area() const;

 private:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

  // With a single thread, the row for all threads is left out.
  [[nodiscard]] std::span<const Timeline::Row> rows() const;
  [[nodiscard]] int row_height() const;
  [[nodiscard]] std::uint64_t duration() const;
  [[nodiscard]] std::uint64_t time_at(int x) const;
  [[nodiscard]] int x_of(std::uint64_t time) const;

  void update_scroll_range();
  void paint_axis(QPainter& painter) const;
  void paint_row(QPainter& painter, const Timeline::Row& row, int top) const;
  void select_time(std::optional<TimeRange> range);
  void toggle_thread(std::size_t row, bool keep_others);

  Session& session_;
  std::optional<int> pressed_x_;
  std::optional<TimeRange> dragged_;
};

// "1.20 s to 3.40 s"
[[nodiscard]] QString readable_range(const TimeRange& range);
// "name (tid)"
[[nodiscard]] QString thread_label(const Thread& thread);

}  // namespace proflens::gui
