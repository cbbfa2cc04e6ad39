// highlight.h: the functions that a search or a finding points at.
#pragma once

#include "analysis/function_search.h"

namespace proflens {

// Ignores case. Takes `text` literally if some name contains it, since names are full of brackets and stars; otherwise
// as a regular expression, if it is one.
[[nodiscard]] FunctionSet functions_found_by(const Profile& profile, const std::string& text);

// The functions that the finding names or, if it names none, those of its modules.
[[nodiscard]] FunctionSet functions_concerned(const Profile& profile, const Finding& finding);

// An expression for Selection::focus or hide that matches exactly this name.
[[nodiscard]] std::string pattern_for(std::string_view name);

}  // namespace proflens
