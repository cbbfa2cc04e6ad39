#include "validate/gmon_findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/short_name.h"
#include "support/text.h"
#include "symbolize/demangle.h"
#include "validate/gmon_missing_time.h"

namespace proflens::gmon {
namespace {

constexpr std::size_t most_named = 5;

std::optional<Finding> find_no_arcs(const Data& data, const Program* program, const Evidence& evidence) {
  if (!data.arcs.empty() || !data.counts_calls()) return std::nullopt;
  Finding finding{.code = "no-call-arcs",
                  .severity = Severity::warning,
                  .share = 1,
                  .message = "No calls were counted. Likely, -pg was given when linking but not when compiling.",
                  .fix = "Compile every source file with -pg, and link with -pg."};
  if (!program || program->is_static() || !program->can_decode()) return finding;
  if (!program->is_compiled_for_profiling()) {
    finding.message =
        "No calls were counted: the program was linked with -pg, but none of its code was compiled with it.";
    return finding;
  }
  // Only main, which nothing in the program calls, can take time and leave no arc.
  const auto busy =
      std::ranges::count_if(evidence.activity, [](const Activity& activity) { return activity.self > 0; });
  const std::vector<Address> main = program->binary()->addresses_of("main");
  const Symbol* const first = main.empty() ? nullptr : program->symbols().find(main.front());
  const SymbolId id = first ? SymbolId(first - program->symbols().symbols().data()) : SymbolId();
  if (busy <= (evidence.activity.contains(id) && evidence.activity[id].self > 0 ? 1 : 0))
    finding.severity = Severity::note;
  finding.message =
      "No calls were counted. Likely, all that ran was inlined into main, or the other files were compiled without "
      "-pg.";
  finding.fix = "Compile every source file with -pg. To see inlined functions, add -fno-inline.";
  return finding;
}

// Start-up code and the compiler's helpers never call mcount, and their names are reserved.
bool is_from_toolchain(const Symbol& symbol) {
  const std::string_view name = symbol.name();
  const bool is_reserved =
      name.starts_with('.') || (name.starts_with('_') && !name.starts_with("_Z") && !name.starts_with("_R"));
  return is_reserved || symbol.is_plt_stub || is_profiling_runtime(name) || name.ends_with("$plt") ||
         name.ends_with("$pltgot") || name == "atexit";
}

std::optional<Finding> find_uncounted_code(const Data& data, const Program& program, const Evidence& evidence) {
  if (data.arcs.empty() || !data.counts_calls()) return std::nullopt;
  // In the large code model even a call of mcount cannot be recognised.
  const auto is_recognised = [&](const CountedArc& arc) {
    return program.call_before(arc.self).value_or(KnownCall()).is_of_mcount();
  };
  if (std::ranges::none_of(data.arcs, is_recognised)) return std::nullopt;
  const std::span<const Symbol> symbols = program.symbols().symbols();
  std::vector<SymbolId> uncounted;
  Cost cost = 0;
  for (const SymbolId id : evidence.activity.ids()) {
    const Activity& activity = evidence.activity[id];
    const Symbol& symbol = symbols[id.index()];
    if (activity.is_called || (activity.self == 0 && !activity.calls_others)) continue;
    if (is_from_toolchain(symbol) || !owner_of_cold_part(symbol.name()).empty() || program.may_count_calls(symbol))
      continue;
    uncounted.push_back(id);
    cost += activity.self;
  }
  if (uncounted.empty()) return std::nullopt;
  std::ranges::stable_sort(uncounted, std::greater(), [&](SymbolId id) { return evidence.activity[id].self; });

  const double share = share_of(static_cast<double>(cost), static_cast<double>(evidence.total));
  // In a static program they are mostly the C library's, which is to be expected.
  Finding finding{.code = "partly-instrumented",
                  .severity = program.is_static() ? Severity::note : severity_by_share(share),
                  .share = share};
  for (const SymbolId id : std::span(uncounted).first(std::min(uncounted.size(), most_named))) {
    finding.functions.push_back(demangle(symbols[id.index()].name()));
  }
  finding.message = fmt::format(
      "Some code was compiled without -pg: {}{}. Calls of it are not counted, and its time is not charged to its "
      "callers.",
      fmt::join(finding.functions, ", "),
      uncounted.size() > most_named ? fmt::format(" and {} more", uncounted.size() - most_named) : "");
  finding.fix = "Compile every source file and static library with -pg.";
  return finding;
}

std::optional<Finding> find_lost_clones(const Program& program, const Evidence& evidence) {
  if (!evidence.is_summed) return std::nullopt;
  Finding finding{
      .code = "summed-by-gprof",
      .message = "`gprof -s` wrote this file, and gave the calls of cloned functions to the symbols before them.",
      .fix = "Give proflens the files that were summed."};
  Cost cost = 0;
  for (const SymbolId id : evidence.activity.ids()) {
    const std::string_view name = program.symbols().symbols()[id.index()].name();
    const Activity& activity = evidence.activity[id];
    if (activity.self == 0 || activity.is_called || !contains(name, ".") || name.starts_with("__") ||
        !owner_of_cold_part(name).empty())
      continue;
    cost += activity.self;
    if (finding.functions.size() < most_named) finding.functions.push_back(demangle(name));
  }
  finding.share = share_of(static_cast<double>(cost), static_cast<double>(evidence.total));
  finding.severity = severity_by_share(finding.share);
  return cost > 0 ? std::optional(finding) : std::nullopt;
}

std::optional<Finding> find_threads(const Data& data, const Program& program) {
  if (data.arcs.empty() || !data.is_from_glibc()) return std::nullopt;
  const auto starters =
      program.used_among({"pthread_create", "thrd_create", "GOMP_parallel", "__kmpc_fork_call",
                          "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE"});
  if (starters.empty()) return std::nullopt;
  return Finding{
      .code = "threads-lose-calls",
      .severity = Severity::warning,
      .share = 1,
      .message = fmt::format("The program can start threads (it uses {}). Its call counts are then likely too "
                             "low: mcount drops a call while another thread is inside it.",
                             starters.front().starts_with("_Z") ? "std::thread" : starters.front()),
      .fix =
          "For exact counts, run with one thread or under `valgrind --tool=callgrind`. For time, use "
          "`perf record --call-graph dwarf`."};
}

std::optional<Finding> find_full_bins(const Data& data, const Program* program) {
  // opgprof stops at the limit. C libraries start again from zero, so a bin near it may have neighbours past it.
  const std::uint32_t threshold = data.is_timed() ? UINT16_MAX / 4 * 3 : UINT16_MAX;
  Finding finding{.code = "histogram-overflow", .severity = Severity::warning};
  std::uint64_t ticks = 0;
  std::uint32_t fullest = 0;
  for (const Histogram& histogram : data.histograms) {
    for (const Bin& bin : histogram.bins) {
      if (bin.ticks < threshold) continue;
      ticks += bin.ticks;
      if (bin.ticks <= fullest) continue;
      fullest = bin.ticks;
      const Symbol* const function = program ? program->symbols().find(histogram.start_of(bin.index + 1) - 1) : nullptr;
      if (function) finding.functions = {demangle(function->name())};
    }
  }
  if (ticks == 0) return std::nullopt;
  finding.share = share_of(static_cast<double>(ticks), static_cast<double>(data.ticks));
  finding.message =
      fmt::format("A bin of the histogram holds {} ticks, and has room for 65,535. {}", readable_count(fullest),
                  data.is_timed() ? "A full bin starts again from zero, so the hottest code has likely lost time."
                                  : "Further samples there were dropped.");
  finding.fix = "Profile several shorter runs, and give proflens all their files.";
  return finding;
}

std::optional<Finding> find_full_counts(const Data& data) {
  if (data.arcs.empty() || (!data.is_gnu && data.pointer_size == 8)) return std::nullopt;
  const std::uint64_t fullest = std::ranges::max(data.arcs, {}, &CountedArc::count).count;
  if (fullest < UINT32_MAX / 4 * 3) return std::nullopt;
  return Finding{
      .code = "call-count-overflow",
      .severity = Severity::warning,
      .share = share_of(static_cast<double>(fullest), static_cast<double>(data.calls)),
      .message = fmt::format("One call was counted {} times. Counts are cut to 32 bits, so others have likely wrapped.",
                             readable_count(fullest)),
      .fix = "Profile several shorter runs, and give proflens all their files."};
}

std::optional<Finding> find_full_arc_table(const Data& data) {
  if (!data.is_from_glibc()) return std::nullopt;
  const Histogram& histogram = data.histograms.front();
  const std::uint64_t room = std::clamp<std::uint64_t>((histogram.high - histogram.low) * 3 / 100, 50, 1 << 20);
  // More than that means a sum of runs, or a table that was enlarged already.
  if (data.arcs.size() < room * 9 / 10 || data.arcs.size() > room) return std::nullopt;
  return Finding{
      .code = "arc-table-nearly-full",
      .message = fmt::format("The run used {} of glibc's {} places for arcs. A run that needs more writes no gmon.out.",
                             readable_count(data.arcs.size()), readable_count(room)),
      .fix = fmt::format("With glibc 2.38 or later, set GLIBC_TUNABLES=glibc.gmon.minarcs={0}:glibc.gmon.maxarcs={0}.",
                         2 * room)};
}

std::optional<Finding> find_tail_calls(const Evidence& evidence) {
  if (evidence.tail_calls.empty()) return std::nullopt;
  Finding finding{
      .code = "tail-calls",
      .message = "Some functions end by jumping to another. That call, and its time, is charged to their caller.",
      .fix = "Compile with -fno-optimize-sibling-calls."};
  const TailCall& first = evidence.tail_calls.front();
  finding.example =
      fmt::format("{} is shown as calling {}, but calls {} there", short_name(demangle(first.caller->name())),
                  short_name(demangle(first.callee->name())), short_name(demangle(first.jumper->name())));
  for (const TailCall& call : evidence.tail_calls) {
    std::string name = demangle(call.jumper->name());
    if (finding.functions.size() == most_named) break;
    if (std::ranges::count(finding.functions, name) == 0) finding.functions.push_back(std::move(name));
  }
  return finding;
}

}  // namespace

std::vector<Finding> examine(const Data& data, const Program* program, const Evidence& evidence) {
  std::vector<Finding> findings;
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) findings.push_back(std::move(*finding));
  };
  // What a cut file lacks needs no other explanation.
  if (!data.is_cut) {
    add(explain_missing_time(data, program));
    add(find_no_arcs(data, program, evidence));
  }
  if (program) {
    add(find_uncounted_code(data, *program, evidence));
    add(find_lost_clones(*program, evidence));
    add(find_threads(data, *program));
  }
  add(find_full_bins(data, program));
  add(find_full_counts(data));
  add(find_full_arc_table(data));
  add(find_tail_calls(evidence));
  return findings;
}

std::string_view owner_of_cold_part(std::string_view symbol) {
  const std::size_t suffix = symbol.rfind(".cold");
  return suffix == std::string_view::npos ? "" : symbol.substr(0, suffix);
}

}  // namespace proflens::gmon
