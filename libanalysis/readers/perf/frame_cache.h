// frame_cache.h: one walker's memory of run-time addresses: which frame each is, and how to unwind it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "readers/perf/code_module.h"
#include "readers/perf/sample_batch.h"
#include "support/prefetch.h"
#include "support/row_index.h"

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
      : modules_(modules), entries_(std::size_t{1} << index_bits), ids_(known_, expected_frames) {
    known_.reserve(expected_frames);
  }

  // What is known of an address depends on all of these.
  struct Key {
    std::uint64_t address;
    std::uint32_t version;
    FrameKind kind;
    Origin origin;
  };

  // An address on its way into the cache.
  struct Located {
    Key key;
    LocalFrame frame;
    bool depends_on_time;
  };

  // An entry is valid until the next is added.
  const Entry& find(Space space, std::uint64_t address, FrameKind kind, Origin origin, std::uint64_t time) {
    const Key key{address, space.mappings->version, kind, origin};
    if (const Entry* cached = find_cached(key)) [[likely]]
      return *cached;
    return add(locate(space, key, time));
  }

  // The steps of finding an address and its rule. Each would wait for memory, so each asks for that of the next, and a
  // caller with many addresses takes them all through one step at a time.
  void prepare(const Key& key) const { prefetch(&entries_[slot_of(key)], 0); }
  // Null unless it is at hand.
  [[nodiscard]] const Entry* find_cached(const Key& key) const {
    const Entry& entry = entries_[slot_of(key)];
    const bool fits = entry.address == key.address && entry.version == key.version && entry.kind == key.kind &&
                      entry.origin == key.origin;
    return fits ? &entry : nullptr;
  }
  Located locate(Space space, const Key& key, std::uint64_t time);
  void prepare_rule(const Located& located, UnwindTable::Depth depth) const;
  const Entry& add_with_rule(const Located& located);

  // Null if there is none.
  const UnwindRule* full_rule(LocalFrameId frame);

  LocalFrameId intern(const LocalFrame& frame);
  LocalFrameId marker(FrameKind kind) {
    LocalFrameId& id = markers_[static_cast<std::size_t>(kind)];
    return id ? id : id = intern({.kind = kind});
  }
  // Moves out the frames made since the last call, in the order of their ids.
  void take_new_frames(std::vector<RawFrame>& into);
  // Whether, since the last call, an address was found whose frame depends on the time.
  bool take_time_dependence() { return std::exchange(saw_time_dependence_, false); }

 private:
  static constexpr int index_bits = 14;

  struct Known {
    LocalFrame frame;
    std::optional<CompactRule> rule;
  };
  struct FrameOf {
    const LocalFrame& operator()(const Known& known) const { return known.frame; }
  };

  static std::size_t slot_of(const Key& key) {
    return (key.address + key.version * 0x10001ULL) * 0x9e3779b97f4a7c15 >> (64 - index_bits);
  }
  Entry& add(const Located& located);

  const ModuleCatalog& modules_;
  std::vector<Entry> entries_;
  IdVector<LocalFrameId, Known> known_;
  RowIndex<LocalFrameId, Known, FrameOf> ids_;
  absl::flat_hash_map<LocalFrameId, std::unique_ptr<UnwindRule>> full_rules_;
  std::array<LocalFrameId, 16> markers_;
  std::size_t taken_ = 0;
  bool saw_time_dependence_ = false;
};

}  // namespace proflens::perf
