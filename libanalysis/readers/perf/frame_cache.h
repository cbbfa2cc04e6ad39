// frame_cache.h: one walker's memory of run-time addresses: which frame each is, and how to unwind it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "readers/perf/code_module.h"
#include "readers/perf/sample_batch.h"

namespace proflens::perf {

class FrameCache {
 public:
  struct alignas(32) Entry {
    std::uint64_t address = 0;
    std::uint32_t version = 0;
    LocalFrameId frame;
    CompactRule rule;
    FrameKind kind = FrameKind::instruction;
    Origin origin = Origin::recorded;
    bool has_rule = false;
  };
  static_assert(sizeof(Entry) == 32);

  // An address space, and the module for what is not mapped in it.
  struct Space {
    const Mappings* mappings;
    CodeModule* otherwise = nullptr;
  };

  explicit FrameCache(const ModuleCatalog& modules)
      : modules_(modules), entries_(std::size_t{1} << index_bits), ids_(entries_.size()) {}

  // The entry is valid until the next call.
  Entry& find(Space space, std::uint64_t address, FrameKind kind, Origin origin, std::uint64_t time) {
    const std::uint32_t version = space.mappings->version;
    Entry& entry = entries_[(address + version * 0x10001ULL) * 0x9e3779b97f4a7c15 >> (64 - index_bits)];
    if (entry.address != address || entry.version != version || entry.kind != kind || entry.origin != origin)
        [[unlikely]] {
      entry = resolve(space, address, kind, origin, time);
    }
    return entry;
  }

  const CompactRule& rule_of(Entry& entry) {
    if (!entry.has_rule) [[unlikely]]
      load_rule(entry);
    return entry.rule;
  }
  // Null if there is none.
  const UnwindRule* full_rule(LocalFrameId frame);

  LocalFrameId intern(const LocalFrame& frame);
  LocalFrameId marker(FrameKind kind) {
    LocalFrameId& id = markers_[static_cast<std::size_t>(kind)];
    return id ? id : id = intern({.kind = kind});
  }
  // Moves out the frames made since the last call, in the order of their ids.
  void take_new_frames(std::vector<LocalFrame>& into);
  // Whether, since the last call, an address was found whose frame depends on the time.
  bool take_time_dependence() { return std::exchange(saw_time_dependence_, false); }

 private:
  static constexpr int index_bits = 14;

  struct Known {
    LocalFrame frame;
    std::optional<CompactRule> rule;
  };

  Entry resolve(Space space, std::uint64_t address, FrameKind kind, Origin origin, std::uint64_t time);
  void load_rule(Entry& entry);

  const ModuleCatalog& modules_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<LocalFrame, LocalFrameId> ids_;
  IdVector<LocalFrameId, Known> known_;
  absl::flat_hash_map<LocalFrameId, std::unique_ptr<UnwindRule>> full_rules_;
  std::array<LocalFrameId, 16> markers_;
  std::size_t taken_ = 0;
  bool saw_time_dependence_ = false;
};

}  // namespace proflens::perf
