// symbolize.h: turns addresses into functions, source lines and inline frames.
#pragma once

#include "model/load_options.h"
#include "model/profile_builder.h"
#include "symbolize/raw_profile.h"

namespace proflens {

// Names every frame that a sample uses, and adds the findings about missing, changed and stripped binaries.
[[nodiscard]] Profile symbolize(RawProfile raw, const LoadOptions& options);

// A reader can have the tables of a large binary read on another thread, long before symbolize() needs them.
[[nodiscard]] bool is_slow_to_name(const Binary& binary);
void prepare_to_name(const Binary& binary, const LoadOptions& options);

// For inputs without stacks: the location of each address in the function whose symbol covers it, with no inline
// frames. Addresses may repeat, in any order.
[[nodiscard]] std::vector<LocationId> locate_addresses(ProfileBuilder& builder, ModuleId module, const ModuleCode& code,
                                                       std::span<const Address> addresses, const LoadOptions& options);

}  // namespace proflens
