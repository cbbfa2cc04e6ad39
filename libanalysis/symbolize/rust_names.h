// rust_names.h: demangles Rust's v0 names, within bounds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace proflens {

// `symbol` begins with "_R". Empty if it is malformed, or would be longer than a name may be.
[[nodiscard]] std::optional<std::string> demangle_rust(std::string_view symbol);

}  // namespace proflens
