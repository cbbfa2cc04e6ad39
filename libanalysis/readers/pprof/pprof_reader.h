// pprof_reader.h: reads pprof's protocol buffers.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_pprof(Bytes head);
[[nodiscard]] Profile read_pprof(Input& input, const LoadOptions& options);

}  // namespace proflens
