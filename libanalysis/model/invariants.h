// invariants.h: what holds for every profile, whatever it was read from.
#pragma once

#include "model/profile.h"

namespace proflens {

// Checks every id, size and limit, then sets the totals. Throws an Error that names the source and the broken rule.
void check_and_total(Profile& profile);

}  // namespace proflens
