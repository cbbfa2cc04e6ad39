#include "views/findings_view.h"

#include <QBoxLayout>
#include <QFile>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

#include "models/text.h"
#include "support/short_name.h"
#include "support/text.h"

namespace proflens::gui {
namespace {

constexpr std::size_t most_rows = 100;

QLabel* paragraph(std::string_view text, const char* object_name = "") {
  QLabel* label = plain_label(qt(cut_to(printable(text), 2000)), object_name);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

std::string whereabouts(const Module& module) {
  switch (module.status) {
    case BinaryStatus::found:
      return module.found_at + (module.debug_file.empty() ? "" : ", with its debug file");
    case BinaryStatus::stripped:
      return module.found_at + ", stripped";
    case BinaryStatus::mismatched:
      return "not used: " + module.found_at + " is a different build";
    default:
      return "not found: " + module.path;
  }
}

void add_facts(QBoxLayout* page, const QString& heading,
               const std::vector<std::pair<std::string, std::string>>& facts) {
  if (facts.empty()) return;
  page->addSpacing(8);
  page->addWidget(plain_label(heading, "heading"));
  auto* form = new QFormLayout;
  form->setHorizontalSpacing(18);
  form->setVerticalSpacing(3);
  for (const auto& [name, value] : std::span(facts).first(std::min(facts.size(), most_rows))) {
    QLabel* label = plain_label(qt(cut_to(printable(name), 32)), "quiet");
    label->setMinimumWidth(label->sizeHint().width());
    form->addRow(label, paragraph(value));
  }
  if (facts.size() > most_rows) form->addRow(paragraph("`proflens info` lists the rest.", "quiet"));
  page->addLayout(form);
}

void add_description(QBoxLayout* page, const Profile& profile, const QString& heading) {
  const Description& description = profile.description;
  std::vector<std::pair<std::string, std::string>> facts{{"file", description.source}, {"format", description.format}};
  if (!description.command.empty()) facts.emplace_back("command", description.command);
  facts.insert(facts.end(), description.details.begin(), description.details.end());
  add_facts(page, heading, facts);
  facts.clear();
  for (const Module& module : profile.modules) {
    if (module.status != BinaryStatus::not_needed) facts.emplace_back(base_name(module.path), whereabouts(module));
  }
  add_facts(page, "Binaries", facts);
}

}  // namespace

void locate(Locate what, Session& session, Request request, bool before, QWidget* parent) {
  const QString chosen = what == Locate::binary
                             ? QFileDialog::getOpenFileName(parent, "The program or library that was profiled")
                             : QFileDialog::getExistingDirectory(
                                   parent, what == Locate::sysroot ? "A copy of the recording machine's root folder"
                                                                   : "Folder with debug files");
  if (chosen.isEmpty()) return;
  const std::string path = QFile::encodeName(chosen).toStdString();
  SearchPaths& search = (before ? request.before : request.after).search;
  if (what == Locate::sysroot) {
    search.sysroot = path;
  } else {
    std::vector<std::string>& paths = what == Locate::binary ? search.binaries : search.debug_dirs;
    paths.insert(paths.begin(), path);
  }
  session.reopen(std::move(request));
}

FindingsView::FindingsView(Session& session) : View(session), scroller_(new QScrollArea) {
  scroller_->setObjectName("findings");
  scroller_->setFrameShape(QFrame::NoFrame);
  scroller_->setWidgetResizable(true);
  scroller_->setBackgroundRole(QPalette::Base);
  rows()->addWidget(scroller_);
  setFocusProxy(scroller_);
}

QWidget* FindingsView::card_for(const Finding& finding) {
  auto* card = new QFrame;
  card->setProperty("severity", qt(name_of(finding.severity)));
  auto* lines = new QVBoxLayout(card);
  lines->setContentsMargins(14, 10, 14, 10);
  QString title = qt(name_of(finding.severity)) + ": " + shown(finding.code);
  title[0] = title[0].toUpper();
  if (finding.share > 0) title += QString(" · %1% of the cost").arg(100 * finding.share, 0, 'f', 1);
  lines->addWidget(plain_label(title, "heading"));
  lines->addWidget(paragraph(finding.message));
  if (!finding.example.empty()) lines->addWidget(paragraph("Example: " + finding.example, "quiet"));
  if (!finding.fix.empty()) lines->addWidget(paragraph("Fix: " + finding.fix));

  auto* buttons = new QHBoxLayout;
  const auto add_button = [&](const QString& text, auto action) {
    auto* button = new QPushButton(text);
    button->setObjectName(text);
    connect(button, &QPushButton::clicked, this, std::move(action));
    buttons->addWidget(button);
  };
  const auto add_locator = [&](const QString& text, Locate what) {
    add_button(text, [this, what, before = analysis()->diff && finding.message.starts_with("Before: ")] {
      locate(what, session(), analysis()->document->request, before, this);
    });
  };
  if (!finding.functions.empty() || !finding.modules.empty()) {
    add_button("Show frames", [this, finding] { session().point_at(finding); });
  }
  if (finding.code == "missing-binary" || finding.code == "wrong-binary" || finding.code == "missing-symbols") {
    add_locator("Locate binary…", Locate::binary);
    if (finding.code == "missing-symbols") {
      add_locator("Locate debug files…", Locate::debug_folder);
    } else {
      add_locator("Choose sysroot…", Locate::sysroot);
    }
  }
  buttons->addStretch();
  lines->addLayout(buttons);
  return card;
}

void FindingsView::show_analysis() {
  auto* contents = new QWidget;
  auto* page = new QVBoxLayout(contents);
  page->setContentsMargins(16, 14, 16, 14);
  page->setSpacing(8);
  const std::vector<Finding>& findings = analysis()->findings;
  if (findings.empty()) page->addWidget(paragraph("No problem was found."));
  for (const Finding& finding : std::span(findings).first(std::min(findings.size(), most_rows)))
    page->addWidget(card_for(finding));
  if (findings.size() > most_rows) page->addWidget(paragraph("`proflens check` lists the rest.", "quiet"));
  const Document& document = *analysis()->document;
  if (analysis()->diff) add_description(page, *document.before.front(), "First run before");
  add_description(page, *document.after.front(), analysis()->diff ? "First run after" : "Profile");
  page->addStretch();
  // One of the old page's buttons may be waiting for a dialog.
  if (QWidget* old = scroller_->takeWidget()) old->deleteLater();
  scroller_->setWidget(contents);
}

}  // namespace proflens::gui
