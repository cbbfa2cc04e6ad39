// stack_walk.h: visits the stacks that an event's samples use, depth first and without recursion.
#pragma once

#include "model/profile.h"

namespace proflens {

class StackWalk {
 public:
  // With no metric, the walk covers the stacks of every event, and has no costs.
  StackWalk(const Profile& profile, MetricId metric);

  [[nodiscard]] Cost self(StackId stack) const { return costs_[stack].self; }
  // With all the stacks below it.
  [[nodiscard]] Cost inclusive(StackId stack) const { return costs_[stack].inclusive; }

  // Calls enter(stack) before a stack's children, and leave(stack) after them.
  template <class Enter, class Leave>
  void run(Enter enter, Leave leave) const {
    for (StackId stack = first_root_; stack;) {
      enter(stack);
      if (const StackId child = links_[stack].first_child) {
        stack = child;
        continue;
      }
      for (; stack; stack = stacks_.parent(stack)) {
        leave(stack);
        if (const StackId sibling = links_[stack].next_sibling) {
          stack = sibling;
          break;
        }
      }
    }
  }

 private:
  struct Links {
    StackId first_child;
    StackId next_sibling;
    bool used = false;
  };
  struct Costs {
    Cost self = 0;
    Cost inclusive = 0;
  };

  const StackTable& stacks_;
  IdVector<StackId, Links> links_;
  IdVector<StackId, Costs> costs_;
  StackId first_root_;
};

}  // namespace proflens
