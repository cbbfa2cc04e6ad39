#include "readers/perf/frame_cache.h"

namespace proflens::perf {
namespace {

Address lookup_address(const LocalFrame& frame) { return RawFrame{{}, frame.kind, {}, frame.address}.lookup_address(); }

}  // namespace

FrameCache::Entry FrameCache::resolve(Space space, std::uint64_t address, FrameKind kind, Origin origin,
                                      std::uint64_t time) {
  Entry entry{address, space.mappings->version, {}, {}, kind, origin};
  // A call can be the last instruction of its mapping.
  const std::uint64_t back = kind == FrameKind::instruction ? 0 : 1;
  const ProcessAddress place(address - back);
  const Mapping* mapping = space.mappings->find(place);
  if (!mapping && back == 0 && space.mappings->before_exec) mapping = space.mappings->before_exec->find(place);

  // Unmapped addresses are all alike, but for 0, which ends a stack on purpose.
  LocalFrame frame{mapping ? mapping->module : space.otherwise, Address(address == 0 ? 0 : 1), kind, origin};
  if (frame.module) {
    const CodeAddress located = modules_.locate(*frame.module, place.value - (mapping ? mapping->bias : 0), time);
    frame.address = located.address + back;
    if (located.depends_on_time) {
      // No address space has this version, so the entry is never found again.
      entry.version = 0;
      saw_time_dependence_ = true;
    }
  }
  entry.frame = intern(frame);
  return entry;
}

void FrameCache::load_rule(Entry& entry) {
  auto& [frame, rule] = known_[entry.frame];
  if (!rule)
    rule = frame.module && frame.module->unwind_table
               ? frame.module->unwind_table->compact_rule_at(lookup_address(frame))
               : CompactRule{};
  entry.rule = *rule;
  entry.has_rule = true;
}

const UnwindRule* FrameCache::full_rule(LocalFrameId id) {
  const auto [entry, added] = full_rules_.try_emplace(id);
  const LocalFrame& frame = known_[id].frame;
  if (added && frame.module && frame.module->unwind_table) {
    if (const auto rule = frame.module->unwind_table->rule_at(lookup_address(frame)))
      entry->second = std::make_unique<UnwindRule>(*rule);
  }
  return entry->second.get();
}

LocalFrameId FrameCache::intern(const LocalFrame& frame) {
  LocalFrameId& id = ids_[frame];
  return id ? id : id = known_.add({frame});
}

void FrameCache::take_new_frames(std::vector<LocalFrame>& into) {
  for (; taken_ < known_.size(); ++taken_) into.push_back(known_[LocalFrameId(taken_)].frame);
}

}  // namespace proflens::perf
