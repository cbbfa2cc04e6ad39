// progress.h: how far a long job has come, and a way to stop it. Workers write; any thread may read.
#pragma once

#include <atomic>
#include <exception>

namespace proflens {

class Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

class Progress {
 public:
  // `stage` is a string literal, and `done` runs from 0 to 1, or is negative if unknown. Throws after cancel().
  void report(const char* stage, double done) {
    stage_ = stage;
    done_ = done;
    if (cancelled_) throw Cancelled();
  }
  void cancel() { cancelled_ = true; }

  [[nodiscard]] const char* stage() const { return stage_; }
  [[nodiscard]] double done() const { return done_; }

 private:
  std::atomic<const char*> stage_ = "Opening";
  std::atomic<double> done_ = -1;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace proflens
