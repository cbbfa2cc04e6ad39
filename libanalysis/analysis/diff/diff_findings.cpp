#include "analysis/diff/diff_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace proflens {
namespace {

std::string_view label_of(Side side) { return side == before_side ? "Before" : "After"; }

auto gravity_of(const Finding& finding) { return std::pair(finding.severity, finding.share); }

bool has_callers(const Profile& profile) {
  if (!profile.has_stacks) return !profile.graph.arcs.empty();
  // Repair may hang a lone frame under a pseudo-frame, and inlined frames need no call graph.
  return std::ranges::any_of(profile.samples, [&](const Sample& sample) {
    for (StackId stack = sample.stack; const StackId parent = profile.stacks.parent(stack); stack = parent) {
      const std::string& caller = profile.functions[profile.function_of(parent)].name;
      if (!profile.stacks.label(stack).inlined() && caller != pseudo::truncated) return true;
    }
    return false;
  });
}

// Of each code, those of the run that has the gravest. Notes on a sliver of the cost undermine nothing.
void add_findings_of_side(std::span<const ComparedRun> runs, Side side, std::vector<Finding>& findings) {
  std::map<std::string, std::vector<Finding>> gravest;
  for (const ComparedRun& run : runs) {
    if (run.side != side) continue;
    std::map<std::string, std::vector<Finding>> own;
    for (Finding& finding : findings_for(*run.profile, run.metric)) {
      const bool is_slight = finding.share > 0 && severity_by_share(finding.share) == Severity::note;
      if (finding.severity != Severity::note || !is_slight) own[finding.code].push_back(std::move(finding));
    }
    for (auto& [code, same_code] : own) {
      std::vector<Finding>& kept = gravest[code];
      if (kept.empty() || gravity_of(same_code.front()) > gravity_of(kept.front())) kept = std::move(same_code);
    }
    if (run.event().total == 0) {
      gravest["empty-side"].push_back({"empty-side", Severity::warning, 1,
                                       fmt::format("{} has no cost to compare.", run.profile->description.source),
                                       "Check that the program ran, and that the selection matches something in it."});
    }
  }
  for (auto& [code, same_code] : gravest) {
    for (Finding& finding : same_code) {
      finding.message = fmt::format("{}: {}", label_of(side), finding.message);
      finding.metric = {};
      findings.push_back(std::move(finding));
    }
  }
}

void add_noise_findings(std::span<const ComparedRun> runs, const Diff& diff, double common_noise,
                        std::vector<Finding>& findings) {
  constexpr std::string_view more_runs =
      "Record five runs a side, alternating between the two, and pass them to --before and --after.";
  if (runs.size() == 2) {
    findings.push_back({"single-run", Severity::note, 1,
                        "With one run a side, run-to-run noise is unknown. The verdicts allow only for sampling error.",
                        std::string(more_runs)});
  } else if (runs.size() < 6) {
    findings.push_back(
        {"few-runs", Severity::note, 1,
         fmt::format("{} runs say little about run-to-run noise, so only large changes can be told from it.",
                     runs.size()),
         std::string(more_runs)});
  }
  if (common_noise >= 0.05 && !diff.normalized && diff.total.verdict == Verdict::noise && diff.total.before > 0) {
    const double margin = static_cast<double>(diff.total.high - diff.total.difference());
    findings.push_back(
        {"noisy-runs", Severity::note, 1,
         fmt::format(
             "Runs of the same side differ by about {:.0f}%, which hides a change in the total of up to {:.0f}%.",
             100 * common_noise, 100 * margin / static_cast<double>(diff.total.before)),
         "Record more runs, use a quieter machine, or count instructions with callgrind."});
  }
  const auto guessed = std::ranges::find_if(runs, &ComparedRun::sample_cost_is_guessed);
  if (guessed != runs.end()) {
    findings.push_back(
        {"no-sample-counts", Severity::note, 1,
         fmt::format("{} does not say how many samples it holds. Its sampling error assumes {} a sample.",
                     guessed->profile->description.source, readable_cost(std::llround(guessed->sample_cost), diff)),
         "Compare the original recordings, or several runs a side."});
  }
}

void add_comparability_findings(std::span<const ComparedRun> runs, const Diff& diff, std::vector<Finding>& findings) {
  const auto other = std::ranges::find_if(
      runs, [&](const ComparedRun& run) { return run.event().total != 0 && run.event().name != diff.metric().name; });
  if (other != runs.end()) {
    findings.push_back(
        {"different-events", diff.normalized ? Severity::note : Severity::warning, 1,
         fmt::format("{} is compared with {}. Some of the change may come from what each of them counts.",
                     diff.metric().name, other->event().name),
         "Record both sides with the same profiler and event."});
  }
  if (only_some_have_callers(runs)) {
    findings.push_back({"different-stacks", Severity::warning, 1,
                        "Only some of the runs recorded callers, so inclusive costs and paths get no verdict.",
                        "Record both sides with the same call-graph option."});
  } else if (diff.inclusive_estimated) {
    findings.push_back({"estimated-inclusive", Severity::note, 1,
                        "Inclusive costs are estimated from call arcs, and can move when only the mix of callers does. "
                        "Self costs are measured.",
                        "Record whole stacks, as perf record --call-graph does."});
  }

  const bool has_moved_addresses = std::ranges::any_of(diff.ranking, [&](FunctionId id) {
    return diff.functions[id].presence != Presence::both && diff.functions[id].is_real() &&
           diff.profile.functions[id].name.starts_with("0x");
  });
  if (has_moved_addresses) {
    findings.push_back(
        {"unnamed-functions", Severity::warning, 0,
         "Some functions that seem new or removed are named only by an address, which differs between builds.",
         "Profile binaries that are not stripped."});
  }

  Finding inlining{"inlining-changed"};
  for (const FunctionId function : diff.ranking) {
    if (diff.functions[function].inlining_changed) inlining.functions.push_back(diff.profile.functions[function].name);
  }
  if (inlining.functions.empty()) return;
  inlining.message = fmt::format(
      "Cost moved between {} callers and callees, as when inlining changes. They are judged by their net change.",
      inlining.functions.size());
  inlining.fix = "With perf and debug information (-g), inlined functions keep their own names on both sides.";
  findings.push_back(std::move(inlining));
}

}  // namespace

bool only_some_have_callers(std::span<const ComparedRun> runs) {
  bool with = false;
  bool without = false;
  for (const ComparedRun& run : runs) {
    if (run.event().total != 0) (has_callers(*run.profile) ? with : without) = true;
  }
  return with && without;
}

std::vector<Finding> findings_of_comparison(std::span<const ComparedRun> runs, const Diff& diff, double common_noise) {
  std::vector<Finding> findings;
  for (const Side side : {before_side, after_side}) add_findings_of_side(runs, side, findings);
  if (!diff.exact) add_noise_findings(runs, diff, common_noise, findings);
  add_comparability_findings(runs, diff, findings);
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  return findings;
}

}  // namespace proflens
