#include "window/main_window.h"

#include <QBoxLayout>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>
#include <QUrl>

#include "models/text.h"
#include "views/findings_view.h"
#include "views/flame_view.h"
#include "views/function_views.h"
#include "views/graph_view.h"
#include "views/source_view.h"
#include "views/timeline_view.h"
#include "views/tree_view.h"
#include "window/files.h"
#include "window/filter_bar.h"
#include "window/status.h"
#include "window/theme.h"
#include "window/welcome_page.h"

namespace proflens::gui {
namespace {

QStringList local_files(const QMimeData& data) {
  QStringList paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths << url.toLocalFile();
  }
  return paths;
}

QString matches_text(const Highlight& highlight, const Presenter& presenter) {
  if (highlight.count == 0) return "No match";
  const std::string cost = presenter.diff() ? readable_relative(highlight.cost) : presenter.share(highlight.cost.after);
  const std::string what = !highlight.finding.empty() ? printable(highlight.finding)
                           : highlight.count == 1     ? "1 function"
                                                      : readable_count(highlight.count) + " functions";
  return qt(what + ": " + cost);
}

}  // namespace

MainWindow::MainWindow(Session& session, const Request& defaults, const SourcePaths& sources)
    : session_(session),
      files_(new Files(session, this, defaults, [this](const QString& news) { statusBar()->showMessage(news, 5000); })),
      error_banner_(new Banner("error", "Locate binary…",
                               [this] { locate(Locate::binary, session_, session_.request(), false, this); })),
      trust_banner_(new Banner("trust", "Details", [this] { show_view("findings"); })),
      pages_(new QStackedWidget),
      tabs_(new QTabWidget),
      beside_(new QSplitter(Qt::Horizontal)),
      above_(new QSplitter(Qt::Vertical)) {
  setWindowTitle("proflens");
  setAcceptDrops(true);
  resize(1360, 840);
  setStatusBar(new StatusBar(session));
  pages_->addWidget(make_welcome_page(session, *files_));
  pages_->addWidget(make_views(sources));
  filters_ = new FilterBar(session, add_menus());
  addToolBar(filters_);
  filters_->hide();

  setCentralWidget(new QWidget);
  auto* column = new QVBoxLayout(centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(error_banner_);
  column->addWidget(trust_banner_);
  column->addWidget(pages_, 1);

  connect(&session, &Session::opened, this, &MainWindow::show_document);
  connect(&session, &Session::changed, this, &MainWindow::refresh);
  connect(&session, &Session::failed, this,
          [this](const QString& message) { error_banner_->show_message(Severity::error, message, false); });
  connect(&session, &Session::open_failed, this, [this](const QString& message) {
    error_banner_->show_message(Severity::error, message, message.contains("--binary"));
  });
  connect(&session, &Session::finding_shown, this, [this] {
    search_->clear();
    show_view("flame");
  });
  refresh();
}

QWidget* MainWindow::make_views(const SourcePaths& sources) {
  tabs_->addTab(new FlameView(session_), "Flame Graph");
  tabs_->addTab(new TreeView(session_, Direction::top_down), "Top Down");
  tabs_->addTab(new TreeView(session_, Direction::bottom_up), "Bottom Up");
  tabs_->addTab(new FunctionsView(session_), "Functions");
  tabs_->addTab(new GraphView(session_), "Call Graph");
  tabs_->addTab(new SourceView(session_, sources), "Source");
  tabs_->addTab(new FindingsView(session_), "Findings");
  beside_->addWidget(tabs_);
  beside_->addWidget(panel_ = new FunctionPanel(session_));
  beside_->setSizes({1000, 350});
  above_->addWidget(beside_);
  above_->addWidget(timeline_ = new TimelineView(session_));
  for (QSplitter* splitter : {beside_, above_}) {
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
  }
  above_->setStretchFactor(0, 1);
  tabs_->setCornerWidget(make_search());
  return above_;
}

QWidget* MainWindow::make_search() {
  search_ = new QLineEdit;
  search_->setObjectName("search");
  search_->setAccessibleName("Search");
  search_->setPlaceholderText("Search (Ctrl+F)");
  search_->setToolTip("Part of a function's name, or a regular expression. Enter selects the next match.");
  search_->setClearButtonEnabled(true);
  search_->addAction(icon_of(Symbol::search), QLineEdit::LeadingPosition);
  search_->setFixedWidth(190);
  matches_ = plain_label({}, "matches");
  matches_->setMinimumWidth(0);
  auto* corner = new QWidget;
  auto* row = new QHBoxLayout(corner);
  row->setContentsMargins(0, 3, 6, 3);
  row->addWidget(matches_);
  row->addWidget(search_);
  connect(search_, &QLineEdit::textEdited, this, [this](const QString& text) { session_.search(text.toStdString()); });
  connect(search_, &QLineEdit::returnPressed, this, &MainWindow::select_next_match);
  return corner;
}

void MainWindow::select_next_match() {
  if (!session_.highlight()) return;
  const std::vector<FunctionId>& ranking = session_.analysis()->calls->ranking();
  const auto is_match = [&](FunctionId function) -> bool { return session_.highlight()->functions[function]; };
  const auto selected = std::ranges::find(ranking, session_.place().function);
  auto next = selected != ranking.end() && is_match(*selected) ? std::find_if(selected + 1, ranking.end(), is_match)
                                                               : ranking.end();
  if (next == ranking.end()) next = std::ranges::find_if(ranking, is_match);
  if (next != ranking.end()) session_.select(*next);
}

View& MainWindow::current_view() const { return *static_cast<View*>(tabs_->currentWidget()); }

void MainWindow::show_view(std::string_view name) {
  tabs_->setCurrentIndex(static_cast<int>(std::ranges::find(view_names, name) - view_names.begin()));
  current_view().setFocus();
}

void MainWindow::show_document() {
  // Qt takes "[*]" for a placeholder.
  setWindowTitle(qt(session_.analysis()->presenter->title()).replace("[*]", "[*][*]") + " – proflens");
  announced_.clear();
  trust_banner_->hide();
  filters_->show();
  show_timeline();
  refresh();
  pages_->setCurrentIndex(1);
  above_->setSizes({height(), timeline_->sizeHint().height()});
  current_view().setFocus();
  for (QAction* action : profile_actions_) action->setEnabled(true);
}

void MainWindow::show_timeline() {
  const bool has_timeline = session_.analysis() && !session_.analysis()->timeline.rows.empty();
  with_timeline_->setEnabled(has_timeline);
  timeline_->setVisible(has_timeline && with_timeline_->isChecked());
}

void MainWindow::show_findings() {
  const std::vector<Finding>& findings = shown_->findings;
  tabs_->setTabText(tabs_->count() - 1, findings.empty() ? "Findings" : QString("Findings (%1)").arg(findings.size()));
  if (std::exchange(announced_, findings) == findings) return;
  const auto grave =
      std::ranges::count_if(findings, [](const Finding& finding) { return finding.severity != Severity::note; });
  if (grave == 0) return trust_banner_->hide();
  const Finding& first = findings.front();
  const QString verdict =
      first.severity == Severity::error ? "These figures cannot be trusted. " : "These figures may mislead. ";
  const QString others = grave > 1 ? QString(" (and %1 more)").arg(grave - 1) : "";
  trust_banner_->show_message(first.severity, verdict + shown(first.message) + others, true);
}

void MainWindow::refresh() {
  back_->setEnabled(session_.can_step(-1));
  forward_->setEnabled(session_.can_step(1));
  if (std::exchange(shown_, session_.analysis()) != session_.analysis()) {
    error_banner_->hide();
    show_findings();
  }
  const Highlight* highlight = session_.highlight().get();
  matches_->setText(highlight ? matches_text(*highlight, *shown_->presenter) : "");
  matches_->setToolTip(highlight ? tooltip("With a match on the stack", qt(shown_->presenter->amount(highlight->cost)))
                                 : "");
}

void MainWindow::clear_search() {
  search_->clear();
  session_.search("");
  if (search_->hasFocus()) current_view().setFocus();
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Escape) return QMainWindow::keyPressEvent(event);
  if (session_.progress()) return session_.cancel_loading();
  if (error_banner_->isVisible()) return error_banner_->hide();
  clear_search();
}

void MainWindow::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton) session_.step(-1);
  if (event->button() == Qt::ForwardButton) session_.step(1);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!local_files(*event->mimeData()).empty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) { files_->open(local_files(*event->mimeData())); }

void MainWindow::restore_layout() {
  const QSettings settings;
  restoreGeometry(settings.value("layout/geometry").toByteArray());
  beside_->restoreState(settings.value("layout/splitter").toByteArray());
  tabs_->setCurrentIndex(settings.value("layout/view", 0).toInt());
  with_panel_->setChecked(settings.value("layout/panel", true).toBool());
  with_timeline_->setChecked(settings.value("layout/timeline", true).toBool());
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
  QSettings settings;
  settings.setValue("layout/geometry", saveGeometry());
  settings.setValue("layout/splitter", beside_->saveState());
  settings.setValue("layout/view", tabs_->currentIndex());
  settings.setValue("layout/panel", with_panel_->isChecked());
  settings.setValue("layout/timeline", with_timeline_->isChecked());
}

}  // namespace proflens::gui
