// noise_model.h: how far costs differ by chance, learnt from the runs themselves. docs/comparing.md has the model.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/cost_series.h"

namespace proflens {

inline constexpr double false_discovery_rate = 0.01;

// An estimate of after - before that follows Student's t distribution.
struct Estimate {
  double difference = 0;
  double standard_error = 0;
  // Half a sample on each side: counts are steps, and the distribution is smooth.
  double step = 0;
  int degrees = 0;
  // How many estimates this one was the best of.
  int tries = 1;

  // The chance of so large a difference if nothing changed.
  [[nodiscard]] double p_value() const;
};

// The t value that chance exceeds, either way, with this probability.
[[nodiscard]] double critical_value(int degrees, double probability);

class NoiseModel {
 public:
  // `self_costs` has a row for each function.
  NoiseModel(std::span<const ComparedRun> runs, const SeriesTable& self_costs, bool normalized);

  // `model_error` is the standard error of a cost that was itself estimated.
  [[nodiscard]] Estimate estimate(const Series& series, double model_error = 0) const;
  // Rests on this series alone, as the total must: it is what the other series have in common.
  [[nodiscard]] Estimate estimate_alone(const Series& series) const;
  // For a cost too small to test, whose single runs were not kept.
  [[nodiscard]] double typical_error(const Change& change, const Squares& squares) const;
  // About how many samples the series has in all runs; infinite for exact counts.
  [[nodiscard]] double samples_in(const Series& series) const;
  // The standard deviation of what makes a whole run slower or faster, as a fraction.
  [[nodiscard]] double common_noise() const { return std::sqrt(common_variance_); }

 private:
  struct Summary;
  struct Spread {
    // Of the variance between runs to what the model expects.
    double ratio = 0;
    double degrees = 0;
  };
  // The factor by which most functions changed.
  struct Shift {
    double factor = 1;
    double variance = 0;
  };

  [[nodiscard]] Summary summarise(const Series& series) const;
  [[nodiscard]] double expected_variance(double sample_cost, double cost) const;
  [[nodiscard]] Spread spread_of(const Summary& summary, bool levelled) const;
  [[nodiscard]] Spread moderated(Spread own) const;
  [[nodiscard]] Estimate own_noise(const Summary& summary) const;
  void fit_run_levels(std::span<const Summary> hot);
  void fit_overdispersion(std::span<const Summary> hot);
  void fit_prior(std::span<const Summary> hot);
  void fit_drift(std::span<const Summary> hot);

  std::array<double, 2> runs_{};
  std::array<double, 2> sample_cost_{};
  // The degrees of freedom of a spread between runs.
  int degrees_ = 0;

  // How slow each run was, against the mean of its side.
  std::vector<double> run_levels_;
  double common_variance_ = 0;
  // Levelling takes away some of each function's own spread, and this gives it back.
  double levelling_correction_ = 1;
  // A function's own variance between runs is about dispersion_ * (sampling variance + own_variance_ * cost^2).
  double own_variance_ = 0;
  double dispersion_ = 1;
  // How many degrees of freedom that expectation is worth.
  double prior_degrees_ = 0;
  // Set if most functions moved alike, and by no more than whole runs do by chance.
  std::optional<Shift> drift_;
};

}  // namespace proflens
