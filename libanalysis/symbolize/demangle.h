// demangle.h: readable names of C++ and Rust symbols.
#pragma once

#include <string>
#include <string_view>

namespace proflens {

[[nodiscard]] bool is_mangled(std::string_view symbol);
// Where a clone's suffix or a version begins; the symbol's size if it has none.
[[nodiscard]] std::size_t suffix_start(std::string_view symbol);
// Whether no other function of a binary can have this mangled name. False where in doubt.
[[nodiscard]] bool is_unique_in_binary(std::string_view symbol);

// Any other name comes back as it is. A clone suffix such as ".isra.0" and "@plt" stay on the end.
[[nodiscard]] std::string demangle(std::string_view symbol);

}  // namespace proflens
