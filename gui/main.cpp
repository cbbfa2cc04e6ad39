// main.cpp: proflens-gui's command line.
#include <QApplication>
#include <QSettings>
#include <cstdio>

#include "cli/profile_options.h"
#include "models/text.h"
#include "support/error.h"
#include "window/files.h"
#include "window/main_window.h"
#include "window/theme.h"

namespace proflens::gui {
namespace {

struct Options {
  std::vector<std::string> files;
  std::string view;
  std::string theme;
  std::string screenshot;
  bool normalize = false;
  cli::SideOptions before;
  cli::SideOptions after;
  std::vector<std::string> source_folders;
  std::vector<std::string> source_maps;
  cli::ProfileOptions profile;

  void declare(const cli::Arguments& arguments) {
    arguments.option("files", files, "FILE [AFTER]", "A profile, or two to compare");
    arguments.choice("--view", view, {view_names.begin(), view_names.end()}, "The view to start in");
    arguments.choice("--theme", theme, {"system", "light", "dark"}, "The palette, for this run");
    arguments.option("--screenshot", screenshot, "OUT.png", "Save the loaded window and exit; needs no display");
    arguments.option("--source-dir", source_folders, "DIR", "A folder to look for sources in; may be repeated");
    arguments.option("--source-map", source_maps, "OLD=NEW", "Sources recorded under OLD are now under NEW");
    const cli::Arguments compare = arguments.group("Compare");
    before.declare(compare, "before");
    after.declare(compare, "after");
    compare.flag("--normalize", normalize, "Compare shares of each run's total");
    profile.declare(arguments);
  }

  [[nodiscard]] Request::Side side_of(const cli::SideOptions& side) const {
    return {side.files, side.added_to(profile).load_options().search};
  }

  [[nodiscard]] Request request() const {
    if (before.files.empty() != after.files.empty() || (!after.files.empty() && !files.empty())) {
      throw Error("give FILE [AFTER], or both --before and --after");
    }
    Request request{side_of(before), side_of(after), profile.load_options()};
    // Repair is switched by the filter, which needs both kinds of stack.
    request.options.repair = request.options.keep_recorded_stacks = request.options.keep_line_costs = true;
    if (!files.empty()) add_files(request, files);
    if (request.after.files.empty() && !screenshot.empty()) throw Error("--screenshot needs a profile");
    return request;
  }

  [[nodiscard]] SourcePaths sources() const {
    SourcePaths paths{.folders = source_folders};
    for (const std::string& map : source_maps) paths.add_map(map);
    return paths;
  }

  [[nodiscard]] Filter filter() const {
    Filter filter{profile.selection, profile.event, normalize};
    filter.selection.repaired = profile.load.repair;
    return filter;
  }
};

int fail(std::string_view message) {
  std::fprintf(stderr, "proflens-gui: %s\n", printable(message).c_str());
  return cli::exit_failure;
}

// Qt would abort with no display to open.
void choose_platform(bool for_screenshot) {
  for (const char* variable : {"QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"}) {
    if (!qEnvironmentVariableIsEmpty(variable)) return;
  }
  if (!for_screenshot) throw Error("there is no display. Use --screenshot, or `proflens convert` to SVG or HTML");
  qputenv("QT_QPA_PLATFORM", "offscreen");
  // That platform warns of every window feature that it lacks.
  qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    if (type != QtWarningMsg) std::fprintf(stderr, "%s\n", qPrintable(message));
  });
}

int take_screenshot(Session& session, MainWindow& window, const std::string& path) {
  std::optional<std::string> failure;
  for (const auto signal : {&Session::failed, &Session::open_failed}) {
    QObject::connect(&session, signal, &window, [&](const QString& message) { failure = message.toStdString(); });
  }
  while (Worker::any_busy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QApplication::processEvents();
  if (failure) throw Error(*failure);
  save_png(window, path);
  return cli::exit_success;
}

int run(const Options& options, char* program) {
  const Request request = options.request();
  choose_platform(!options.screenshot.empty());
  int count = 1;
  const QApplication application(count, &program);
  QApplication::setOrganizationName("proflens");
  QApplication::setApplicationName("proflens");
  QApplication::setDesktopFileName("proflens");

  // The file loads while the window is being built. The session is never destroyed, since that would wait for a load
  // that may be stuck in a read.
  static auto* const session = new Session;
  if (!request.after.files.empty()) session->open(request, options.filter());
  apply_theme(options.theme.empty() ? QSettings().value("theme").toString() : qt(options.theme));
  QApplication::setWindowIcon(icon_of(Symbol::logo));
  MainWindow window(*session, request, options.sources());
  if (options.screenshot.empty()) window.restore_layout();
  if (!options.view.empty()) window.show_view(options.view);
  window.show();
  const int status =
      options.screenshot.empty() ? QApplication::exec() : take_screenshot(*session, window, options.screenshot);
  session->cancel_loading();
  return status;
}

}  // namespace
}  // namespace proflens::gui

int main(int argc, char** argv) {
  int status = 0;
  try {
    proflens::gui::Options options;
    const proflens::cli::Arguments arguments("proflens-gui", "Shows a profile, or the difference between runs.");
    options.declare(arguments);
    if (const std::optional<int> parsed = arguments.parse(argc, argv)) return *parsed;
    status = proflens::gui::run(options, argv[0]);
  } catch (const std::exception& error) {
    status = proflens::gui::fail(error.what());
  }
  // A cancelled load may still be running, so static objects must not be destroyed under it.
  std::fflush(nullptr);
  std::_Exit(status);
}
