#include "analysis/diff/noise_model.h"

#include <algorithm>

#include "analysis/diff/students_t.h"

namespace proflens {
namespace {

constexpr std::array sides{before_side, after_side};
// So many that Student's distribution is the normal one.
constexpr int known_variance = 1000;
// The model is fitted to the functions with at least this many samples a run on both sides, the hottest first.
constexpr double hot_samples = 5;
constexpr std::size_t most_hot_functions = 200;
constexpr std::size_t fewest_hot_functions = 3;

double square(double value) { return value * value; }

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
    rest -= entry.weight;
    if (rest <= 0) return entry.value;
  }
  return values.back().value;
}

}  // namespace

double Estimate::p_value() const {
  const double beyond_step = std::abs(difference) - step;
  if (beyond_step <= 0) return 1;
  if (error.variance == 0) return 0;
  return std::min(1.0, tries * chance_beyond(beyond_step / std::sqrt(error.variance), error.degrees));
}

double Estimate::margin(double chance) const {
  return step + (error.variance == 0 ? 0 : critical_value(chance / tries, error.degrees) * std::sqrt(error.variance));
}

struct NoiseModel::Summary {
  Series series;
  std::array<double, 2> mean{};
  std::array<double, 2> sample_cost{};
  // The cost on both sides if nothing changed.
  double level = 0;
  // Of the difference between the means, at that level.
  double sampling_variance = 0;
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
  std::vector<OwnNoise::BothSides> scatters(hot.size());
  std::ranges::transform(hot, scatters.begin(), [&](const Summary& function) { return scatter_of(function, true); });
  typical_own_variance_ = own_noise_.emplace(scatters).typical_variance();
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
    summary.step += sample_cost / runs_[side] / 2;
  }
  return summary;
}

OwnNoise::BothSides NoiseModel::scatter_of(const Summary& summary, bool levelled) const {
  OwnNoise::BothSides both;
  std::size_t run = 0;
  for (const Side side : sides) {
    const double mean = summary.mean[side];
    Scatter& scatter = both[side] = {mean, summary.sample_cost[side] * std::abs(mean), 0, runs_[side] - 1};
    for (const Cost cost : summary.series.of(side)) {
      scatter.squares += square(static_cast<double>(cost) - (levelled ? run_levels_[run++] : 1) * mean);
    }
    if (levelled) scatter.squares *= levelling_correction_;
  }
  return both;
}

// Without the noise that is common to the whole run.
ErrorDistribution NoiseModel::own_error(const Summary& summary) const {
  return own_noise_->error_of(scatter_of(summary, true), summary.sampling_variance,
                              square(summary.level) * of_difference());
}

void NoiseModel::fit_run_levels(std::span<const Summary> hot) {
  std::vector<Weighted> variances;
  for (const Summary& function : hot) {
    variances.push_back({estimate_alone(function.series).error.variance / square(function.level), function.level});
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

void NoiseModel::fit_drift(std::span<const Summary> hot) {
  std::vector<Weighted> changes;
  std::vector<Weighted> votes;
  for (const Summary& function : hot) {
    const double precision = square(function.level) / own_error(function).variance;
    changes.push_back({std::log(function.mean[after_side] / function.mean[before_side]), precision});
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
  const double chance_variance = std::max(1 / weights, common_variance_ * of_difference());
  const Estimate overall{shift, {chance_variance, usable_degrees(degrees_)}};
  if (overall.p_value() > false_discovery_rate) drift_ = Shift{std::exp(shift), 1 / weights};
}

Estimate NoiseModel::estimate(const Series& series, double model_error) const {
  const Summary summary = summarise(series);
  if (!own_noise_ || summary.sampling_variance == 0) {
    Estimate alone = estimate_alone(series);
    alone.error.variance += 2 * square(model_error);
    return alone;
  }
  ErrorDistribution own = own_error(summary);
  own.variance += 2 * square(model_error);
  const double common = common_variance_ * square(summary.level) * of_difference();
  // Satterthwaite's rule, with the common part doubled: when few runs make it look small, it must not look certain.
  const double degrees = square(own.variance + 2 * common) /
                         (square(own.variance) / own.degrees + square(2 * common) / usable_degrees(degrees_));
  Estimate absolute{
      summary.difference(), {own.variance + common, std::max(1, static_cast<int>(degrees))}, summary.step};
  if (!drift_) return absolute;

  // The other functions show how much slower the machine was on one side, so that part of the noise can be taken out.
  absolute.tries = 2;
  const double half_drift = std::sqrt(drift_->factor);
  const Estimate relative{summary.mean[after_side] / half_drift - summary.mean[before_side] * half_drift,
                          {own.variance + drift_->variance * square(summary.level), own.degrees},
                          summary.step,
                          absolute.tries};
  // Otherwise it is likelier that the others changed and this one did not.
  const bool moved_itself = relative.difference != 0 && absolute.difference / relative.difference >= 0.5;
  return moved_itself && relative.p_value() < absolute.p_value() ? relative : absolute;
}

Estimate NoiseModel::estimate_alone(const Series& series) const {
  const Summary summary = summarise(series);
  double scaled_squares = 0;
  double degrees = 0;
  for (const Scatter& side : scatter_of(summary, false)) {
    if (side.mean == 0) continue;
    // Scaled to the level in proportion, as sampling noise is: a side with a few samples must not count as wild.
    scaled_squares += side.squares * summary.level / std::abs(side.mean);
    degrees += side.degrees;
  }
  const double observed = degrees == 0 ? 0 : scaled_squares / degrees * of_difference();
  return {summary.difference(), {std::max(summary.sampling_variance, observed), usable_degrees(degrees)}, summary.step};
}

double NoiseModel::typical_error(const Change& change, const Squares& squares) const {
  const std::array costs{static_cast<double>(change.before), static_cast<double>(change.after)};
  double variance = 0;
  for (const Side side : sides) {
    const double between_runs = (typical_own_variance_ + common_variance_) * square(costs[side]);
    variance += (std::max(0.0, squares[side]) / runs_[side] + between_runs) / runs_[side];
  }
  return std::sqrt(variance);
}

}  // namespace proflens
