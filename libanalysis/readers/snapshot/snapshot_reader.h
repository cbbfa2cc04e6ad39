// snapshot_reader.h: reads proflens's own snapshots.
#pragma once

#include "model/load_options.h"
#include "model/profile.h"
#include "support/input.h"

namespace proflens {

[[nodiscard]] bool looks_like_snapshot(Bytes head);
[[nodiscard]] Profile read_snapshot(Input& input, const LoadOptions& options);

}  // namespace proflens
