// stack_walker.h: the parallel stage. It turns each sample's chain, branches or stack dump into frames.
#pragma once

#include <array>

#include "readers/perf/dump_unwinder.h"

namespace proflens::perf {

class StackWalker {
 public:
  StackWalker(ModuleCatalog& modules, std::endian order, bool keep_stack_pointers)
      : foreign_(modules.foreign()), frames_(modules), dumps_(frames_, keep_stack_pointers), order_(order) {}

  void walk(SampleBatch& batch);

 private:
  struct Lane {
    // Outermost first.
    std::vector<LocalFrameId> stack;
    // The user chain that it came from, if its frames can be used again.
    Words chain;
    std::uint32_t version = 0;
  };

  void unwind_dumps(const SampleBatch& batch);
  // Empty if it is damaged.
  [[nodiscard]] std::optional<SampleTail> tail_of(const SampleJob& job) const;
  void walk(SampleJob& job, SampleBatch& batch);
  // Returns the user part of the chain.
  Words add_kernel_frames(const SampleJob& job, const SampleBatch& batch);
  // Returns how many outer frames of the lane are right, and so were not added.
  std::size_t add_user_chain(const SampleJob& job, const SampleBatch& batch, Words chain, std::uint64_t link_register,
                             const Lane& lane);
  void add_branch_call_stack(const SampleJob& job, Words chain, Words branches);
  void add_unwound_frames(SampleJob& job, SampleBatch& batch, const UnwoundStack& unwound, Bytes dump);
  void add_branches(const SampleJob& job, SampleBatch& batch, Words branches);
  void add_address(const SampleJob& job, const SampleBatch& batch, CpuMode mode, std::uint64_t address, FrameKind kind);

  CodeModule& foreign_;
  FrameCache frames_;
  DumpUnwinder dumps_;
  std::endian order_;
  std::array<Lane, lane_count> lanes_;
  // Of the current sample, leaf first.
  std::vector<LocalFrameId> stack_;
};

}  // namespace proflens::perf
