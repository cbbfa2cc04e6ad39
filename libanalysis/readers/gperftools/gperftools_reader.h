// gperftools_reader.h: reads gperftools CPU profiles.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_gperftools(Bytes head);
[[nodiscard]] Profile read_gperftools(Input& input, const LoadOptions& options);

}  // namespace proflens
