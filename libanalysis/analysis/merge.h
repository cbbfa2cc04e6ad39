// merge.h: the sum of several profiles.
#pragma once

#include <memory>

#include "model/profile.h"

namespace proflens {

// Functions are matched by name, module and file, and events by name. Profiles of different kinds, such as stacks and
// arcs, give estimated stacks. If all have a timeline, they start together on it.
class ProfileMerger {
 public:
  ProfileMerger();
  ~ProfileMerger();

  // Throws an Error if an event has another unit than before, or a sum overflows.
  void add(Profile profile);
  [[nodiscard]] Profile finish() &&;

 private:
  class Sum;
  std::unique_ptr<Sum> sum_;
};

[[nodiscard]] Profile merge_profiles(std::vector<Profile> profiles);

}  // namespace proflens
