#include "validate/gmon_missing_time.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"
#include "symbolize/demangle.h"

namespace proflens::gmon {
namespace {

using namespace std::string_view_literals;

// A call of a profiled function takes at least a few nanoseconds, so this many take several ticks.
constexpr std::uint64_t many_calls = 5'000'000;

const std::initializer_list<std::string_view> signal_setters = {
    "sigaction", "signal", "sigset", "bsd_signal", "sysv_signal", "__sysv_signal", "sigignore"};

struct Cause {
  // How strong the evidence is, from 0 to 100.
  int strength = 0;
  std::string text;
  std::string_view fix;
};

constexpr std::string_view leave_timer_alone =
    "Leave SIGPROF and ITIMER_PROF to the profiler in a -pg build (SIGVTALRM and ITIMER_VIRTUAL are free), or record "
    "with `perf record --call-graph dwarf`, which needs no signal.";

// The instructions that make SIGPROF, which is 27, the first argument of a call.
std::vector<std::string> loads_of_sigprof(const ElfFile& image) {
  switch (image.architecture()) {
    case Architecture::x86_64:
      return {std::string("\xbf\x1b\0\0\0"sv)};
    case Architecture::x86:
      return {"\x6a\x1b", std::string("\xc7\x04\x24\x1b\0\0\0"sv)};
    case Architecture::aarch64:
      return {"\x60\x03\x80\x52"};
    case Architecture::arm:
      return {"\x1b\x20", std::string("\x1b\0\xa0\xe3"sv)};
    case Architecture::powerpc:
    case Architecture::powerpc64:
      return {std::string(image.byte_order() == std::endian::big ? "\x38\x60\0\x1b"sv : "\x1b\0\x60\x38"sv)};
    default:
      return {};
  }
}

struct Takeover {
  std::string function;
  std::string_view setter;
};

// The name of the first known function that is called after `load`, if it sets a signal's action.
std::string_view setter_after(const Program& program, Address load, Address limit) {
  constexpr std::uint64_t reach = 128;
  for (Address at = load; at <= std::min(limit, load + reach); at = at + program.code_alignment()) {
    const std::optional<KnownCall> call = program.call_before(at);
    if (at == load || !call || call->name.empty()) continue;
    return std::ranges::find(signal_setters, call->name) != signal_setters.end() ? call->name : "";
  }
  return {};
}

std::optional<Takeover> find_takeover(const Program& program) {
  if (!program.can_decode() || program.used_among(signal_setters).empty()) return std::nullopt;
  for (const Section& section : program.image().sections()) {
    if (section.name != ".text") continue;
    const std::string_view code = as_text(section.stored);
    for (const std::string& load : loads_of_sigprof(program.image())) {
      for (std::size_t at = code.find(load); at != std::string_view::npos; at = code.find(load, at + 1)) {
        if (at % program.code_alignment() != 0) continue;
        const Symbol* const function = program.symbols().find(section.address + at);
        // A static program holds the profiler's own call.
        if (function && program.is_static() && (function->name == "profil" || function->name == "__profil")) continue;
        const std::string_view setter = setter_after(program, section.address + at + load.size(),
                                                     function ? function->end : section.address + section.size);
        if (!setter.empty()) return Takeover{function ? demangle(function->name) : "", setter};
      }
    }
    break;
  }
  return std::nullopt;
}

std::string describe(const Takeover& takeover) {
  return fmt::format("the program takes over SIGPROF, the profiler's timer signal ({} passes it to {})",
                     takeover.function.empty() ? "its code" : takeover.function, takeover.setter);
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
      program.used_among(signal_setters), leave_timer_alone);
  add(ran_long ? 65 : 35, "the program blocks SIGPROF", program.used_among({"sigprocmask", "pthread_sigmask"}),
      "Take SIGPROF out of the blocked set with sigdelset().");
  add(ran_long ? 75 : 45, "the work is done in a forked child, which does not inherit the timer",
      program.used_among({"fork", "daemon"}),
      "Run in the foreground, or call moncontrol(0) and then moncontrol(1) in the child and set GMON_OUT_PREFIX.");
}

std::vector<Cause> rank_causes(const Data& data, const Program* program, const std::optional<Takeover>& takeover) {
  const bool ran_long = data.calls >= many_calls;
  std::vector<Cause> causes;
  if (program) add_causes_from_imports(*program, ran_long, causes);
  if (takeover) {
    std::erase_if(causes, [](const Cause& cause) { return cause.fix == leave_timer_alone; });
    causes.push_back({100, describe(*takeover), leave_timer_alone});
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
  const std::optional<Takeover> takeover = program ? find_takeover(*program) : std::nullopt;
  const bool has_far_too_few = data.ticks <= data.calls / (20 * many_calls);
  if (data.ticks > 0 && !takeover && !has_far_too_few) return std::nullopt;

  const std::vector<Cause> causes = rank_causes(data, program, takeover);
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
  const std::size_t shown = std::min<std::size_t>(causes.size(), data.ticks > 0 && takeover ? 1 : 4);
  for (std::size_t rank = 0; rank < shown; ++rank) {
    finding.message += fmt::format(" ({}) {}{}", rank + 1, causes[rank].text, rank + 1 < shown ? ";" : ".");
  }
  finding.fix = causes.front().fix;
  if (takeover && !takeover->function.empty()) finding.functions = {takeover->function};
  return finding;
}

}  // namespace proflens::gmon
