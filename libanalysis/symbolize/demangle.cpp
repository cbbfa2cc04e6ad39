#include "symbolize/demangle.h"

#include <algorithm>
#include <optional>

#include "support/text.h"
#include "symbolize/cpp_names.h"
#include "symbolize/rust_names.h"

namespace proflens {
namespace {

// LLVM's demanglers recurse on the nesting of a name, which its length bounds.
constexpr std::size_t longest_demangled_symbol = 8192;
// With a number, GCC's name for a type that has none. Each unit counts its own.
constexpr std::string_view unnamed_type = "._anon_";

// The character that Rust's legacy mangling writes as $CODE$.
std::optional<char> rust_escape(std::string_view code) {
  constexpr std::pair<std::string_view, char> named[] = {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'},
                                                         {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}};
  for (const auto& [name, character] : named) {
    if (name == code) return character;
  }
  const auto number = code.starts_with('u') ? parse_integer<std::int8_t>(code.substr(1), 16) : std::nullopt;
  return number >= ' ' ? std::optional<char>(*number) : std::nullopt;
}

void append_rust_component(std::string_view text, std::string& name) {
  if (text.starts_with("_$")) text.remove_prefix(1);
  while (!text.empty()) {
    const std::size_t close = text.front() == '$' ? text.find('$', 1) : std::string_view::npos;
    const auto escaped = close == std::string_view::npos ? std::nullopt : rust_escape(text.substr(1, close - 1));
    if (escaped) {
      name += *escaped;
      text.remove_prefix(close + 1);
    } else if (text.starts_with("..")) {
      name += "::";
      text.remove_prefix(2);
    } else {
      name += text.front();
      text.remove_prefix(1);
    }
  }
}

bool is_rust_hash(std::string_view component) {
  return component.size() == 17 && component.front() == 'h' && parse_integer<std::uint64_t>(component.substr(1), 16);
}

// _ZN, components with their lengths, of which the last is a hash, and E. LLVM would take it for C++.
std::optional<std::string> demangle_legacy_rust(std::string_view symbol) {
  const bool has_its_end = symbol.ends_with('E') || suffix_start(symbol) < symbol.size();
  if (!symbol.starts_with("_ZN") || !has_its_end || !contains(symbol, "17h")) return std::nullopt;
  std::string name;
  for (std::string_view rest = symbol.substr(3);;) {
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    const auto length = parse_integer<std::size_t>(rest.substr(0, digits));
    if (!length || *length > rest.size() - digits) return std::nullopt;
    const std::string_view component = rest.substr(digits, *length);
    rest.remove_prefix(digits + *length);
    if (!name.empty() && is_rust_hash(component) && (rest == "E" || rest.starts_with("E.") || rest.starts_with("E@"))) {
      return name.append(rest.substr(1));
    }
    if (!name.empty()) name += "::";
    append_rust_component(component, name);
  }
}

}  // namespace

bool is_mangled(std::string_view symbol) {
  return symbol.starts_with("_Z") ||
         (symbol.size() > 2 && symbol.starts_with("_R") && contains("CINMXY", symbol.substr(2, 1)));
}

std::size_t suffix_start(std::string_view symbol) {
  std::size_t dot = symbol.find('.');
  while (dot != std::string_view::npos && symbol.substr(dot).starts_with(unnamed_type)) dot = symbol.find('.', dot + 1);
  return std::min({dot, symbol.find('@'), symbol.size()});
}

bool is_unique_in_binary(std::string_view symbol) {
  if (symbol.starts_with("_R") || demangle_legacy_rust(symbol)) return true;
  // C++ marks what is local to a file with an unnamed namespace or type, Clang's $_N, or an L before a name's length.
  for (std::size_t at = symbol.find('L'); at < symbol.size() - 1; at = symbol.find('L', at + 1)) {
    if (symbol[at + 1] >= '0' && symbol[at + 1] <= '9') return false;
  }
  return !contains(symbol, "GLOBAL__N") && !contains(symbol, "$_") && !contains(symbol, unnamed_type);
}

std::string demangle(std::string_view symbol) {
  if (!is_mangled(symbol) || symbol.size() > longest_demangled_symbol) return std::string(symbol);
  if (std::optional<std::string> name = demangle_legacy_rust(symbol)) return std::move(*name);
  const std::string_view plain = symbol.substr(0, suffix_start(symbol));
  std::optional<std::string> name = plain[1] == 'R' ? demangle_rust(plain) : demangle_cpp(plain);
  return name ? std::move(name->append(symbol.substr(plain.size()))) : std::string(symbol);
}

}  // namespace proflens
