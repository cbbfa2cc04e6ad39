#include "validate/gmon_fit.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/cost.h"
#include "support/prefetch.h"

namespace proflens::gmon {
namespace {

constexpr std::uint64_t page_size = 4096;

std::string compare_layout(const Data& data, const ElfFile& image) {
  if (data.histograms.empty() && data.arcs.empty()) return {};
  if (data.pointer_size != image.pointer_size()) {
    return fmt::format("it is from a {}-bit program, and this one is {}-bit", 8 * data.pointer_size,
                       8 * image.pointer_size());
  }
  // opgprof writes in the order of the machine that it runs on.
  if (data.counts_calls() && data.order != image.byte_order()) return "it is from a machine of the other byte order";
  return {};
}

// glibc's histogram ends at `etext`, rounded up. Almost any change to the code moves that.
void compare_range(const Data& data, const Program& program, Fit& fit) {
  if (data.histograms.empty()) return;
  const Address low = data.histograms.front().low;
  const Address high = data.histograms.back().high;
  const std::vector<Address> ends = program.text_ends();
  for (const Address end : ends) {
    const std::uint64_t shift = high.value - (end.value + 3) / 4 * 4;
    const bool is_loaded = program.image().is_position_independent() && low > end && shift % page_size == 0;
    if (shift != 0 && !is_loaded) continue;
    fit = {.is_confirmed = true, .load_address = shift};
    return;
  }
  if (data.is_from_glibc() && program.uses_glibc() && !program.chooses_its_range()) {
    fit.mismatch =
        fmt::format("the profiled code ends at {:#x}, and this program's at {:#x}", high.value, ends.front().value);
  }
}

std::string compare_ticks(const Data& data, const Program& program, std::uint64_t load_address) {
  std::uint64_t stray = 0;
  for (const Histogram& histogram : data.histograms) {
    for (const Bin& bin : histogram.bins) {
      const bool is_in_code = program.image().is_code(histogram.start_of(bin.index) - load_address) ||
                              program.image().is_code(histogram.start_of(bin.index + 1) - load_address - 1);
      if (!is_in_code) stray += bin.ticks;
    }
  }
  if (stray <= data.ticks / 2) return {};
  return fmt::format("{} of its {} ticks lie outside this program's code", readable_count(stray),
                     readable_count(data.ticks));
}

enum Verdict {
  after_mcount,
  unverifiable,
  at_function_start,
  in_prologue,
  in_unnamed_code,
  outside_range,
  impossible,
  verdicts
};

Verdict judge_callee(const Data& data, const Program& program, Address self, std::uint64_t load_address) {
  // A library that was compiled with -pg leaves arcs that lead out of the range.
  const Verdict refuted = data.is_in_range(self) ? impossible : outside_range;
  self = self - load_address;
  if (!program.image().is_code(self) && !program.image().is_code(self - 1)) return refuted;
  if (!data.counts_calls() || !program.can_decode()) return unverifiable;
  const std::optional<KnownCall> call = program.call_before(self);
  if (call && call->is_of_mcount()) return after_mcount;
  const Symbol* const function = program.symbols().find(self);
  if (function && self - function->start <= 1) return at_function_start;
  if (call && call->name.empty()) return unverifiable;
  if (!function) return in_unnamed_code;
  constexpr std::uint64_t usual_prologue = 64;
  return self - function->start <= usual_prologue ? in_prologue : refuted;
}

void compare_arcs(const Data& data, const Program& program, Fit& fit) {
  const ElfFile& image = program.binary()->image();
  absl::flat_hash_set<Address> seen;
  seen.reserve(std::min(data.arcs.size(), program.symbols().symbols().size()));
  std::array<std::size_t, verdicts> counts{};
  std::array<Address, verdicts> examples;
  for (const CountedArc& arc : data.arcs) {
    constexpr std::ptrdiff_t look_ahead = 16;
    if (&data.arcs.back() - &arc > look_ahead)
      prefetch(image.bytes_at((&arc)[look_ahead].self - fit.load_address - 1).data(), 0);
    if (!seen.insert(arc.self).second) continue;
    const Verdict verdict = judge_callee(data, program, arc.self, fit.load_address);
    if (counts[verdict]++ == 0) examples[verdict] = arc.self - fit.load_address;
  }
  // `gprof -s` gives the start of the line or function that calls mcount, and some run-time libraries the function's.
  const bool gives_lines = data.caller_window() == 1 && fit.is_confirmed;
  const bool gives_starts = gives_lines || counts[after_mcount] == 0;
  if (gives_lines) counts[in_prologue] = 0;
  if (gives_starts) counts[at_function_start] = 0;
  if (gives_starts && (fit.is_confirmed || !program.binary()->has_full_symbols())) counts[in_unnamed_code] = 0;
  std::size_t refuted = 0;
  Address example;
  for (const Verdict verdict : {at_function_start, in_unnamed_code, in_prologue, impossible}) {
    refuted += counts[verdict];
    if (counts[verdict] > 0) example = examples[verdict];
  }
  fit.is_confirmed |= counts[after_mcount] > 0;
  if (refuted > 0) {
    const Symbol* const function = program.symbols().find(example);
    fit.mismatch =
        fmt::format("this program has no call of mcount at {} of the {} places that counted calls, such as {:#x}{}",
                    readable_count(refuted), readable_count(seen.size()), example.value,
                    function ? fmt::format(" in {}", function->name()) : "");
  } else if (!seen.empty() && counts[outside_range] == seen.size() && !fit.is_confirmed) {
    fit.mismatch = "none of its calls leads into this program's code";
  }
}

}  // namespace

Fit test_fit(const Data& data, const Program& program) {
  Fit fit{compare_layout(data, program.image())};
  if (fit.mismatch.empty()) compare_range(data, program, fit);
  if (fit.mismatch.empty()) fit.mismatch = compare_ticks(data, program, fit.load_address);
  if (fit.mismatch.empty()) compare_arcs(data, program, fit);
  return fit;
}

}  // namespace proflens::gmon
