#include "support/bytes.h"

#include <fmt/format.h>

namespace proflens {

std::string to_hex(Bytes bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

}  // namespace proflens
