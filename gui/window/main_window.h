// main_window.h: the one window: menus, filters, banners, the views in their tabs, the function panel and the timeline.
#pragma once

#include <QMainWindow>
#include <array>

#include "analysis/source_lookup.h"
#include "session/session.h"

class QLabel;
class QLineEdit;
class QSplitter;
class QStackedWidget;
class QTabWidget;

namespace proflens::gui {

class Banner;
class Files;
class FilterBar;
class View;

// In the order of the tabs.
inline constexpr std::array<std::string_view, 7> view_names{"flame", "top-down", "bottom-up", "functions",
                                                            "graph", "source",   "findings"};

class MainWindow : public QMainWindow {
 public:
  // Files that the user opens are read with the options of `defaults`.
  explicit MainWindow(Session& session, const Request& defaults = {}, const SourcePaths& sources = {});

  void show_view(std::string_view name);
  // Size, splitters and the last view. They are saved when the window is closed.
  void restore_layout();

  [[nodiscard]] View& current_view() const;
  [[nodiscard]] Files& files() const { return *files_; }

 private:
  void closeEvent(QCloseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

  // In menus.cpp.
  [[nodiscard]] QList<QAction*> add_menus();
  QAction* add_file_menu();
  void add_edit_menu();
  void add_view_menu();
  void add_help_menu();
  // Enabled once a file is open.
  QAction* needs_profile(QAction* action);

  [[nodiscard]] QWidget* make_views(const SourcePaths& sources);
  [[nodiscard]] QWidget* make_search();
  void select_next_match();
  void show_document();
  void show_findings();
  void show_timeline();
  void refresh();
  void clear_search();

  Session& session_;
  Files* files_;
  FilterBar* filters_ = nullptr;
  Banner* error_banner_;
  Banner* trust_banner_;
  QStackedWidget* pages_;
  QTabWidget* tabs_;
  QSplitter* beside_;
  QSplitter* above_;
  QWidget* panel_ = nullptr;
  QWidget* timeline_ = nullptr;
  QLineEdit* search_ = nullptr;
  QLabel* matches_ = nullptr;
  QAction* back_ = nullptr;
  QAction* forward_ = nullptr;
  QAction* with_panel_ = nullptr;
  QAction* with_timeline_ = nullptr;
  QList<QAction*> profile_actions_;
  // Those that the trust banner was last shown for, so that it stays dismissed while they hold.
  std::vector<Finding> announced_;
  AnalysisPointer shown_;
};

}  // namespace proflens::gui
