#include "fuzz/targets.h"

#include <algorithm>
#include <stdexcept>

namespace proflens::fuzz {

std::vector<Target> all_targets() {
  std::vector<Target> targets = profile_targets();
  std::ranges::copy(binary_targets(), std::back_inserter(targets));
  return targets;
}

std::vector<std::string_view> parts_of(std::string_view input, std::size_t count) {
  std::vector<std::string_view> parts(count);
  for (std::string_view& part : parts) {
    part = input.substr(0, input.find(part_separator));
    input.remove_prefix(std::min(input.size(), part.size() + part_separator.size()));
  }
  return parts;
}

void require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error("this does not hold: " + std::string(property));
}

}  // namespace proflens::fuzz
