// diff_data.cpp: a comparison for programs to read: JSON, CSV and folded stacks.
#include <algorithm>

#include "writers/diff_report.h"
#include "writers/folded_writer.h"
#include "writers/json_parts.h"
#include "writers/table.h"

namespace proflens {
namespace {

std::span<const FunctionId> listed_functions(const Diff& diff, std::optional<std::size_t> top) {
  return std::span(diff.ranking).first(std::min(diff.ranking.size(), top.value_or(SIZE_MAX)));
}

std::string plain_percent(const Change& change, std::string_view if_none) {
  const std::optional<double> relative = change.relative();
  return relative ? fmt::format("{:.2f}", 100 * *relative) : std::string(if_none);
}

void write_change(const Change& change, const Metric& metric, Output& out) {
  out << "{\"before\": " << plain_cost(change.before, metric) << ", \"after\": " << plain_cost(change.after, metric)
      << ", \"change\": " << plain_cost(change.difference(), metric)
      << ", \"percent\": " << plain_percent(change, "null") << ", \"interval\": [" << plain_cost(change.low, metric)
      << ", " << plain_cost(change.high, metric) << "], \"verdict\": \"" << name_of(change.verdict) << "\"}";
}

void write_side(const DiffSide& side, Output& out) {
  out << "{\"event\": " << json_string(side.event) << ", \"files\": ";
  write_json_array(out, side.sources, [&](const std::string& source) { out << json_string(source); });
  out << '}';
}

void write_function(const Diff& diff, FunctionId id, Output& out) {
  const FunctionChange& function = diff.functions[id];
  out << '{';
  write_json_function(out, diff.profile, id);
  out << ", \"presence\": \"" << name_of(function.presence)
      << "\", \"inlining_changed\": " << (function.inlining_changed ? "true" : "false") << ", \"self\": ";
  write_change(function.self, diff.metric(), out);
  out << ", \"inclusive\": ";
  write_change(function.inclusive, diff.metric(), out);
  if (diff.has_calls) {
    out << ", \"calls\": {\"before\": " << function.calls.before << ", \"after\": " << function.calls.after << "}}";
  } else {
    out << ", \"calls\": null}";
  }
}

void write_path(const Diff& diff, CallNodeId node, Output& out) {
  std::string_view separator;
  out << "{\"path\": [";
  for (const FunctionId function : path_to(diff.tree, node)) {
    out << std::exchange(separator, ", ") << json_string(diff.profile.functions[function].name);
  }
  out << "], \"presence\": \"" << name_of(diff.tree.nodes[node].presence) << "\", \"self\": ";
  write_change(diff.tree.nodes[node].self, diff.metric(), out);
  out << '}';
}

}  // namespace

std::vector<FunctionId> path_to(const DiffTree& tree, CallNodeId node) {
  std::vector<FunctionId> path;
  for (; node != DiffTree::root; node = tree.nodes[node].parent) path.push_back(tree.nodes[node].function);
  std::ranges::reverse(path);
  return path;
}

void write_diff_json(const Diff& diff, std::optional<std::size_t> top, Output& out) {
  const Metric& metric = diff.metric();
  out.print(R"({{"schema": 1, "event": {}, "unit": {}, "normalized": {}, "exact": {}, "inclusive": "{}",)",
            json_string(metric.name), json_string(metric.unit), diff.normalized, diff.exact,
            diff.inclusive_estimated ? "estimated" : "measured");
  out << "\n \"before\": ";
  write_side(diff.before, out);
  out << ",\n \"after\": ";
  write_side(diff.after, out);
  out << ",\n \"total\": ";
  write_change(diff.total, metric, out);
  out << ",\n \"new_paths_cost\": " << plain_cost(diff.added_cost, metric)
      << ", \"removed_paths_cost\": " << plain_cost(diff.removed_cost, metric) << ",\n \"functions\": ";
  write_json_array(out, listed_functions(diff, top), [&](FunctionId id) { write_function(diff, id, out); });
  out << ",\n \"paths\": ";
  write_json_array(out, diff.explaining_paths, [&](CallNodeId node) { write_path(diff, node, out); });
  out << ",\n \"findings\": ";
  write_json_findings(out, diff.findings);
  out << "}\n";
}

void write_diff_csv(const Diff& diff, std::optional<std::size_t> top, Output& out) {
  constexpr auto text = Table::Kind::text;
  // clang-format off
  Table table(ReportFormat::csv, {
      {"name", text}, {"object", text}, {"file", text}, {"presence"},
      {"self_before"}, {"self_after"}, {"self_change"}, {"self_percent"}, {"self_low"}, {"self_high"}, {"self_verdict"},
      {"inclusive_before"}, {"inclusive_after"}, {"inclusive_change"}, {"inclusive_percent"}, {"inclusive_low"},
      {"inclusive_high"}, {"inclusive_verdict"}, {"calls_before"}, {"calls_after"}});
  // clang-format on
  const Metric& metric = diff.metric();
  for (const FunctionId id : listed_functions(diff, top)) {
    const Function& named = diff.profile.functions[id];
    const FunctionChange& function = diff.functions[id];
    table << named.name << diff.profile.module_path(named.module) << diff.profile.file_name(named.file)
          << name_of(function.presence);
    for (const Change& change : {function.self, function.inclusive}) {
      table << plain_cost(change.before, metric) << plain_cost(change.after, metric)
            << plain_cost(change.difference(), metric) << plain_percent(change, "") << plain_cost(change.low, metric)
            << plain_cost(change.high, metric) << name_of(change.verdict);
    }
    for (const std::uint64_t calls : {function.calls.before, function.calls.after}) {
      table << (diff.has_calls ? std::to_string(calls) : "");
    }
  }
  table.write(out);
}

void write_diff_folded(const Diff& diff, Output& out) {
  IdVector<FunctionId, std::string> names;
  for (const Function& function : diff.profile.functions) names.add(folded_name(function.name));
  std::string line = diff.tree.estimated ? std::string(pseudo::estimated) + ';' : "";
  // Each node to write, with the length of its callers' part of the line.
  std::vector<std::pair<CallNodeId, std::size_t>> pending{{DiffTree::root, line.size()}};
  while (!pending.empty()) {
    const auto [id, callers] = pending.back();
    pending.pop_back();
    const DiffNode& node = diff.tree.nodes[id];
    line.resize(callers);
    if (node.function) {
      line += names[node.function];
      if (node.self.before != 0 || node.self.after != 0) {
        out << line << ' ' << plain_cost(node.self.before, diff.metric()) << ' '
            << plain_cost(node.self.after, diff.metric()) << '\n';
      }
      line += ';';
    }
    const std::span<const CallNodeId> children = diff.tree.children[id];
    for (std::size_t left = children.size(); left > 0; --left) pending.emplace_back(children[left - 1], line.size());
  }
}

}  // namespace proflens
