#include "readers/perf/dump_unwinder.h"

namespace proflens::perf {

void DumpUnwinder::add(const SampleJob& job, const Unwinder& unwinder) {
  frames_.prepare(walks_.emplace_back(Walk{&job, nullptr, job.user->version, {}, unwinder}).key());
}

void DumpUnwinder::run() {
  if (stacks_.size() < walks_.size()) stacks_.resize(walks_.size());
  active_.clear();
  for (Walk& walk : walks_) {
    walk.stack = &stacks_[active_.size()];
    active_.push_back(&walk);
  }
  while (!active_.empty()) {
    add_frames();
    step_all();
  }
}

inline void DumpUnwinder::add_frame(Walk& walk, const FrameCache::Entry& entry) const {
  UnwoundStack& stack = *walk.stack;
  stack.outermost_stack_pointer = ProcessAddress(walk.unwinder.state().stack_pointer);
  if (walk.unwinder.depth() == 0) {
    stack.frames.clear();
    stack.stack_pointers.clear();
    stack.innermost_stack_pointer = stack.outermost_stack_pointer;
  }
  stack.frames.push_back(entry.frame);
  if (keep_stack_pointers_) stack.stack_pointers.push_back(stack.outermost_stack_pointer);
  walk.rule = entry.rule;
  walk.unwinder.prepare(walk.rule);
}

void DumpUnwinder::add_frames() {
  uncached_.clear();
  for (Walk* walk : active_) {
    const FrameCache::Entry* entry = frames_.find_cached(walk->key());
    if (entry && entry->has_rule) [[likely]] {
      add_frame(*walk, *entry);
    } else {
      uncached_.emplace_back(walk, frames_.locate({walk->job->user}, walk->key(), walk->job->sample.time));
    }
  }
  using enum UnwindTable::Depth;
  for (const auto depth : {index, table, description}) {
    for (const auto& [walk, located] : uncached_) frames_.prepare_rule(located, depth);
  }
  for (const auto& [walk, located] : uncached_) add_frame(*walk, frames_.add_with_rule(located));
}

void DumpUnwinder::step_all() {
  std::size_t kept = 0;
  for (Walk* walk : active_) {
    walk->unwinder.step(walk->rule, [&] { return frames_.full_rule(walk->stack->frames.back()); });
    if (const std::optional<FrameKind> end = walk->unwinder.end()) {
      walk->stack->end = *end;
    } else {
      frames_.prepare(walk->key());
      active_[kept++] = walk;
    }
  }
  active_.resize(kept);
}

}  // namespace proflens::perf
