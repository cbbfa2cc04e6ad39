#include "window/filter_bar.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QToolButton>
#include <map>

#include "models/text.h"
#include "views/timeline_view.h"
#include "window/theme.h"

namespace proflens::gui {
namespace {

constexpr int pid_role = Qt::UserRole;
constexpr int tid_role = Qt::UserRole + 1;
constexpr int most_threads = 1000;

QComboBox* make_choice(const char* name, int letters) {
  auto* choice = new QComboBox;
  choice->setObjectName(name);
  choice->setAccessibleName(name);
  choice->setToolTip(name);
  choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  choice->setMinimumContentsLength(letters);
  choice->setMaxVisibleItems(24);
  return choice;
}

void fit_popup(QComboBox* choice) {
  choice->view()->setMinimumWidth(std::min(600, choice->view()->sizeHintForColumn(0) + 40));
}

// Each process, the costliest first, with its threads below it if it has several.
void list_threads(QComboBox* choice, const Analysis& analysis) {
  const Profile& profile = analysis.unfiltered();
  std::map<std::int32_t, std::pair<Cost, std::vector<ThreadCost>>> by_pid;
  for (const ThreadCost& entry : analysis.threads) {
    auto& [cost, threads] = by_pid[profile.threads[entry.thread].pid];
    cost += entry.cost;
    threads.push_back(entry);
  }
  std::multimap<Cost, const std::vector<ThreadCost>*, std::greater<>> processes;
  for (const auto& [pid, process] : by_pid) processes.emplace(process.first, &process.second);
  const auto add = [&](const QString& label, Cost cost, int role, std::int32_t id) {
    if (choice->count() > most_threads) return;
    choice->addItem(label + "  " + qt(readable_share(cost, profile.metrics[analysis.metric].total)));
    choice->setItemData(choice->count() - 1, id, role);
  };
  for (const auto& [cost, threads] : processes) {
    const Thread& busiest = profile.threads[threads->front().thread];
    if (processes.size() > 1)
      add(shown(busiest.name) + " (process " + QString::number(busiest.pid) + ")", cost, pid_role, busiest.pid);
    if (threads->size() == 1) continue;
    for (const ThreadCost& entry : *threads) {
      const Thread& thread = profile.threads[entry.thread];
      add((processes.size() > 1 ? "    " : "") + thread_label(thread), entry.cost, tid_role, thread.tid);
    }
  }
}

// -1 if no one entry stands for the selection.
int thread_entry(const QComboBox& choice, const Selection& selection) {
  const std::size_t conditions = selection.pids.size() + selection.tids.size() + selection.comms.size();
  if (conditions != 1 || !selection.comms.empty()) return conditions == 0 ? 0 : -1;
  if (selection.tids.empty()) return choice.findData(selection.pids.front(), pid_role);
  const int thread = choice.findData(selection.tids.front(), tid_role);
  // A process of one thread has no entry for that thread.
  return thread >= 0 ? thread : choice.findData(selection.tids.front(), pid_role);
}

}  // namespace

bool narrows(const Selection& selection) { return selection != Selection{.repaired = selection.repaired}; }

FilterBar::FilterBar(Session& session, const QList<QAction*>& leading)
    : session_(session),
      events_(make_choice("Event", 12)),
      threads_(make_choice("Process or thread", 18)),
      repair_(new QCheckBox("Repair")),
      normalize_(new QCheckBox("Shares")) {
  setObjectName("filters");
  setMovable(false);
  setIconSize({18, 18});
  toggleViewAction()->setVisible(false);
  addActions(leading);
  addSeparator();
  events_slot_ = addWidget(events_);
  threads_->setPlaceholderText("Some threads");
  threads_slot_ = addWidget(threads_);
  focus_ =
      add_pattern("Focus", "Keep only stacks with a function that matches this regular expression", &Selection::focus);
  hide_ = add_pattern("Hide", "Give the cost of functions that match this regular expression to their callers",
                      &Selection::hide);
  repair_->setObjectName("Repair");
  repair_->setToolTip("Switch off to see the stacks as they were recorded");
  repair_slot_ = addWidget(repair_);
  normalize_->setObjectName("Shares");
  normalize_->setToolTip("Compare shares of each run's total, not absolute costs");
  normalize_slot_ = addWidget(normalize_);
  time_ = addAction(icon_of(Symbol::close), "", this,
                    [this] { session_.change_selection([](Selection& selection) { selection.time.reset(); }); });
  time_->setToolTip("Show the whole time");
  static_cast<QToolButton*>(widgetForAction(time_))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  clear_ = addAction("Clear filters", this, &FilterBar::clear_filters);

  connect(events_, &QComboBox::activated, this, [this](int index) {
    Filter filter = session_.filter();
    filter.event = listed_->unfiltered().metrics[MetricId(index)].name;
    session_.set_filter(filter);
  });
  connect(threads_, &QComboBox::activated, this, &FilterBar::choose_thread);
  connect(repair_, &QCheckBox::clicked, this,
          [this](bool on) { session_.change_selection([on](Selection& selection) { selection.repaired = on; }); });
  connect(normalize_, &QCheckBox::clicked, this,
          [this](bool on) { session_.set_filter({session_.filter().selection, session_.filter().event, on}); });
  connect(&session, &Session::changed, this, &FilterBar::show_filter);
  show_filter();
}

QLineEdit* FilterBar::add_pattern(const char* name, const QString& help, std::string Selection::* member) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setAccessibleName(name);
  field->setPlaceholderText(QString(name) + " (regex)");
  field->setToolTip(help);
  field->setClearButtonEnabled(true);
  field->setMaximumWidth(260);
  addWidget(field);
  const auto apply = [this, field, member] {
    session_.change_selection([&](Selection& selection) { selection.*member = field->text().toStdString(); });
  };
  connect(field, &QLineEdit::editingFinished, this, [field, apply] {
    // Untouched text may stand for bytes that it cannot show.
    if (field->isModified()) apply();
  });
  connect(field, &QLineEdit::textEdited, this, [apply](const QString& text) {
    if (text.isEmpty()) apply();
  });
  return field;
}

void FilterBar::choose_thread(int index) {
  session_.change_selection([&](Selection& selection) {
    selection.pids = selection.tids = {};
    selection.comms.clear();
    if (const QVariant pid = threads_->itemData(index, pid_role); pid.isValid()) selection.pids = {pid.toInt()};
    if (const QVariant tid = threads_->itemData(index, tid_role); tid.isValid()) selection.tids = {tid.toInt()};
  });
}

void FilterBar::clear_filters() {
  session_.change_selection([](Selection& selection) { selection = {.repaired = selection.repaired}; });
}

void FilterBar::list_choices() {
  const AnalysisPointer earlier = std::exchange(listed_, session_.analysis());
  if (earlier && earlier->document == listed_->document && earlier->metric == listed_->metric) return;
  events_->clear();
  for (const Metric& metric : listed_->unfiltered().metrics) events_->addItem(shown(metric.name));
  threads_->clear();
  threads_->addItem("All threads");
  list_threads(threads_, *listed_);
  fit_popup(events_);
  fit_popup(threads_);
}

void FilterBar::show_filter() {
  if (listed_ != session_.analysis()) list_choices();
  const Selection& selection = session_.filter().selection;
  events_slot_->setVisible(events_->count() > 1);
  threads_slot_->setVisible(threads_->count() > 1);
  repair_slot_->setVisible(listed_ && listed_->document->has_repairs);
  normalize_slot_->setVisible(listed_ && listed_->diff);
  time_->setVisible(selection.time.has_value());
  clear_->setVisible(narrows(selection));
  if (!listed_ || session_.is_filtering()) return;

  events_->setCurrentIndex(static_cast<int>(listed_->metric.index()));
  threads_->setCurrentIndex(thread_entry(*threads_, selection));
  repair_->setChecked(selection.repaired);
  normalize_->setChecked(session_.filter().normalize);
  if (selection.time) time_->setText(readable_range(*selection.time));
  // Text that was refused stays, to be corrected.
  if (selection.focus != shown_.focus) focus_->setText(shown(selection.focus));
  if (selection.hide != shown_.hide) hide_->setText(shown(selection.hide));
  shown_ = selection;
}

}  // namespace proflens::gui
