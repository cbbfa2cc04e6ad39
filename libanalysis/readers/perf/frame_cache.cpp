#include "readers/perf/frame_cache.h"

namespace proflens::perf {
namespace {

RawFrame raw_frame(const LocalFrame& frame) {
  return {frame.module ? frame.module->number : ModuleId(), frame.kind, frame.origin, frame.address};
}

Address lookup_address(const LocalFrame& frame) { return raw_frame(frame).lookup_address(); }

const UnwindTable* table_of(const LocalFrame& frame) {
  return frame.module ? frame.module->code.unwind_table.get() : nullptr;
}

}  // namespace

FrameCache::Located FrameCache::locate(Space space, const Key& key, std::uint64_t time) {
  // A call can be the last instruction of its mapping.
  const std::uint64_t back = key.kind == FrameKind::instruction ? 0 : 1;
  const ProcessAddress place(key.address - back);
  const Mapping* mapping = space.mappings->find(place);
  if (!mapping && back == 0 && space.mappings->before_exec) mapping = space.mappings->before_exec->find(place);

  // Unmapped addresses are all alike, but for 0, which ends a stack on purpose.
  Located located{
      key,
      {mapping ? mapping->module : space.otherwise, Address(key.address == 0 ? 0 : 1), key.kind, key.origin},
      false};
  if (located.frame.module) {
    const CodeAddress code = modules_.locate(*located.frame.module, place.value - (mapping ? mapping->bias : 0), time);
    located.frame.address = code.address + back;
    located.depends_on_time = code.depends_on_time;
    saw_time_dependence_ = saw_time_dependence_ || code.depends_on_time;
  }
  ids_.prepare(located.frame);
  return located;
}

FrameCache::Entry& FrameCache::add(const Located& located) {
  const Key& key = located.key;
  // No address space has version 0, so such an entry is never found again.
  return entries_[slot_of(key)] = {
             key.address, located.depends_on_time ? 0 : key.version, intern(located.frame), {}, key.kind, key.origin};
}

void FrameCache::prepare_rule(const Located& located, UnwindTable::Depth depth) const {
  if (const UnwindTable* table = table_of(located.frame)) table->prepare(lookup_address(located.frame), depth);
}

const FrameCache::Entry& FrameCache::add_with_rule(const Located& located) {
  Entry& entry = add(located);
  auto& [frame, rule] = known_[entry.frame];
  if (!rule) rule = table_of(frame) ? table_of(frame)->compact_rule_at(lookup_address(frame)) : CompactRule{};
  entry.rule = *rule;
  entry.has_rule = true;
  return entry;
}

const UnwindRule* FrameCache::full_rule(LocalFrameId id) {
  const auto [entry, added] = full_rules_.try_emplace(id);
  const LocalFrame& frame = known_[id].frame;
  if (added && table_of(frame)) {
    if (const auto rule = table_of(frame)->rule_at(lookup_address(frame)))
      entry->second = std::make_unique<UnwindRule>(*rule);
  }
  return entry->second.get();
}

LocalFrameId FrameCache::intern(const LocalFrame& frame) {
  return ids_.intern(frame, [&] { return Known{frame}; });
}

void FrameCache::take_new_frames(std::vector<RawFrame>& into) {
  for (; taken_ < known_.size(); ++taken_) into.push_back(raw_frame(known_[LocalFrameId(taken_)].frame));
}

}  // namespace proflens::perf
