#include "analysis/diff/own_noise.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "analysis/diff/students_t.h"

namespace proflens {
namespace {

// None, and then from 0.5% to 256% as a standard deviation.
double relative_variance(std::size_t step) {
  return step == 0 ? 0 : 0.005 * 0.005 * static_cast<double>(1U << (step - 1));
}

// Verdicts are decided about this many standard errors out, so that is where the distribution must be right.
constexpr double far_out = 4.5;

int degrees_with_tail(double chance) {
  static const std::vector<double> tails = [] {
    std::vector<double> of_degrees(200);
    for (std::size_t at = 0; at < of_degrees.size(); ++at)
      of_degrees[at] = chance_beyond(far_out, static_cast<int>(at) + 1);
    return of_degrees;
  }();
  return std::max<int>(1, std::ranges::lower_bound(tails, chance, std::greater()) - tails.begin());
}

}  // namespace

OwnNoise::OwnNoise(std::span<const BothSides> functions) {
  // As if there were also a function of any noise at all: the few that were seen cannot rule one out.
  constexpr double unseen_functions = 1;
  constexpr int rounds = 100;
  std::vector<Weights> evidence(functions.size());
  std::ranges::transform(functions, evidence.begin(), likelihoods);
  prior_.fill(1.0 / steps);
  for (int round = 0; round < rounds; ++round) {
    Weights counts;
    counts.fill(unseen_functions / steps);
    for (const Weights& likelihood : evidence)
      std::ranges::transform(counts, posterior(likelihood), counts.begin(), std::plus());
    for (std::size_t step = 0; step < steps; ++step)
      prior_[step] = counts[step] / (static_cast<double>(evidence.size()) + unseen_functions);
  }
}

OwnNoise::Weights OwnNoise::likelihoods(const BothSides& function) {
  Weights weights{};
  for (const Scatter& side : function) {
    if (side.sampling_variance == 0) continue;
    for (std::size_t step = 0; step < steps; ++step) {
      const double variance = side.sampling_variance + relative_variance(step) * side.mean * side.mean;
      weights[step] -= (side.degrees * std::log(variance) + side.squares / variance) / 2;
    }
  }
  const double best = std::ranges::max(weights);
  for (double& weight : weights) weight = std::exp(weight - best);
  return weights;
}

OwnNoise::Weights OwnNoise::posterior(Weights likelihood) const {
  std::ranges::transform(likelihood, prior_, likelihood.begin(), std::multiplies());
  const double sum = std::accumulate(likelihood.begin(), likelihood.end(), 0.0);
  for (double& weight : likelihood) weight /= sum;
  return likelihood;
}

// The error is a mixture of normal distributions. Student's with the same scale and the same far tail stands in for it.
ErrorDistribution OwnNoise::error_of(const BothSides& function, double fixed, double scaled) const {
  const Weights weights = posterior(likelihoods(function));
  const auto variance_at = [&](std::size_t step) { return fixed + scaled * relative_variance(step); };
  double logarithm = 0;
  for (std::size_t step = 0; step < steps; ++step) logarithm += weights[step] * std::log(variance_at(step));
  const double variance = std::exp(logarithm);
  double tail = 0;
  for (std::size_t step = 0; step < steps; ++step)
    tail += weights[step] * std::erfc(far_out * std::sqrt(variance / variance_at(step) / 2));
  return {variance, degrees_with_tail(tail)};
}

double OwnNoise::typical_variance() const {
  std::size_t step = 0;
  for (double below = prior_[0]; below < 0.5;) below += prior_[++step];
  return relative_variance(step);
}

}  // namespace proflens
