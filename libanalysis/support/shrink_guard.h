// shrink_guard.h: turns the SIGBUS of a mapped file that shrank into zeros and a flag.
#pragma once

#include "support/bytes.h"

namespace proflens::shrink_guard {

void watch(Bytes mapping);
void forget(Bytes mapping);
[[nodiscard]] bool has_shrunk(Bytes mapping, const std::string& path, std::uint64_t inode);

}  // namespace proflens::shrink_guard
