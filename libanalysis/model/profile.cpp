#include "model/profile.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace proflens {
namespace {

std::vector<Finding> gravest_first(std::vector<Finding> findings) {
  std::ranges::stable_sort(findings, std::greater(),
                           [](const Finding& finding) { return std::pair(finding.severity, finding.share); });
  return findings;
}

}  // namespace

bool is_kernel_image(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with("[kernel") || name.starts_with("vmlinux");
}

bool is_kernel_code(std::string_view path) {
  constexpr std::array<std::string_view, 4> endings{".ko", ".ko.gz", ".ko.xz", ".ko.zst"};
  return is_kernel_image(path) ||
         std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

void update_totals(Profile& profile) {
  IdVector<MetricId, Cost> magnitude(profile.metrics.size());
  const auto add = [&](MetricId metric, Cost cost) {
    if (cost == INT64_MIN) fail_cost_overflow();
    add_checked(magnitude[metric], std::abs(cost));
    profile.metrics[metric].total += cost;
  };
  for (Metric& metric : profile.metrics) {
    metric.total = 0;
    if (profile.has_stacks && metric.samples) metric.samples = 0;
  }
  for (const Sample& sample : profile.samples) {
    add(sample.metric, sample.weight);
    if (auto& samples = profile.metrics[sample.metric].samples) *samples += sample.count;
  }
  for (std::size_t row = 0; row < profile.graph.self_locations.size(); ++row) {
    for (const MetricId metric : profile.metrics.ids()) add(metric, profile.graph.self_costs.at(row, metric));
  }
}

std::vector<Finding> findings_for(const Profile& profile, MetricId metric) {
  std::vector<Finding> findings = profile.findings;
  std::erase_if(findings, [&](const Finding& finding) { return finding.metric && finding.metric != metric; });
  return gravest_first(std::move(findings));
}

std::vector<Finding> findings_of_all_events(const Profile& profile) {
  std::vector<Finding> findings = profile.findings;
  for (Finding& finding : findings) {
    if (finding.metric && profile.metrics.size() > 1)
      finding.message.insert(0, "Event " + profile.metrics[finding.metric].name + ": ");
  }
  return gravest_first(std::move(findings));
}

}  // namespace proflens
