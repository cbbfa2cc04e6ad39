#include "writers/report_parts.h"

#include "support/text.h"
#include "writers/json_parts.h"

namespace proflens {

void Report::begin(bool estimated, Cost walk_error) const {
  if (is_json()) {
    out.print(R"({{"schema": 1, "event": {}, "inclusive": "{}", )", json_string(metric.name),
              estimated ? "estimated" : "measured");
    if (walk_error > 0) out << "\"walk_error\": " << plain_cost(walk_error, metric) << ", ";
    out << "\"events\": ";
    write_json_events(out, profile);
    out << ",\n ";
  }
  if (!is_text()) return;
  if (!profile.description.command.empty()) out << "Command: " << printable(profile.description.command) << '\n';
  out << "Event:   " << printable(metric.name) << ", total " << readable_cost(metric.total, metric);
  if (metric.samples)
    out << " in " << readable_count(*metric.samples) << (*metric.samples == 1 ? " sample" : " samples");
  if (profile.metrics.size() > 1)
    out << " (one of " << profile.metrics.size() << " events: see `proflens info` and --event)";
  out << '\n';
  if (estimated) out << "Inclusive costs are estimated from arcs: the file has no stacks.\n";
  if (walk_error > metric.total / 10'000)
    out << "In large cycles, random walks add a standard error of up to " << readable_share(walk_error, metric.total)
        << " of the total.\n";
  out << '\n';
}

void Report::end() const {
  if (!is_json()) return;
  out << ",\n \"findings\": ";
  write_json_findings(out, findings_for(profile, options.metric));
  out << "}\n";
}

Table Report::table(std::initializer_list<std::string_view> costs, bool with_calls) const {
  constexpr auto text = Table::Kind::text;
  std::vector<Table::Column> columns;
  for (const std::string_view title : costs) {
    columns.push_back({title});
    if (is_text() && metric.total != 0) columns.push_back({"share"});
  }
  if (with_calls) columns.push_back({"calls"});
  if (!is_text()) {
    columns.insert(columns.end(), {{"name", text}, {"object", text}, {"file", text}});
  } else if (profile.modules.size() > 1) {
    columns.insert(columns.end(), {{"object", text}, {"function", text}});
  } else {
    columns.push_back({"function", text});
  }
  return {options.format, std::move(columns)};
}

void Report::add_cost(Table& table, Cost cost) const {
  table << (is_text() ? readable_cost(cost, metric) : plain_cost(cost, metric));
  if (is_text() && metric.total != 0) table << readable_share(cost, metric.total);
}

void Report::add_calls(Table& table, std::uint64_t calls) const {
  table << (is_text() ? readable_count(calls) : std::to_string(calls));
}

void Report::add_function(Table& table, FunctionId function, std::string_view prefix, std::string_view suffix) const {
  const Function& named = profile.functions[function];
  if (!is_text()) {
    table << named.name << profile.module_path(named.module) << profile.file_name(named.file);
    return;
  }
  if (profile.modules.size() > 1) table << base_name(profile.module_path(named.module));
  table << std::string(prefix).append(named.name).append(suffix);
}

void Report::open_json_function(FunctionId function, const FunctionCosts& costs) const {
  const FunctionCost& cost = costs.of[function];
  out << '{';
  write_json_function(out, profile, function);
  out << ", \"self\": " << plain_cost(cost.self, metric) << ", \"inclusive\": " << plain_cost(cost.inclusive, metric)
      << ", \"calls\": " << (costs.has_calls ? std::to_string(cost.calls) : "null");
}

}  // namespace proflens
