// finding.h: something that limits how far a profile can be trusted, and what to do about it.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "model/cost.h"

namespace proflens {

enum class Severity { note, warning, error };

struct Finding {
  // Stable, for scripts: "no-frame-pointers".
  std::string code;
  Severity severity = Severity::note;
  // The part of the total cost that is touched, from 0 to 1.
  double share = 0;
  std::string message;
  std::string fix;
  std::string example;
  // What is to blame: module paths and function names, as the profile has them.
  std::vector<std::string> modules;
  std::vector<std::string> functions;
  // None if the finding holds for every event.
  MetricId metric;

  bool operator==(const Finding&) const = default;
};

[[nodiscard]] constexpr std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

// `part` over `whole`, kept between 0 and 1.
[[nodiscard]] constexpr double share_of(double part, double whole) {
  return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

// For faults that matter only when they touch enough of the cost.
[[nodiscard]] constexpr Severity severity_by_share(double share) {
  return share >= 0.02 ? Severity::warning : Severity::note;
}

}  // namespace proflens
