#include "analysis/stack_walk.h"

namespace proflens {

StackWalk::StackWalk(const Profile& profile, MetricId metric)
    : stacks_(profile.stacks), links_(stacks_.size()), costs_(stacks_.size()) {
  for (const Sample& sample : profile.samples) {
    if (metric && sample.metric != metric) continue;
    links_[sample.stack].used = true;
    if (metric) costs_[sample.stack].self += sample.weight;
  }
  for (const StackId stack : stacks_.ids().reversed()) {
    if (!links_[stack].used) continue;
    costs_[stack].inclusive += costs_[stack].self;
    const StackId parent = stacks_.parent(stack);
    links_[stack].next_sibling = std::exchange(parent ? links_[parent].first_child : first_root_, stack);
    if (!parent) continue;
    links_[parent].used = true;
    costs_[parent].inclusive += costs_[stack].inclusive;
  }
}

}  // namespace proflens
