#include "readers/perf/address_space.h"

#include <algorithm>
#include <utility>

namespace proflens::perf {
namespace {

const Mapping* find_in(const std::vector<Mapping>& sorted, ProcessAddress address) {
  const auto found = std::ranges::upper_bound(sorted, address, {}, &Mapping::end);
  return found != sorted.end() && found->start <= address ? &*found : nullptr;
}

bool changes_nothing(const Mappings& mappings, const Mapping& mapping) {
  const Mapping* existing = mappings.find(mapping.start);
  if (!existing || existing->module != mapping.module || existing->bias != mapping.bias || existing->end < mapping.end)
    return false;
  const auto next = std::ranges::upper_bound(mappings.recent, mapping.start, {}, &Mapping::start);
  return next == mappings.recent.end() || mapping.end <= next->start;
}

// Both layers as one.
std::vector<Mapping> flattened(const Mappings& mappings) {
  if (!mappings.older) return mappings.recent;
  std::vector<Mapping> all;
  all.reserve(mappings.older->size() + 2 * mappings.recent.size());
  const auto add_visible = [&](Mapping part, ProcessAddress end) {
    if (!all.empty()) part.start = std::max(part.start, all.back().end);
    part.end = end;
    if (part.start < part.end) all.push_back(part);
  };
  auto recent = mappings.recent.begin();
  for (const Mapping& older : *mappings.older) {
    for (; recent != mappings.recent.end() && recent->start < older.end; ++recent) {
      add_visible(older, recent->start);
      all.push_back(*recent);
    }
    add_visible(older, older.end);
  }
  all.insert(all.end(), recent, mappings.recent.end());
  return all;
}

}  // namespace

const Mapping* Mappings::find(ProcessAddress address) const {
  const Mapping* found = find_in(recent, address);
  return found || !older ? found : find_in(*older, address);
}

AddressSpace::AddressSpace(std::uint32_t& last_version) : last_version_(&last_version) {
  mappings_->version = ++last_version;
}

void AddressSpace::map(const Mapping& mapping) {
  if (mapping.end <= mapping.start) return;
  // A JIT announces the same pages again whenever it changes their protection.
  if (changes_nothing(*mappings_, mapping)) return;

  Mappings& edited = edit();
  edited.highest_end = std::max(edited.highest_end, mapping.end);
  std::vector<Mapping>& sorted = edited.recent;
  const auto first = std::ranges::upper_bound(sorted, mapping.start, {}, &Mapping::end);
  const auto last = std::ranges::lower_bound(first, sorted.end(), mapping.end, {}, &Mapping::start);
  std::vector<Mapping> pieces;
  if (first != last && first->start < mapping.start) pieces.emplace_back(*first).end = mapping.start;
  pieces.push_back(mapping);
  if (first != last && mapping.end < std::prev(last)->end) pieces.emplace_back(*std::prev(last)).start = mapping.end;
  sorted.insert(sorted.erase(first, last), pieces.begin(), pieces.end());

  // At the square root, flattening costs about as much as the copies between two flattenings.
  constexpr std::size_t few = 64;
  if (sorted.size() <= few || (edited.older && sorted.size() * sorted.size() <= edited.older->size())) return;
  edited.older = std::make_shared<const std::vector<Mapping>>(flattened(edited));
  sorted.clear();
}

void AddressSpace::replace_module(const CodeModule& old_module, CodeModule& new_module) {
  Mappings& edited = edit();
  edited.recent = flattened(edited);
  edited.older = nullptr;
  for (Mapping& mapping : edited.recent) {
    if (mapping.module == &old_module) mapping.module = &new_module;
  }
}

void AddressSpace::inherit(AddressSpace& parent) {
  mappings_ = parent.freeze();
  frozen_ = true;
}

void AddressSpace::exec() {
  edit().before_exec = nullptr;
  mappings_ = std::make_shared<Mappings>(Mappings{.version = ++*last_version_, .before_exec = mappings_});
}

Mappings& AddressSpace::edit() {
  if (std::exchange(frozen_, false)) {
    mappings_ = std::make_shared<Mappings>(*mappings_);
    mappings_->version = ++*last_version_;
  }
  return *mappings_;
}

}  // namespace proflens::perf
