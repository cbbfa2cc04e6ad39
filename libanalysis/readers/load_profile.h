// load_profile.h: reads a profile of any supported format, which is recognised from its content.
#pragma once

#include <string>

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

// "-" is standard input. Throws an Error that names the file, the place and the cause.
[[nodiscard]] Profile load_profile(const std::string& path, const LoadOptions& options = {});
[[nodiscard]] Profile load_profile(Input input, const LoadOptions& options = {});

}  // namespace proflens
