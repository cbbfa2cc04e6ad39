// own_noise.h: how much single functions vary between runs, beyond sampling and beyond what whole runs do.
// A few runs say little about one function, so it borrows from the others: the distribution of their noise is fitted
// by maximum likelihood, and weighed against its own runs. Any shape will do, such as many calm ones and a few wild.
#pragma once

#include <array>
#include <span>

namespace proflens {

// What the runs of one side show of one cost.
struct Scatter {
  double mean = 0;
  // Of one run.
  double sampling_variance = 0;
  // The sum of the squared deviations from the mean, and its degrees of freedom.
  double squares = 0;
  double degrees = 0;
};

// Student's t distribution, scaled.
struct ErrorDistribution {
  double variance = 0;
  int degrees = 0;
};

class OwnNoise {
 public:
  using BothSides = std::array<Scatter, 2>;

  explicit OwnNoise(std::span<const BothSides> functions);

  // Of an estimate whose variance is `fixed` plus `scaled` times the square of the function's relative noise.
  [[nodiscard]] ErrorDistribution error_of(const BothSides& function, double fixed, double scaled) const;
  // The square of the median function's relative noise.
  [[nodiscard]] double typical_variance() const;

 private:
  static constexpr std::size_t steps = 20;
  using Weights = std::array<double, steps>;

  [[nodiscard]] static Weights likelihoods(const BothSides& function);
  [[nodiscard]] Weights posterior(Weights likelihood) const;

  // The part of the functions that has each step of noise.
  Weights prior_{};
};

}  // namespace proflens
