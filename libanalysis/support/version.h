// version.h: the release of this library.
#pragma once

#include <string_view>

namespace proflens {

[[nodiscard]] std::string_view version();

}  // namespace proflens
