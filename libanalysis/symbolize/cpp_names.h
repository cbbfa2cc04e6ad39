// cpp_names.h: demangles C++ symbols with LLVM's parser, taught GCC's dialect and kept within bounds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace proflens {

// None if the symbol is malformed, or would expand past the limit for names.
[[nodiscard]] std::optional<std::string> demangle_cpp(std::string_view symbol);

}  // namespace proflens
