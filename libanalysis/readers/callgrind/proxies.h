// proxies.h: the extra functions that make our callgrind export free of cycles, and that our reader folds back.
#pragma once

#include <string_view>

namespace proflens::callgrind_proxy {

// Header lines that say how to read the file.
inline constexpr std::string_view has_proxies = "desc: Cycles: removed by proflens, using proxy functions";
inline constexpr std::string_view counts_are_placeholders = "desc: Call counts: placeholders, not real";
inline constexpr std::string_view costs_are_estimated = "desc: Inclusive costs: estimated";
// Followed by "COLUMN DECIMALS exact|sampled SAMPLES|- UNIT NAME": what the format cannot say of an event.
// COLUMN is its word on the `events:` line. A space in UNIT is written as an underscore.
inline constexpr std::string_view event = "desc: Event: ";

// The one caller of every outermost frame. Its calls are not real. With it, the calls into any function that is no
// proxy add up to exactly its inclusive cost.
inline constexpr std::string_view root = "[root]";

// Suffixes. No proxy has a self cost, and each has the object and file of the function that it stands for.
// Called instead of a function that is already on the stack.
inline constexpr std::string_view reentered = "'2";
// Called instead of a function where the call would close a cycle.
inline constexpr std::string_view cut = "'cut";
// As `cut`, for a call whose real count is 0, which cannot be written.
inline constexpr std::string_view uncounted = "'uncounted";
// Passes the cost of those two on to the function. Its call is not real.
inline constexpr std::string_view resumed = "'resumed";
// With a number, and before any other suffix: tells apart functions that KCachegrind would take for one.
inline constexpr std::string_view namesake = "'#";

// An unknown file is "???". It may be followed by more text, which keeps functions apart for callgrind_annotate.
inline constexpr std::string_view unknown_file = "???";

}  // namespace proflens::callgrind_proxy
