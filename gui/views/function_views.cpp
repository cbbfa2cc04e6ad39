#include "views/function_views.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QSplitter>
#include <QTableView>

#include "models/figures_model.h"
#include "models/text.h"
#include "support/text.h"
#include "views/tables.h"

namespace proflens::gui {
namespace {

void sort_by_clicks(QTableView* table, int first_column) {
  table->horizontalHeader()->setSortIndicator(first_column, Qt::DescendingOrder);
  table->setSortingEnabled(true);
  table->horizontalHeader()->setSortIndicatorShown(false);
}

// Where the function is, and the cycle that it is part of.
QString origin_of(const Analysis& analysis, FunctionId id) {
  const Profile& profile = analysis.presenter->profile();
  const Function& function = profile.functions[id];
  QStringList parts;
  if (function.module) parts << qt(analysis.presenter->module_name(id));
  if (function.file) {
    parts << shown(base_name(profile.files[function.file])) +
                 (function.line ? ":" + QString::number(function.line) : "");
  }
  const std::vector<Cycle>& cycles = analysis.calls->cycles();
  const auto cycle = std::ranges::find_if(
      cycles, [&](const Cycle& entry) { return std::ranges::find(entry.members, id) != entry.members.end(); });
  if (cycle != cycles.end()) {
    parts << (cycle->members.size() == 1 ? "calls itself" : QString("in cycle %1").arg(cycle - cycles.begin() + 1));
  }
  return parts.join(" · ");
}

}  // namespace

FunctionsView::FunctionsView(Session& session)
    : View(session),
      model_(new FiguresModel(this)),
      table_(make_table(model_, "functions")),
      note_(plain_label({}, "note")) {
  rows()->addWidget(note_);
  rows()->addWidget(table_);
  setFocusProxy(table_);
  sort_by_clicks(table_, 1);
  add_function_menu(table_, session);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [&session](const QItemSelection& rows) {
            if (!rows.isEmpty()) session.select(function_at(rows.front().topLeft()), is_passing());
          });
  connect(table_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, [this] {
    if (analysis()) show_place();
    table_->scrollToTop();
  });
}

void FunctionsView::show_highlight() {
  model_->show_functions(analysis(), session().highlight().get());
  size_columns(table_->horizontalHeader(), model_->columns());
  QString note = analysis()->calls->estimated() ? estimated_inclusive_note : "";
  if (model_->rowCount() == 0) note = "No function matches the search and the filters.";
  set_note(note_, note);
  show_place();
}

void FunctionsView::show_place() {
  const FunctionId function = session().place().function;
  if (function_at(table_->currentIndex()) != function) table_->setCurrentIndex(model_->index_of(function));
}

void FunctionsView::write(Output& out) const { write_csv(*model_, out); }

FunctionPanel::FunctionPanel(Session& session)
    : View(session),
      name_(plain_label({}, "function name")),
      origin_(plain_label({}, "quiet")),
      costs_(plain_label({}, "function costs")) {
  auto* heading = new QVBoxLayout;
  heading->setContentsMargins(10, 9, 10, 9);
  heading->setSpacing(3);
  for (QLabel* label : {name_, origin_, costs_}) {
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    label->setWordWrap(label != name_);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    heading->addWidget(label);
  }
  QFont bold = name_->font();
  bold.setBold(true);
  name_->setFont(bold);
  rows()->addLayout(heading);

  auto* splitter = new QSplitter(Qt::Vertical);
  rows()->addWidget(splitter, 1);
  for (const std::size_t side : {0, 1}) {
    models_[side] = new FiguresModel(this);
    QTableView* table = tables_[side] = make_table(models_[side], side == 0 ? "callers" : "callees");
    splitter->addWidget(table);
    sort_by_clicks(table, -1);
    add_function_menu(table, session);
    connect(table, &QTableView::activated, this,
            [&session](const QModelIndex& index) { session.select(function_at(index)); });
  }
  setMinimumWidth(240);
}

void FunctionPanel::show_name() {
  const FunctionId function = session().place().function;
  const QString label = function ? qt(analysis()->presenter->label(function)) : "No function";
  name_->setText(name_->fontMetrics().elidedText(label, Qt::ElideMiddle, width() - 22));
}

void FunctionPanel::resizeEvent(QResizeEvent* /*event*/) {
  if (analysis() && analysis() == session().analysis()) show_name();
}

void FunctionPanel::show_place() {
  const FunctionId function = session().place().function;
  const Presenter& presenter = *analysis()->presenter;
  show_name();
  name_->setToolTip(function ? tooltip(qt(presenter.name(function))) : "");
  set_note(origin_, function ? origin_of(*analysis(), function) : "");
  QString costs = function ? qt(presenter.describe(analysis()->calls->figures(function))) : "";
  if (analysis()->calls->estimated()) costs.replace("Inclusive:", "Inclusive, estimated:");
  set_note(costs_, costs);
  for (const std::size_t side : {0, 1}) {
    models_[side]->show_calls(analysis(), function, side == 0);
    size_columns(tables_[side]->horizontalHeader(), models_[side]->columns());
  }
}

}  // namespace proflens::gui
