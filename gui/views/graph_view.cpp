#include "views/graph_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include "models/text.h"
#include "views/graph_canvas.h"
#include "writers/dot_writer.h"

namespace proflens::gui {

GraphView::GraphView(Session& session)
    : View(session),
      canvas_(new GraphCanvas(session,
                              [this](std::size_t cycle) {
                                if (around_.toggled_cycles.erase(cycle) == 0) around_.toggled_cycles.insert(cycle);
                                redraw();
                              })),
      hint_(plain_label({}, "quiet")),
      note_(plain_label({}, "note")) {
  auto* threshold = new QComboBox;
  threshold->setObjectName("threshold");
  threshold->setToolTip("The least part of the selected function's cost that a call must carry to be drawn");
  for (const double percent : {0.0, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0}) {
    threshold->addItem(QString::number(percent) + "%", percent / 100);
  }
  threshold->setCurrentIndex(threshold->findData(around_.threshold));
  auto* depth = new QSpinBox;
  depth->setObjectName("depth");
  depth->setToolTip("Levels of callers and of callees");
  depth->setRange(1, 12);
  depth->setValue(static_cast<int>(around_.depth));
  auto* fit = new QPushButton("Fit");

  rows()->addWidget(note_);
  QBoxLayout* bar = add_bar();
  for (QWidget* control :
       std::initializer_list<QWidget*>{new QLabel("Threshold"), threshold, new QLabel("Depth"), depth, fit}) {
    bar->addWidget(control);
  }
  bar->addWidget(hint_, 1);
  rows()->addWidget(canvas_, 1);
  setFocusProxy(canvas_);

  connect(threshold, &QComboBox::currentIndexChanged, this, [this, threshold] {
    around_.threshold = threshold->currentData().toDouble();
    redraw();
  });
  connect(depth, &QSpinBox::valueChanged, this, [this](int levels) {
    around_.depth = levels;
    redraw();
  });
  connect(fit, &QPushButton::clicked, this, [this] { canvas_->fit(0.05); });
}

void GraphView::show_analysis() {
  around_.centre = {};
  worker().drop();
  if (!session().place().function) canvas_->show_graph(nullptr);
  set_note(note_, analysis()->calls->estimated() ? estimated_inclusive_note : "");
}

void GraphView::show_place() {
  if (std::exchange(around_.centre, session().place().function) == session().place().function) return;
  around_.toggled_cycles.clear();
  redraw();
}

void GraphView::redraw() {
  if (!around_.centre) return;
  worker().run([this, analysis = analysis(), around = around_, font = canvas_->font()] {
    auto graph = std::make_shared<DrawnGraph>(
        DrawnGraph{analysis, around.centre, picture_around(*analysis->presenter, *analysis->calls, around)});
    graph->layout = lay_out_graph(graph->picture, measure_graph(graph->picture, font));
    return [this, graph] {
      const QString hint = "Double-click a function to move on, or a cycle to open it";
      hint_->setText(graph->picture.note.empty() ? hint : qt(graph->picture.note) + "\n" + hint);
      canvas_->show_graph(graph);
    };
  });
}

void GraphView::write(Output& out) const {
  const Presenter& presenter = *analysis()->presenter;
  write_dot_picture(canvas_->graph() ? canvas_->graph()->picture : GraphPicture{},
                    {presenter.title(), presenter.summary()}, out);
}

}  // namespace proflens::gui
