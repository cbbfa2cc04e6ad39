// gmon_reader.h: reads gmon.out, with its executable.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_gmon(Bytes head);
[[nodiscard]] Profile read_gmon(Input& input, const LoadOptions& options);

}  // namespace proflens
