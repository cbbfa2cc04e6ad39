// short_name.h: fits long C++ and Rust names into a label.
#pragma once

#include <string>
#include <string_view>

namespace proflens {

// Of a long name, drops the return type and puts "…" for template arguments and parameters.
[[nodiscard]] std::string short_name(std::string_view name);

// At most `limit` characters of valid UTF-8; the last is "…" if any were cut.
[[nodiscard]] std::string cut_to(std::string_view text, std::size_t limit);

}  // namespace proflens
