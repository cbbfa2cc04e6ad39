// stable_names.h: names of functions and modules without the parts that differ from build to build.
#pragma once

#include <string>
#include <string_view>

namespace proflens {

// Without clone suffixes, Rust hashes and symbol versions: "parse.isra.0" gives "parse".
[[nodiscard]] std::string stable_function_name(std::string_view name);

// Without folder, version and process id: "/usr/lib/libz.so.1.2.13" gives "libz.so".
[[nodiscard]] std::string stable_module_name(std::string_view path);

// Whether the module holds JIT code, and is named after the process that made it.
[[nodiscard]] bool is_jit_module(std::string_view path);

}  // namespace proflens
