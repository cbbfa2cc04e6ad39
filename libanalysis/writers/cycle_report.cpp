// cycle_report.cpp: each cycle, with its members and the calls that close it.
#include "analysis/cycles.h"
#include "writers/json_parts.h"
#include "writers/reports.h"

namespace proflens {
namespace {

template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t count) {
  return std::span(items).first(std::min(items.size(), count));
}

void write_json(const Report& report, const CallGraph& graph, const std::vector<Cycle>& cycles) {
  Output& out = report.out;
  out << "\"cycles\": ";
  write_json_array(out, cycles, [&](const Cycle& cycle) {
    out.print(R"({{"kind": "{}", "inclusive": {}, "members": )", name_of(cycle.kind),
              plain_cost(cycle.inclusive, report.metric));
    write_json_array(out, first_of(cycle.members, report.options.top), [&](FunctionId member) {
      out << ' ';
      report.open_json_function(member, graph.functions);
      out << '}';
    });
    out << ", \"closing_edges\": ";
    write_json_array(out, first_of(cycle.closing_edges, report.options.top), [&](EdgeId id) {
      const CallEdge& edge = graph.edges[id];
      out.print(R"( {{"caller": {}, "callee": {}, "cost": {}, "calls": {}}})",
                json_string(report.profile.functions[edge.caller].name),
                json_string(report.profile.functions[edge.callee].name), plain_cost(edge.cost, report.metric),
                graph.functions.has_calls ? std::to_string(edge.calls) : "null");
    });
    out << '}';
  });
}

void add_member(const Report& report, const CallGraph& graph, FunctionId member, Table& table) {
  report.add_cost(table, graph.functions.of[member].self);
  report.add_cost(table, graph.functions.of[member].inclusive);
  report.add_function(table, member);
}

void write_csv(const Report& report, const CallGraph& graph, const std::vector<Cycle>& cycles) {
  Table table = report.table({"cycle", "kind", "self", "inclusive"}, false);
  for (std::size_t index = 0; index < cycles.size(); ++index) {
    for (const FunctionId member : first_of(cycles[index].members, report.options.top)) {
      table << std::to_string(index + 1) << name_of(cycles[index].kind);
      add_member(report, graph, member, table);
    }
  }
  table.write(report.out);
}

std::string_view explanation(CycleKind kind) {
  if (kind == CycleKind::recursion) return "real recursion";
  if (kind == CycleKind::artefact) return "an artefact of merging: no stack goes round it";
  return "of unknown kind: there are no stacks";
}

void write_text(const Report& report, const CallGraph& graph, const std::vector<Cycle>& cycles) {
  Output& out = report.out;
  if (cycles.empty()) out << "No cycles.\n";
  for (std::size_t index = 0; index < cycles.size(); ++index) {
    const Cycle& cycle = cycles[index];
    out.print("{}Cycle {}: {} function{}, inclusive {}, {}\n", index == 0 ? "" : "\n", index + 1, cycle.members.size(),
              cycle.members.size() == 1 ? "" : "s", readable_cost(cycle.inclusive, report.metric),
              explanation(cycle.kind));
    Table table = report.table({"self", "inclusive"}, false);
    for (const FunctionId member : first_of(cycle.members, report.options.top))
      add_member(report, graph, member, table);
    table.write(out);
    for (const EdgeId id : first_of(cycle.closing_edges, report.options.top)) {
      const CallEdge& edge = graph.edges[id];
      out.print("closed by {} -> {} ({})\n", printable(report.profile.functions[edge.caller].name),
                printable(report.profile.functions[edge.callee].name),
                graph.functions.has_calls ? readable_count(edge.calls) + (edge.calls == 1 ? " call" : " calls")
                                          : readable_cost(edge.cost, report.metric));
    }
  }
}

}  // namespace

void write_cycle_report(const Profile& profile, const ReportOptions& options, Output& out) {
  const Report report(profile, options, out);
  const CallGraph graph = build_call_graph(profile, options.metric);
  report.begin(graph.functions.estimated, graph.functions.walk_error);
  (report.is_json()   ? write_json
   : report.is_text() ? write_text
                      : write_csv)(report, graph, find_cycles(profile, options.metric, graph));
  report.end();
}

}  // namespace proflens
