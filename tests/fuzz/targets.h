// targets.h: the fuzz targets. Each takes any bytes; a crash, a hang or any exception is a fault.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/sandbox.h"

namespace proflens::fuzz {

struct Target {
  std::string_view name;
  // Returns whether the input was read, not refused.
  bool (*run)(std::string_view input, const Sandbox& sandbox);
};

[[nodiscard]] std::vector<Target> profile_targets();
[[nodiscard]] std::vector<Target> binary_targets();
[[nodiscard]] std::vector<Target> all_targets();

// An input that stands for several files or sections has this between them, so that each can grow and shrink.
inline constexpr std::string_view part_separator = "\n--8<--\n";
// Exactly `count` parts; those that are absent are empty.
[[nodiscard]] std::vector<std::string_view> parts_of(std::string_view input, std::size_t count);

// Throws std::logic_error, which no code under test catches.
void require(bool holds, std::string_view property);

}  // namespace proflens::fuzz
