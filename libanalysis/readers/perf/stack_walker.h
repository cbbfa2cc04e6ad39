// stack_walker.h: the parallel stage. It turns each sample's chain, branches or stack dump into frames.
#pragma once

#include <array>

#include "readers/perf/frame_cache.h"
#include "unwind/unwinder.h"

namespace proflens::perf {

class StackWalker {
 public:
  StackWalker(ModuleCatalog& modules, std::endian order, bool keep_stack_pointers)
      : foreign_(modules.foreign()), frames_(modules), order_(order), keep_stack_pointers_(keep_stack_pointers) {}

  void walk(SampleBatch& batch);

 private:
  struct Lane {
    // Outermost first.
    std::vector<LocalFrameId> stack;
    // The user chain that it came from, if its frames can be used again.
    Words chain;
    std::uint32_t version = 0;
  };
  class UnwoundFrames;

  void walk(SampleJob& job, SampleBatch& batch);
  // Returns the user part of the chain.
  Words add_kernel_frames(const SampleJob& job, const SampleBatch& batch);
  // Returns how many outer frames of the lane are right, and so were not added.
  std::size_t add_user_chain(const SampleJob& job, const SampleBatch& batch, Words chain, std::uint64_t link_register,
                             const Lane& lane);
  void add_branch_call_stack(const SampleJob& job, Words chain, Words branches);
  void add_unwound_frames(SampleJob& job, SampleBatch& batch, const Registers& registers, Bytes stack,
                          Architecture architecture);
  void add_branches(const SampleJob& job, SampleBatch& batch, Words branches);
  void add_address(const SampleJob& job, const SampleBatch& batch, CpuMode mode, std::uint64_t address, FrameKind kind);

  CodeModule& foreign_;
  FrameCache frames_;
  std::endian order_;
  bool keep_stack_pointers_;
  std::array<Lane, lane_count> lanes_;
  // Of the current sample, leaf first.
  std::vector<LocalFrameId> stack_;
  std::vector<ProcessAddress> stack_pointers_;
  // How many bytes of its dump the last stack used.
  std::size_t last_depth_ = 0;
};

}  // namespace proflens::perf
