// perf_reader.h: reads perf.data, in all its layouts.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_perf(Bytes head);
[[nodiscard]] Profile read_perf(Input& input, const LoadOptions& options);

}  // namespace proflens
