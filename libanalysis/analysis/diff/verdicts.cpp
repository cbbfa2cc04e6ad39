#include "analysis/diff/verdicts.h"

#include <algorithm>

#include "analysis/diff/students_t.h"

namespace proflens {
namespace {

// Both ends are measured from the difference, so that an exact one beyond 2^53 stays exact.
void set_interval(Change& change, double low, double high) {
  const auto end_at = [&](double offset) {
    constexpr double largest = 9e18;
    const auto rounded = static_cast<Cost>(std::clamp(offset + std::copysign(0.5, offset), -largest, largest));
    Cost end = 0;
    return __builtin_add_overflow(change.difference(), rounded, &end) ? (offset < 0 ? -INT64_MAX : INT64_MAX) : end;
  };
  change.low = end_at(low);
  change.high = end_at(high);
}

bool has_few_samples(const Series& series) {
  constexpr double fewest = 8;
  double magnitude = 0;
  for (const Cost cost : series.costs) magnitude += std::abs(static_cast<double>(cost));
  return magnitude * magnitude < fewest * (series.squares[before_side] + series.squares[after_side]);
}

}  // namespace

void Verdicts::add(Change& change, const Series& series, double model_error) {
  // A test that cannot succeed would only make the others stricter. Neither rule looks at which side has the cost.
  const double larger = std::max(std::abs(series.mean(before_side)), std::abs(series.mean(after_side)));
  if (larger == 0 || larger < least_change_ || has_few_samples(series)) {
    add_untested(change, series.squares);
  } else {
    add_test(change, series, model_.estimate(series, model_error));
  }
}

void Verdicts::add_alone(Change& change, const Series& series) {
  add_test(change, series, model_.estimate_alone(series));
}

void Verdicts::add_untested(Change& change, const Squares& squares) const {
  static const double normal_quantile = critical_value(false_discovery_rate, 1'000'000);
  const double margin = normal_quantile * model_.typical_error(change, squares);
  set_interval(change, -margin, margin);
}

void Verdicts::add_test(Change& change, const Series& series, const Estimate& estimate) {
  const double measured = series.difference();
  tests_.push_back({&change, estimate, measured, std::abs(measured) < least_change_ ? 1 : estimate.p_value()});
}

void Verdicts::decide(bool may_be_real) {
  std::ranges::stable_sort(tests_, {}, &Test::p_value);
  const auto level_of = [&](std::size_t discoveries) {
    return false_discovery_rate * static_cast<double>(discoveries) / static_cast<double>(tests_.size());
  };
  std::size_t discoveries = may_be_real ? tests_.size() : 0;
  while (discoveries > 0 && tests_[discoveries - 1].p_value > level_of(discoveries)) --discoveries;

  for (std::size_t rank = 0; rank < tests_.size(); ++rank) {
    const auto& [change, estimate, measured, p_value] = tests_[rank];
    if (rank < discoveries) change->verdict = measured > 0 ? Verdict::worse : Verdict::better;
    // At the level that decided the verdicts, so that the two agree (Benjamini and Yekutieli, 2005).
    const double margin = estimate.margin(level_of(std::max<std::size_t>(1, discoveries)));
    const double centre = estimate.difference - measured;
    set_interval(*change, std::min(0.0, centre - margin), std::max(0.0, centre + margin));
  }
}

}  // namespace proflens
