#include "window/welcome_page.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "models/text.h"
#include "support/text.h"
#include "views/view.h"
#include "window/files.h"
#include "window/theme.h"

namespace proflens::gui {
namespace {

QWidget* make_choices(Files& files) {
  auto* choices = new QWidget;
  auto* column = new QVBoxLayout(choices);
  auto* buttons = new QHBoxLayout;
  auto* open = new QPushButton("Open a profile…");
  auto* compare = new QPushButton("Compare runs…");
  for (QPushButton* button : {open, compare}) {
    button->setMinimumSize(170, 34);
    button->setAutoDefault(true);
    buttons->addWidget(button);
  }
  QObject::connect(open, &QPushButton::clicked, &files, &Files::ask_to_open);
  QObject::connect(compare, &QPushButton::clicked, &files, &Files::ask_to_compare);
  column->addLayout(buttons);
  column->addSpacing(16);
  if (!Files::recent().empty()) column->addWidget(plain_label("Recent", "quiet"), 0, Qt::AlignHCenter);
  for (const QString& path : Files::recent()) {
    const QString name = shown(path.toStdString());
    auto* entry = new QPushButton(choices->fontMetrics().elidedText(name, Qt::ElideLeft, 420).replace('&', "&&"));
    entry->setFlat(true);
    entry->setToolTip(tooltip(name));
    QObject::connect(entry, &QPushButton::clicked, &files, [&files, path] { files.open({path}); });
    column->addWidget(entry);
  }
  return choices;
}

}  // namespace

QWidget* make_welcome_page(Session& session, Files& files) {
  auto* page = new QWidget;
  auto* logo = new QLabel;
  logo->setPixmap(icon_of(Symbol::logo).pixmap(QSize(72, 72), page->devicePixelRatio()));
  QLabel* title = plain_label("proflens");
  QFont large = title->font();
  large.setPointSizeF(large.pointSizeF() * 2);
  title->setFont(large);
  QLabel* hint = plain_label({}, "quiet");
  QWidget* choices = make_choices(files);

  auto* column = new QVBoxLayout(page);
  column->addStretch(2);
  for (QWidget* part : std::initializer_list<QWidget*>{logo, title, hint, choices})
    column->addWidget(part, 0, Qt::AlignHCenter);
  column->addStretch(3);
  const auto refresh = [&session, hint, choices] {
    choices->setVisible(session.progress() == nullptr);
    hint->setText(session.progress()
                      ? "Reading " + shown(base_name(session.request().after.files.front())) + "…"
                      : "Drop a perf.data, gmon.out, callgrind or other profile here, or two to compare them.");
  };
  QObject::connect(&session, &Session::changed, page, refresh);
  refresh();
  return page;
}

}  // namespace proflens::gui
