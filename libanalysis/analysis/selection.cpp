#include "analysis/selection.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/expand_arcs.h"
#include "analysis/function_search.h"
#include "model/profile_builder.h"
#include "support/error.h"

namespace proflens {
namespace {

template <class Values, class Value>
bool allows(const Values& wanted, const Value& value) {
  return wanted.empty() || std::ranges::find(wanted, value) != wanted.end();
}

void require_data(const Profile& profile, bool has_it, std::string_view what) {
  if (!has_it) throw file_error(profile.description.source, fmt::format("this profile has no {} to select by", what));
}

void select_threads(Profile& profile, const Selection& selection) {
  if (selection.pids.empty() && selection.tids.empty() && selection.comms.empty()) return;
  require_data(profile, !profile.threads.empty(), "processes or threads");
  IdVector<ThreadId, bool> wanted;
  for (const Thread& thread : profile.threads) {
    wanted.add(allows(selection.pids, thread.pid) && allows(selection.tids, thread.tid) &&
               allows(selection.comms, thread.name));
  }
  std::erase_if(profile.samples, [&](const Sample& sample) { return !sample.thread || !wanted[sample.thread]; });
}

void select_on_timeline(Profile& profile, const Selection& selection) {
  if (!selection.needs_timeline()) return;
  require_data(profile, profile.has_timeline, selection.time ? "times" : "CPUs");
  if (!selection.cpus.empty() && !profile.samples.empty()) {
    require_data(
        profile,
        std::ranges::any_of(profile.samples, [](const Sample& sample) { return sample.cpu != Sample::no_cpu; }),
        "CPUs (perf record --sample-cpu adds them)");
  }
  const TimeRange range = selection.time.value_or(TimeRange{});
  std::erase_if(profile.samples, [&](const Sample& sample) {
    return sample.time < range.from || sample.time > range.to || !allows(selection.cpus, sample.cpu);
  });
}

void focus(Profile& profile, const FunctionSet& wanted) {
  IdVector<StackId, bool> has_match;
  for (const StackId stack : profile.stacks.ids()) {
    const StackId parent = profile.stacks.parent(stack);
    has_match.add(wanted[profile.function_of(stack)] || (parent && has_match[parent]));
  }
  std::erase_if(profile.samples, [&](const Sample& sample) { return !has_match[sample.stack]; });
}

void hide(Profile& profile, const FunctionSet& hidden) {
  StackTable shown;
  IdVector<StackId, StackId> replacement;
  for (const StackId stack : profile.stacks.ids()) {
    const StackId parent = profile.stacks.parent(stack) ? replacement[profile.stacks.parent(stack)] : StackId();
    replacement.add(hidden[profile.function_of(stack)] ? parent : shown.child(parent, profile.stacks.label(stack)));
  }
  StackId all_hidden;
  const auto replace = [&](StackId& stack) {
    stack = replacement[stack];
    if (!stack && !all_hidden) {
      ProfileBuilder builder(profile);
      all_hidden = shown.child({}, Frame(builder.location(builder.function("[hidden]"))));
    }
    if (!stack) stack = all_hidden;
  };
  for (Sample& sample : profile.samples) {
    replace(sample.stack);
    if (sample.recorded_stack) replace(sample.recorded_stack);
  }
  profile.stacks = std::move(shown);
}

CostMatrix column_of(const CostMatrix& costs, MetricId metric) {
  CostMatrix column(1, costs.rows());
  for (std::size_t row = 0; row < costs.rows(); ++row) column.at(row, MetricId(0)) = costs.at(row, metric);
  return column;
}

}  // namespace

Profile select(Profile profile, const Selection& selection) {
  if (!selection.repaired) {
    for (Sample& sample : profile.samples) {
      if (sample.recorded_stack) sample.stack = std::exchange(sample.recorded_stack, {});
    }
  }
  if (selection == Selection{.repaired = selection.repaired}) return profile;

  select_threads(profile, selection);
  select_on_timeline(profile, selection);
  profile = expand_arcs(std::move(profile));
  if (!selection.focus.empty()) focus(profile, functions_matching(profile, selection.focus));
  if (!selection.hide.empty()) hide(profile, functions_matching(profile, selection.hide));
  // Call counts are of the whole run, and would be wrong for a part of it.
  profile.graph = {};
  update_totals(profile);
  return profile;
}

MetricId find_metric(const Profile& profile, std::string_view name) {
  std::vector<std::string_view> names;
  std::vector<MetricId> near_matches;
  for (const MetricId id : profile.metrics.ids()) {
    const Metric& metric = profile.metrics[id];
    if (name.empty() ? metric.total != 0 : metric.name == name) return id;
    if (metric.name.starts_with(name) && metric.name.find_first_of(":/", name.size()) == name.size())
      near_matches.push_back(id);
    names.emplace_back(metric.name);
  }
  if (name.empty()) return MetricId(0);
  if (near_matches.size() == 1) return near_matches.front();
  throw file_error(profile.description.source,
                   fmt::format("no event is named '{}'. There are: {}", name, fmt::join(names, ", ")));
}

Profile only_metric(Profile profile, MetricId metric) {
  if (profile.metrics.size() == 1) return profile;
  const MetricId only(0);
  profile.metrics.assign(1, Metric(profile.metrics[metric]));
  std::erase_if(profile.samples, [&](const Sample& sample) { return sample.metric != metric; });
  for (Sample& sample : profile.samples) sample.metric = only;
  std::erase_if(profile.findings, [&](const Finding& finding) { return finding.metric && finding.metric != metric; });
  for (Finding& finding : profile.findings) finding.metric = finding.metric ? only : MetricId();
  for (CostMatrix* costs : {&profile.graph.self_costs, &profile.graph.arc_costs, &profile.graph.known_inclusive}) {
    *costs = column_of(*costs, metric);
  }
  return profile;
}

}  // namespace proflens
