// neighbour_report.cpp: the callers or callees of a function.
#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/function_search.h"
#include "writers/json_parts.h"
#include "writers/reports.h"

namespace proflens {

void write_neighbour_report(const Profile& profile, const ReportOptions& options, std::string_view function_name,
                            Neighbours neighbours, Output& out) {
  const Report report(profile, options, out);
  const CallGraph graph = build_call_graph(profile, options.metric);
  const FunctionCosts& costs = graph.functions;
  std::vector<FunctionId> functions = functions_named(profile, function_name);
  std::ranges::stable_sort(functions, std::greater(),
                           [&](FunctionId function) { return costs.of[function].inclusive; });

  const bool upward = neighbours == Neighbours::callers;
  const std::string_view title = upward ? "callers" : "callees";
  const auto edges_of = [&](FunctionId function) {
    const auto edges = (upward ? graph.calls_to : graph.calls_from)[function];
    return edges.first(std::min(edges.size(), options.top));
  };
  const auto far_end = [&](const CallEdge& edge) { return upward ? edge.caller : edge.callee; };
  const auto calls_or = [&](const CallEdge& edge, const char* none) {
    return costs.has_calls ? std::to_string(edge.calls) : none;
  };

  report.begin(costs.estimated, costs.walk_error);
  if (report.is_json()) {
    out << "\"functions\": ";
    write_json_array(out, functions, [&](FunctionId function) {
      report.open_json_function(function, costs);
      out << ", \"" << title << "\": ";
      write_json_array(out, edges_of(function), [&](EdgeId id) {
        out << " {";
        write_json_function(out, profile, far_end(graph.edges[id]));
        out << ", \"cost\": " << plain_cost(graph.edges[id].cost, report.metric)
            << ", \"calls\": " << calls_or(graph.edges[id], "null") << '}';
      });
      out << '}';
    });
  } else if (report.is_text()) {
    for (const FunctionId function : functions) {
      out.print("{}The {} of {} (self {}, inclusive {}):\n", function == functions.front() ? "" : "\n", title,
                printable(profile.functions[function].name), readable_cost(costs.of[function].self, report.metric),
                readable_cost(costs.of[function].inclusive, report.metric));
      Table table = report.table({"cost"}, costs.has_calls);
      for (const EdgeId id : edges_of(function)) {
        report.add_cost(table, graph.edges[id].cost);
        if (costs.has_calls) report.add_calls(table, graph.edges[id].calls);
        report.add_function(table, far_end(graph.edges[id]));
      }
      edges_of(function).empty() ? static_cast<void>(out << "none\n") : table.write(out);
    }
  } else {
    Table table(options.format, {{"cost"}, {"calls"}, {"caller", Table::Kind::text}, {"callee", Table::Kind::text}});
    for (const FunctionId function : functions) {
      for (const EdgeId id : edges_of(function)) {
        const CallEdge& edge = graph.edges[id];
        table << plain_cost(edge.cost, report.metric) << calls_or(edge, "") << profile.functions[edge.caller].name
              << profile.functions[edge.callee].name;
      }
    }
    table.write(out);
  }
  report.end();
}

}  // namespace proflens
