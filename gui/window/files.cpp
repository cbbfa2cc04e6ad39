#include "window/files.h"

#include <QBuffer>
#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSettings>

#include "models/text.h"
#include "support/error.h"
#include "views/view.h"
#include "writers/diff_picture.h"
#include "writers/export_formats.h"

namespace proflens::gui {
namespace {

constexpr auto recent_setting = "recent-files";
constexpr qsizetype most_recent = 8;

std::string native(const QString& path) { return QFile::encodeName(path).toStdString(); }

std::vector<std::string> native(const QStringList& paths) {
  std::vector<std::string> result;
  for (const QString& path : paths) result.push_back(native(path));
  return result;
}

QString last_folder() { return Files::recent().empty() ? QString() : QFileInfo(Files::recent().front()).path(); }

struct SaveChoice {
  QString path;
  qsizetype format = 0;
};

// `formats` are (description, extension).
std::optional<SaveChoice> ask_where(QWidget* parent, const QString& title,
                                    const QList<std::pair<QString, QString>>& formats) {
  QStringList filters;
  for (const auto& [description, extension] : formats) filters << description + " (*." + extension + ")";
  QFileDialog dialog(parent, title, last_folder(), filters.join(";;"));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  const auto chosen = [&] { return std::max<qsizetype>(0, filters.indexOf(dialog.selectedNameFilter())); };
  dialog.setDefaultSuffix(formats.front().second);
  QObject::connect(&dialog, &QFileDialog::filterSelected, [&] { dialog.setDefaultSuffix(formats[chosen()].second); });
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;
  // An extension that was typed outranks the list.
  const QString path = dialog.selectedFiles().front();
  qsizetype format = chosen();
  for (qsizetype index = 0; index < formats.size(); ++index) {
    if (!path.endsWith("." + formats[format].second) && path.endsWith("." + formats[index].second)) format = index;
  }
  return SaveChoice{path, format};
}

QStringList paths_in(const QListWidget& list) {
  QStringList paths;
  for (int row = 0; row < list.count(); ++row) paths << list.item(row)->text();
  return paths;
}

QListWidget* add_side(QGridLayout* grid, int column, const QString& title) {
  auto* list = new QListWidget;
  list->setObjectName(title);
  list->setAccessibleName(title);
  list->setSelectionMode(QAbstractItemView::ExtendedSelection);
  list->setTextElideMode(Qt::ElideLeft);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* add = new QPushButton("Add runs…");
  auto* remove = new QPushButton("Remove");
  grid->addWidget(plain_label(title, "heading"), 1, column, 1, 2);
  grid->addWidget(list, 2, column, 1, 2);
  grid->addWidget(add, 3, column);
  grid->addWidget(remove, 3, column + 1);
  QObject::connect(add, &QPushButton::clicked, list,
                   [list, title] { list->addItems(QFileDialog::getOpenFileNames(list, title, last_folder())); });
  QObject::connect(remove, &QPushButton::clicked, list, [list] { qDeleteAll(list->selectedItems()); });
  return list;
}

}  // namespace

void save_png(QWidget& widget, const std::string& path) {
  QBuffer image;
  // A higher quality is less compression, and several times as quick.
  if (!widget.grab().save(&image, "PNG", 70)) throw file_error(path, "cannot make the image");
  Output out = Output::to_file(path);
  out << std::string_view(image.data().constData(), image.data().size());
  out.commit();
}

Files::Files(Session& session, QWidget* window, Request defaults, std::function<void(const QString&)> say)
    : QObject(window), session_(session), window_(window), defaults_(std::move(defaults)), say_(std::move(say)) {
  // A binary that was named belongs to the files that it was named with.
  for (Request::Side* side : {&defaults_.before, &defaults_.after}) side->files = side->search.binaries = {};
  connect(&session, &Session::opened, this, &Files::remember_open_file);
}

QStringList Files::recent() { return QSettings().value(recent_setting).toStringList(); }

void Files::remember_open_file() {
  const Request& request = session_.analysis()->document->request;
  const QFileInfo file(QFile::decodeName(request.after.files.front().c_str()));
  if (request.is_diff() || !(file.isFile() || file.isDir())) return;
  QStringList paths = recent();
  paths.removeAll(file.absoluteFilePath());
  paths.prepend(file.absoluteFilePath());
  QSettings().setValue(recent_setting, paths.mid(0, most_recent));
}

void Files::open(const QStringList& paths) {
  if (paths.empty()) return;
  try {
    Request request = defaults_;
    add_files(request, native(paths));
    session_.open(std::move(request));
  } catch (const Error& error) {
    emit session_.failed(shown(error.what()));
  }
}

void Files::compare(const QStringList& before, const QStringList& after, bool normalize) {
  Request request = defaults_;
  request.before.files = native(before);
  request.after.files = native(after);
  session_.open(std::move(request), {.normalize = normalize});
}

void Files::ask_to_open() { open(QFileDialog::getOpenFileNames(window_, "Open a profile", last_folder())); }

void Files::ask_to_compare() {
  QDialog dialog(window_);
  dialog.setWindowTitle("Compare runs");
  dialog.resize(720, 360);
  auto* grid = new QGridLayout(&dialog);
  grid->addWidget(plain_label("With several runs a side, a change can be told from run-to-run noise.", "quiet"), 0, 0,
                  1, 4);
  QListWidget* before = add_side(grid, 0, "Before");
  QListWidget* after = add_side(grid, 2, "After");
  auto* normalize = new QCheckBox("Compare shares of the total");
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* accept = buttons->addButton("Compare", QDialogButtonBox::AcceptRole);
  grid->addWidget(normalize, 4, 0, 1, 2);
  grid->addWidget(buttons, 4, 2, 1, 2);
  if (session_.analysis()) {
    const Request& request = session_.analysis()->document->request;
    for (const std::string& file : request.before.files) before->addItem(QFile::decodeName(file.c_str()));
    for (const std::string& file : request.after.files)
      (request.is_diff() ? after : before)->addItem(QFile::decodeName(file.c_str()));
  }
  const auto check = [=] { accept->setEnabled(before->count() > 0 && after->count() > 0); };
  for (const QListWidget* list : {before, after}) {
    connect(list->model(), &QAbstractItemModel::rowsInserted, accept, check);
    connect(list->model(), &QAbstractItemModel::rowsRemoved, accept, check);
  }
  check();
  connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  if (dialog.exec() == QDialog::Accepted) compare(paths_in(*before), paths_in(*after), normalize->isChecked());
}

void Files::export_profile(const QString& path, const std::string& format) {
  std::erase_if(exports_, [](const auto& worker) { return !worker->is_busy(); });
  exports_.push_back(std::make_unique<Worker>([this](const QString& message) { emit session_.failed(message); }));
  exports_.back()->run([this, path, format, analysis = session_.analysis()] {
    if (analysis->diff) {
      Output out = Output::to_file(native(path));
      (format == "html" ? write_diff_html : write_diff_svg)(*analysis->diff, out);
      out.commit();
    } else {
      proflens::export_profile(*analysis->after.front(), export_format_named(format), {analysis->metric}, native(path));
    }
    return [this, path] { say_("Saved " + path); };
  });
}

void Files::ask_to_export_profile() {
  QList<std::pair<QString, QString>> formats;
  std::vector<std::string> names;
  for (const ExportFormat& format : export_formats()) {
    if (session_.analysis()->diff && format.name != "svg" && format.name != "html") continue;
    formats.append({qt(format.description), qt(format.extensions.front().substr(1))});
    names.emplace_back(format.name);
  }
  if (const auto choice = ask_where(window_, "Export the profile", formats))
    export_profile(choice->path, names[choice->format]);
}

void Files::export_view(View& view, const QString& path) {
  try {
    if (path.endsWith(".png", Qt::CaseInsensitive) || view.text_format().isEmpty()) {
      save_png(view, native(path));
    } else {
      Output out = Output::to_file(native(path));
      view.write(out);
      out.commit();
    }
    say_("Saved " + path);
  } catch (const Error& error) {
    emit session_.failed(shown(error.what()));
  }
}

void Files::ask_to_export_view(View& view) {
  QList<std::pair<QString, QString>> formats{{"Image", "png"}};
  if (!view.text_format().isEmpty()) formats.append({view.text_format().toUpper(), view.text_format()});
  if (const auto choice = ask_where(window_, "Export this view", formats)) export_view(view, choice->path);
}

}  // namespace proflens::gui
