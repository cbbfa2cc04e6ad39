// noise_model.h: how far costs differ by chance, learnt from the runs themselves. docs/comparing.md has the model.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/cost_series.h"
#include "analysis/diff/own_noise.h"

namespace proflens {

inline constexpr double false_discovery_rate = 0.01;

// Of after - before.
struct Estimate {
  double difference = 0;
  ErrorDistribution error;
  // Half a sample on each side: counts are steps, and the distribution is smooth.
  double step = 0;
  // How many estimates this one was the best of.
  int tries = 1;

  // The chance of so large a difference if nothing changed.
  [[nodiscard]] double p_value() const;
  // Half the width of the interval that misses the truth with this chance.
  [[nodiscard]] double margin(double chance) const;
};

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
  // The standard deviation of what makes a whole run slower or faster, as a fraction.
  [[nodiscard]] double common_noise() const { return std::sqrt(common_variance_); }

 private:
  struct Summary;
  // The factor by which most functions changed.
  struct Shift {
    double factor = 1;
    double variance = 0;
  };

  [[nodiscard]] Summary summarise(const Series& series) const;
  [[nodiscard]] OwnNoise::BothSides scatter_of(const Summary& summary, bool levelled) const;
  [[nodiscard]] ErrorDistribution own_error(const Summary& summary) const;
  // The variance of the difference of the means, for runs of variance 1.
  [[nodiscard]] double of_difference() const { return 1 / runs_[before_side] + 1 / runs_[after_side]; }
  void fit_run_levels(std::span<const Summary> hot);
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
  // Empty with one run a side, exact counts, or too few functions to tell their own noise from the common one.
  std::optional<OwnNoise> own_noise_;
  double typical_own_variance_ = 0;
  // Set if most functions moved alike, and by no more than whole runs do by chance.
  std::optional<Shift> drift_;
};

}  // namespace proflens
