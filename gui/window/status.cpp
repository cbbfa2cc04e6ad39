#include "window/status.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QStyle>
#include <QToolButton>

#include "models/text.h"
#include "support/short_name.h"
#include "views/view.h"
#include "window/filter_bar.h"
#include "window/theme.h"

namespace proflens::gui {
namespace {

QString summary_of(const Analysis& analysis) {
  QStringList parts{qt(analysis.presenter->summary())};
  const Selection& selection = analysis.filter.selection;
  if (analysis.diff) {
    parts << QString("runs: %1 before, %2 after").arg(analysis.before.size()).arg(analysis.after.size());
    if (narrows(selection)) parts << "filtered";
  } else if (narrows(selection)) {
    const Cost whole = analysis.unfiltered().metrics[analysis.metric].total;
    parts << "filtered to " + qt(readable_share(analysis.presenter->total().after, whole)) + " of the profile";
  }
  if (!selection.repaired) parts << "stacks as recorded";
  parts << qt(readable_count(analysis.calls->ranking().size())) + " functions";
  return parts.join("  ·  ");
}

}  // namespace

Banner::Banner(const char* name, const QString& button_text, std::function<void()> action)
    : message_(plain_label()), button_(new QPushButton(button_text)) {
  setObjectName(name);
  message_->setWordWrap(true);
  message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* close = new QToolButton;
  close->setIcon(icon_of(Symbol::close));
  close->setAutoRaise(true);
  close->setAccessibleName("Dismiss");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(10, 5, 6, 5);
  row->addWidget(message_, 1);
  row->addWidget(button_);
  row->addWidget(close);
  connect(button_, &QPushButton::clicked, this, std::move(action));
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  hide();
}

void Banner::show_message(Severity severity, const QString& message, bool with_button) {
  constexpr std::size_t longest = 700;
  setProperty("severity", qt(name_of(severity)));
  style()->unpolish(this);
  style()->polish(this);
  message_->setText(qt(cut_to(message.toStdString(), longest)));
  button_->setVisible(with_button);
  show();
}

StatusBar::StatusBar(Session& session)
    : session_(session),
      summary_(plain_label({}, "summary")),
      stage_(plain_label({}, "quiet")),
      progress_(new QProgressBar),
      cancel_(new QPushButton("Cancel")) {
  setSizeGripEnabled(false);
  summary_->setIndent(6);
  progress_->setFixedSize(180, fontMetrics().height());
  progress_->setTextVisible(false);
  cancel_->setObjectName("Cancel");
  cancel_->setFixedHeight(fontMetrics().height() + 6);
  summary_->setMinimumHeight(cancel_->height());
  addWidget(summary_, 1);
  addPermanentWidget(stage_);
  addPermanentWidget(progress_);
  addPermanentWidget(cancel_);
  poll_.setInterval(80);
  connect(&poll_, &QTimer::timeout, this, &StatusBar::refresh);
  connect(&session, &Session::changed, this, &StatusBar::refresh);
  connect(cancel_, &QPushButton::clicked, &session, &Session::cancel_loading);
  refresh();
}

void StatusBar::refresh() {
  if (session_.analysis()) summary_->setText(summary_of(*session_.analysis()));
  const Progress* progress = session_.progress();
  cancel_->setVisible(progress != nullptr);
  progress_->setVisible(progress != nullptr);
  set_note(stage_, progress ? progress->stage() : session_.is_filtering() ? "Filtering…" : "");
  if (!progress) return poll_.stop();
  const double done = progress->done();
  progress_->setRange(0, done < 0 ? 0 : 1000);
  progress_->setValue(static_cast<int>(done * 1000));
  poll_.start();
}

}  // namespace proflens::gui
