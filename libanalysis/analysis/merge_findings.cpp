#include "analysis/merge_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/selection.h"
#include "readers/reader_findings.h"

namespace proflens {
namespace {

double total_in_units(const Metric& metric) {
  return std::abs(static_cast<double>(metric.total)) / std::pow(10.0, metric.decimals);
}

bool is_graded_by_share(const Finding& finding) {
  constexpr std::array<std::string_view, 5> codes{"no-frame-pointers", "truncated-stacks", "missing-binary",
                                                  "lost-samples", "wrong-binary"};
  return finding.severity == Severity::warning && std::ranges::find(codes, finding.code) != codes.end();
}

}  // namespace

void FindingSums::add(const Profile& profile, const IdVector<MetricId, MetricId>& metrics) {
  ++profiles_;
  std::map<Subject, std::size_t> seen;
  for (Finding finding : profile.findings) {
    const MetricId own = finding.metric ? finding.metric : find_metric(profile, {});
    if (finding.metric) finding.metric = metrics[own];
    const Subject subject{finding.code, finding.metric, finding.modules};
    Entry& entry = entries_[{subject, seen[subject]++}];
    entry.touched[metrics[own]] += finding.share * total_in_units(profile.metrics[own]);
    if (entry.profiles++ == 0 ||
        std::pair(finding.severity, finding.share) > std::pair(entry.gravest.severity, entry.gravest.share)) {
      entry.gravest = std::move(finding);
      entry.source = profile.description.source;
    }
  }
}

std::vector<Finding> FindingSums::of_sum(const Profile& sum) const {
  std::vector<Finding> findings;
  for (const auto& [key, entry] : entries_) {
    Finding finding = entry.gravest;
    const Metric& metric = sum.metrics[finding.metric ? finding.metric : find_metric(sum, {})];
    // These two are about too little data, which other profiles can make up for.
    if (finding.code == "no-time-samples" && metric.total != 0) continue;
    if (finding.code == "few-samples" && metric.samples) {
      if (auto still = few_samples(*metric.samples, finding.fix)) {
        still->metric = finding.metric;
        findings.push_back(std::move(*still));
      }
      continue;
    }
    if (metric.total != 0) finding.share = 0;
    for (const auto& [id, cost] : entry.touched) {
      finding.share = std::max(finding.share, share_of(cost, total_in_units(sum.metrics[id])));
    }
    if (is_graded_by_share(finding)) finding.severity = severity_by_share(finding.share);
    if (profiles_ > 1) {
      const std::string others = entry.profiles > 1 ? fmt::format(" and {} more", entry.profiles - 1) : "";
      finding.message = fmt::format("In {}{}: {}", entry.source, others, finding.message);
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace proflens
