#include "validate/stack_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/short_name.h"
#include "support/text.h"
#include "symbolize/demangle.h"

namespace proflens {
namespace {

constexpr std::uint64_t largest_dump = 65528;

// The heaviest few, without those of a trifling share.
std::vector<std::string> heaviest(const std::map<std::string, double>& costs, double all) {
  std::vector<std::pair<std::string, double>> sorted(costs.begin(), costs.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> names;
  for (const auto& [name, cost] : sorted) {
    if (names.empty() || (names.size() < 5 && cost >= all / 50)) names.push_back(name);
  }
  return names;
}

std::string listed(const std::vector<std::string>& paths) {
  std::vector<std::string_view> names(paths.size());
  std::ranges::transform(paths, names.begin(), base_name);
  return paths.empty() ? "unknown code" : fmt::format("{}", fmt::join(names, ", "));
}

std::string larger_dump(const RawProfile::Limits& limits) {
  if (limits.dump_bytes >= largest_dump) {
    return "The dump is at its largest. Build with -fno-omit-frame-pointer and record with --call-graph fp, or guess "
           "the outer frames with --stitch.";
  }
  // The need is a lower bound unless some stack was whole.
  const std::uint64_t wanted =
      std::max(std::uint64_t{2} * limits.dump_bytes, limits.needed_dump_bytes + limits.needed_dump_bytes / 8);
  return fmt::format(
      "Record with a larger dump: perf record --call-graph dwarf,{} ... Or guess the outer frames with --stitch.",
      std::min(std::bit_ceil(std::min(wanted, largest_dump)), largest_dump));
}

}  // namespace

void StackFindings::count(const Sample& sample, const RepairedStack& repaired, bool was_stitched) {
  const double cost = std::abs(static_cast<double>(sample.weight));
  totals_[sample.metric] += cost;
  if (was_stitched) stitched_[sample.metric] += cost;
  if (repaired.trouble == Trouble::none) return;
  const RawFrameId culprit = raw_.stacks.label(repaired.culprit);
  // The finding about the missing binary says it all.
  const ModuleId module = raw_.frames[culprit].module;
  if (repaired.trouble <= Trouble::no_unwind_rule && module && raw_.code[module].kind == ModuleKind::user &&
      !raw_.code[module].binary)
    return;
  Blamed& blamed = troubles_[{sample.metric, repaired.trouble}][culprit];
  blamed.cost += cost;
  // A stack that names a caller makes the better example.
  const StackId parent = blamed.example ? raw_.stacks.parent(blamed.example) : StackId();
  if (!parent || !raw_.frames[raw_.stacks.label(parent)].module) blamed.example = repaired.culprit;
}

std::vector<Finding> StackFindings::findings() const {
  std::vector<Finding> findings;
  for (const auto& [key, culprits] : troubles_) {
    if (totals_[key.first] > 0) findings.push_back(describe(key.first, key.second, culprits));
  }
  for (const MetricId metric : stitched_.ids()) {
    if (stitched_[metric] == 0) continue;
    const double share = share_of(stitched_[metric], totals_[metric]);
    findings.push_back(
        {.code = "stitched-stacks",
         .share = share,
         .message = fmt::format("The outer frames of {:.1f}% of the cost are guessed from other samples.", 100 * share),
         .fix = larger_dump(raw_.limits[metric]),
         .metric = metric});
  }
  return findings;
}

Finding StackFindings::describe(MetricId metric, Trouble trouble, const Culprits& culprits) const {
  std::vector<std::pair<RawFrameId, Blamed>> sorted(culprits.begin(), culprits.end());
  std::ranges::sort(sorted, [](const auto& a, const auto& b) {
    return std::pair(b.second.cost, a.first) < std::pair(a.second.cost, b.first);
  });
  constexpr std::size_t most_named = 300;
  std::map<std::string, double> modules;
  std::map<std::string, double> functions;
  double all = 0;
  for (std::size_t rank = 0; rank < sorted.size(); ++rank) {
    const auto& [frame, blamed] = sorted[rank];
    all += blamed.cost;
    if (const ModuleId module = raw_.frames[frame].module) modules[raw_.profile.modules[module].path] += blamed.cost;
    if (rank >= most_named) continue;
    // A leaf function only shows the damage that its caller did.
    const auto callers = trouble == Trouble::no_frame_pointer && blamed.cost > all / 500
                             ? witness_.callers_without_frame(frame)
                             : std::vector<std::string_view>();
    for (const std::string_view caller : callers)
      functions[shown(caller)] += blamed.cost / static_cast<double>(callers.size());
    if (callers.empty()) functions[name_of(frame)] += blamed.cost;
  }
  functions.erase(std::string(pseudo::unknown));
  const double share = share_of(all, totals_[metric]);
  Finding finding{.severity = severity_by_share(share),
                  .share = share,
                  .modules = heaviest(modules, all),
                  .functions = heaviest(functions, all),
                  .metric = metric};
  explain(finding, trouble, sorted.front().second.example);
  return finding;
}

void StackFindings::explain(Finding& finding, Trouble trouble, StackId example) const {
  const RawProfile::Limits limits =
      raw_.limits.contains(finding.metric) ? raw_.limits[finding.metric] : RawProfile::Limits{};
  const std::string share = finding.share < 0.0005 ? "under 0.1%" : fmt::format("{:.1f}%", 100 * finding.share);
  const std::string modules = listed(finding.modules);
  const std::string_view outcome =
      repairs_ ? "False callers were dropped, proven ones restored, and the rest marked [missing frames]."
               : "The stacks are shown as recorded, false callers included.";
  constexpr std::string_view use_dwarf = "perf record --call-graph dwarf ...";
  const bool is_cut =
      trouble == Trouble::short_dump || trouble == Trouble::depth_limit || trouble == Trouble::no_unwind_rule;
  finding.example = is_cut ? fmt::format("A stack ends at {}.", short_name(name_of(raw_.stacks.label(example))))
                           : recorded_call(example);
  switch (trouble) {
    case Trouble::no_frame_pointer:
      finding.code = "no-frame-pointers";
      finding.message =
          fmt::format("Stacks of {} of the cost pass through code built without frame pointers, in {}. {}", share,
                      modules, outcome);
      finding.fix =
          fmt::format("Rebuild {} with -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer, or record with {}",
                      modules, use_dwarf);
      break;
    case Trouble::short_dump:
      finding.code = "truncated-stacks";
      finding.message =
          fmt::format("Stacks of {} of the cost outgrew the dump of {} bytes, so their outer callers are missing.",
                      share, limits.dump_bytes);
      finding.fix = larger_dump(limits);
      break;
    case Trouble::depth_limit:
      finding.code = "truncated-stacks";
      finding.message = fmt::format(
          "Stacks of {} of the cost hit the {}, so their outer callers are missing.", share,
          limits.frames > 0 ? fmt::format("depth limit of {} frames", limits.frames) : "depth limit of the recorder");
      finding.fix =
          limits.frames > 0
              ? fmt::format(
                    "Raise the limit: sysctl kernel.perf_event_max_stack={0}, then perf record --call-graph fp,{0} ...",
                    std::max(1024U, 2 * limits.frames))
              : fmt::format("Record with {}", use_dwarf);
      break;
    case Trouble::no_unwind_rule:
      finding.code = "no-unwind-info";
      finding.message = fmt::format(
          "Stacks of {} of the cost end early in {}, where there is no unwind information or the stack was not "
          "readable.",
          share, modules);
      finding.fix = "Build that code with -fasynchronous-unwind-tables or -g, and give assembly code CFI directives.";
      break;
    case Trouble::broken_link:
      finding.code = "impossible-frames";
      finding.message =
          fmt::format("Stacks of {} of the cost have a caller that the binaries rule out, above code in {}. {}", share,
                      modules, outcome);
      finding.fix = fmt::format("Build everything with -fno-omit-frame-pointer, or record with {}", use_dwarf);
      break;
    default:
      finding.severity = Severity::note;
      finding.code = trouble == Trouble::caller_restored ? "restored-callers" : "skipped-callers";
      finding.message =
          fmt::format("In {} of the cost, a prologue or leaf function hid its caller from the walk. {}", share,
                      !repairs_                             ? "It is missing from the stack."
                      : trouble == Trouble::caller_restored ? "It was restored from the binary."
                                                            : "The gap is marked [missing frames].");
      finding.fix = fmt::format("Build with -mno-omit-leaf-frame-pointer too, or record with {}", use_dwarf);
  }
}

std::string StackFindings::name_of(RawFrameId id) const {
  const RawFrame& frame = raw_.frames[id];
  if (frame.kind == FrameKind::signal) return std::string(pseudo::signal);
  const SymbolTable* symbols = frame.module ? raw_.code[frame.module].symbol_table() : nullptr;
  const Symbol* symbol = symbols ? symbols->find(frame.lookup_address()) : nullptr;
  return symbol ? shown(symbol->name()) : std::string(pseudo::unknown);
}

std::string StackFindings::shown(std::string_view symbol) const {
  return demangles_ ? demangle(symbol) : std::string(symbol);
}

std::string StackFindings::recorded_call(StackId stack) const {
  StackId parent = raw_.stacks.parent(stack);
  if (raw_.frames[raw_.stacks.label(parent)].kind == FrameKind::link_register) parent = raw_.stacks.parent(parent);
  const RawFrameId caller = raw_.stacks.label(parent);
  const std::string callee = short_name(name_of(raw_.stacks.label(stack)));
  if (raw_.frames[caller].is_evidence()) return fmt::format("The recording shows {} with no caller.", callee);
  return fmt::format("The recording shows {} as called by {}.", callee,
                     raw_.frames[caller].module ? short_name(name_of(caller)) : "an address that is no code");
}

}  // namespace proflens
