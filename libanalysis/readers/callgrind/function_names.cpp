#include "readers/callgrind/function_names.h"

#include <algorithm>
#include <array>
#include <utility>

#include "readers/callgrind/proxies.h"
#include "support/text.h"

namespace proflens::callgrind {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// The first apostrophe that is no part of the name itself. Rust's lifetimes, character literals and Python's
// <method 'read'> are inside brackets, and C++ has ::'lambda'(int).
std::size_t find_separator(std::string_view name) {
  if (!contains(name, "'")) return nowhere;
  std::size_t brackets = 0;
  std::size_t angles = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    switch (name[at]) {
      case '(':
      case '[':
      case '{':
        ++brackets;
        break;
      case ')':
      case ']':
      case '}':
        if (brackets > 0) --brackets;
        break;
      case '<':
      case '>':
        // Inside other brackets, they may be comparisons.
        if (brackets > 0 || name.substr(0, at).ends_with('-')) break;
        if (name.substr(0, at).ends_with("::operator") || name.substr(0, at).ends_with(" operator") ||
            name.substr(0, at) == "operator") {
          at = std::min(name.find_first_not_of("<=>", at), name.size()) - 1;
        } else if (name[at] == '<') {
          ++angles;
        } else if (angles > 0) {
          --angles;
        }
        break;
      case '\'':
        if (brackets > 0 || angles > 0) break;
        if (at > 0 && !name.substr(0, at).ends_with("::")) return at + 1 < name.size() ? at : nowhere;
        at = name.find('\'', at + 1);
        if (at == nowhere) return nowhere;
        break;
      default:
        break;
    }
  }
  return nowhere;
}

SplitName split_proxy(std::string_view name) {
  namespace proxy = callgrind_proxy;
  if (name == proxy::root) return {name, Role::root};
  constexpr std::array<std::pair<std::string_view, Role>, 4> roles{{{proxy::reentered, Role::reentered},
                                                                    {proxy::cut, Role::cut},
                                                                    {proxy::uncounted, Role::uncounted},
                                                                    {proxy::resumed, Role::resumed}}};
  for (const auto& [suffix, role] : roles) {
    if (name.ends_with(suffix)) return {name.substr(0, name.size() - suffix.size()), role};
  }
  return {name};
}

std::string_view without_namesake_number(std::string_view name) {
  const std::size_t at = name.rfind(callgrind_proxy::namesake);
  const bool numbered = at != nowhere && parse_integer<unsigned>(name.substr(at + callgrind_proxy::namesake.size()));
  return numbered ? name.substr(0, at) : name;
}

}  // namespace

SplitName split_name(std::string_view name, Suffixes suffixes) {
  if (suffixes == Suffixes::namesakes || suffixes == Suffixes::namesakes_and_proxies) {
    const SplitName split = suffixes == Suffixes::namesakes ? SplitName{name} : split_proxy(name);
    return {without_namesake_number(split.function), split.role};
  }
  const std::size_t separator = find_separator(name);
  if (separator == nowhere) return {name};
  const std::string_view rest = name.substr(separator + 1);
  if (parse_integer<unsigned>(rest.substr(0, rest.find('\''))).value_or(0) >= 2) {
    return {name.substr(0, separator), Role::reentered};
  }
  return {suffixes == Suffixes::recursion_and_callers ? name.substr(0, separator) : name};
}

}  // namespace proflens::callgrind
