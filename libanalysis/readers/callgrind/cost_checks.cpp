#include "readers/callgrind/cost_checks.h"

#include <fmt/core.h>

#include "readers/reader_findings.h"

namespace proflens::callgrind {
namespace {

Finding contradiction(MetricId metric, double share, std::string message) {
  return {
      .code = "inconsistent-costs",
      .severity = severity_by_share(share),
      .share = share,
      .message = std::move(message),
      .fix = "The fault is in the program that wrote or edited the file. Rely on self costs, not on inclusive ones.",
      .metric = metric};
}

std::optional<Finding> compare_totals(const Header& header, MetricId id, const Metric& metric, Cost total) {
  const Header::Stated& stated = header.producer == Producer::cachegrind ? header.summary : header.totals;
  if (stated.parts != header.parts || !stated.costs.contains(id) || stated.costs[id] == total) return std::nullopt;
  const auto claimed = static_cast<double>(stated.costs[id]);
  const auto found = static_cast<double>(total);
  Finding finding =
      contradiction(id, share_of(std::abs(claimed - found), std::max(std::abs(claimed), std::abs(found))),
                    fmt::format("The file states a total of {} for {}, but its costs add up to {}.",
                                plain_cost(stated.costs[id], metric), metric.name, plain_cost(total, metric)));
  finding.fix = "Lines were probably lost or changed after the file was written. Take a fresh copy, or profile again.";
  return finding;
}

// A function can spend more than its calls are charged, if it is also a root. It cannot spend less.
std::optional<Finding> compare_calls(const ParsedFile& parsed, const EntryCosts& costs, MetricId id,
                                     const Metric& metric) {
  // Memory is given back as well as taken, and Xdebug writes a fall as zero.
  if (parsed.header.has_proxies || costs.has_negative[id] || metric.unit == "bytes") return std::nullopt;
  EntryId worst;
  Cost excess = 0;
  for (const EntryId entry : parsed.entries.ids()) {
    const Cost unexplained = costs.charged.at(entry.index(), id) - costs.spent.at(entry.index(), id);
    if (unexplained > excess) std::tie(worst, excess) = std::pair(entry, unexplained);
  }
  // Converters round each cost, and Callgrind counts a few instructions after its last dump.
  constexpr double tolerance = 0.005;
  const double share = share_of(static_cast<double>(excess), std::max(1.0, static_cast<double>(costs.totals[id])));
  if (share < tolerance) return std::nullopt;
  const std::string& name = parsed.names[parsed.entries[worst].name];
  Finding finding = contradiction(
      id, share,
      fmt::format(
          "The file's costs contradict each other: the calls of {} cost {} {}, but it and its callees spent {}.", name,
          plain_cost(costs.charged.at(worst.index(), id), metric), metric.name,
          plain_cost(costs.spent.at(worst.index(), id), metric)));
  finding.functions = {name};
  return finding;
}

}  // namespace

EntryCosts sum_entries(const ParsedFile& parsed) {
  const std::size_t events = parsed.header.event_ids.size();
  require_sane_table(parsed.entries.size(), events);
  EntryCosts costs{CostMatrix(events, parsed.entries.size()), CostMatrix(events, parsed.entries.size()),
                   IdVector<MetricId, Cost>(events), IdVector<MetricId, bool>(events)};
  for (std::size_t row = 0; row < parsed.places.size(); ++row) {
    for (const MetricId metric : costs.totals.ids()) {
      const Cost cost = parsed.place_costs.at(row, metric);
      add_checked(costs.spent.at(parsed.places[row].entry.index(), metric), cost);
      add_checked(costs.totals[metric], cost);
      if (cost < 0) costs.has_negative[metric] = true;
    }
  }
  for (std::size_t row = 0; row < parsed.calls.size(); ++row) {
    for (const MetricId metric : costs.totals.ids()) {
      const Cost cost = parsed.call_costs.at(row, metric);
      add_checked(costs.spent.at(parsed.calls[row].site.entry.index(), metric), cost);
      add_checked(costs.charged.at(parsed.calls[row].callee.index(), metric), cost);
      if (cost < 0) costs.has_negative[metric] = true;
    }
  }
  return costs;
}

std::optional<Finding> find_cut(const ParsedFile& parsed, const EntryCosts& costs) {
  const Header& header = parsed.header;
  const MetricId first(0);
  const double promised = header.summary.parts == header.parts ? static_cast<double>(header.summary.costs[first]) : 0;
  const double absent = share_of(promised - static_cast<double>(costs.totals[first]), promised);
  if (parsed.ends_in_mid_record) return unfinished_file("it ends in the middle of a record", {}, absent);
  if (header.lacks_closing_line()) {
    return unfinished_file(fmt::format("its closing `{}` line is missing", header.closing_key()), {}, absent);
  }
  // A summary may be somewhat larger than the sum of the costs.
  if (header.closing_key().empty() && header.totals.parts == 0 && severity_by_share(absent) == Severity::warning) {
    return unfinished_file(fmt::format("its costs end at {:.0f}% of its `summary:`", 100 * (1 - absent)), {}, absent);
  }
  return std::nullopt;
}

std::vector<Finding> find_contradictions(const ParsedFile& parsed, const EntryCosts& costs) {
  std::vector<Finding> findings;
  const IdVector<MetricId, Metric> metrics = parsed.header.metrics();
  for (const MetricId id : metrics.ids()) {
    std::optional<Finding> finding = compare_totals(parsed.header, id, metrics[id], costs.totals[id]);
    if (!finding) finding = compare_calls(parsed, costs, id, metrics[id]);
    if (finding) findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace proflens::callgrind
