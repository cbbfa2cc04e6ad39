#include "analysis/diff/noise_model.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <limits>

namespace proflens {
namespace {

// Long double is several times slower, and no p-value needs it.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using StudentsT = boost::math::students_t_distribution<double, InDouble>;

constexpr std::array sides{before_side, after_side};
// So many that Student's distribution is the normal one.
constexpr int known_variance = 1000;
// The model is fitted to the functions with at least this many samples a run on both sides, the hottest first.
constexpr double hot_samples = 5;
constexpr std::size_t most_hot_functions = 200;
constexpr std::size_t fewest_hot_functions = 3;

double square(double value) { return value * value; }

// The chance that a sample variance is at least `ratio` times the true one.
double chance_of_spread(double ratio, double degrees) {
  return boost::math::gamma_q(degrees / 2, std::min(ratio, 1e3) * degrees / 2, InDouble());
}

// The ratio that a sample variance exceeds with this chance.
double spread_at_chance(double chance, double degrees) {
  return 2 * boost::math::gamma_q_inv(degrees / 2, chance, InDouble()) / degrees;
}

// With one degree of freedom not even a tripled cost would count, though one run a side would show it.
int usable_degrees(double degrees) {
  return degrees == 0 ? known_variance : degrees < 2 ? 3 : static_cast<int>(std::min<double>(degrees, known_variance));
}

struct Weighted {
  double value;
  double weight;
};

double weighted_median(std::vector<Weighted> values) {
  std::ranges::sort(values, {}, &Weighted::value);
  double rest = 0;
  for (const Weighted& entry : values) rest += entry.weight / 2;
  for (const Weighted& entry : values) {
    if ((rest -= entry.weight) <= 0) return entry.value;
  }
  return values.back().value;
}

}  // namespace

double Estimate::p_value() const {
  const double beyond_step = std::abs(difference) - step;
  if (beyond_step <= 0) return 1;
  if (standard_error == 0) return 0;
  return std::min(1.0, 2 * tries * cdf(complement(StudentsT(degrees), beyond_step / standard_error)));
}

double critical_value(int degrees, double probability) {
  return quantile(complement(StudentsT(degrees), probability / 2));
}

struct NoiseModel::Summary {
  Series series;
  std::array<double, 2> mean{};
  std::array<double, 2> sample_cost{};
  // The cost on both sides if nothing changed.
  double level = 0;
  // Of the difference between the means, at that level.
  double sampling_variance = 0;
  double expected_variance = 0;
  double step = 0;

  [[nodiscard]] double difference() const { return mean[after_side] - mean[before_side]; }
};

NoiseModel::NoiseModel(std::span<const ComparedRun> runs, const SeriesTable& self_costs, bool normalized)
    : degrees_(static_cast<int>(runs.size()) - 2), run_levels_(runs.size(), 1) {
  for (const ComparedRun& run : runs) {
    runs_[run.side] += 1;
    sample_cost_[run.side] = std::max(sample_cost_[run.side], run.sample_cost);
  }
  if (degrees_ == 0 || sample_cost_[before_side] == 0 || sample_cost_[after_side] == 0) return;

  std::vector<Summary> hot;
  for (std::size_t row = 0; row < self_costs.rows(); ++row) {
    const Summary summary = summarise(self_costs[row]);
    const auto is_hot = [&](Side side) { return summary.mean[side] >= hot_samples * summary.sample_cost[side]; };
    if (std::ranges::all_of(sides, is_hot)) hot.push_back(summary);
  }
  if (hot.size() < fewest_hot_functions) return;
  std::ranges::stable_sort(hot, std::greater(), &Summary::level);
  hot.resize(std::min(hot.size(), most_hot_functions));

  fit_run_levels(hot);
  fit_overdispersion(hot);
  fit_prior(hot);
  if (!normalized) fit_drift(hot);
}

NoiseModel::Summary NoiseModel::summarise(const Series& series) const {
  Summary summary{series};
  for (const Side side : sides) {
    summary.mean[side] = series.mean(side);
    double magnitude = 0;
    for (const Cost cost : series.of(side)) magnitude += std::abs(static_cast<double>(cost));
    if (magnitude > 0) summary.sample_cost[side] = std::max(0.0, series.squares[side]) / magnitude;
  }
  const double before = std::abs(summary.mean[before_side]);
  const double after = std::abs(summary.mean[after_side]);
  // The larger of the two ways to average, since counts are skewed and a side with few runs must not be overrated.
  summary.level = std::max((before + after) / 2, (before * runs_[0] + after * runs_[1]) / (runs_[0] + runs_[1]));
  for (const Side side : sides) {
    double& sample_cost = summary.sample_cost[side];
    if (sample_cost == 0) sample_cost = std::max(sample_cost_[side], summary.sample_cost[1 - side]);
    summary.sampling_variance += sample_cost * summary.level / runs_[side];
    summary.expected_variance += expected_variance(sample_cost, summary.level) / runs_[side];
    summary.step += sample_cost / runs_[side] / 2;
  }
  return summary;
}

double NoiseModel::expected_variance(double sample_cost, double cost) const {
  // Exact counts have no variance to expect, so only the shape matters: runs differ in proportion to the cost.
  if (sample_cost_[before_side] == 0 && sample_cost_[after_side] == 0) return square(cost);
  return dispersion_ * (sample_cost * std::abs(cost) + own_variance_ * square(cost));
}

NoiseModel::Spread NoiseModel::spread_of(const Summary& summary, bool levelled) const {
  Spread spread;
  for (const Side side : sides) {
    const double expected = expected_variance(summary.sample_cost[side], summary.mean[side]);
    if (expected == 0) continue;
    std::size_t run = side == before_side ? 0 : summary.series.runs_before;
    for (const Cost cost : summary.series.of(side)) {
      const double level = levelled ? run_levels_[run++] : 1;
      spread.ratio += square(static_cast<double>(cost) - level * summary.mean[side]) / expected;
    }
    spread.degrees += runs_[side] - 1;
  }
  if (spread.degrees > 0) spread.ratio *= (levelled ? levelling_correction_ : 1) / spread.degrees;
  return spread;
}

// A few runs say little about one function's variance, so it is pulled towards what all functions show. One that is
// clearly noisier than the rest keeps its own.
NoiseModel::Spread NoiseModel::moderated(Spread own) const {
  if (prior_degrees_ == 0) return own;
  double prior = prior_degrees_;
  if (own.ratio > 1) prior *= std::min(1.0, chance_of_spread(own.ratio, own.degrees) / 0.05);
  return {(prior + own.ratio * own.degrees) / (prior + own.degrees), prior + own.degrees};
}

void NoiseModel::fit_run_levels(std::span<const Summary> hot) {
  std::vector<Weighted> variances;
  for (const Summary& function : hot) {
    const double variance = std::max(1.0, spread_of(function, false).ratio) * function.sampling_variance;
    variances.push_back({variance / square(function.level), function.level});
  }
  // No function may count for more than a typical one, however steady it happened to be.
  const double typical = weighted_median(variances);
  std::ranges::fill(run_levels_, 0);
  double weights = 0;
  double squared_weights = 0;
  for (std::size_t at = 0; at < hot.size(); ++at) {
    const double weight = 1 / std::max(typical, variances[at].value);
    const Series& series = hot[at].series;
    for (std::size_t run = 0; run < run_levels_.size(); ++run) {
      const double mean = hot[at].mean[run < series.runs_before ? before_side : after_side];
      run_levels_[run] += weight * static_cast<double>(series.costs[run]) / mean;
    }
    weights += weight;
    squared_weights += square(weight);
  }
  for (double& level : run_levels_) common_variance_ += square((level /= weights) - 1) / degrees_;
  levelling_correction_ = 1 / std::max(0.5, 1 - squared_weights / square(weights));
}

// Weighted moments, in which a wild function counts no more than a merely unlucky one.
void NoiseModel::fit_overdispersion(std::span<const Summary> hot) {
  const double cap = spread_at_chance(0.01, degrees_);
  for (int round = 0; round < 30; ++round) {
    double excess = 0;
    double weights = 0;
    for (const Summary& function : hot) {
      const Summary now = summarise(function.series);
      const double sensitivity = square(now.level) * (1 / runs_[0] + 1 / runs_[1]) / now.expected_variance;
      excess += sensitivity * (std::min(cap, spread_of(now, true).ratio) - 1);
      weights += square(sensitivity);
    }
    own_variance_ = std::max(0.0, own_variance_ + excess / weights);
  }
}

// Smyth's empirical Bayes estimate (2004): the more the functions' variances differ, the less they say of each other.
void NoiseModel::fit_prior(std::span<const Summary> hot) {
  constexpr double most_prior_degrees = 100;
  const double cap = spread_at_chance(0.01, degrees_);
  const auto count = static_cast<double>(hot.size());
  double mean_ratio = 0;
  double sum = 0;
  double squares = 0;
  for (const Summary& function : hot) {
    const Summary now = summarise(function.series);
    const double ratio = spread_of(now, true).ratio;
    mean_ratio += std::min(cap, ratio) / count;
    const double logarithm = std::log(std::max(ratio, now.sampling_variance / now.expected_variance));
    sum += logarithm;
    squares += square(logarithm);
  }
  dispersion_ = std::max(1.0, mean_ratio);
  const double heterogeneity = (squares - square(sum) / count) / (count - 1) - boost::math::trigamma(degrees_ / 2.0);
  // trigamma(d / 2) is close to 2 / (d - 1).
  const double supported = heterogeneity > 0 ? 1 + 2 / heterogeneity : most_prior_degrees;
  prior_degrees_ = std::min({supported, most_prior_degrees, (count - 1) * degrees_});
}

void NoiseModel::fit_drift(std::span<const Summary> hot) {
  std::vector<Weighted> changes;
  std::vector<Weighted> votes;
  for (const Summary& function : hot) {
    const Summary now = summarise(function.series);
    const double precision = square(now.level / own_noise(now).standard_error);
    changes.push_back({std::log(now.mean[after_side] / now.mean[before_side]), precision});
    // One hot function must not outvote many others, and many with a few samples each say little.
    votes.push_back({changes.back().value, std::min(precision, 1 / square(0.1))});
  }
  double shift = weighted_median(votes);
  double weights = 0;
  for (int round = 0; round < 5; ++round) {
    double sum = 0;
    double majority = 0;
    std::size_t alike = 0;
    weights = 0;
    for (std::size_t at = 0; at < changes.size(); ++at) {
      const bool is_alike = square(changes[at].value - shift) * changes[at].weight < square(2.5);
      majority += is_alike ? votes[at].weight : -votes[at].weight;
      if (!is_alike) continue;
      sum += changes[at].value * changes[at].weight;
      weights += changes[at].weight;
      ++alike;
    }
    if (alike < fewest_hot_functions || majority <= 0) return;
    shift = sum / weights;
  }
  const double chance_variance = std::max(1 / weights, common_variance_ * (1 / runs_[0] + 1 / runs_[1]));
  const Estimate overall{shift, std::sqrt(chance_variance), 0, usable_degrees(degrees_)};
  if (overall.p_value() > false_discovery_rate) drift_ = Shift{std::exp(shift), 1 / weights};
}

// Without the noise that is common to the whole run.
Estimate NoiseModel::own_noise(const Summary& summary) const {
  const Spread spread = moderated(spread_of(summary, true));
  const double variance = std::max(summary.sampling_variance, spread.ratio * summary.expected_variance);
  return {summary.difference(), std::sqrt(variance), summary.step, usable_degrees(spread.degrees)};
}

Estimate NoiseModel::estimate(const Series& series, double model_error) const {
  const Summary summary = summarise(series);
  Estimate own = own_noise(summary);
  own.standard_error = std::hypot(own.standard_error, model_error * std::sqrt(2.0));
  if (prior_degrees_ == 0 || summary.level == 0) return own;

  const double own_part = square(own.standard_error);
  const double common_part = std::max(common_variance_ * square(summary.level) * (1 / runs_[0] + 1 / runs_[1]),
                                      spread_of(summary, false).ratio * summary.expected_variance - own_part);
  // Satterthwaite's rule, with the common part tripled: when few runs make it look small, it must not look certain.
  const double degrees =
      square(own_part + 3 * common_part) / (square(own_part) / own.degrees + square(3 * common_part) / degrees_);
  Estimate absolute{own.difference, std::sqrt(own_part + common_part), own.step, usable_degrees(degrees)};
  if (!drift_) return absolute;

  // The other functions show how much slower the machine was on one side, so that part of the noise can be taken out.
  const double half_drift = std::sqrt(drift_->factor);
  Estimate relative = own;
  relative.difference = summary.mean[after_side] / half_drift - summary.mean[before_side] * half_drift;
  relative.standard_error = std::sqrt(own_part + drift_->variance * square(summary.level));
  relative.tries = absolute.tries = 2;
  // Otherwise it is likelier that the others changed and this one did not.
  const bool moved_itself = relative.difference != 0 && absolute.difference / relative.difference >= 0.5;
  return moved_itself && relative.p_value() < absolute.p_value() ? relative : absolute;
}

Estimate NoiseModel::estimate_alone(const Series& series) const {
  const Summary summary = summarise(series);
  const Spread spread = spread_of(summary, false);
  const double variance = std::max(summary.sampling_variance, spread.ratio * summary.expected_variance);
  return {summary.difference(), std::sqrt(variance), summary.step, usable_degrees(spread.degrees)};
}

double NoiseModel::typical_error(const Change& change, const Squares& squares) const {
  const std::array costs{static_cast<double>(change.before), static_cast<double>(change.after)};
  double variance = 0;
  for (const Side side : sides) {
    const double between_runs = (dispersion_ * own_variance_ + common_variance_) * square(costs[side]);
    variance += (dispersion_ * squares[side] / runs_[side] + between_runs) / runs_[side];
  }
  return std::sqrt(variance);
}

double NoiseModel::samples_in(const Series& series) const {
  const double squares = series.squares[before_side] + series.squares[after_side];
  if (squares <= 0) return std::numeric_limits<double>::infinity();
  double magnitude = 0;
  for (const Cost cost : series.costs) magnitude += std::abs(static_cast<double>(cost));
  return square(magnitude) / squares;
}

}  // namespace proflens
