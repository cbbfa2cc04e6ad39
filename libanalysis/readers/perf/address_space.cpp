#include "readers/perf/address_space.h"

#include <algorithm>
#include <utility>

namespace proflens::perf {

const Mapping* Mappings::find(ProcessAddress address) const {
  const auto found = std::ranges::upper_bound(sorted, address, {}, &Mapping::end);
  return found != sorted.end() && found->start <= address ? &*found : nullptr;
}

AddressSpace::AddressSpace(std::uint32_t& last_version) : last_version_(&last_version) {
  mappings_->version = ++last_version;
}

void AddressSpace::map(const Mapping& mapping) {
  if (mapping.end <= mapping.start) return;
  // A JIT announces the same pages again whenever it changes their protection.
  const Mapping* existing = mappings_->find(mapping.start);
  if (existing && existing->module == mapping.module && existing->bias == mapping.bias && mapping.end <= existing->end)
    return;

  std::vector<Mapping>& sorted = edit().sorted;
  const auto first = std::ranges::upper_bound(sorted, mapping.start, {}, &Mapping::end);
  const auto last = std::ranges::lower_bound(first, sorted.end(), mapping.end, {}, &Mapping::start);
  std::vector<Mapping> pieces;
  if (first != last && first->start < mapping.start) pieces.emplace_back(*first).end = mapping.start;
  pieces.push_back(mapping);
  if (first != last && mapping.end < std::prev(last)->end) pieces.emplace_back(*std::prev(last)).start = mapping.end;
  sorted.insert(sorted.erase(first, last), pieces.begin(), pieces.end());
}

void AddressSpace::replace_module(const CodeModule& old_module, CodeModule& new_module) {
  for (Mapping& mapping : edit().sorted) {
    if (mapping.module == &old_module) mapping.module = &new_module;
  }
}

void AddressSpace::inherit(AddressSpace& parent) {
  mappings_ = parent.freeze();
  frozen_ = true;
}

void AddressSpace::exec() {
  edit().before_exec = nullptr;
  mappings_ = std::make_shared<Mappings>(Mappings{++*last_version_, {}, mappings_});
}

Mappings& AddressSpace::edit() {
  if (std::exchange(frozen_, false)) {
    mappings_ = std::make_shared<Mappings>(*mappings_);
    mappings_->version = ++*last_version_;
  }
  return *mappings_;
}

}  // namespace proflens::perf
