// files.h: opens, compares and exports files at the user's request, and remembers the recent ones.
#pragma once

#include <QObject>
#include <QStringList>

#include "session/session.h"

class QWidget;

namespace proflens::gui {

class View;

class Files : public QObject {
 public:
  // Later files are read with the options of `defaults`. `say` reports a finished export.
  Files(Session& session, QWidget* window, Request defaults, std::function<void(const QString&)> say);

  // One profile, or two to compare.
  void open(const QStringList& paths);
  void compare(const QStringList& before, const QStringList& after, bool normalize);
  // In the format of that name, as the filters leave the profile.
  void export_profile(const QString& path, const std::string& format);
  // As an image if the path ends in .png.
  void export_view(View& view, const QString& path);

  void ask_to_open();
  void ask_to_compare();
  void ask_to_export_profile();
  void ask_to_export_view(View& view);

  // The latest first.
  [[nodiscard]] static QStringList recent();

 private:
  void remember_open_file();

  Session& session_;
  QWidget* window_;
  Request defaults_;
  std::function<void(const QString&)> say_;
  // One for each export, since a later one must not drop an earlier.
  std::vector<std::unique_ptr<Worker>> exports_;
};

// Saves a picture of the widget whole or not at all. Throws an Error.
void save_png(QWidget& widget, const std::string& path);

}  // namespace proflens::gui
