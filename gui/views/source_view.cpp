#include "views/source_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFile>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QSettings>
#include <QTableView>

#include "models/source_model.h"
#include "models/text.h"
#include "views/tables.h"

namespace proflens::gui {
namespace {

constexpr auto folders_setting = "source-folders";
constexpr qsizetype most_folders = 10;

struct Subject {
  std::shared_ptr<const Profile> profile;
  MetricId metric;
  std::vector<FunctionId> functions;
  QString remark;
};

// Lines of different builds cannot be matched, so a comparison lists one run: a later one, unless the function is gone.
Subject subject_of(const Analysis& analysis, FunctionId function) {
  if (!analysis.diff) return {analysis.after.front(), analysis.metric, {function}};
  for (const bool later : {true, false}) {
    const DiffSide& side = later ? analysis.diff->after : analysis.diff->before;
    for (std::size_t run = 0; run < side.function_ids.size(); ++run) {
      std::vector<FunctionId> functions;
      for (const FunctionId own : side.function_ids[run].ids()) {
        if (side.function_ids[run][own] == function) functions.push_back(own);
      }
      if (functions.empty()) continue;
      const std::shared_ptr<const Profile>& profile = (later ? analysis.after : analysis.before)[run];
      const MetricId metric = side.metrics[run];
      return {profile, metric, functions,
              "Lines are not compared. These are the costs in " + qt(Presenter(*profile, metric).title()) + "."};
    }
  }
  return {analysis.after.front(), analysis.metric};
}

std::shared_ptr<const Listing> make_listing(const Subject& subject, std::size_t file_index, const SourcePaths& paths) {
  const Profile& profile = *subject.profile;
  auto listing = std::make_shared<Listing>(Listing{subject.profile, Presenter(profile, subject.metric),
                                                   line_costs(profile, subject.metric, subject.functions)});
  for (const LineCost& line : listing->costs.lines) {
    if (listing->files.empty() || listing->files.back() != line.file) listing->files.push_back(line.file);
  }
  if (file_index < listing->files.size()) listing->file = listing->files[file_index];
  if (listing->file) listing->source = find_source(profile.files[listing->file], paths);
  return listing;
}

}  // namespace

SourceView::SourceView(Session& session, SourcePaths paths)
    : View(session),
      paths_(std::move(paths)),
      model_(new SourceModel(this)),
      table_(make_table(model_, "source")),
      files_(new QComboBox),
      note_(plain_label({}, "note")) {
  for (const QString& folder : QSettings().value(folders_setting).toStringList()) {
    paths_.folders.push_back(QFile::encodeName(folder).toStdString());
  }
  auto* locate = new QPushButton("Locate sources…");
  files_->setAccessibleName("Source file");
  files_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  note_->setWordWrap(true);
  rows()->addWidget(note_);
  QBoxLayout* bar = add_bar();
  bar->addWidget(files_, 1);
  bar->addWidget(locate);
  rows()->addWidget(table_, 1);
  setFocusProxy(table_);

  QHeaderView* header = table_->horizontalHeader();
  const int digit = fontMetrics().horizontalAdvance('0');
  header->resizeSection(SourceModel::self_column, 10 * digit);
  header->resizeSection(SourceModel::inclusive_column, 12 * digit);
  header->resizeSection(SourceModel::line_column, 8 * digit);
  header->resizeSection(SourceModel::calls_column, 24 * digit);
  header->setSectionResizeMode(SourceModel::text_column, QHeaderView::Stretch);

  connect(files_, &QComboBox::activated, this, &SourceView::list_file);
  connect(table_, &QTableView::activated, this, [this, &session](const QModelIndex& index) {
    if (!worker().is_busy() && !analysis()->diff) session.select(model_->callee_at(index));
  });
  connect(locate, &QPushButton::clicked, this, [this] {
    const QString folder = QFileDialog::getExistingDirectory(this, "Folder with the sources");
    if (!folder.isEmpty()) add_folder(folder);
  });
}

void SourceView::add_folder(const QString& folder) {
  QStringList folders = QSettings().value(folders_setting).toStringList();
  folders.removeAll(folder);
  folders.prepend(folder);
  QSettings().setValue(folders_setting, folders.mid(0, most_folders));
  paths_.folders.insert(paths_.folders.begin(), QFile::encodeName(folder).toStdString());
  list_file(std::max(0, files_->currentIndex()));
}

void SourceView::show_analysis() {
  function_ = {};
  paths_.sysroot = analysis()->document->request.after.search.sysroot;
  worker().drop();
  model_->show_listing(nullptr);
  files_->clear();
  note_->hide();
}

void SourceView::show_place() {
  if (std::exchange(function_, session().place().function) != session().place().function) list_file(0);
}

void SourceView::list_file(int file_index) {
  if (!function_) return;
  worker().run([this, analysis = analysis(), function = function_, file_index, paths = paths_] {
    const Subject subject = subject_of(*analysis, function);
    return [this, listing = make_listing(subject, file_index, paths), remark = subject.remark] {
      show_listing(listing, remark);
    };
  });
}

void SourceView::show_listing(const std::shared_ptr<const Listing>& listing, const QString& remark) {
  model_->show_listing(listing);
  files_->clear();
  for (const FileId file : listing->files) {
    const bool is_found = file == listing->file && listing->source;
    const QString path = is_found ? shown(listing->source->path)
                         : file   ? shown(listing->profile->files[file])
                                  : "No source file";
    Cost self = 0;
    for (const LineCost& line : listing->costs.lines) self += line.file == file ? line.self : 0;
    files_->addItem(listing->files.size() == 1 ? path : path + "  (self " + qt(listing->presenter.share(self)) + ")");
    if (file == listing->file) files_->setCurrentIndex(files_->count() - 1);
  }
  QStringList notes;
  if (!listing->file) {
    notes << "The profile has no source lines for this function. Build with -g, or install its debug symbols.";
  } else if (!listing->source) {
    notes << "This source file was not found. Use Locate sources to say where it is now.";
  }
  if (listing->files.size() > 1) notes << QString("This function has code in %1 files.").arg(listing->files.size());
  if (listing->file && listing->costs.estimated) notes << "Inclusive costs are estimated.";
  set_note(note_, (notes << remark).join(' ').trimmed());
  table_->setCurrentIndex(model_->hottest_line());
  table_->scrollTo(model_->hottest_line(), QAbstractItemView::PositionAtCenter);
}

void SourceView::write(Output& out) const { write_csv(*model_, out); }

}  // namespace proflens::gui
