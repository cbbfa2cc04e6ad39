// drawn_profile.h: profiles written as text, so that a test shows its stacks.
#pragma once

#include <map>
#include <string>

#include "model/profile.h"

namespace proflens::test {

// One "root;...;leaf WEIGHT" a line. The weight is also the number of samples.
[[nodiscard]] Profile draw_stacks(std::string_view text);
// Lines of "function SELF" and "caller>callee CALLS" or "caller>callee CALLS COST".
[[nodiscard]] Profile draw_arcs(std::string_view text);

// Fails the test if there is no such function.
[[nodiscard]] FunctionId id_of(const Profile& profile, std::string_view name);

using Stacks = std::map<std::string, Cost>;
// The cost of each "root;...;leaf".
[[nodiscard]] Stacks stacks_of(const Profile& profile, MetricId metric = MetricId(0));

}  // namespace proflens::test
