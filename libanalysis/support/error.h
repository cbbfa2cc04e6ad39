// error.h: failures whose message is meant for the user.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace proflens {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "FILE: CAUSE"
[[nodiscard]] Error file_error(std::string_view file, std::string_view cause);
// "FILE: offset N: CAUSE"
[[nodiscard]] Error error_at_offset(std::string_view file, std::uint64_t offset, std::string_view cause);
// "FILE: line N: CAUSE"
[[nodiscard]] Error error_at_line(std::string_view file, std::uint64_t line, std::string_view cause);
// "FILE: cannot ACTION: " and the text of errno.
[[nodiscard]] Error system_error(std::string_view file, std::string_view action);

}  // namespace proflens
