// tree_report.cpp: call paths from the roots down.
#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "analysis/call_tree.h"
#include "writers/json_parts.h"
#include "writers/reports.h"

namespace proflens {
namespace {

struct Row {
  CallNodeId node;
  std::size_t depth = 0;
};

// The largest cost at or below each node. Where costs can be negative, heavy paths may cancel out in their caller.
IdVector<CallNodeId, Cost> weights_of(const CallTree& tree) {
  IdVector<CallNodeId, Cost> weights(tree.nodes.size());
  for (std::size_t index = tree.nodes.size() - 1; index > 0; --index) {
    const CallNode& node = tree.nodes[CallNodeId(index)];
    Cost& weight = weights[CallNodeId(index)];
    weight = std::max(weight, std::abs(node.inclusive));
    weights[node.parent] = std::max(weights[node.parent], weight);
  }
  return weights;
}

// Nodes above `weight` are shown, and so are the first `ties` that equal it.
struct Cutoff {
  Cost weight = 0;
  std::size_t ties = SIZE_MAX;
};

// With `top`, the heaviest nodes. A parent is at least as heavy as its children, so they form a tree.
Cutoff cutoff_of(const IdVector<CallNodeId, Cost>& weights, double min_cost, std::size_t top) {
  const auto at_least = static_cast<Cost>(std::min(std::ceil(min_cost), 9e18));
  if (top >= weights.size() - 1) return {at_least};
  std::vector<Cost> ranked(weights.begin() + 1, weights.end());
  std::ranges::nth_element(ranked, ranked.begin() + top, std::greater());
  const Cost first_left_out = ranked[top];
  if (first_left_out < at_least) return {at_least};
  return {first_left_out, static_cast<std::size_t>(std::count(ranked.begin(), ranked.begin() + top, first_left_out))};
}

std::vector<Row> rows_in_order(const CallTree& tree, double min_cost, std::size_t top) {
  const IdVector<CallNodeId, Cost> weights = weights_of(tree);
  Cutoff cutoff = cutoff_of(weights, min_cost, top);
  std::vector<Row> rows;
  for (std::vector<Row> pending{{CallTree::root}}; !pending.empty();) {
    const Row row = pending.back();
    pending.pop_back();
    const bool is_root = row.node == CallTree::root;
    if (!is_root) {
      if (weights[row.node] == cutoff.weight) {
        if (cutoff.ties == 0) continue;
        --cutoff.ties;
      }
      rows.push_back(row);
    }
    const auto children = tree.children[row.node];
    for (const CallNodeId child : std::views::reverse(children)) {
      if (weights[child] >= cutoff.weight) pending.push_back({child, is_root ? 0 : row.depth + 1});
    }
  }
  return rows;
}

std::string_view name_of(Origin origin) {
  constexpr std::array<std::string_view, 4> names{"recorded", "unwound", "repaired", "guessed"};
  return names[static_cast<std::size_t>(origin)];
}

void write_text(const Report& report, const CallTree& tree, std::span<const Row> rows) {
  constexpr std::size_t deepest_indent = 60;
  Table table = report.table({"inclusive", "self"}, false);
  for (const auto [id, depth] : rows) {
    const CallNode& node = tree.nodes[id];
    std::string indent(std::min(depth, deepest_indent), ' ');
    if (depth > deepest_indent) indent += fmt::format("({}) ", depth);
    std::string marks = node.inlined ? " (inlined)" : "";
    if (node.origin >= Origin::repaired) marks += fmt::format(" ({})", name_of(node.origin));
    report.add_cost(table, node.inclusive);
    report.add_cost(table, node.self);
    report.add_function(table, node.function, indent, marks);
  }
  table.write(report.out);
}

void write_csv(const Report& report, const CallTree& tree, std::span<const Row> rows) {
  Table table = report.table({"depth", "inclusive", "self"}, false);
  for (const auto [id, depth] : rows) {
    table << std::to_string(depth);
    report.add_cost(table, tree.nodes[id].inclusive);
    report.add_cost(table, tree.nodes[id].self);
    report.add_function(table, tree.nodes[id].function);
  }
  table.write(report.out);
}

// A flat list, since JSON parsers refuse deep nesting.
void write_json(const Report& report, const CallTree& tree, std::span<const Row> rows) {
  Output& out = report.out;
  out << "\"tree\": ";
  write_json_array(out, rows, [&](const Row& row) {
    const CallNode& node = tree.nodes[row.node];
    out << "{\"depth\": " << row.depth << ", ";
    write_json_function(out, report.profile, node.function);
    out.print(R"(, "self": {}, "inclusive": {}, "inlined": {}, "origin": "{}"}})", plain_cost(node.self, report.metric),
              plain_cost(node.inclusive, report.metric), node.inlined, name_of(node.origin));
  });
}

}  // namespace

void write_tree_report(const Profile& profile, const ReportOptions& options, double min_share, Output& out) {
  const Report report(profile, options, out);
  const CallTree tree = build_call_tree(profile, options.metric);
  const std::vector<Row> rows =
      rows_in_order(tree, min_share * std::abs(static_cast<double>(report.metric.total)), options.top);
  report.begin(tree.estimated);
  (report.is_json() ? write_json : report.is_text() ? write_text : write_csv)(report, tree, rows);
  if (const std::size_t left_out = tree.nodes.size() - 1 - rows.size(); left_out > 0 && report.is_text()) {
    out << '\n'
        << readable_count(left_out) << (left_out == 1 ? " lighter path is" : " lighter paths are")
        << " not shown: see --min-percent and --top.\n";
  }
  report.end();
}

}  // namespace proflens
