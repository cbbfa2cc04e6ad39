// diff.h: what changed between two sets of runs, and which changes are more than noise.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/call_tree.h"
#include "model/profile.h"
#include "support/grouping.h"

namespace proflens {

struct DiffOptions {
  // As for find_metric(). If empty, the first event that both sides have.
  std::string event;
  // Compare shares of each run's total, which also allows different events.
  bool normalize = false;
  // A change of less than this part of the total is noise.
  double least_change = 0.001;
  // Threads to use; 0 for all cores.
  unsigned jobs = 0;
};

enum class Verdict : std::uint8_t { noise, better, worse };

// A cost on both sides, as means per run, in the unit of Diff::metric().
struct Change {
  Cost before = 0;
  Cost after = 0;
  // The confidence interval of after - before: 99%, widened for the number of tests. For exact counts, both ends are
  // the difference itself.
  Cost low = 0;
  Cost high = 0;
  Verdict verdict = Verdict::noise;

  [[nodiscard]] Cost difference() const { return after - before; }
  // Against the earlier cost, so 25 to 50 is 1.0. Empty if there was none.
  [[nodiscard]] std::optional<double> relative() const;
};

enum class Presence : std::uint8_t { both, added, removed };

// Means per run.
struct CallCounts {
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

struct FunctionChange {
  Change self;
  Change inclusive;
  // Meaningful if Diff::has_calls.
  CallCounts calls;
  Presence presence = Presence::both;
  // Cost only moved between this function and its caller or callee, as when a compiler inlines differently.
  // Its verdicts and intervals are then those of the net change.
  bool inlining_changed = false;

  [[nodiscard]] bool is_real() const { return self.verdict != Verdict::noise || inclusive.verdict != Verdict::noise; }
};

// A call path. On each side, a node's inclusive cost is its self cost plus its children's inclusive cost.
struct DiffNode {
  // None for the root, which stands for the whole run.
  FunctionId function;
  CallNodeId parent;
  Change self;
  Change inclusive;
  Presence presence = Presence::both;
};

// The call trees of all runs, merged. Paths that only one side has are kept.
struct DiffTree {
  static constexpr CallNodeId root{0};

  // Parents precede their children.
  IdVector<CallNodeId, DiffNode> nodes;
  // By the larger of their two inclusive costs, falling.
  Grouping<CallNodeId, CallNodeId> children;
  // The paths were worked out from arcs.
  bool estimated = false;
};

struct DiffEdge {
  FunctionId caller;
  FunctionId callee;
  Change cost;
  CallCounts calls;
  Presence presence = Presence::both;
};

struct DiffSide {
  // One for each run.
  std::vector<std::string> sources;
  // For each run, the id in Diff::profile of each of its functions; none for those that the event never touches.
  std::vector<IdVector<FunctionId, FunctionId>> function_ids;
  // For each run, the event that was compared.
  std::vector<MetricId> metrics;
  // The event's name in this side's first run.
  std::string event;
};

struct Diff {
  // Names only: one metric, and the modules, files and functions that every id below refers to.
  Profile profile;
  DiffSide before;
  DiffSide after;

  // Costs are percentages of each run's total.
  bool normalized = false;
  // The DiffOptions::least_change that the verdicts were given with.
  double least_change = DiffOptions().least_change;
  // Costs were counted, not sampled.
  bool exact = false;
  // Inclusive costs were worked out from arcs.
  bool inclusive_estimated = false;
  bool has_calls = false;

  Change total;
  IdVector<FunctionId, FunctionChange> functions;
  // Every function, the largest real change in self cost first.
  std::vector<FunctionId> ranking;
  DiffTree tree;
  // The nodes whose self cost accounts for most of the real changes, the largest first.
  std::vector<CallNodeId> explaining_paths;
  // The self cost of all paths that only one side has.
  Cost added_cost = 0;
  Cost removed_cost = 0;
  // What undermines the comparison, the gravest first. Those of one side start with "Before: " or "After: ".
  std::vector<Finding> findings;

  [[nodiscard]] const Metric& metric() const { return profile.metrics.front(); }
};

using Runs = std::vector<const Profile*>;

// Each side needs a run. Throws an Error if the sides have no comparable event.
[[nodiscard]] Diff compare_profiles(const Runs& before, const Runs& after, const DiffOptions& options = {});

// Who calls whom on each side, by the larger of the two costs, falling. `diff` is the result for the same runs.
[[nodiscard]] std::vector<DiffEdge> compare_call_graphs(const Runs& before, const Runs& after, const Diff& diff);

// Whether the total or any function changed by more than noise.
[[nodiscard]] bool has_real_change(const Diff& diff);

// Whether the total is `worse`, and by more than `percent`.
[[nodiscard]] bool is_worse_by_more_than(const Diff& diff, double percent);

// For people: "1.20 s", or "12.34%" if the diff is normalized.
[[nodiscard]] std::string readable_cost(Cost cost, const Diff& diff);
// "+120.00 ms"
[[nodiscard]] std::string readable_difference(Cost difference, const Diff& diff);
// "+100.0%", "new" or "removed"; "-" if there is nothing to measure against.
[[nodiscard]] std::string readable_relative(const Change& change, Presence presence = Presence::both);

[[nodiscard]] constexpr std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::worse ? "worse" : verdict == Verdict::better ? "better" : "noise";
}

[[nodiscard]] constexpr std::string_view name_of(Presence presence) {
  return presence == Presence::added ? "new" : presence == Presence::removed ? "removed" : "both";
}

}  // namespace proflens
