#include "views/flame_view.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QPainter>
#include <QToolButton>

#include "models/text.h"
#include "support/short_name.h"
#include "views/flame_canvas.h"
#include "writers/flame_svg.h"

namespace proflens::gui {

class Legend : public QWidget {
 public:
  Legend() { setFixedHeight(fontMetrics().height() + 3); }

  void show_entries(std::vector<LegendEntry> entries) {
    entries_ = std::move(entries);
    update();
  }

 private:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    const auto width_of = [&](const LegendEntry& entry) {
      return fontMetrics().horizontalAdvance(qt(entry.label)) + 12;
    };
    // The marks come last, and matter more than one further module.
    int room = width();
    for (const LegendEntry& entry : entries_) room -= entry.mark == Mark::none ? 0 : width_of(entry) + 4;
    int x = 0;
    for (const LegendEntry& entry : entries_) {
      const QRect box(x, 0, width_of(entry), height());
      if (entry.mark == Mark::none && box.right() > room) continue;
      const Colour fill = on_palette(entry.fill, palette());
      paint_frame(painter, box, fill, entry.mark);
      QFont style = font();
      style.setItalic(entry.mark == Mark::inlined);
      painter.setFont(style);
      painter.setPen(qt(ink_on(fill)));
      painter.drawText(box, Qt::AlignCenter, qt(entry.label));
      x += box.width() + 4;
    }
  }

  std::vector<LegendEntry> entries_;
};

FlameView::FlameView(Session& session)
    : View(session),
      canvas_(new FlameCanvas(session)),
      directions_(new QButtonGroup(this)),
      breadcrumbs_(plain_label({}, "breadcrumbs")),
      note_(plain_label({}, "note")),
      legend_(new Legend) {
  rows()->addWidget(note_);
  QBoxLayout* bar = add_bar();
  for (const Direction direction : {Direction::top_down, Direction::bottom_up}) {
    auto* button = new QToolButton;
    button->setText(direction == Direction::top_down ? "Top down" : "Bottom up");
    button->setObjectName(button->text());
    button->setToolTip(direction == Direction::top_down ? "Each frame above those that it calls"
                                                        : "Where cost is spent, above the callers that lead there");
    button->setCheckable(true);
    button->setProperty("switch", true);
    directions_->addButton(button, static_cast<int>(direction));
    bar->addWidget(button);
  }
  bar->setSpacing(2);
  bar->addSpacing(12);
  breadcrumbs_->setTextFormat(Qt::RichText);
  breadcrumbs_->setTextInteractionFlags(Qt::LinksAccessibleByMouse);
  bar->addWidget(breadcrumbs_, 1);
  rows()->addWidget(canvas_, 1);
  add_bar()->addWidget(legend_, 1);
  setFocusProxy(canvas_);

  connect(directions_, &QButtonGroup::idClicked, this,
          [&session](int id) { session.zoom(static_cast<Direction>(id), {}); });
  connect(breadcrumbs_, &QLabel::linkActivated, this, [&session](const QString& depth) {
    std::vector<FunctionId> path = session.place().zoom;
    path.resize(std::min<std::size_t>(path.size(), depth.toUInt()));
    session.zoom(session.place().direction, std::move(path));
  });
}

void FlameView::show_highlight() { canvas_->viewport()->update(); }

void FlameView::show_place() {
  const Place& place = session().place();
  directions_->button(static_cast<int>(place.direction))->setChecked(true);
  OpenTree* open = canvas_->open_tree();
  if (open && open->analysis == analysis() && open->tree.direction() == place.direction) {
    worker().drop();
    const FlameNodeId zoomed = open->tree.follow(place.zoom);
    canvas_->zoom_to(zoomed);
    show_breadcrumbs(zoomed);
    return;
  }
  set_note(note_, analysis()->paths->estimated() ? qt(estimate_note) : "");
  legend_->show_entries(analysis()->legend);
  worker().run([this, analysis = analysis(), place] {
    return [this, place, tree = std::make_shared<OpenTree>(analysis, place.direction, place.zoom)] {
      const FlameNodeId zoomed = tree->tree.follow(place.zoom);
      canvas_->show_tree(tree, zoomed);
      show_breadcrumbs(zoomed);
    };
  });
}

void FlameView::show_breadcrumbs(FlameNodeId zoomed) {
  constexpr std::size_t most_crumbs = 4;
  const OpenTree& open = *canvas_->open_tree();
  const std::vector<FunctionId> path = open.tree.path_to(zoomed);
  const auto label = [&](std::size_t depth) {
    return qt(cut_to(open.analysis->presenter->label(depth == 0 ? FunctionId() : path[depth - 1]), 24)).toHtmlEscaped();
  };
  QStringList crumbs;
  for (std::size_t depth = 0; depth < path.size(); ++depth) {
    if (depth == 1 && path.size() > most_crumbs) {
      crumbs << "…";
      depth = path.size() - most_crumbs + 1;
    }
    crumbs << QString("<a style='text-decoration:none' href='%1'>%2</a>").arg(QString::number(depth), label(depth));
  }
  crumbs << "<b>" + label(path.size()) + "</b>";
  const QString hint =
      "<span style='color:" + qt(colours::line).name() + "'>Double-click a frame to zoom in, Esc to zoom out</span>";
  breadcrumbs_->setText(path.empty() ? hint : crumbs.join(" › "));
}

void FlameView::write(Output& out) const { write_flame_svg(*analysis()->presenter, *analysis()->paths, true, out); }

}  // namespace proflens::gui
