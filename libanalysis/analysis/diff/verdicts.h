// verdicts.h: judges many changes together, so that few of those called real are chance.
#pragma once

#include <vector>

#include "analysis/diff/noise_model.h"

namespace proflens {

// A family of tests, whose false discovery rate the Benjamini-Hochberg procedure holds.
class Verdicts {
 public:
  // A change of less than `least_change` is noise.
  Verdicts(const NoiseModel& model, double least_change) : model_(model), least_change_(least_change) {}

  [[nodiscard]] double least_change() const { return least_change_; }

  // Each sets the change's interval and verdict by the time that decide() returns. Its costs are left alone.
  void add(Change& change, const Series& series, double model_error = 0);
  void add_alone(Change& change, const Series& series);
  // For a change that is too small to be real, and gets only an interval.
  void add_untested(Change& change, const Squares& squares) const;

  // With `may_be_real` cleared, every change is noise.
  void decide(bool may_be_real = true);

 private:
  struct Test {
    Change* change;
    Estimate estimate;
    double measured;
    double p_value;
  };

  void add_test(Change& change, const Series& series, const Estimate& estimate);

  const NoiseModel& model_;
  double least_change_;
  std::vector<Test> tests_;
};

}  // namespace proflens
