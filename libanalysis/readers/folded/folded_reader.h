// folded_reader.h: reads folded stacks.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_folded(Bytes head);
[[nodiscard]] Profile read_folded(Input& input, const LoadOptions& options);

}  // namespace proflens
