#include "session/worker.h"

#include <QThreadPool>

#include "support/escape.h"

namespace proflens::gui {
namespace {

// Only the window's thread touches this.
int busy_workers = 0;

}  // namespace

struct Worker::State {
  std::function<void(const QString&)> fail;
  QThreadPool pool;
  std::uint64_t latest = 0;
  bool busy = false;

  void set_busy(bool now) { busy_workers += static_cast<int>(now) - static_cast<int>(std::exchange(busy, now)); }
};

Worker::Worker(std::function<void(const QString&)> fail, int threads) : state_(std::make_unique<State>()) {
  state_->fail = std::move(fail);
  state_->pool.setMaxThreadCount(threads);
}

Worker::~Worker() {
  drop();
  state_->pool.waitForDone();
}

void Worker::run(Job job) {
  drop();
  state_->set_busy(true);
  state_->pool.start([state = state_.get(), number = state_->latest, job = std::move(job)] {
    Finish finish;
    try {
      finish = job();
    } catch (const std::exception& error) {
      finish = [state, message = QString::fromStdString(printable(error.what()))] { state->fail(message); };
    }
    const auto deliver = [state, number, finish = std::move(finish)] {
      if (number != state->latest) return;
      state->set_busy(false);
      finish();
    };
    QMetaObject::invokeMethod(&state->pool, deliver, Qt::QueuedConnection);
  });
}

void Worker::drop() {
  ++state_->latest;
  state_->pool.clear();
  state_->set_busy(false);
}

bool Worker::is_busy() const { return state_->busy; }

bool Worker::any_busy() { return busy_workers > 0; }

}  // namespace proflens::gui
