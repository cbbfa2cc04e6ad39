// simulated_runs.h: seeded runs of a program whose true costs are known, with the noise of real machines.
#pragma once

#include <cmath>
#include <random>
#include <string>

#include "analysis/diff/diff.h"
#include "model/profile_builder.h"

namespace proflens::test {

struct Scenario {
  // Function N is called by main and is named "fN". These are its mean samples a run.
  std::vector<double> samples;
  // What the first functions' costs are multiplied by after the change.
  std::vector<double> factors;
  std::size_t runs_before = 5;
  std::size_t runs_after = 5;
  // Standard deviations of the logarithm: of a whole run, and of each function in it.
  double common_noise = 0;
  double own_noise = 0;
  // Of every seventh function, in place of own_noise, if it is larger.
  double wild_noise = 0;
};

// Means over the comparisons.
struct Outcome {
  // The part of the flagged functions that did not change.
  double false_discoveries = 0;
  // The part of the changed functions that were flagged the right way.
  double power = 0;
  // How often all changed functions were flagged, and one of them came first.
  double all_found = 0;
  double total_flagged = 0;
};

inline Profile simulate_run(const Scenario& scenario, bool is_after, std::mt19937_64& random) {
  const auto noise = [&](double deviation) { return std::exp(deviation * std::normal_distribution<>()(random)); };
  Profile profile;
  const MetricId metric = profile.metrics.add({.name = "cost", .samples = 0});
  const auto frame_of = [&](std::string name) {
    return Frame(profile.locations.add({profile.functions.add({std::move(name)})}));
  };
  const StackId main = profile.stacks.child({}, frame_of("main"));
  const double level = noise(scenario.common_noise);
  for (std::size_t function = 0; function < scenario.samples.size(); ++function) {
    const double factor = is_after && function < scenario.factors.size() ? scenario.factors[function] : 1;
    const double own = noise(std::max(scenario.own_noise, function % 7 == 6 ? scenario.wild_noise : 0));
    const auto count =
        std::poisson_distribution<std::uint32_t>(scenario.samples[function] * factor * level * own)(random);
    const StackId stack = profile.stacks.child(main, frame_of("f" + std::to_string(function)));
    if (count > 0) profile.samples.push_back({.weight = count, .stack = stack, .metric = metric, .count = count});
  }
  update_totals(profile);
  return profile;
}

inline Outcome simulate(const Scenario& scenario, int comparisons) {
  std::mt19937_64 random(1);
  Outcome outcome;
  for (int comparison = 0; comparison < comparisons; ++comparison) {
    std::vector<Profile> profiles(scenario.runs_before + scenario.runs_after);
    Runs before;
    Runs after;
    for (Profile& profile : profiles) {
      const bool is_after = before.size() == scenario.runs_before;
      profile = simulate_run(scenario, is_after, random);
      (is_after ? after : before).push_back(&profile);
    }
    const Diff diff = compare_profiles(before, after, {.jobs = 1});
    double wrong = 0;
    double right = 0;
    bool first_is_right = false;
    for (const FunctionId id : diff.ranking) {
      const std::string& name = diff.profile.functions[id].name;
      const FunctionChange& function = diff.functions[id];
      if (!function.is_real() || (name == "main" && !scenario.factors.empty())) continue;
      const std::size_t number = name == "main" ? 0 : std::stoul(name.substr(1));
      const double factor = number < scenario.factors.size() ? scenario.factors[number] : 1;
      const bool is_right = factor != 1 && function.self.verdict == (factor > 1 ? Verdict::worse : Verdict::better);
      first_is_right = first_is_right || (is_right && id == diff.ranking.front());
      ++(is_right ? right : wrong);
    }
    const auto changed = static_cast<double>(scenario.factors.size());
    outcome.false_discoveries += wrong / std::max(1.0, wrong + right) / comparisons;
    outcome.power += right / std::max(1.0, changed) / comparisons;
    outcome.all_found += first_is_right && right == changed ? 1.0 / comparisons : 0;
    outcome.total_flagged += diff.total.verdict != Verdict::noise ? 1.0 / comparisons : 0;
  }
  return outcome;
}

// Falls as 1/N from `hottest`, as the costs of real programs roughly do.
inline std::vector<double> long_tail(std::size_t functions, double hottest) {
  std::vector<double> samples(functions);
  for (std::size_t rank = 0; rank < functions; ++rank) samples[rank] = hottest / static_cast<double>(rank + 1);
  return samples;
}

}  // namespace proflens::test
