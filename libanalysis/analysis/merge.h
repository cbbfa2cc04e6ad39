// merge.h: the sum of several profiles.
#pragma once

#include "model/profile.h"

namespace proflens {

// Functions are matched by name, module and file, and events by name.
[[nodiscard]] Profile merge_profiles(std::vector<Profile> profiles);

}  // namespace proflens
