// perf_script_reader.h: reads the text that `perf script` prints.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_perf_script(Bytes head);
[[nodiscard]] Profile read_perf_script(Input& input, const LoadOptions& options);

}  // namespace proflens
