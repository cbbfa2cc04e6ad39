// progress_bar.h: shows progress on a terminal once work has taken half a second.
#pragma once

#include <thread>

#include "support/progress.h"

namespace proflens::cli {

// Erases itself when it is destroyed.
class ProgressBar {
 public:
  ProgressBar();

  [[nodiscard]] Progress& progress() { return progress_; }

 private:
  Progress progress_;
  std::jthread painter_;
};

}  // namespace proflens::cli
