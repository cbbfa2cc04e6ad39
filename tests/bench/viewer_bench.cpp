// viewer_bench.cpp: frame times and pauses of the real window on a tree of a million nodes. tests/bench/viewer runs it.
#include <QApplication>

#include <QTemporaryDir>
#include <QTimer>
#include <QWheelEvent>
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <random>

#include "model/invariants.h"
#include "model/profile_builder.h"
#include "views/flame_canvas.h"
#include "window/main_window.h"
#include "window/theme.h"
#include "writers/export_formats.h"

namespace proflens::gui {
namespace {

constexpr std::size_t nodes = 1'000'000;
constexpr std::size_t functions = 50'000;

// Each frame has a few callees of unequal weight, so that the picture is dense at every scale.
Profile bushy_profile() {
  Profile profile;
  const MetricId metric = profile.metrics.add({.name = "cycles", .samples = 0});
  ProfileBuilder builder(profile);
  std::vector<Frame> frames;
  for (std::size_t index = 0; index < functions; ++index) {
    const std::string name = "app::Component" + std::to_string(index) + "::handle_request(std::string const&)";
    frames.emplace_back(
        builder.location(builder.function(name, builder.module("lib" + std::to_string(index % 12) + ".so"))));
  }
  std::mt19937 random(1);
  std::geometric_distribution<std::uint32_t> callee(0.88);
  while (profile.stacks.size() < nodes) {
    StackId stack;
    for (std::size_t depth = 20 + random() % 25; depth > 0; --depth) {
      stack = profile.stacks.child(stack, frames[(stack.index() * 7919U + callee(random)) % functions]);
    }
    profile.samples.push_back({.weight = 1000, .stack = stack, .metric = metric});
  }
  check_and_total(profile);
  return profile;
}

// With --cpu-time, frames and pauses count only the window thread's own work, which other load does not change.
clockid_t window_clock = CLOCK_MONOTONIC;

double milliseconds(clockid_t clock = window_clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

// The pause is the longest time for which the window could not have taken input.
void time_step(const char* name, const std::function<void()>& step) {
  const double start = milliseconds(CLOCK_MONOTONIC);
  double last_tick = milliseconds();
  double pause = 0;
  const auto note_tick = [&] {
    pause = std::max(pause, milliseconds() - last_tick);
    last_tick = milliseconds();
  };
  QTimer tick;
  tick.setTimerType(Qt::PreciseTimer);
  QObject::connect(&tick, &QTimer::timeout, note_tick);
  tick.start(1);

  step();
  while (Worker::any_busy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QApplication::processEvents();
  note_tick();
  std::printf("%-28s done in %7.1f ms, longest pause %6.1f ms\n", name, milliseconds(CLOCK_MONOTONIC) - start, pause);
}

// Zooms in and out by the wheel at several places, and paints each step.
void time_zoom(const char* name, FlameCanvas& canvas) {
  std::vector<double> frames;
  for (const double part : {0.1, 0.4, 0.7, 0.95}) {
    const QPointF position(canvas.viewport()->width() * part, 100);
    for (int step = 0; step < 120; ++step) {
      const double start = milliseconds();
      QWheelEvent wheel(position, position, {}, {0, step < 60 ? 60 : -60}, {}, Qt::ControlModifier, Qt::NoScrollPhase,
                        false);
      QApplication::sendEvent(canvas.viewport(), &wheel);
      QApplication::processEvents();
      frames.push_back(milliseconds() - start);
    }
  }
  std::ranges::sort(frames);
  std::printf("%-28s frame: median %.1f ms, 99th percentile %.1f ms, worst %.1f ms (60 a second is 16.7 ms)\n", name,
              frames[frames.size() / 2], frames[frames.size() * 99 / 100], frames.back());
}

int run(const std::string& file) {
  export_profile(bushy_profile(), export_format_named("snapshot"), {}, file);
  Session session;
  MainWindow window(session);
  window.show();
  time_step("open", [&] { session.open({.after = {{file}}}); });
  if (!session.analysis()) return 1;
  std::printf("%zu nodes, %zu functions, window %d x %d\n", session.analysis()->paths->size(),
              session.analysis()->calls->ranking().size(), window.width(), window.height());
  auto& canvas = *static_cast<FlameCanvas*>(window.findChild<QWidget*>("flame"));
  time_zoom("zoom top down", canvas);
  time_step("search", [&] { session.search("component12"); });
  time_step("search by expression", [&] { session.search("t[0-9]*7::"); });
  session.search("");
  time_step("focus", [&] { session.change_selection([](Selection& selection) { selection.focus = "t1"; }); });
  time_step("hide", [&] { session.change_selection([](Selection& selection) { selection = {.hide = "7::"}; }); });
  time_step("clear filters", [&] { session.set_filter({}); });
  time_step("switch to bottom up", [&] { session.zoom(Direction::bottom_up, {}); });
  time_zoom("zoom bottom up", canvas);
  for (const std::string_view view : std::span(view_names).subspan(1)) {
    time_step(("view " + std::string(view)).c_str(), [&] { window.show_view(view); });
  }
  window.show_view("functions");
  time_step("search in the table", [&] { session.search("component1"); });
  return 0;
}

}  // namespace
}  // namespace proflens::gui

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  if (QApplication::arguments().contains("--cpu-time")) proflens::gui::window_clock = CLOCK_THREAD_CPUTIME_ID;
  proflens::gui::apply_theme("light");
  const QTemporaryDir folder;
  return proflens::gui::run(folder.filePath("large.proflens").toStdString());
}
