// line_costs.h: where in its source a function's cost is.
#pragma once

#include <span>
#include <vector>

#include "model/profile.h"

namespace proflens {

struct LineCall {
  FunctionId callee;
  Cost cost = 0;
  // Meaningful if LineCosts::has_calls.
  std::uint64_t calls = 0;
  // The callee's code was put into this line.
  bool inlined = false;
};

struct LineCost {
  // None and 0 where the profile does not say.
  FileId file;
  std::uint32_t line = 0;
  Cost self = 0;
  // With everything that is called or inlined here. A sample counts once, however often the line is in its stack.
  Cost inclusive = 0;
  // By falling cost.
  std::vector<LineCall> calls;
};

struct LineCosts {
  // By file, the first function's own file first, and then by line.
  std::vector<LineCost> lines;
  // Of the functions together.
  Cost self = 0;
  Cost inclusive = 0;
  bool has_calls = false;
  // Whether inclusive costs are estimated, not measured.
  bool estimated = false;
};

// Several functions count as one, such as the clones or the instances of a template.
[[nodiscard]] LineCosts line_costs(const Profile& profile, MetricId metric, std::span<const FunctionId> functions);

}  // namespace proflens
