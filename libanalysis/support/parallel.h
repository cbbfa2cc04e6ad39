// parallel.h: independent tasks spread over threads.
#pragma once

#include <cstddef>
#include <functional>

namespace proflens {

// `jobs`, or the number of usable cores if it is 0.
[[nodiscard]] unsigned resolve_jobs(unsigned jobs);

// Runs task(0) to task(count - 1), started in that order, on up to `jobs` threads, of which the caller is one.
// If tasks throw, the exception of the earliest is rethrown, so errors do not depend on `jobs`.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& task);

}  // namespace proflens
