// oprofile_reader.h: reads the output of `opreport --xml`.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_oprofile(Bytes head);
[[nodiscard]] Profile read_oprofile(Input& input, const LoadOptions& options);

}  // namespace proflens
