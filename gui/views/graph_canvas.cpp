#include "views/graph_canvas.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "models/text.h"
#include "views/frame_painter.h"
#include "views/view.h"

namespace proflens::gui {
namespace {

constexpr double readable_scale = 0.7;
constexpr int margin = 16;

QString joined(const std::vector<std::string>& lines, std::size_t first = 0) {
  QStringList parts;
  for (const std::string& line : std::span(lines).subspan(first)) parts << qt(line);
  return parts.join('\n');
}

// Hinted glyphs would change their widths with the scale.
QFont graph_font(QFont font, bool bold) {
  font.setBold(bold);
  font.setHintingPreference(QFont::PreferNoHinting);
  return font;
}

}  // namespace

GraphSizes measure_graph(const GraphPicture& picture, const QFont& font) {
  const QFontMetricsF plain(graph_font(font, false));
  const QFontMetricsF bold(graph_font(font, true));
  GraphSizes sizes;
  for (const GraphPicture::Node& node : picture.nodes) {
    const QSizeF body = plain.size(0, joined(node.lines, 1));
    const double width = std::max(body.width(), bold.horizontalAdvance(qt(node.lines.front())));
    sizes.nodes.emplace_back(width + 20, body.height() + bold.height() + 12);
  }
  for (const GraphPicture::Edge& edge : picture.edges) sizes.edge_labels.push_back(plain.size(0, joined(edge.lines)));
  for (const GraphPicture::Group& group : picture.groups) sizes.group_titles.push_back(plain.size(0, qt(group.title)));
  return sizes;
}

GraphCanvas::GraphCanvas(Session& session, std::function<void(std::size_t)> toggle_cycle)
    : session_(session), toggle_cycle_(std::move(toggle_cycle)) {
  setObjectName("graph");
  setAccessibleName("Call graph");
  setFocusPolicy(Qt::StrongFocus);
}

void GraphCanvas::show_graph(std::shared_ptr<const DrawnGraph> graph) {
  graph_ = std::move(graph);
  cursor_ = 0;
  fit(readable_scale);
}

void GraphCanvas::fit(double least_scale) {
  update();
  if (!graph_) return;
  fitted_ = least_scale;
  const QRectF bounds = graph_->layout.bounds;
  const QSizeF room = size() - QSize(2 * margin, 2 * margin);
  scale_ = std::clamp(std::min(room.width() / bounds.width(), room.height() / bounds.height()), least_scale, 1.0);
  // As near to the selected function as leaves no needless blank.
  const QPointF centre = graph_->layout.nodes.front().center();
  const auto nearest = [&](double wanted, double low, double high, double span) {
    const double half = std::max(0.0, span) / scale_ / 2;
    return high - low <= 2 * half + 1 ? (low + high) / 2 : std::clamp(wanted, low + half, high - half);
  };
  middle_ = {nearest(centre.x(), bounds.left(), bounds.right(), room.width()),
             nearest(centre.y(), bounds.top(), bounds.bottom(), room.height())};
}

void GraphCanvas::resizeEvent(QResizeEvent* /*event*/) {
  if (fitted_) fit(*fitted_);
}

QTransform GraphCanvas::transform() const {
  return QTransform::fromTranslate(width() / 2.0, height() / 2.0)
      .scale(scale_, scale_)
      .translate(-middle_.x(), -middle_.y());
}

std::optional<std::size_t> GraphCanvas::index_at(const std::vector<QRectF>& areas, const QPointF& position) const {
  const QPointF point = transform().inverted().map(position);
  const auto area = std::ranges::find_if(areas, [&](const QRectF& entry) { return entry.contains(point); });
  return area == areas.end() ? std::nullopt : std::optional<std::size_t>(area - areas.begin());
}

void GraphCanvas::paint_edge(QPainter& painter, std::size_t index) const {
  const GraphPicture::Edge& edge = graph_->picture.edges[index];
  const GraphLayout::Edge& route = graph_->layout.edges[index];
  if (route.curve.empty()) return;
  QPainterPath path(route.curve.front());
  for (qsizetype at = 1; at + 2 < route.curve.size(); at += 3)
    path.cubicTo(route.curve[at], route.curve[at + 1], route.curve[at + 2]);
  const double thickness = 1 + 3.5 * edge.weight;
  painter.strokePath(path, QPen(qt(edge.colour), thickness, edge.dashed ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap));
  const QPointF base = route.curve.back();
  const QPointF side = QPointF(base.y() - route.tip.y(), route.tip.x() - base.x()) * (0.3 + thickness / 14);
  QPainterPath head;
  head.addPolygon(QPolygonF({route.tip, base + side, base - side}));
  painter.fillPath(head, qt(edge.colour));
  painter.setPen(palette().color(QPalette::Text));
  painter.drawText(route.label, Qt::AlignCenter | Qt::TextDontClip, joined(edge.lines));
}

void GraphCanvas::paint_node(QPainter& painter, std::size_t index) const {
  const GraphPicture::Node& node = graph_->picture.nodes[index];
  const QRectF box = graph_->layout.nodes[index];
  const QColor fill = qt(on_palette(node.fill, palette()));
  painter.setBrush(fill);
  painter.setPen(fill.darker(125));
  // A closed cycle looks like a pile.
  if (!node.function) painter.drawRoundedRect(box.translated(4, -4), 5, 5);
  if (index == cursor_ && hasFocus()) painter.setPen(QPen(palette().color(QPalette::Link), 2.5));
  if (index == 0) painter.setPen(QPen(palette().color(QPalette::Text), 2.5));
  painter.drawRoundedRect(box, 5, 5);
  const QRectF text = box.adjusted(0, 6, 0, -6);
  painter.setPen(qt(ink_on(on_palette(node.fill, palette()))));
  painter.setFont(graph_font(font(), true));
  painter.drawText(text, Qt::AlignHCenter | Qt::AlignTop, qt(node.lines.front()));
  painter.setFont(graph_font(font(), false));
  painter.drawText(text, Qt::AlignHCenter | Qt::AlignBottom, joined(node.lines, 1));
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (!graph_) return;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setTransform(transform());
  painter.setFont(graph_font(font(), false));
  for (std::size_t index = 0; index < graph_->picture.groups.size(); ++index) {
    const QRectF box = graph_->layout.groups[index];
    painter.setPen(QPen(qt(colours::line), 1, Qt::DashLine));
    painter.setBrush(palette().window());
    painter.drawRoundedRect(box, 8, 8);
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(box.adjusted(8, 3, 0, 0), Qt::AlignTop | Qt::TextDontClip,
                     qt(graph_->picture.groups[index].title));
  }
  for (std::size_t index = 0; index < graph_->picture.edges.size(); ++index) paint_edge(painter, index);
  for (std::size_t index = 0; index < graph_->picture.nodes.size(); ++index) paint_node(painter, index);
}

bool GraphCanvas::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || !graph_) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QString text;
  if (const auto index = index_at(graph_->layout.nodes, help->pos())) {
    const GraphPicture::Node& node = graph_->picture.nodes[*index];
    text = node.function ? tooltip(*graph_->analysis->presenter, graph_->analysis->calls->figures(node.function))
                         : tooltip(qt(node.name), "Double-click to open");
  } else if (const auto group = index_at(graph_->layout.groups, help->pos())) {
    text = tooltip(qt(graph_->picture.groups[*group].title), "Double-click to close");
  }
  QToolTip::showText(help->globalPos(), text, this);
  return true;
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
  if (!graph_ || event->button() != Qt::LeftButton) return event->ignore();
  dragged_from_ = event->position();
  cursor_ = index_at(graph_->layout.nodes, event->position()).value_or(cursor_);
  update();
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!(event->buttons() & Qt::LeftButton)) return;
  middle_ -= (event->position() - std::exchange(dragged_from_, event->position())) / scale_;
  fitted_.reset();
  update();
}

void GraphCanvas::enter(std::size_t node) {
  const GraphPicture::Node& entry = graph_->picture.nodes[node];
  if (entry.function) {
    session_.select(entry.function);
  } else {
    toggle_cycle_(*entry.cycle);
  }
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (!is_current() || event->button() != Qt::LeftButton) return event->ignore();
  if (const auto node = index_at(graph_->layout.nodes, event->position())) {
    enter(*node);
  } else if (const auto group = index_at(graph_->layout.groups, event->position())) {
    toggle_cycle_(graph_->picture.groups[*group].cycle);
  }
}

void GraphCanvas::magnify(double factor, const QPointF& fixed) {
  const QPointF before = transform().inverted().map(fixed);
  scale_ = std::clamp(scale_ * factor, 0.05, 4.0);
  middle_ += before - transform().inverted().map(fixed);
  fitted_.reset();
  update();
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
  magnify(std::pow(1.2, event->angleDelta().y() / 120.0), event->position());
}

void GraphCanvas::move_cursor(const QPointF& direction) {
  const std::vector<QRectF>& nodes = graph_->layout.nodes;
  const QPointF from = nodes[cursor_].center();
  const auto distance = [&](const QRectF& node) {
    const QPointF way = node.center() - from;
    const double ahead = QPointF::dotProduct(way, direction);
    return ahead < 1 ? HUGE_VAL : ahead + 2 * (way - direction * ahead).manhattanLength();
  };
  const auto nearest = std::ranges::min_element(nodes, {}, distance);
  if (distance(*nearest) != HUGE_VAL) cursor_ = nearest - nodes.begin();
  if (!QRectF(rect()).contains(transform().mapRect(nodes[cursor_]))) middle_ = nodes[cursor_].center();
  update();
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
  if (!is_current()) return event->ignore();
  const std::optional<std::size_t> cycle = graph_->picture.nodes[cursor_].cycle;
  switch (event->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
      return move_cursor({0, event->key() == Qt::Key_Up ? -1.0 : 1.0});
    case Qt::Key_Left:
    case Qt::Key_Right:
      return move_cursor({event->key() == Qt::Key_Left ? -1.0 : 1.0, 0});
    case Qt::Key_Return:
    case Qt::Key_Enter:
      return enter(cursor_);
    case Qt::Key_Space:
      return cycle ? toggle_cycle_(*cycle) : event->ignore();
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_Minus:
      return magnify(event->key() == Qt::Key_Minus ? 0.8 : 1.25, QRectF(rect()).center());
    default:
      return event->ignore();
  }
}

void GraphCanvas::contextMenuEvent(QContextMenuEvent* event) {
  if (!is_current()) return;
  const auto node =
      event->reason() == QContextMenuEvent::Keyboard ? cursor_ : index_at(graph_->layout.nodes, event->pos());
  if (node) show_function_menu(session_, graph_->picture.nodes[*node].function, this, event->globalPos());
}

}  // namespace proflens::gui
