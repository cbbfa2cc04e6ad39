// callgrind_reader.h: reads the callgrind format and its dialects.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_callgrind(Bytes head);
[[nodiscard]] Profile read_callgrind(Input& input, const LoadOptions& options);

}  // namespace proflens
