// gmon_timer_use.h: finds code that interferes with the profiler's timer, by the constants that it passes.
#pragma once

#include <optional>
#include <string>

#include "validate/gmon_program.h"

namespace proflens::gmon {

enum class Interference { takes_signal, resets_timer, blocks_signal };

struct TimerUse {
  Interference kind;
  // The function that does it; empty in a stripped program.
  std::string function;
  // What it calls, such as "sigaction".
  std::string_view callee;
};

// Those that the program uses of the functions that set a signal's action.
[[nodiscard]] std::vector<std::string_view> signal_setters_in(const Program& program);

[[nodiscard]] std::optional<TimerUse> find_timer_use(const Program& program);

}  // namespace proflens::gmon
