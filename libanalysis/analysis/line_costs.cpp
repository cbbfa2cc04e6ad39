#include "analysis/line_costs.h"

#include <algorithm>
#include <map>

#include "analysis/arc_flow.h"
#include "analysis/function_search.h"
#include "analysis/stack_walk.h"

namespace proflens {
namespace {

// Adds the cost of a stack only at its outermost entry, so that recursion is charged once.
struct OuterCost {
  Cost cost = 0;
  std::uint32_t depth = 0;

  void enter(Cost inclusive) { cost += depth++ == 0 ? inclusive : 0; }
  void leave() { --depth; }
};

struct CallSum {
  OuterCost inclusive;
  std::uint64_t calls = 0;
  bool inlined = false;
};

struct LineSum {
  Cost self = 0;
  OuterCost inclusive;
  std::map<FunctionId, CallSum> calls;
  // With arcs: the inclusive cost that each function has on this line. These can overlap.
  std::map<FunctionId, Cost> by_function;
};

class LineSums {
 public:
  LineSums(const Profile& profile, std::span<const FunctionId> functions)
      : profile_(profile), wanted_(profile.functions.size()), of_location_(profile.locations.size()) {
    for (const FunctionId function : functions) wanted_[function] = true;
  }

  // Null outside the wanted functions.
  LineSum* at(LocationId id) {
    const Location& location = profile_.locations[id];
    if (!of_location_[id] && wanted_[location.function]) of_location_[id] = &lines_[{location.file, location.line}];
    return of_location_[id];
  }
  [[nodiscard]] bool wants(FunctionId function) const { return wanted_[function]; }
  [[nodiscard]] bool wants_several() const { return std::count(wanted_.begin(), wanted_.end(), true) > 1; }
  [[nodiscard]] auto& lines() { return lines_; }

 private:
  const Profile& profile_;
  FunctionSet wanted_;
  IdVector<LocationId, LineSum*> of_location_;
  std::map<std::pair<FileId, std::uint32_t>, LineSum> lines_;
};

void add_stacks(const Profile& profile, MetricId metric, LineSums& sums, LineCosts& costs) {
  const StackTable& stacks = profile.stacks;
  const StackWalk walk(profile, metric);
  const auto line_of = [&](StackId stack) { return stack ? sums.at(stacks.label(stack).location()) : nullptr; };
  OuterCost whole;
  walk.run(
      [&](StackId stack) {
        if (LineSum* line = line_of(stack)) {
          line->self += walk.self(stack);
          line->inclusive.enter(walk.inclusive(stack));
          whole.enter(walk.inclusive(stack));
        }
        if (LineSum* site = line_of(stacks.parent(stack))) {
          CallSum& call = site->calls[profile.function_of(stack)];
          call.inclusive.enter(walk.inclusive(stack));
          call.inlined = call.inlined || stacks.label(stack).inlined();
        }
      },
      [&](StackId stack) {
        if (LineSum* line = line_of(stack)) {
          line->inclusive.leave();
          whole.leave();
        }
        if (LineSum* site = line_of(stacks.parent(stack))) site->calls[profile.function_of(stack)].inclusive.leave();
      });
  costs.inclusive = whole.cost;
  costs.estimated = profile.stacks_are_estimated;
}

FunctionId caller_of(const Profile& profile, const Arc& arc) { return profile.locations[arc.site].function; }

using Callees = Grouping<FunctionId, FunctionId>;

Callees callees_with_cost(const Profile& profile, const ArcFlow& flow) {
  return {profile.functions.size(), [&](auto add) {
            for (const ArcId id : flow.through_arc.ids()) {
              const Arc& arc = profile.graph.arcs[id.index()];
              if (flow.through_arc[id] != 0) add(caller_of(profile, arc), arc.callee);
            }
          }};
}

// Whether cost passes from a wanted function through others, and into a wanted function again.
bool reenters(const Profile& profile, const Callees& callees, const LineSums& sums) {
  std::vector<FunctionId> reached;
  for (const FunctionId function : profile.functions.ids()) {
    if (sums.wants(function)) reached.push_back(function);
  }
  FunctionSet seen(profile.functions.size());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const FunctionId caller = reached[next];
    for (const FunctionId callee : callees[caller]) {
      if (sums.wants(callee) && !sums.wants(caller)) return true;
      if (sums.wants(callee) || seen[callee]) continue;
      seen[callee] = true;
      reached.push_back(callee);
    }
  }
  return false;
}

// Makes one function of the wanted ones, so that the cost below several of them counts once.
void measure_as_one(Profile profile, MetricId metric, const LineSums& sums, LineCosts& costs) {
  const FunctionId joined = profile.functions.add({});
  for (Location& location : profile.locations) {
    if (sums.wants(location.function)) location.function = joined;
  }
  for (Arc& arc : profile.graph.arcs) {
    if (sums.wants(arc.callee)) arc.callee = joined;
  }
  const ArcFlow flow = trace_arc_flow(profile, metric);
  costs.inclusive = flow.inclusive[joined];
  costs.estimated = costs.estimated || flow.estimated;
}

// A call from one component of the graph into another.
struct Descent {
  ComponentId from;
  ComponentId to;
  // Null outside the wanted functions.
  const LineSum* site = nullptr;
  // Of all the cost that enters `to`.
  double share = 0;
};

// Those on a way from one wanted function to another, callers first.
std::vector<Descent> descents_between(const Profile& profile, const ArcFlow& flow, const Components& components,
                                      LineSums& sums) {
  IdVector<ComponentId, double> entering(components.count);
  IdVector<ComponentId, bool> from_wanted(components.count);
  for (const FunctionId function : profile.functions.ids()) {
    entering[components.of[function]] += static_cast<double>(std::max<Cost>(0, flow.from_root[function]));
    if (sums.wants(function)) from_wanted[components.of[function]] = true;
  }
  IdVector<ComponentId, bool> to_wanted = from_wanted;
  const Grouping<ComponentId, ArcId> exits(components.count, [&](auto add) {
    for (const ArcId id : flow.through_arc.ids()) {
      const Arc& arc = profile.graph.arcs[id.index()];
      const ComponentId from = components.of[caller_of(profile, arc)];
      if (flow.through_arc[id] > 0 && from != components.of[arc.callee]) add(from, id);
    }
  });
  for (const ComponentId from : components.callees_first()) {
    for (const ArcId id : exits[from]) {
      const ComponentId to = components.of[profile.graph.arcs[id.index()].callee];
      entering[to] += static_cast<double>(flow.through_arc[id]);
      if (to_wanted[to]) to_wanted[from] = true;
    }
  }
  std::vector<Descent> descents;
  for (const ComponentId from : components.callees_first().reversed()) {
    if (!from_wanted[from]) continue;
    for (const ArcId id : exits[from]) {
      const Arc& arc = profile.graph.arcs[id.index()];
      const ComponentId to = components.of[arc.callee];
      if (!to_wanted[to]) continue;
      from_wanted[to] = true;
      descents.push_back({from, to, sums.at(arc.site), static_cast<double>(flow.through_arc[id]) / entering[to]});
    }
  }
  return descents;
}

// Where functions share a line, and one reaches another from it, the outer call already holds the inner one's cost.
void charge_shared_lines_once(const Profile& profile, const ArcFlow& flow, const Callees& callees, LineSums& sums,
                              LineCosts& costs) {
  const Components components = find_components(profile.functions.size(), callees);
  const std::vector<Descent> descents = descents_between(profile, flow, components, sums);
  if (descents.empty()) return;
  // The share of a component's cost that has the line further up in its stack.
  IdVector<ComponentId, double> nested(components.count);
  for (auto& [place, line] : sums.lines()) {
    if (line.by_function.size() < 2) continue;
    for (const Descent& step : descents) nested[step.to] = 0;
    for (const Descent& step : descents) nested[step.to] += step.share * (step.site == &line ? 1 : nested[step.from]);
    line.inclusive.cost = 0;
    for (const auto& [function, cost] : line.by_function) {
      const Cost repeated = round_within(static_cast<double>(cost) * nested[components.of[function]], 0, cost);
      add_checked(line.inclusive.cost, cost - repeated);
      // Arcs do not say which of a function's callers a line's cost came from.
      if (repeated != 0 && repeated != cost) costs.estimated = true;
    }
  }
}

void add_arcs(const Profile& profile, MetricId metric, LineSums& sums, LineCosts& costs) {
  const ArcGraph& graph = profile.graph;
  const ArcFlow flow = trace_arc_flow(profile, metric);
  const Cost total = profile.metrics[metric].total;
  const auto add_within_total = [&](Cost& sum, Cost cost) {
    add_checked(sum, cost);
    if (total > 0) sum = std::min(sum, total);
  };
  for (std::size_t row = 0; row < graph.self_locations.size(); ++row) {
    const Cost cost = graph.self_costs.at(row, metric);
    if (LineSum* line = cost == 0 ? nullptr : sums.at(graph.self_locations[row])) {
      line->self += cost;
      line->inclusive.cost += cost;
      line->by_function[profile.locations[graph.self_locations[row]].function] += cost;
    }
  }
  for (const FunctionId function : flow.from_root.ids()) {
    if (sums.wants(function)) add_within_total(costs.inclusive, flow.from_root[function]);
  }
  for (const ArcId id : flow.through_arc.ids()) {
    const Arc& arc = graph.arcs[id.index()];
    if (LineSum* line = sums.at(arc.site)) {
      add_within_total(line->inclusive.cost, flow.through_arc[id]);
      add_within_total(line->by_function[caller_of(profile, arc)], flow.through_arc[id]);
      add_within_total(line->calls[arc.callee].inclusive.cost, flow.through_arc[id]);
    } else if (sums.wants(arc.callee)) {
      add_within_total(costs.inclusive, flow.through_arc[id]);
    }
  }
  costs.estimated = flow.estimated;
  if (sums.wants_several()) {
    const Callees callees = callees_with_cost(profile, flow);
    if (reenters(profile, callees, sums)) measure_as_one(profile, metric, sums, costs);
    charge_shared_lines_once(profile, flow, callees, sums, costs);
  }
  // Inside a cycle, the calls of one line can still overlap.
  for (auto& [place, line] : sums.lines()) {
    if (costs.inclusive > 0) line.inclusive.cost = std::min(line.inclusive.cost, costs.inclusive);
  }
}

}  // namespace

LineCosts line_costs(const Profile& profile, MetricId metric, std::span<const FunctionId> functions) {
  LineCosts costs{.has_calls = profile.graph.has_call_counts};
  LineSums sums(profile, functions);
  (profile.has_stacks ? add_stacks : add_arcs)(profile, metric, sums, costs);
  for (const Arc& arc : profile.graph.arcs) {
    if (LineSum* line = costs.has_calls ? sums.at(arc.site) : nullptr) line->calls[arc.callee].calls += arc.calls;
  }

  for (const auto& [place, sum] : sums.lines()) {
    LineCost& line = costs.lines.emplace_back(LineCost{place.first, place.second, sum.self, sum.inclusive.cost});
    for (const auto& [callee, call] : sum.calls)
      line.calls.push_back({callee, call.inclusive.cost, call.calls, call.inlined});
    std::ranges::stable_sort(line.calls, std::greater(), &LineCall::cost);
    costs.self += sum.self;
  }
  const FileId own_file = functions.empty() ? FileId() : profile.functions[functions.front()].file;
  std::ranges::stable_sort(costs.lines, {}, [&](const LineCost& line) {
    return std::tuple(!line.file, line.file != own_file, profile.file_name(line.file));
  });
  return costs;
}

}  // namespace proflens
