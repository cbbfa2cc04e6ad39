#include "views/flame_canvas.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "models/text.h"
#include "views/view.h"

namespace proflens::gui {
namespace {

constexpr int margin = 8;
constexpr double narrowest_box = 1.5;
constexpr int drag_distance = 6;

}  // namespace

FlameCanvas::FlameCanvas(Session& session) : session_(session) {
  setObjectName("flame");
  setAccessibleName("Flame graph");
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  // A bar that came and went would change the layout that it depends on.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  viewport()->setMouseTracking(true);
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
  animation_.setDuration(160);
  animation_.setEasingCurve(QEasingCurve::OutCubic);
  animation_.setStartValue(0.0);
  animation_.setEndValue(1.0);
}

bool FlameCanvas::is_current() const { return open_ && open_->analysis == session_.analysis(); }

int FlameCanvas::row_height() const { return fontMetrics().height() + 4; }

int FlameCanvas::rows_in_sight() const { return std::max(1, viewport()->height() / row_height()); }

void FlameCanvas::show_tree(std::shared_ptr<OpenTree> tree, FlameNodeId zoomed) {
  animation_.stop();
  open_ = std::move(tree);
  labels_.reset(font());
  zoomed_ = cursor_ = zoomed;
  hovered_ = {};
  const FlameNode& node = open_->tree[zoomed];
  const auto depth = static_cast<int>(node.extent.depth);
  show_range(node.start, node.extent.width);
  verticalScrollBar()->setValue(depth > rows_in_sight() / 2 ? depth - 2 : 0);
}

void FlameCanvas::zoom_to(FlameNodeId node) {
  viewport()->update();
  if (std::exchange(zoomed_, node) == node) return;
  cursor_ = node;
  const FlameNode& target = open_->tree[node];
  const auto depth = static_cast<int>(target.extent.depth);
  const int first_row = verticalScrollBar()->value();
  const bool stays = depth >= first_row && depth <= first_row + rows_in_sight() / 2;
  glide_to(target.start, target.extent.width, stays ? first_row : std::max(0, depth - 2));
}

void FlameCanvas::glide_to(double from, double width, int first_row) {
  animation_.stop();
  animation_.disconnect(this);
  connect(
      &animation_, &QVariantAnimation::valueChanged, this,
      [=, this, old_from = from_, old_width = width_, old_row = verticalScrollBar()->value()](const QVariant& value) {
        const double part = value.toDouble();
        show_range(std::lerp(old_from, from, part), std::lerp(old_width, width, part));
        verticalScrollBar()->setValue(static_cast<int>(std::lround(std::lerp(old_row, first_row, part))));
      });
  animation_.start();
}

void FlameCanvas::show_range(double from, double width) {
  const double total = std::max(1.0, open_->tree[FlameTree::root].extent.width);
  width_ = std::clamp(width, std::max(1.0, total * 1e-12), total);
  from_ = std::clamp(from, 0.0, total - width_);
  lay_out();
}

void FlameCanvas::magnify(double factor, double fixed_part) {
  animation_.stop();
  show_range(from_ + width_ * fixed_part * (1 - 1 / factor), width_ / factor);
}

void FlameCanvas::lay_out() {
  if (!open_) return;
  const auto first = static_cast<std::uint32_t>(verticalScrollBar()->value());
  const double pixel = width_ / std::max(1, viewport()->width() - 2 * margin);
  layout_ = open_->tree.lay_out({from_, from_ + width_, narrowest_box * pixel, first, first + rows_in_sight()});
  verticalScrollBar()->setPageStep(rows_in_sight());
  verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(layout_.levels) - rows_in_sight()));
  verticalScrollBar()->setEnabled(verticalScrollBar()->maximum() > 0);
  viewport()->update();
}

void FlameCanvas::resizeEvent(QResizeEvent* /*event*/) { lay_out(); }

void FlameCanvas::scrollContentsBy(int /*dx*/, int /*dy*/) { lay_out(); }

QRect FlameCanvas::rectangle_of(const FlameBox& box) const {
  const double full = viewport()->width() - 2 * margin;
  const auto x_of = [&](double cost) {
    return margin + static_cast<int>(std::lround(std::clamp((cost - from_) / width_, 0.0, 1.0) * full));
  };
  const int left = x_of(box.start);
  const int width = x_of(box.start + box.width) - left;
  const int row = static_cast<int>(open_->tree[box.node].extent.depth) - verticalScrollBar()->value();
  return {left, row * row_height(), width > 2 ? width - 1 : width, row_height() - 1};
}

QRect FlameCanvas::rectangle_of(FlameNodeId node) const {
  const auto box = std::ranges::find(layout_.boxes, node, &FlameBox::node);
  return box == layout_.boxes.end() ? QRect() : rectangle_of(*box);
}

const FlameBox* FlameCanvas::box_at(const QPoint& position) const {
  if (!is_current()) return nullptr;
  const auto box = std::ranges::find_if(layout_.boxes, [&](const FlameBox& entry) {
    return rectangle_of(entry).adjusted(0, 0, 0, 1).contains(position);
  });
  return box == layout_.boxes.end() ? nullptr : &*box;
}

void FlameCanvas::paint_box(QPainter& painter, const FlameBox& box) {
  QRect area = rectangle_of(box);
  const FlameNode& node = open_->tree[box.node];
  const Colour paper{palette().color(QPalette::Base).rgb() & 0xffffff};
  if (box.merged != 0) {
    const Colour fill = on_palette(colours::neutral, palette());
    painter.fillRect(area, qt(fill.towards(paper, 0.45)));
    if (node.removed_onwards == 0) return;
    const double removed = size_of({.before = node.removed_onwards});
    area = rectangle_of({box.node, box.start + box.width - removed, removed});
    paint_frame(painter, area, fill, Mark::removed);
    return;
  }
  const Presenter& presenter = *open_->analysis->presenter;
  const FunctionId function = node.figures.function;
  const Highlight* highlight = is_current() ? session_.highlight().get() : nullptr;
  const bool is_faded = highlight && !(function && highlight->functions[function]);
  Colour fill = on_palette(presenter.fill(node.figures), palette());
  if (is_faded) fill = fill.towards(paper, 0.78);
  if (box.node == hovered_) fill = fill.towards(colours::white, 0.25);
  paint_frame(painter, area, fill, is_faded ? Mark::none : mark_of(node.figures));
  labels_.paint(painter, area, presenter, node.figures, fill, is_faded ? colours::line : ink_on(fill));

  const bool is_selected = is_current() && function == session_.place().function && area.width() > 2;
  const bool has_cursor = box.node == cursor_ && hasFocus() && function;
  if (!is_selected && !has_cursor) return;
  painter.setPen(
      QPen(palette().color(QPalette::Text), has_cursor ? 2 : 1, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(area.adjusted(has_cursor, has_cursor, -1, -1));
}

void FlameCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), palette().base());
  if (!open_) return;
  if (open_->tree[FlameTree::root].extent.width == 0) {
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(viewport()->rect(), Qt::AlignCenter, "There is no cost to draw for this event and these filters.");
    return;
  }
  for (const FlameBox& box : layout_.boxes) paint_box(painter, box);
}

bool FlameCanvas::viewportEvent(QEvent* event) {
  if (event->type() == QEvent::Leave && std::exchange(hovered_, {})) viewport()->update();
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const FlameBox* box = box_at(help->pos());
  if (!box) {
    QToolTip::hideText();
    return true;
  }
  const Presenter& presenter = *open_->analysis->presenter;
  const FlameNode& node = open_->tree[box->node];
  const QString removed =
      node.removed_onwards == 0 ? "" : "Removed paths: " + qt(presenter.cost(node.removed_onwards)) + "\n";
  const QString text = box->merged == 0
                           ? tooltip(presenter, node.figures)
                           : tooltip(qt(readable_count(box->merged)) + " narrow", removed + "Double-click to zoom in");
  QToolTip::showText(help->globalPos(), text, viewport(), rectangle_of(*box));
  return true;
}

void FlameCanvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return event->ignore();
  pressed_at_ = event->pos();
  pressed_from_ = from_;
  pressed_row_ = verticalScrollBar()->value();
}

void FlameCanvas::mouseMoveEvent(QMouseEvent* event) {
  const QPoint moved = event->pos() - pressed_at_;
  if (open_ && (event->buttons() & Qt::LeftButton) && (is_dragging_ || moved.manhattanLength() > drag_distance)) {
    is_dragging_ = true;
    show_range(pressed_from_ - width_ * moved.x() / viewport()->width(), width_);
    verticalScrollBar()->setValue(pressed_row_ - moved.y() / row_height());
    return;
  }
  const FlameBox* box = box_at(event->pos());
  const FlameNodeId node = box && box->merged == 0 ? box->node : FlameNodeId();
  if (std::exchange(hovered_, node) != node) viewport()->update();
}

void FlameCanvas::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || std::exchange(is_dragging_, false) || is_moving()) return;
  if (const FlameBox* box = box_at(event->pos()); box && box->merged == 0) {
    cursor_ = box->node;
    viewport()->update();
    session_.select(open_->tree[cursor_].figures.function);
  }
}

void FlameCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return event->ignore();
  const FlameBox* box = box_at(event->pos());
  if (!box) return;
  if (box->merged != 0 || box->node == zoomed_) {
    // Half of what was in sight at most, or a box of very many would never open.
    glide_to(box->start, box->merged != 0 ? std::min(box->width, width_ / 2) : box->width,
             verticalScrollBar()->value());
  } else {
    session_.zoom(open_->tree.direction(), open_->tree.path_to(box->node));
  }
}

void FlameCanvas::wheelEvent(QWheelEvent* event) {
  const QPoint turn = event->angleDelta();
  if (open_ && (event->modifiers() & Qt::ControlModifier)) {
    magnify(std::pow(1.3, turn.y() / 120.0), (event->position().x() - margin) / (viewport()->width() - 2 * margin));
  } else if (open_ && std::abs(turn.x()) > std::abs(turn.y())) {
    show_range(from_ - width_ * turn.x() / 1200, width_);
  } else {
    QAbstractScrollArea::wheelEvent(event);
  }
}

void FlameCanvas::move_cursor(int key) {
  FlameTree& tree = open_->tree;
  const FlameNode& node = tree[cursor_];
  if (key == Qt::Key_Down) {
    if (tree.child_count(cursor_) > 0) cursor_ = tree.child(cursor_, 0);
  } else if (node.parent) {
    const std::uint32_t row = node.row + (key == Qt::Key_Right ? 1 : -1);
    cursor_ = key == Qt::Key_Up                     ? node.parent
              : row < tree.child_count(node.parent) ? tree.child(node.parent, row)
                                                    : cursor_;
  }
  const FlameNode& next = tree[cursor_];
  const auto depth = static_cast<int>(next.extent.depth);
  const bool is_in_sight = next.start < from_ + width_ && next.start + next.extent.width > from_;
  show_range(is_in_sight ? from_ : next.start, width_);
  verticalScrollBar()->setValue(std::clamp(verticalScrollBar()->value(), depth + 1 - rows_in_sight(), depth));
  session_.select(next.figures.function, true);
}

void FlameCanvas::zoom_out() {
  if (zoomed_ != FlameTree::root) return session_.zoom(open_->tree.direction(), {});
  glide_to(0, open_->tree[FlameTree::root].extent.width, 0);
}

void FlameCanvas::keyPressEvent(QKeyEvent* event) {
  if (!is_current()) return event->ignore();
  FlameTree& tree = open_->tree;
  switch (event->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_Left:
    case Qt::Key_Right:
      return move_cursor(event->key());
    case Qt::Key_Return:
    case Qt::Key_Enter:
      return session_.zoom(tree.direction(), tree.path_to(cursor_));
    case Qt::Key_Backspace:
      return zoomed_ == FlameTree::root ? zoom_out()
                                        : session_.zoom(tree.direction(), tree.path_to(tree[zoomed_].parent));
    case Qt::Key_Escape:
      // With nothing to undo here, the window clears the search.
      return width_ < tree[FlameTree::root].extent.width || zoomed_ != FlameTree::root ? zoom_out() : event->ignore();
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_Minus:
      return magnify(event->key() == Qt::Key_Minus ? 1 / 1.5 : 1.5,
                     std::clamp((tree[cursor_].start - from_) / width_, 0.0, 1.0));
    case Qt::Key_Home:
    case Qt::Key_End:
      return verticalScrollBar()->setValue(event->key() == Qt::Key_Home ? 0 : verticalScrollBar()->maximum());
    default:
      return QAbstractScrollArea::keyPressEvent(event);
  }
}

void FlameCanvas::contextMenuEvent(QContextMenuEvent* event) {
  const FlameBox* box = box_at(event->pos());
  const FlameNodeId node = event->reason() == QContextMenuEvent::Keyboard ? cursor_
                           : box && box->merged == 0                      ? box->node
                                                                          : FlameNodeId();
  if (node && is_current()) show_function_menu(session_, open_->tree[node].figures.function, this, event->globalPos());
}

}  // namespace proflens::gui
