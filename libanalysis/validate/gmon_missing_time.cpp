#include "validate/gmon_missing_time.h"

#include <fmt/format.h>

#include <algorithm>

#include "validate/gmon_timer_use.h"

namespace proflens::gmon {
namespace {

// A call of a profiled function takes at least a few nanoseconds, so this many take several ticks.
constexpr std::uint64_t many_calls = 5'000'000;

struct Cause {
  // How strong the evidence is, from 0 to 100.
  int strength = 0;
  std::string text;
  std::string_view fix;
};

constexpr std::string_view leave_timer_alone =
    "Leave SIGPROF and ITIMER_PROF to the profiler in a -pg build (SIGVTALRM and ITIMER_VIRTUAL are free), or record "
    "with `perf record --call-graph dwarf`, which needs no signal.";

constexpr std::string_view unblock_signal = "Leave SIGPROF out of the blocked set, or take it out with sigdelset().";

Cause cause_of(const TimerUse& use) {
  const std::string evidence =
      fmt::format("({} passes it to {})", use.function.empty() ? "its code" : use.function, use.callee);
  switch (use.kind) {
    case Interference::takes_signal:
      return {100, "the program takes over SIGPROF, the profiler's timer signal " + evidence, leave_timer_alone};
    case Interference::resets_timer:
      return {100, "the program resets ITIMER_PROF, the timer behind the profiler's SIGPROF " + evidence,
              leave_timer_alone};
    default:
      return {100, "the program blocks SIGPROF, the profiler's timer signal " + evidence, unblock_signal};
  }
}

// Importing a function shows only that the program may call it. A static program holds them all anyway.
void add_causes_from_imports(const Program& program, bool ran_long, std::vector<Cause>& causes) {
  if (program.is_static()) return;
  const auto add = [&](int strength, std::string_view what, const std::vector<std::string_view>& used,
                       std::string_view fix) {
    if (!used.empty())
      causes.push_back({strength, fmt::format("{} (it imports {})", what, fmt::join(used, ", ")), fix});
  };
  add(ran_long ? 80 : 55, "the program resets ITIMER_PROF, the profiler's timer", program.used_among({"setitimer"}),
      leave_timer_alone);
  add(ran_long ? 70 : 40, "the program takes over or ignores SIGPROF, the profiler's timer signal",
      signal_setters_in(program), leave_timer_alone);
  add(ran_long                                  ? 65
      : program.binary()->imports("sigfillset") ? 55
                                                : 35,
      "the program blocks SIGPROF", program.used_among({"sigprocmask", "pthread_sigmask"}), unblock_signal);
  add(ran_long ? 75 : 45, "the work is done in a forked child, which does not inherit the timer",
      program.used_among({"fork", "daemon"}),
      "Run in the foreground, or call moncontrol(0) and then moncontrol(1) in the child and set GMON_OUT_PREFIX.");
}

std::vector<Cause> rank_causes(const Data& data, const Program* program, const std::optional<TimerUse>& use) {
  const bool ran_long = data.calls >= many_calls;
  std::vector<Cause> causes;
  if (program) add_causes_from_imports(*program, ran_long, causes);
  if (use) {
    Cause proven = cause_of(*use);
    std::erase_if(causes, [&](const Cause& cause) { return cause.fix == proven.fix; });
    causes.push_back(std::move(proven));
  }
  if (!program)
    causes.push_back({ran_long ? 70 : 20, "the program has its own SIGPROF handler or timer", leave_timer_alone});
  if (!ran_long) {
    const auto waits =
        program && !program->is_static()
            ? program->used_among({"sleep", "usleep", "nanosleep", "poll", "select", "epoll_wait", "accept"})
            : std::vector<std::string_view>();
    causes.push_back(
        {waits.empty() ? 50 : 60,
         fmt::format("the run was too short, or blocked: a tick takes {:.3g} ms of CPU time{}",
                     1000.0 / (data.rate ? data.rate : 100),
                     waits.empty() ? "" : fmt::format(" (it imports {})", fmt::join(waits, ", "))),
         "Give the program several seconds of work. For time spent blocked, use `perf record --off-cpu`."});
  }
  if (!program || !program->is_static()) {
    causes.push_back({30, "the work is in shared libraries or the kernel, whose ticks are discarded",
                      "Link with -static, or record with `perf record --call-graph dwarf`."});
  }
  if (ran_long) {
    causes.push_back({50, "the kernel, emulator or C library does not deliver the profiling timer",
                      "Check that setitimer(ITIMER_PROF) works there, or record with `perf record -e cpu-clock`."});
  }
  std::ranges::stable_sort(causes, std::greater(), &Cause::strength);
  return causes;
}

}  // namespace

std::optional<Finding> explain_missing_time(const Data& data, const Program* program) {
  Finding finding{.code = "no-time-samples", .severity = Severity::error, .share = 1};
  if (!data.is_timed() || data.histograms.empty()) {
    finding.message =
        data.histograms.empty() ? "The file has no histogram, and so no time." : "The histogram is empty.";
    finding.fix = "Check that the profiler was sampling while the program ran.";
    return data.ticks == 0 ? std::optional(finding) : std::nullopt;
  }
  const std::optional<TimerUse> use = program ? find_timer_use(*program) : std::nullopt;
  const bool has_far_too_few = data.ticks <= data.calls / (20 * many_calls);
  // A signal is often blocked only for a moment, or named in order to unblock it.
  const bool interferes = use && (use->kind != Interference::blocks_signal || data.ticks < 3);
  if (data.ticks > 0 && !interferes && !has_far_too_few) return std::nullopt;

  const std::vector<Cause> causes = rank_causes(data, program, use);
  const std::string calls =
      data.calls > 0 ? fmt::format(", but {} calls were counted", readable_count(data.calls)) : "";
  if (data.ticks == 0) {
    finding.message = fmt::format("No time was sampled{}.", calls);
  } else {
    finding.code = "timer-conflict";
    finding.severity = Severity::warning;
    finding.message = fmt::format("Time is likely missing: there are {} ticks{}.", readable_count(data.ticks), calls);
  }
  finding.message += " Likely causes, the likeliest first:";
  const std::size_t shown = std::min<std::size_t>(causes.size(), data.ticks > 0 && use ? 1 : 4);
  for (std::size_t rank = 0; rank < shown; ++rank) {
    finding.message += fmt::format(" ({}) {}{}", rank + 1, causes[rank].text, rank + 1 < shown ? ";" : ".");
  }
  finding.fix = causes.front().fix;
  if (use && !use->function.empty()) finding.functions = {use->function};
  return finding;
}

}  // namespace proflens::gmon
