#include "analysis/function_search.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <functional>

#include "support/error.h"
#include "support/text.h"

namespace proflens {

FunctionSet functions_matching(const Profile& profile, const std::string& pattern) {
  const RE2 expression(pattern, RE2::Quiet);
  if (!expression.ok()) throw Error(fmt::format("'{}' is not a regular expression: {}", pattern, expression.error()));
  FunctionSet matching;
  for (const Function& function : profile.functions) matching.add(RE2::PartialMatch(function.name, expression));
  return matching;
}

std::vector<FunctionId> functions_named(const Profile& profile, std::string_view name) {
  const auto is_exactly = [&](const Function& function) {
    return function.name == name || function.mangled_name == name;
  };
  const auto is_but_for_suffix = [&](const Function& function) {
    return function.name.starts_with(name) && function.name.find_first_of("(.", name.size()) == name.size();
  };
  const auto has_text = [&](const Function& function) { return contains(function.name, name); };
  for (const auto& fits :
       std::initializer_list<std::function<bool(const Function&)>>{is_exactly, is_but_for_suffix, has_text}) {
    std::vector<FunctionId> found;
    for (const FunctionId function : profile.functions.ids()) {
      if (!name.empty() && fits(profile.functions[function])) found.push_back(function);
    }
    if (!found.empty()) return found;
  }
  throw file_error(profile.description.source, fmt::format("no function has '{}' in its name", name));
}

}  // namespace proflens
