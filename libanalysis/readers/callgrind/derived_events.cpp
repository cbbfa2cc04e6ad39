#include "readers/callgrind/derived_events.h"

#include <algorithm>

#include "readers/callgrind/parsed_file.h"
#include "readers/reader_findings.h"

namespace proflens::callgrind {
namespace {

// The factor of each event that takes part.
using Formula = std::map<MetricId, Cost>;

void append_columns(CostMatrix& costs, const std::vector<Formula>& formulas) {
  if (costs.rows() == 0) return;
  require_sane_table(costs.rows(), costs.metrics() + formulas.size());
  CostMatrix wider(costs.metrics() + formulas.size(), costs.rows());
  for (std::size_t row = 0; row < costs.rows(); ++row) {
    auto cell = std::ranges::copy(costs.row(row), wider.row(row).begin()).out;
    for (const Formula& formula : formulas) {
      for (const auto& [metric, factor] : formula) {
        Cost product = 0;
        if (__builtin_mul_overflow(factor, wider.at(row, metric), &product)) fail_cost_overflow();
        add_checked(*cell, product);
      }
      ++cell;
    }
  }
  costs = std::move(wider);
}

}  // namespace

void add_derived_events(const Header& header, Profile& profile) {
  auto ids = header.event_ids;
  std::vector<Formula> formulas;
  std::vector<std::string_view> skipped;
  for (const DerivedEvent& event : header.derived_events) {
    if (ids.contains(event.name)) continue;
    const auto is_known = [&](const auto& term) { return ids.contains(term.second); };
    if (event.terms.empty() || !std::ranges::all_of(event.terms, is_known)) {
      skipped.push_back(event.name);
      continue;
    }
    Formula& formula = formulas.emplace_back();
    Metric metric{.name = event.name, .exact = true};
    for (const auto& [factor, name] : event.terms) {
      add_checked(formula[ids[name]], factor);
      metric.exact &= profile.metrics[ids[name]].exact;
    }
    ids[event.name] = profile.metrics.add(std::move(metric));
  }
  if (!skipped.empty()) {
    profile.findings.push_back(skipped_records(skipped.size(), "formulas over events that the file lacks", skipped[0]));
  }
  if (formulas.empty()) return;
  ArcGraph& graph = profile.graph;
  for (CostMatrix* costs : {&graph.self_costs, &graph.arc_costs, &graph.known_inclusive})
    append_columns(*costs, formulas);
}

}  // namespace proflens::callgrind
