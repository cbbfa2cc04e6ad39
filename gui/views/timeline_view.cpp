#include "views/timeline_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <algorithm>
#include <cmath>

#include "models/text.h"

namespace proflens::gui {
namespace {

constexpr int drag_distance = 4;
constexpr int margin = 8;

QString readable_time(std::uint64_t time) {
  return qt(readable_cost(static_cast<Cost>(time), Metric{.unit = "ns"})).remove(".00");
}

template <class Value>
bool admits(const std::vector<Value>& wanted, const Value& value) {
  return wanted.empty() || std::ranges::find(wanted, value) != wanted.end();
}

}  // namespace

QString readable_range(const TimeRange& range) {
  return readable_time(range.from) + " to " + (range.to == UINT64_MAX ? "the end" : readable_time(range.to));
}

QString thread_label(const Thread& thread) { return shown(thread.name) + " (" + QString::number(thread.tid) + ")"; }

TimelineView::TimelineView(Session& session) : session_(session) {
  setObjectName("timeline");
  setAccessibleName("Timeline");
  setToolTip(
      "Drag to select a time range; click to clear it.\nClick a thread's name to show only that thread; Ctrl adds "
      "more.");
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(&session, &Session::changed, this, &TimelineView::update_scroll_range);
}

std::span<const Timeline::Row> TimelineView::rows() const {
  if (!session_.analysis()) return {};
  const std::span<const Timeline::Row> all = session_.analysis()->timeline.rows;
  return all.size() == 2 ? all.subspan(1) : all;
}

int TimelineView::row_height() const { return fontMetrics().height() + (rows().size() == 1 ? 16 : 5); }

std::uint64_t TimelineView::duration() const {
  return std::clamp<std::uint64_t>(session_.analysis()->timeline.duration, 1, INT64_MAX / 2);
}

QRect TimelineView::plot_area() const {
  return viewport()->rect().adjusted(fontMetrics().horizontalAdvance('0') * 30, fontMetrics().height() + 6, -margin, 0);
}

QSize TimelineView::sizeHint() const {
  return {400, plot_area().top() + row_height() * std::clamp(static_cast<int>(rows().size()), 1, 5) + 4};
}

QSize TimelineView::minimumSizeHint() const { return {300, plot_area().top() + row_height()}; }

std::uint64_t TimelineView::time_at(int x) const {
  const double part =
      std::clamp(static_cast<double>(x - plot_area().left()) / std::max(1, plot_area().width()), 0.0, 1.0);
  return static_cast<std::uint64_t>(part * static_cast<double>(duration()));
}

int TimelineView::x_of(std::uint64_t time) const {
  const double part = std::min(1.0, static_cast<double>(time) / static_cast<double>(duration()));
  return plot_area().left() + static_cast<int>(std::lround(part * plot_area().width()));
}

void TimelineView::update_scroll_range() {
  const int in_sight = std::max(1, plot_area().height() / row_height());
  verticalScrollBar()->setPageStep(in_sight);
  verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(rows().size()) - in_sight));
  viewport()->update();
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) { update_scroll_range(); }

void TimelineView::paint_axis(QPainter& painter) const {
  const QRect plot = plot_area();
  // The smallest of 1, 2, 5, 10 and so on that leaves room for the labels.
  const double least = static_cast<double>(duration()) * 110 / std::max(110, plot.width());
  const double power = std::pow(10, std::floor(std::log10(std::max(1.0, least))));
  const auto step = static_cast<std::uint64_t>(power * (least <= power       ? 1
                                                        : least <= 2 * power ? 2
                                                        : least <= 5 * power ? 5
                                                                             : 10));
  painter.setPen(palette().color(QPalette::PlaceholderText));
  painter.drawText(QRect(margin, 0, plot.left(), plot.top()), Qt::AlignVCenter, "Timeline: drag to select");
  for (std::uint64_t time = 0; time <= duration(); time += step) {
    painter.fillRect(x_of(time), 4, 1, viewport()->height(), palette().midlight());
    const QRect room(x_of(time) + 4, 0, plot.right() - x_of(time), plot.top());
    if (fontMetrics().horizontalAdvance(readable_time(time)) <= room.width())
      painter.drawText(room, Qt::AlignVCenter, readable_time(time));
  }
}

void TimelineView::paint_row(QPainter& painter, const Timeline::Row& row, int top) const {
  const Profile& profile = session_.analysis()->unfiltered();
  const Selection& selection = session_.filter().selection;
  const Thread* thread = row.thread ? &profile.threads[row.thread] : nullptr;
  const bool is_shown = !thread || (admits(selection.tids, thread->tid) && admits(selection.pids, thread->pid) &&
                                    admits(selection.comms, thread->name));
  const QRect plot = plot_area();
  const QRect name(margin, top, plot.left() - 2 * margin, row_height());
  const QString share = qt(readable_share(row.total, profile.metrics[session_.analysis()->metric].total));
  const int room = name.width() - fontMetrics().horizontalAdvance(share) - margin;
  painter.setPen(palette().color(is_shown ? QPalette::Text : QPalette::PlaceholderText));
  painter.drawText(name, Qt::AlignVCenter,
                   fontMetrics().elidedText(thread ? thread_label(*thread) : "All threads", Qt::ElideMiddle, room));
  painter.setPen(palette().color(QPalette::PlaceholderText));
  painter.drawText(name, Qt::AlignVCenter | Qt::AlignRight, share);

  // Threads share one scale, so that they can be compared; their sum has its own.
  const auto peers = session_.analysis()->timeline.rows.size() > 1 && thread
                         ? std::span(session_.analysis()->timeline.rows).subspan(1)
                         : std::span(&row, 1);
  Cost peak = 1;
  for (const Timeline::Row& peer : peers) peak = std::max(peak, std::ranges::max(peer.buckets));
  const QColor colour = is_shown ? qt(colours::better) : palette().color(QPalette::Mid);
  const auto x_at = [&](std::size_t bucket) {
    return plot.left() + static_cast<int>(bucket * plot.width() / row.buckets.size());
  };
  for (std::size_t bucket = 0; bucket < row.buckets.size(); ++bucket) {
    if (row.buckets[bucket] <= 0) continue;
    const int height = std::max(
        1, static_cast<int>(static_cast<double>(row.buckets[bucket]) / static_cast<double>(peak) * (row_height() - 3)));
    painter.fillRect(x_at(bucket), top + row_height() - 1 - height, std::max(1, x_at(bucket + 1) - x_at(bucket)),
                     height, colour);
  }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), palette().base());
  if (rows().empty()) return;
  paint_axis(painter);
  const QRect plot = plot_area();
  int top = plot.top();
  for (std::size_t row = verticalScrollBar()->value(); row < rows().size() && top < plot.bottom();
       ++row, top += row_height()) {
    paint_row(painter, rows()[row], top);
  }
  const std::optional<TimeRange> range = dragged_ ? dragged_ : session_.filter().selection.time;
  if (!range) return;
  QColor veil = palette().color(QPalette::Base);
  veil.setAlpha(175);
  painter.fillRect(QRect(plot.topLeft(), QPoint(x_of(range->from), plot.bottom())), veil);
  painter.fillRect(QRect(QPoint(x_of(range->to), plot.top()), plot.bottomRight()), veil);
  for (const std::uint64_t time : {range->from, range->to})
    painter.fillRect(x_of(time), plot.top(), 2, plot.height(), palette().text());
}

void TimelineView::select_time(std::optional<TimeRange> range) {
  session_.change_selection([&](Selection& selection) { selection.time = range; });
}

void TimelineView::toggle_thread(std::size_t row, bool keep_others) {
  if (row >= rows().size()) return;
  session_.change_selection([&](Selection& selection) {
    selection.pids.clear();
    selection.comms.clear();
    if (!rows()[row].thread) return selection.tids.clear();
    const std::int32_t tid = session_.analysis()->unfiltered().threads[rows()[row].thread].tid;
    if (!keep_others && selection.tids != std::vector{tid}) selection.tids.clear();
    if (std::erase(selection.tids, tid) == 0) selection.tids.push_back(tid);
  });
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || rows().empty()) return event->ignore();
  const QPoint position = event->pos();
  if (position.x() >= plot_area().left() - margin) {
    pressed_x_ = position.x();
  } else if (position.y() >= plot_area().top()) {
    toggle_thread(verticalScrollBar()->value() + (position.y() - plot_area().top()) / row_height(),
                  event->modifiers().testFlag(Qt::ControlModifier));
  }
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  const int x = event->pos().x();
  if (!pressed_x_ || (!dragged_ && std::abs(x - *pressed_x_) < drag_distance)) return;
  dragged_ = {time_at(std::min(x, *pressed_x_)), time_at(std::max(x, *pressed_x_))};
  viewport()->update();
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
  if (std::exchange(pressed_x_, {})) select_time(std::exchange(dragged_, {}));
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const std::optional<TimeRange> selected = session_.filter().selection.time;
  if (key == Qt::Key_Escape && selected) return select_time({});
  if (rows().empty() || (key != Qt::Key_Left && key != Qt::Key_Right)) return QAbstractScrollArea::keyPressEvent(event);
  const std::uint64_t step = std::max<std::uint64_t>(1, duration() / 20);
  if (!selected) return select_time(TimeRange{0, step});
  // The arrows move the range; with Shift, only its end.
  TimeRange range{selected->from, std::max(selected->from, std::min(selected->to, duration()))};
  const bool resizes = event->modifiers().testFlag(Qt::ShiftModifier);
  const std::uint64_t room = key == Qt::Key_Right ? duration() - std::min(range.to, duration())
                             : resizes            ? range.to - range.from
                                                  : range.from;
  const std::uint64_t shift = key == Qt::Key_Right ? std::min(step, room) : -std::min(step, room);
  select_time(TimeRange{range.from + (resizes ? 0 : shift), range.to + shift});
}

}  // namespace proflens::gui
