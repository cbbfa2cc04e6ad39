// function_search.h: finds functions by what a user typed.
#pragma once

#include <string>
#include <vector>

#include "model/profile.h"

namespace proflens {

using FunctionSet = IdVector<FunctionId, bool>;

// Those with `pattern` somewhere in their name. Throws an Error if it is no regular expression.
[[nodiscard]] FunctionSet functions_matching(const Profile& profile, const std::string& pattern);

// Those of exactly this name or mangled name; failing that, of this name without parameters or a clone suffix; failing
// that, with this text in their name. Throws an Error if there is none.
[[nodiscard]] std::vector<FunctionId> functions_named(const Profile& profile, std::string_view name);

}  // namespace proflens
