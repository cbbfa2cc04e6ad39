#include "analysis/diff/stable_names.h"

#include <re2/re2.h>

#include "model/profile.h"
#include "support/text.h"

namespace proflens {

std::string stable_function_name(std::string_view name) {
  // GCC's and LLVM's suffixes, bare or as their demanglers print them; then Rust's legacy hash and symbol versions.
  static const RE2 suffixes(
      R"((?:\.(?:isra|constprop|part|llvm|lto_priv|__uniq|__part|specialized|clone|localalias|cold)(?:\.[0-9A-F]+)+)"
      R"(|\.cold|\.localalias|\.argprom|\.argelim| \[clone \.[^\]]*\]| \(\.[a-z_][^)/:]*\)|::h[0-9a-f]{16})"
      R"(|@@?[A-Z][A-Z_]*_[0-9.]+)+$)",
      RE2::Latin1);
  static const RE2 mangled_rust_hash("17h[0-9a-f]{16}E$", RE2::Latin1);
  static const RE2 crate_hash(R"(\[[0-9a-f]{12,16}\]::)", RE2::Latin1);

  std::string stable(name);
  // Most names have nothing to strip, and these tests are far quicker than a match.
  if (contains(name, ".") || contains(name, "::h")) RE2::Replace(&stable, suffixes, "");
  if (name.starts_with("_ZN")) RE2::Replace(&stable, mangled_rust_hash, "E");
  if (contains(name, "]::")) RE2::GlobalReplace(&stable, crate_hash, "::");
  return stable.empty() ? std::string(name) : stable;
}

bool is_jit_module(std::string_view path) {
  static const RE2 jit(R"(perf-\d+\.map|jit-\d+\.dump|jitted-\d+-\d+\.so|\[JIT\].*)", RE2::Latin1);
  return RE2::FullMatch(std::string(base_name(path)), jit);
}

std::string stable_module_name(std::string_view path) {
  static const RE2 library_version(R"((?:-[0-9a-f]{8,16}|[-.]\d+[a-z]?|\d+(?:\.\d+)+)*\.so(?:\.[\w.]+)?$)",
                                   RE2::Latin1);
  static const RE2 python_tag(R"(\.cpython-\d+\w*-)", RE2::Latin1);

  if (is_jit_module(path)) return "[jit]";
  constexpr std::string_view deleted = " (deleted)";
  if (path.ends_with(deleted)) path.remove_suffix(deleted.size());
  if (is_kernel_image(path)) return "[kernel]";
  std::string stable(base_name(path));
  RE2::Replace(&stable, library_version, ".so");
  RE2::Replace(&stable, python_tag, ".cpython-");
  return stable;
}

}  // namespace proflens
