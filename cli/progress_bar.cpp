#include "cli/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace proflens::cli {
namespace {

void paint(const Progress& progress) {
  constexpr int width = 30;
  const double done = std::min(progress.done(), 1.0);
  if (done < 0) {
    fmt::print(stderr, "\r{}...\x1b[K", progress.stage());
    return;
  }
  fmt::print(stderr, "\r[{:{}}] {:3.0f}% {}\x1b[K", std::string(static_cast<std::size_t>(done * width), '#'), width,
             100 * done, progress.stage());
}

}  // namespace

ProgressBar::ProgressBar() {
  if (!::isatty(STDERR_FILENO)) return;
  painter_ = std::jthread([this](const std::stop_token& stop) {
    using namespace std::chrono_literals;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    bool painted = false;
    while (!sleeper.wait_for(lock, stop, painted ? 100ms : 500ms, [&] { return stop.stop_requested(); })) {
      paint(progress_);
      painted = true;
    }
    if (painted) std::fputs("\r\x1b[K", stderr);
  });
}

}  // namespace proflens::cli
