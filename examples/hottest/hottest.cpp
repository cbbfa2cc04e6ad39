// hottest.cpp: prints the five functions of a profile that cost most, and what limits trust in the figures.
#include <proflens/analysis/function_costs.h>
#include <proflens/analysis/selection.h>
#include <proflens/readers/load_profile.h>
#include <proflens/support/error.h>
#include <proflens/support/escape.h>

#include <iostream>
#include <ranges>

int main(int argc, char** argv) try {
  if (argc != 2) throw proflens::Error("usage: hottest PROFILE");
  const proflens::Profile profile = proflens::load_profile(argv[1]);
  const proflens::MetricId event = proflens::find_metric(profile, "");
  const proflens::FunctionCosts costs = proflens::function_costs(profile, event);

  const std::vector<proflens::FunctionId> ranked = proflens::by_self_cost(profile, costs);
  for (const proflens::FunctionId function : ranked | std::views::take(5)) {
    std::cout << proflens::readable_share(costs.of[function].self, profile.metrics[event].total) << '\t'
              << proflens::printable(profile.functions[function].name) << '\n';
  }
  for (const proflens::Finding& finding : proflens::findings_for(profile, event)) {
    std::cerr << name_of(finding.severity) << ": " << proflens::printable(finding.message) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << proflens::printable(error.what()) << '\n';
  return 2;
}
