// sample_batch.h: a run of samples on its way through the pipeline: ordered, then walked, then collected.
#pragma once

#include <vector>

#include "readers/perf/address_space.h"
#include "readers/perf/sample_record.h"
#include "symbolize/raw_profile.h"

namespace proflens::perf {

// Numbers the frames that one walker has seen.
using LocalFrameId = Id<struct LocalFrameTag>;

// Tables of frames start with room for this many, since growing them is slow.
inline constexpr std::size_t expected_frames = 1 << 15;

struct LocalFrame {
  CodeModule* module = nullptr;
  Address address;
  FrameKind kind = FrameKind::instruction;
  Origin origin = Origin::recorded;

  bool operator==(const LocalFrame&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const LocalFrame& frame) {
    const std::uint64_t tags = static_cast<std::uint64_t>(frame.kind) << 56 | static_cast<std::uint64_t>(frame.origin)
                                                                                  << 62;
    return Hash::combine(std::move(hash), reinterpret_cast<std::uintptr_t>(frame.module) ^ tags, frame.address);
  }
};

// A thread's next stack mostly repeats the outer frames of its last. So each stack is given as a change to the last
// one in its lane, and threads are spread over the lanes.
inline constexpr std::size_t lane_count = 16;

struct SampleJob {
  enum class Kind : std::uint8_t {
    ordinary,
    // The thread is about to leave the CPU.
    before_switch,
    // A further counter of the sample before.
    same_stack,
    // Time off the CPU. It has the stack of the thread's last `before_switch`, or else an unknown one.
    after_switch,
    after_unsampled_switch,
  };

  Sample sample;
  Kind kind = Kind::ordinary;
  CpuMode mode = CpuMode::unknown;
  const EventAttr* attr = nullptr;
  const Mappings* user = nullptr;
  const Mappings* kernel = nullptr;
  ProcessAddress ip;
  Words chain;
  // User frames that came in a later record.
  Words deferred_chain;
  Bytes rest;

  // Set by the walker: how many outer frames of the lane stay, and how many of `frames` follow them.
  std::uint32_t kept_frames = 0;
  std::uint32_t added_frames = 0;
  // If it was unwound: the frames that have a stack pointer, and the innermost and outermost of those.
  std::uint32_t unwound_frames = 0;
  bool is_cut = false;
  ProcessAddress lowest_stack_pointer;
  ProcessAddress highest_stack_pointer;

  [[nodiscard]] std::size_t lane() const { return sample.thread.index() % lane_count; }
  [[nodiscard]] bool has_own_stack() const { return kind == Kind::ordinary || kind == Kind::before_switch; }
};

struct SampleBatch {
  std::vector<SampleJob> jobs;
  // What the jobs point into.
  std::vector<std::shared_ptr<const void>> held;
  Architecture architecture = Architecture::other;
  // The chains were unwound by the recorder, and not walked by frame pointers.
  bool has_unwound_chains = false;
  CodeModule* kernel = nullptr;
  // Records of later batches. To map their pages is half of the first stage's work, and any thread can do it.
  Bytes upcoming;

  // Set by the walker.
  std::size_t walker = 0;
  // Their modules go by CodeModule::number.
  std::vector<RawFrame> new_frames;
  std::vector<LocalFrameId> frames;
  std::vector<ProcessAddress> stack_pointers;
  std::vector<std::pair<LocalFrameId, LocalFrameId>> branches;
  // Samples whose registers or stack could not be read.
  std::uint64_t damaged_samples = 0;

  // Keeps the capacity.
  void clear() {
    [](auto&... lists) { (lists.clear(), ...); }(jobs, held, new_frames, frames, stack_pointers, branches);
    damaged_samples = 0;
  }
};

}  // namespace proflens::perf
