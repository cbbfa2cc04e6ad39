#include "model/invariants.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/input_limits.h"

namespace proflens {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) [[unlikely]]
    throw Error(fmt::format("inconsistent profile: {}", rule));
}

void require_within(std::size_t size, std::size_t limit, const char* what) {
  if (size > limit) [[unlikely]]
    throw Error(fmt::format("{} {} are over the limit of {}", size, what, limit));
}

template <class Table, class IdType>
bool none_or_in(const Table& table, IdType id) {
  return !id || table.contains(id);
}

void check_symbols(const Profile& profile) {
  require_within(profile.metrics.size(), limits::events, "events");
  require_within(profile.locations.size(), limits::table_rows, "source locations");
  for (const Metric& metric : profile.metrics) {
    require(metric.decimals >= 0 && metric.decimals <= 18, "an event has an impossible scale");
  }
  for (const Function& function : profile.functions) {
    require_within(function.name.size(), limits::name_bytes, "bytes in a function name");
    require(none_or_in(profile.modules, function.module) && none_or_in(profile.files, function.file),
            "a function has no such module or file");
  }
  for (const Location& location : profile.locations) {
    require(profile.functions.contains(location.function) && none_or_in(profile.files, location.file),
            "a location has no such function or file");
  }
  for (const Finding& finding : profile.findings) {
    require(none_or_in(profile.metrics, finding.metric), "a finding has no such event");
    require(finding.share >= 0 && finding.share <= 1, "a finding's share is not between 0 and 1");
  }
}

void check_stacks(const Profile& profile) {
  const StackTable& stacks = profile.stacks;
  require_within(stacks.size(), limits::table_rows, "stacks");
  for (const StackId stack : stacks.ids()) {
    require(!stacks.parent(stack) || stacks.parent(stack) < stack, "a stack precedes its parent");
    require(profile.locations.contains(stacks.label(stack).location()), "a frame has no such location");
  }
  if (stacks.size() > limits::stack_depth) {
    IdVector<StackId, std::uint32_t> depth(stacks.size(), 1);
    for (const StackId stack : stacks.ids()) {
      if (stacks.parent(stack)) depth[stack] += depth[stacks.parent(stack)];
    }
    require_within(*std::max_element(depth.begin(), depth.end()), limits::stack_depth, "frames in a stack");
  }
  require(profile.has_stacks || profile.samples.empty(), "a profile without stacks has samples");
  for (const Sample& sample : profile.samples) {
    require(stacks.contains(sample.stack) && none_or_in(stacks, sample.recorded_stack), "a sample has no such stack");
    require(profile.metrics.contains(sample.metric) && none_or_in(profile.threads, sample.thread),
            "a sample has no such event or thread");
  }
}

void check_graph(const Profile& profile) {
  const ArcGraph& graph = profile.graph;
  const auto has_rows = [&](const CostMatrix& costs, std::size_t rows) {
    return costs.rows() == rows && (rows == 0 || costs.metrics() == profile.metrics.size());
  };
  require(!profile.has_stacks || graph.self_locations.empty(), "cost is held both in stacks and in a graph");
  require(has_rows(graph.self_costs, graph.self_locations.size()) &&
              has_rows(graph.known_inclusive, graph.known_functions.size()) &&
              (graph.arc_costs.rows() == 0 || has_rows(graph.arc_costs, graph.arcs.size())),
          "a table of costs has the wrong size");
  for (const LocationId location : graph.self_locations) {
    require(profile.locations.contains(location), "a cost has no such location");
  }
  for (const FunctionId function : graph.known_functions) {
    require(profile.functions.contains(function), "an inclusive cost has no such function");
  }
  std::uint64_t calls = 0;
  for (const Arc& arc : graph.arcs) {
    require(profile.locations.contains(arc.site) && profile.functions.contains(arc.callee),
            "a call has no such caller or callee");
    if (__builtin_add_overflow(calls, arc.calls, &calls)) throw Error("the calls add up to more than 64 bits can hold");
  }
}

}  // namespace

void check_and_total(Profile& profile) {
  try {
    check_symbols(profile);
    check_stacks(profile);
    check_graph(profile);
    update_totals(profile);
  } catch (const Error& error) {
    throw file_error(profile.description.source, error.what());
  }
}

}  // namespace proflens
