#include "readers/perf/stack_walker.h"

#include <algorithm>

#include "readers/perf/sampled_registers.h"
#include "support/prefetch.h"

namespace proflens::perf {
namespace {

// Processors keep 16 or 32 calls, so a stack of just that many may have had more.
bool fills_branch_buffer(std::size_t calls) { return calls == 16 || calls >= 32; }

// The bits of a return address that are not the Thumb bit or a signature.
std::uint64_t code_mask(Architecture architecture, const Mappings& mappings) {
  if (architecture == Architecture::arm) return UINT32_MAX - 1;
  if (architecture != Architecture::aarch64 || mappings.highest_end == ProcessAddress()) return UINT64_MAX;
  // The loader and the vdso lie near the top, so the highest mapping shows the width of an address.
  constexpr int narrowest = 36;
  return UINT64_MAX >> (64 - std::max<int>(narrowest, std::bit_width(mappings.highest_end.value - 1)));
}

std::size_t common_outer_entries(Words left, Words right) {
  const auto word_from_end = [](Words words, std::size_t back) {
    return load<std::uint64_t>(words.bytes().data() + 8 * (words.size() - 1 - back), std::endian::native);
  };
  std::size_t count = 0;
  for (const std::size_t most = std::min(left.size(), right.size()); count < most; ++count) {
    if (word_from_end(left, count) != word_from_end(right, count)) break;
  }
  return count;
}

// 0 if there is none.
std::uint64_t link_register_of(const SampleJob& job, const SampleTail& tail, Architecture kernel) {
  if (tail.registers.empty()) return 0;
  const Architecture architecture = user_architecture(kernel, tail.is_32_bit);
  const Abi abi = abi_of(architecture);
  if (!abi.has_link_register) return 0;
  return sampled_registers(tail.registers, job.attr->register_mask, kernel, architecture)
      .get(abi.return_address)
      .value_or(0);
}

bool has_dump(const SampleJob& job) {
  return job.has_own_stack() && job.attr->has(Field::user_stack) && !job.attr->has(BranchFlag::call_stack);
}

}  // namespace

void StackWalker::walk(SampleBatch& batch) {
  // Another walker may have had the batch before, so each starts afresh.
  for (Lane& lane : lanes_) {
    lane.stack.clear();
    lane.chain = {};
  }
  unwind_dumps(batch);
  for (SampleJob& job : batch.jobs) {
    if (job.has_own_stack()) walk(job, batch);
  }
  frames_.take_new_frames(batch.new_frames);
  batch.held.clear();
}

void StackWalker::unwind_dumps(const SampleBatch& batch) {
  dumps_.clear();
  for (const SampleJob& job : batch.jobs) {
    if (!has_dump(job)) continue;
    // The registers, and the count of used bytes behind the dump.
    for (std::size_t line = 0; line < 4; ++line) prefetch(job.rest.data(), line * cache_line);
    prefetch(job.rest.data(), job.rest.size() - 16);
  }
  for (const SampleJob& job : batch.jobs) {
    const std::optional<SampleTail> tail = has_dump(job) ? tail_of(job) : std::nullopt;
    if (!tail || tail->registers.empty()) continue;
    const Architecture architecture = user_architecture(batch.architecture, tail->is_32_bit);
    const Abi abi = abi_of(architecture);
    if (!abi) continue;
    const Registers registers =
        sampled_registers(tail->registers, job.attr->register_mask, batch.architecture, architecture);
    const StackDump dump{registers.get(abi.stack_pointer).value_or(0), tail->stack, abi.word_size, order_};
    dumps_.add(job, {registers, dump, abi, code_mask(architecture, *job.user)});
  }
  dumps_.run();
}

std::optional<SampleTail> StackWalker::tail_of(const SampleJob& job) const {
  try {
    return job.rest.empty() ? SampleTail() : parse_sample_tail(ByteCursor(job.rest, order_, {}), *job.attr);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void StackWalker::walk(SampleJob& job, SampleBatch& batch) {
  const std::optional<SampleTail> parsed = tail_of(job);
  if (!parsed) ++batch.damaged_samples;
  const SampleTail tail = parsed.value_or(SampleTail());
  stack_.clear();
  const Words chain = add_kernel_frames(job, batch);
  Lane& lane = lanes_[job.lane()];
  const UnwoundStack* unwound = dumps_.take(job);

  std::size_t kept = 0;
  Words reusable_chain;
  if (job.attr->has(BranchFlag::call_stack)) {
    add_branch_call_stack(job, chain, tail.branches);
  } else if (unwound && (!tail.stack.empty() || chain.empty())) {
    add_unwound_frames(job, batch, *unwound, tail.stack);
  } else if (!chain.empty()) {
    kept = add_user_chain(job, batch, chain, link_register_of(job, tail, batch.architecture), lane);
    reusable_chain = chain;
  }
  if (stack_.empty()) {
    add_address(job, batch, job.mode, job.ip.value, FrameKind::instruction);
    // A stack was asked for, and none could be had.
    if (job.mode == CpuMode::user && job.attr->has(Field::user_stack))
      stack_.push_back(frames_.marker(FrameKind::lacked_unwind_rule));
  }
  if (!job.attr->has(BranchFlag::call_stack)) add_branches(job, batch, tail.branches);

  auto added = stack_.rbegin();
  for (; added != stack_.rend() && kept < lane.stack.size() && lane.stack[kept] == *added; ++added) ++kept;
  lane.stack.resize(kept);
  lane.stack.insert(lane.stack.end(), added, stack_.rend());
  batch.frames.insert(batch.frames.end(), lane.stack.begin() + kept, lane.stack.end());
  lane.chain = frames_.take_time_dependence() ? Words() : reusable_chain;
  lane.version = job.user->version;
  job.kept_frames = kept;
  job.added_frames = lane.stack.size() - kept;
}

Words StackWalker::add_kernel_frames(const SampleJob& job, const SampleBatch& batch) {
  CpuMode mode = job.mode == CpuMode::unknown ? CpuMode::user : job.mode;
  FrameKind kind = FrameKind::instruction;
  Words user = job.deferred_chain;
  for (std::size_t at = 0; at < job.chain.size(); ++at) {
    const std::uint64_t entry = job.chain[at];
    if (entry >= context::lowest) {
      mode = entry == context::user ? CpuMode::user : entry == context::kernel ? CpuMode::kernel : CpuMode::hypervisor;
      kind = FrameKind::instruction;
    } else if (mode == CpuMode::user) {
      user = job.chain.from(at);
      break;
    } else if (entry != 0) {
      add_address(job, batch, mode, entry, std::exchange(kind, FrameKind::return_address));
    }
  }
  // The kernel's frames can be left out of the chain, but the sample's cost is still its own.
  const bool is_in_user_code = job.mode == CpuMode::user || job.mode == CpuMode::unknown;
  if (stack_.empty() && !is_in_user_code && job.ip != ProcessAddress() && (user.empty() || user[0] != job.ip.value)) {
    add_address(job, batch, job.mode, job.ip.value, FrameKind::instruction);
  }
  return user;
}

std::size_t StackWalker::add_user_chain(const SampleJob& job, const SampleBatch& batch, Words chain,
                                        std::uint64_t link_register, const Lane& lane) {
  const bool is_full = stack_.size() + chain.size() >= job.attr->most_frames;
  const LocalFrameId marker = frames_.marker(batch.has_unwound_chains ? FrameKind::unwound_to_entry
                                             : is_full                ? FrameKind::reached_depth_limit
                                                                      : FrameKind::walked_frame_pointers);
  std::size_t shared = 0;
  if (!lane.chain.empty() && lane.version == job.user->version && lane.stack.front() == marker) {
    shared = common_outer_entries(chain.from(1), lane.chain.from(1));
  }
  const std::uint64_t mask = code_mask(batch.architecture, *job.user);
  const auto add = [&](std::uint64_t address, FrameKind kind, Origin origin = Origin::recorded) {
    stack_.push_back(frames_.find({job.user}, address & mask, kind, origin, job.sample.time).frame);
  };
  // A precise sample's address is better than that of the interrupt, which the chain begins with.
  add(stack_.empty() && job.mode == CpuMode::user && job.ip != ProcessAddress() ? job.ip.value : chain[0],
      FrameKind::instruction);
  if (link_register != 0) add(link_register, FrameKind::link_register);
  for (std::size_t at = 1; at < chain.size() - shared; ++at)
    add(chain[at], FrameKind::return_address, batch.has_unwound_chains ? Origin::unwound : Origin::recorded);
  if (shared > 0) return shared + 1;
  stack_.push_back(marker);
  return 0;
}

void StackWalker::add_branch_call_stack(const SampleJob& job, Words chain, Words branches) {
  const auto add = [&](std::uint64_t address) {
    stack_.push_back(
        frames_.find({job.user}, address, FrameKind::instruction, Origin::recorded, job.sample.time).frame);
  };
  if (job.mode == CpuMode::user && job.ip != ProcessAddress()) {
    add(job.ip.value);
  } else if (!chain.empty() || !branches.empty()) {
    add(chain.empty() ? branches[1] : chain[0]);
  } else {
    return;
  }
  for (std::size_t at = 0; at < branches.size(); at += 3) add(branches[at]);
  stack_.push_back(frames_.marker(fills_branch_buffer(branches.size() / 3) ? FrameKind::reached_depth_limit
                                                                           : FrameKind::unwound_to_entry));
}

void StackWalker::add_unwound_frames(SampleJob& job, SampleBatch& batch, const UnwoundStack& unwound, Bytes dump) {
  FrameKind end = unwound.end;
  // A dump that is not full reached the end of the stack, or a page that was not in memory. A larger one is no cure.
  if (end == FrameKind::ran_out_of_dump && dump.size() + 1024 < job.attr->dump_bytes)
    end = FrameKind::lacked_unwind_rule;
  stack_.insert(stack_.end(), unwound.frames.begin(), unwound.frames.end());
  stack_.push_back(frames_.marker(end));
  job.is_cut = end == FrameKind::ran_out_of_dump;
  job.unwound_frames = unwound.frames.size();
  job.lowest_stack_pointer = unwound.innermost_stack_pointer;
  job.highest_stack_pointer = unwound.outermost_stack_pointer;
  batch.stack_pointers.insert(batch.stack_pointers.end(), unwound.stack_pointers.rbegin(),
                              unwound.stack_pointers.rend());
}

void StackWalker::add_branches(const SampleJob& job, SampleBatch& batch, Words branches) {
  for (std::size_t at = 0; at < branches.size(); at += 3) {
    if (branches[at] == 0 || branches[at + 1] == 0) continue;
    for (const std::uint64_t address : {branches[at], branches[at + 1]}) {
      const bool is_user = job.user->find(ProcessAddress(address)) || address >> 63 == 0;
      add_address(job, batch, is_user ? CpuMode::user : CpuMode::kernel, address, FrameKind::instruction);
    }
    batch.branches.emplace_back(stack_[stack_.size() - 2], stack_.back());
    stack_.resize(stack_.size() - 2);
  }
}

void StackWalker::add_address(const SampleJob& job, const SampleBatch& batch, CpuMode mode, std::uint64_t address,
                              FrameKind kind) {
  if (mode > CpuMode::user) {
    stack_.push_back(frames_.intern({&foreign_}));
    return;
  }
  const FrameCache::Space space =
      mode == CpuMode::kernel ? FrameCache::Space{job.kernel, batch.kernel} : FrameCache::Space{job.user};
  stack_.push_back(frames_.find(space, address, kind, Origin::recorded, job.sample.time).frame);
}

}  // namespace proflens::perf
