// weight.h: the numbers of a folded file, which may have fractions, held exactly.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/profile.h"

namespace proflens::folded {

// In billionths.
__extension__ using Weight = __int128;

// Accepts "12", "-3", "0.25" and "1e+06". Throws an Error for a number that does not fit in 64 bits.
[[nodiscard]] std::optional<Weight> parse_weight(std::string_view text);

// Gives each sample of the profile its weight, with the fewest decimals that lose nothing and still fit.
void set_weights(std::span<const Weight> weights, Profile& profile);

}  // namespace proflens::folded
