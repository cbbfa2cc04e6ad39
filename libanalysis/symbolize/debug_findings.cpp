#include "symbolize/debug_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace proflens {
namespace {

constexpr std::string_view code = "incomplete-debug-info";

}  // namespace

void note_incomplete_debug_info(Profile& profile, ModuleId module, std::string_view gap) {
  const std::string& path = profile.modules[module].path;
  profile.findings.push_back(
      {.code = std::string(code),
       .message = fmt::format("Functions that were inlined in {} may count as their callers: {}.", path, gap),
       .fix = "Put this build's whole debug information beside the binary, or pass its folder with --debug-dir.",
       .modules = {path}});
}

void weigh_debug_findings(Profile& profile) {
  if (std::ranges::count(profile.findings, code, &Finding::code) == 0) return;
  std::map<std::string_view, double> costs;
  double total = 0;
  for (const Sample& sample : profile.samples) {
    if (sample.metric != MetricId(0)) continue;
    const double weight = std::abs(static_cast<double>(sample.weight));
    costs[profile.module_path(profile.functions[profile.function_of(sample.stack)].module)] += weight;
    total += weight;
  }
  for (Finding& finding : profile.findings) {
    if (finding.code == code && total > 0) finding.share = share_of(costs[finding.modules.front()], total);
  }
}

}  // namespace proflens
