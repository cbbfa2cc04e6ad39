// used_stacks.h: tells the stacks that samples use from the rest of the table.
#pragma once

#include "model/profile.h"

namespace proflens {

// Marks `stack` and those above it. A mark must convert to true, and Mark() to false.
template <class Mark>
void mark_with_callers(const StackTable& stacks, StackId stack, Mark mark, IdVector<StackId, Mark>& marks) {
  for (; stack && !marks[stack]; stack = stacks.parent(stack)) marks[stack] = mark;
}

// Gives `mark` to each stack that a sample of `metric` ends in or passes through.
template <class Mark = std::uint8_t>
[[nodiscard]] IdVector<StackId, Mark> mark_used_stacks(const Profile& profile, MetricId metric, Mark mark = 1) {
  IdVector<StackId, Mark> marks(profile.stacks.size());
  for (const Sample& sample : profile.samples) {
    if (sample.metric == metric) mark_with_callers(profile.stacks, sample.stack, mark, marks);
  }
  return marks;
}

}  // namespace proflens
