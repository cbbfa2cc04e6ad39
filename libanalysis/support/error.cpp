#include "support/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace proflens {

Error file_error(std::string_view file, std::string_view cause) { return Error(fmt::format("{}: {}", file, cause)); }

Error error_at_offset(std::string_view file, std::uint64_t offset, std::string_view cause) {
  return file_error(file, fmt::format("offset {}: {}", offset, cause));
}

Error error_at_line(std::string_view file, std::uint64_t line, std::string_view cause) {
  return file_error(file, fmt::format("line {}: {}", line, cause));
}

Error system_error(std::string_view file, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  return file_error(file, fmt::format("cannot {}: {}", action, reason));
}

}  // namespace proflens
