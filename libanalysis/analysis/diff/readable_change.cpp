// readable_change.cpp: the figures of a diff, for people.
#include <fmt/core.h>

#include <cmath>

#include "analysis/diff/diff.h"

namespace proflens {

std::optional<double> Change::relative() const {
  if (before == 0) return std::nullopt;
  return static_cast<double>(difference()) / std::abs(static_cast<double>(before));
}

std::string readable_cost(Cost cost, const Diff& diff) {
  if (!diff.normalized) return readable_cost(cost, diff.metric());
  return readable_share(cost, std::llround(100 * std::pow(10.0, diff.metric().decimals)));
}

std::string readable_difference(Cost difference, const Diff& diff) {
  return (difference > 0 ? "+" : "") + readable_cost(difference, diff);
}

std::string readable_relative(const Change& change, Presence presence) {
  if (presence != Presence::both) return std::string(name_of(presence));
  const std::optional<double> relative = change.relative();
  return relative ? fmt::format("{:+.1f}%", 100 * *relative) : "-";
}

}  // namespace proflens
