// worker.h: runs jobs off the window's thread, where only the latest one counts.
#pragma once

#include <QString>
#include <functional>
#include <memory>

namespace proflens::gui {

class Worker {
 public:
  // A job does its work, and returns what is to be done with the result on the window's thread.
  using Finish = std::function<void()>;
  using Job = std::function<Finish()>;

  // `fail` gets the message of a job's exception.
  explicit Worker(std::function<void(const QString&)> fail, int threads = 1);
  // Waits for a job that has started.
  ~Worker();

  // Drops any earlier job. A job must not touch widgets, and holds copies of all that it reads.
  void run(Job job);
  void drop();
  [[nodiscard]] bool is_busy() const;

  // Whether any worker still owes a result.
  [[nodiscard]] static bool any_busy();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace proflens::gui
