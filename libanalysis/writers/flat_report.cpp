// flat_report.cpp: every function, by falling self cost.
#include "support/prefetch.h"
#include "writers/json_parts.h"
#include "writers/reports.h"

namespace proflens {

void write_flat_report(const Profile& profile, const ReportOptions& options, Output& out) {
  const Report report(profile, options, out);
  const FunctionCosts costs = function_costs(profile, options.metric);
  std::vector<FunctionId> functions = by_self_cost(profile, costs);
  functions.resize(std::min(functions.size(), options.top));

  report.begin(costs.estimated, costs.walk_error);
  if (report.is_json()) {
    out << "\"functions\": ";
    write_json_array(out, functions, [&](FunctionId function) {
      report.open_json_function(function, costs);
      out << '}';
    });
  } else {
    // CSV has the same columns for every input.
    Table table = report.table({"self", "inclusive"}, costs.has_calls || !report.is_text());
    for (std::size_t row = 0; row < functions.size(); ++row) {
      // In this order, every row would wait for memory.
      const FunctionId ahead = functions[std::min(row + 8, functions.size() - 1)];
      prefetch(&profile.functions[ahead], 0);
      prefetch(&profile.functions[ahead].module, 0);
      prefetch(&costs.of[ahead], 0);
      const FunctionId function = functions[row];
      report.add_cost(table, costs.of[function].self);
      report.add_cost(table, costs.of[function].inclusive);
      if (costs.has_calls) {
        report.add_calls(table, costs.of[function].calls);
      } else if (!report.is_text()) {
        table << "";
      }
      report.add_function(table, function);
    }
    table.write(out);
  }
  report.end();
}

}  // namespace proflens
