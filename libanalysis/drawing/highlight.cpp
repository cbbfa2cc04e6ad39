#include "drawing/highlight.h"

#include <llvm/Support/JSON.h>

#include <algorithm>
#include <set>

#include "support/error.h"

namespace proflens {
namespace {

// RE2::QuoteMeta would also escape colons and blanks, in a pattern that the user gets to see and edit.
std::string literal(std::string_view text) {
  // A pattern must be UTF-8. In a name that is not, each byte beyond ASCII is matched as any byte.
  const bool is_utf8 = llvm::json::isUTF8(text);
  std::string pattern;
  for (const char character : text) {
    if (!is_utf8 && static_cast<unsigned char>(character) >= 0x80) {
      pattern += "\\C";
      continue;
    }
    if (std::string_view("\\^$.|?*+()[]{}").find(character) != std::string_view::npos) pattern += '\\';
    pattern += character;
  }
  return pattern;
}

}  // namespace

FunctionSet functions_found_by(const Profile& profile, const std::string& text) {
  try {
    FunctionSet found = functions_matching(profile, "(?i)" + literal(text));
    if (literal(text) == text || std::find(found.begin(), found.end(), true) != found.end()) return found;
    return functions_matching(profile, "(?i)" + text);
  } catch (const Error&) {
    // Half-typed expressions are normal here.
    return FunctionSet(profile.functions.size());
  }
}

FunctionSet functions_concerned(const Profile& profile, const Finding& finding) {
  const std::set<std::string_view> names(finding.functions.begin(), finding.functions.end());
  const std::set<std::string_view> modules(finding.modules.begin(), finding.modules.end());
  FunctionSet concerned(profile.functions.size());
  for (const FunctionId id : profile.functions.ids()) {
    const Function& function = profile.functions[id];
    concerned[id] =
        names.empty() ? modules.contains(profile.module_path(function.module)) : names.contains(function.name);
  }
  return concerned;
}

std::string pattern_for(std::string_view name) { return "^" + literal(name) + "$"; }

}  // namespace proflens
