// dump_unwinder.h: unwinds the stack dumps of a batch side by side. Nearly every step of one walk would wait for
// memory.
#pragma once

#include "readers/perf/frame_cache.h"
#include "unwind/unwinder.h"

namespace proflens::perf {

struct UnwoundStack {
  // Innermost first.
  std::vector<LocalFrameId> frames;
  // One for each frame, if they are kept.
  std::vector<ProcessAddress> stack_pointers;
  ProcessAddress innermost_stack_pointer;
  ProcessAddress outermost_stack_pointer;
  FrameKind end = FrameKind::unwound_to_entry;
};

class DumpUnwinder {
 public:
  DumpUnwinder(FrameCache& frames, bool keep_stack_pointers)
      : frames_(frames), keep_stack_pointers_(keep_stack_pointers) {}

  void clear() {
    walks_.clear();
    taken_ = 0;
  }
  void add(const SampleJob& job, const Unwinder& unwinder);
  void run();
  // Null if the job was not added. Jobs must be asked for in their order.
  const UnwoundStack* take(const SampleJob& job) {
    return taken_ < walks_.size() && walks_[taken_].job == &job ? &stacks_[taken_++] : nullptr;
  }

 private:
  struct Walk {
    const SampleJob* job;
    UnwoundStack* stack;
    std::uint32_t version;
    CompactRule rule;
    Unwinder unwinder;

    [[nodiscard]] FrameCache::Key key() const {
      return {unwinder.state().program_counter, version, unwinder.kind(), unwinder.origin()};
    }
  };

  void add_frame(Walk& walk, const FrameCache::Entry& entry) const;
  void add_frames();
  void step_all();

  FrameCache& frames_;
  bool keep_stack_pointers_;
  std::vector<Walk> walks_;
  // By walk. They outlast a batch, for their capacity.
  std::vector<UnwoundStack> stacks_;
  std::vector<Walk*> active_;
  std::vector<std::pair<Walk*, FrameCache::Located>> uncached_;
  std::size_t taken_ = 0;
};

}  // namespace proflens::perf
