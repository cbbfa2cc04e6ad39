// figures.h: what a picture or a table shows of one function, call or path, of a profile or of a comparison.
#pragma once

#include "analysis/diff/diff.h"

namespace proflens {

// Of a single profile, only the `after` members are set.
struct Figures {
  // None for the whole profile.
  FunctionId function;
  Change self;
  Change inclusive;
  CallCounts calls;
  Presence presence = Presence::both;
  Origin origin = Origin::recorded;
  bool inlined = false;
  // False for a call or a bottom-up path, whose one cost is in `inclusive`.
  bool has_self = true;
  // False for a sum that the comparison did not test, and that so has no verdict.
  bool tested = true;
};

// How large a cost is drawn: by its magnitude, on the side where that is greater.
[[nodiscard]] inline double size_of(const Change& change) {
  const auto magnitude = [](Cost cost) { return cost < 0 ? -static_cast<double>(cost) : static_cast<double>(cost); };
  return magnitude(change.before) > magnitude(change.after) ? magnitude(change.before) : magnitude(change.after);
}

// The sum has no interval and no verdict.
inline void add_costs(Change& sum, const Change& change) {
  sum.before += change.before;
  sum.after += change.after;
}

}  // namespace proflens
